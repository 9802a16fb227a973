import os
import subprocess
import sys

import pytest

from harness.core import atomic
from harness.core.errors import InputError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits, signals or links")


def run(code, path):
    head = "import os, sys; from pathlib import Path; from harness.core import atomic\n"
    command = [sys.executable, "-c", head + "path = Path(sys.argv[1])\n" + code, path]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_write_makes_its_folders_and_leaves_only_the_file(tmp_path):
    atomic.write_text(tmp_path / "a" / "b.json", "µ\n")
    assert {p.name: p.read_bytes() for p in (tmp_path / "a").iterdir()} == {"b.json": b"\xc2\xb5\n"}


@posix
def test_running_out_of_room_keeps_the_old_file(tmp_path):
    path = tmp_path / "counts.json"
    path.write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
    done = run(limit + "atomic.write_bytes(path, bytes(100_000))", path)
    assert f"InputError: cannot write {path}: file too large" in done.stderr
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_a_kill_in_mid_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "counts.json"
    path.write_text("old")
    code = "with atomic.replacing(path) as f: f.write(b'ne'); f.flush(); os.kill(os.getpid(), 9)"
    assert run(code, path).returncode == -9
    assert path.read_text() == "old"


@posix
def test_a_link_and_the_old_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    atomic.write_text(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_folder_is_not_replaced_by_a_file(tmp_path):
    with pytest.raises(InputError, match="not an ordinary file"):
        atomic.write_text(tmp_path, "new")


def test_an_output_folder_is_made_and_left_empty(tmp_path):
    atomic.check_writable(tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("folder", ["file", "file/out"])
def test_an_output_folder_that_cannot_be_made_is_refused(tmp_path, folder):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="a file stands where a folder is needed"):
        atomic.check_writable(tmp_path / folder)
