"""What was on a chip is saved before pyOCD overwrites it, and comes back byte for byte."""

import contextlib
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from intelhex import IntelHex
from pyocd.flash.flash import Flash

from harness.backends.pyocd import signature
from harness.backends.pyocd.backup import Backups
from harness.backends.pyocd.flash import Sector
from harness.backends.pyocd.restore import restore
from harness.boards.board import find_board
from harness.core.errors import InputError, RigError
from tests.backends.emulated_chips import bench, changed, probe_server, running
from tests.backends.emulated_chips import private_locks as private_locks
from tests.backends.pyocd.test_rig import spoil_one_byte
from tests.backends.twins import need_renode
from tests.firmware.scripted import assert_runs, script, scripted_board
from tests.support import tflm_hil

KIB = 1024
VECTORS = (
    "{op: SPACE_TO_DEPTH, cases: [{name: s, shape: [1, 4, 4, 3], block_size: 2, dtype: int8}]}"
)


def other_firmware(seed, size):
    """It spins at 0x40 of whatever address it lies at. One part of it is blank."""
    data = bytearray(random.Random(seed).randbytes(size))
    data[:8] = (0x2000_1000).to_bytes(4, "little") + (0x41).to_bytes(4, "little")
    data[0x40:0x44] = b"\x00\xbf\xfd\xe7"
    data[4 * KIB : 9 * KIB] = b"\xff" * 5 * KIB
    return bytes(data)


@pytest.fixture(autouse=True)
def backups(tmp_path, monkeypatch):
    monkeypatch.setenv("TFLM_HIL_DATA", str(tmp_path / "data"))
    return tmp_path / "data" / "backups"


@pytest.fixture
def desk(tmp_path):
    """A micro:bit that holds `.firmware`, up to and beyond the start of the model slot."""
    with bench(scripted_board("pyocd-qemu-microbit"), tmp_path) as desk:
        desk.firmware = other_firmware(0, 64 * KIB)
        desk.core.write(0, desk.firmware)
        desk.flash = lambda: desk.core.read(0, len(desk.firmware))
        yield desk


def run_once(desk, folder, job=None):
    with running(desk.board, folder) as driver:
        assert_runs(driver, job)
        return driver.info.notes


def cut_short(monkeypatch, after):
    """As when the cable is pulled, after so many pages."""
    pages, program = iter(range(after)), Flash.program_page

    def failing(self, *arguments):
        if next(pages, None) is None:
            raise OSError("the probe is gone")
        program(self, *arguments)

    monkeypatch.setattr(Flash, "is_double_buffering_supported", False)
    monkeypatch.setattr(Flash, "program_page", failing)


@contextlib.contextmanager
def board_file(desk, folder, name):
    """For another process."""
    with probe_server(desk.core) as probe:
        file = folder / "desk.yaml"
        file.write_text(f"{{extends: {name}, probe: '{probe}', port: '{desk.core.port}'}}")
        yield file


def test_the_image_and_the_model_slot_are_saved_once_and_come_back(desk, tmp_path, backups, caplog):
    notes = run_once(desk, tmp_path)
    (file,) = backups.glob("nrf51-*-1.hex")
    assert str(file) in notes[0] and str(file) in caplog.text
    assert IntelHex(str(file)).gets(0, 4 * KIB) == desk.firmware[: 4 * KIB]

    run_once(desk, tmp_path, script(padding=20_000))
    saved = file.read_bytes()
    run_once(desk, tmp_path, script(padding=19_000, layers=2))
    assert list(backups.glob("*.hex")) == [file] and file.read_bytes() == saved
    assert desk.flash() != desk.firmware

    assert restore(desk.board).file == file
    assert desk.flash() == desk.firmware
    run_once(desk, tmp_path)
    assert list(backups.glob("*.hex")) == [file] and file.read_bytes() == saved


def test_later_firmware_gets_a_backup_of_its_own_with_what_we_still_cover(desk, tmp_path, backups):
    run_once(desk, tmp_path, script(padding=20_000))
    later = other_firmware(1, 12 * KIB)
    desk.core.halt()
    desk.core.write(0, later)
    run_once(desk, tmp_path)
    first, second = sorted(backups.glob("*.hex"))

    done = restore(desk.board)
    assert (done.file, done.other_files) == (second, [first])
    assert desk.flash() == later + desk.firmware[len(later) :]
    restore(desk.board, first)
    assert desk.flash() == desk.firmware


def test_what_the_user_erased_since_stays_erased(desk, tmp_path):
    run_once(desk, tmp_path)
    later = other_firmware(1, 9 * KIB)[:KIB].ljust(len(desk.firmware), b"\xff")
    desk.core.halt()
    desk.core.write(0, later)
    run_once(desk, tmp_path)
    restore(desk.board)
    assert desk.flash() == later


def test_a_backup_is_not_replaced_though_its_folder_cannot_be_listed(backups, monkeypatch):
    def save(data):
        Backups("chip", lambda sector: data).before_writing({Sector(0, 4): b"ours"})

    def refuse(folder):
        raise PermissionError

    save(b"1st.")
    monkeypatch.setattr(Path, "iterdir", refuse)
    save(b"2nd.")
    assert IntelHex(str(backups / "chip-1.hex")).gets(0, 4) == b"1st."
    assert IntelHex(str(backups / "chip-2.hex")).gets(0, 4) == b"2nd."


def test_a_backup_from_another_computer_is_not_held_to_ours_of_its_name(tmp_path, monkeypatch):
    def saved_on(computer, data):
        monkeypatch.setenv("TFLM_HIL_DATA", str(tmp_path / computer))
        backups = Backups("chip", lambda sector: data)
        backups.before_writing({Sector(0, len(data)): bytes(len(data))})
        return backups

    there, here = saved_on("there", b"short"), saved_on("here", b"much longer")
    assert there.latest.name == here.latest.name
    assert here.contents(there.latest) == [(0, b"short")]
    assert here.is_recorded(here.latest) and not here.is_recorded(there.latest)


def test_a_chip_with_no_id_gets_no_backup_that_may_be_anothers(
    desk, tmp_path, backups, monkeypatch
):
    """As when one probe is moved from one Pico to the next, and both hold the runner."""
    monkeypatch.setattr(signature, "_SIGNATURES", {})
    run_once(desk, tmp_path)
    (first,) = backups.glob("*.hex")
    with bench(scripted_board("pyocd-qemu-microbit"), tmp_path) as other:
        other.probe._id = desk.probe.unique_id
        other.core.write(0, runner := desk.flash())
        with pytest.MonkeyPatch.context() as moved:
            moved.setattr(desk.probe, "_id", "unplugged")
            with pytest.raises(InputError, match=r"no known id.*-1\.hex"):
                restore(desk.board)
        assert other.core.read(0, len(runner)) == runner

    restore(desk.board, first)
    assert desk.flash() == desk.firmware


def test_restore_erases_nothing_in_dual_bank_mode(desk, tmp_path, monkeypatch):
    run_once(desk, tmp_path)
    ours = desk.flash()
    monkeypatch.setattr("harness.backends.pyocd.chip.has_other_sectors", lambda *_: True)
    with pytest.raises(InputError, match="dual-bank mode"):
        restore(desk.board)
    assert desk.flash() == ours


def test_restore_saves_what_it_overwrites(desk, tmp_path, backups):
    run_once(desk, tmp_path)
    desk.core.halt()
    desk.core.write(0x800, b"calibration")
    (other,) = restore(desk.board).other_files
    assert desk.flash() == desk.firmware
    assert IntelHex(str(other)).gets(0x800, 11) == b"calibration"


@pytest.mark.parametrize("trouble", ["cut short", "wrong byte"])
def test_what_a_failed_write_leaves_is_never_taken_for_firmware(desk, tmp_path, backups, trouble):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(RigError):
        cut_short(patch, after=3) if trouble == "cut short" else spoil_one_byte(patch, desk)
        run_once(desk, tmp_path)
    run_once(desk, tmp_path)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(RigError):
        cut_short(patch, after=2)
        restore(desk.board)
    assert not restore(desk.board).other_files
    assert desk.flash() == desk.firmware


def test_a_blank_chip_needs_no_file_and_is_blank_again(desk, tmp_path, backups):
    desk.core.write(0, b"\xff" * 64 * KIB)
    with pytest.raises(InputError, match="has no backup of the chip nrf51-"):
        restore(desk.board)
    assert run_once(desk, tmp_path) == ()
    assert restore(desk.board).file is None and not list(backups.glob("*.hex"))
    assert set(desk.flash()) == {0xFF}


def test_a_chip_that_cannot_be_saved_is_not_flashed(desk, tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with pytest.raises(InputError, match="cannot save what is on the chip"):
        run_once(desk, tmp_path)
    assert desk.flash() == desk.firmware


def test_a_backup_that_is_not_this_chips_or_not_whole_is_refused(desk, tmp_path, backups):
    run_once(desk, tmp_path)
    (file,) = backups.glob("*.hex")
    with bench(scripted_board("pyocd-qemu-microbit"), tmp_path) as other:
        with pytest.raises(InputError, match="backup of another chip"):
            restore(other.board, file)
        assert not any(other.core.read(0, KIB))

    ours, lines = desk.flash(), file.read_text().splitlines(keepends=True)[:-1]
    for text, words in {
        "".join(lines[:-9]): "no end record",
        "".join(lines[:5] + lines[6:]): "holds only",
        "".join(lines[: -1 - KIB // 32] + lines[-1:]): "holds only",  # A whole sector less.
        lines[-1]: "no data",
        "".join([*lines[:-1], ":01F00000000F\n", lines[-1]]): "does not hold whole sectors",
        "".join(lines).replace("\n:200020", "\n:200021"): "invalid checksum",
    }.items():
        file.write_text(text)
        with pytest.raises(InputError, match=words):
            restore(desk.board)
    file.unlink()
    with pytest.raises(InputError, match="is gone"):
        restore(desk.board)
    assert desk.flash() == ours

    (copy := tmp_path / file.name).write_text("".join(lines), "utf-8-sig", newline="\r\n")
    restore(desk.board, copy)
    assert desk.flash() == desk.firmware


def test_a_backup_that_is_copied_alone_is_checked_by_its_last_line(desk, tmp_path, backups):
    run_once(desk, tmp_path)
    (file,) = backups.glob("*.hex")
    ours, lines = desk.flash(), file.read_text().splitlines(keepends=True)
    shutil.rmtree(backups)
    copy, a_sector_less = tmp_path / file.name, lines[: -2 - KIB // 32] + lines[-2:]
    for kept, words in ((a_sector_less, "no longer holds"), (a_sector_less[:-1], "the checksum")):
        copy.write_text("".join(kept))
        with pytest.raises(InputError, match=words):
            restore(desk.board, copy)
    assert desk.flash() == ours

    copy.write_text("".join(lines), "utf-8-sig", newline="\r\n")
    (not_undone,) = restore(desk.board, copy).not_undone
    assert "sectors that were blank" in not_undone
    blank = slice(4 * KIB, 9 * KIB)
    assert desk.flash() == desk.firmware[: blank.start] + ours[blank] + desk.firmware[blank.stop :]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "twin", "start", "size"),
    [
        ("microbit-v1", None, 0, 160 * KIB),
        ("nrf52840-dk", "renode-nrf52840", 0, 160 * KIB),
        ("nucleo-f412zg", "renode-stm32f412", 0x0800_0000, 160 * KIB),
        ("nucleo-h743zi", "renode-stm32h743", 0x0800_0000, 288 * KIB),
    ],
)
def test_each_chip_comes_back_after_a_killed_run_and_a_whole_one(tmp_path, name, twin, start, size):
    board = changed(find_board(name), emulator="qemu", machine="microbit")
    if twin:
        need_renode()
        twin = find_board(twin)
        board = changed(board, emulator="renode", platform=twin.platform, uart=twin.uart)
    (tmp_path / "cases.yaml").write_text(VECTORS)
    # Most of it is blank, since a page takes an emulator long to program.
    firmware = b"".join(
        other_firmware(at, 10 * KIB) + b"\xff" * 22 * KIB for at in range(size // (32 * KIB))
    )
    run = ["run", tmp_path / "cases.yaml", "--out", tmp_path / "out", "-b"]
    with bench(board, tmp_path) as desk:
        desk.core.write(start, firmware)
        write = desk.core.write

        def killing(address, data):
            if len(data) >= 256 and desk.core.read(start, 64) not in (firmware[:64], b"\xff" * 64):
                child.kill()
            write(address, data)

        with board_file(desk, tmp_path, name) as file, pytest.MonkeyPatch.context() as patch:
            patch.setattr(desk.core, "write", killing)
            child = subprocess.Popen([sys.executable, "-m", "harness", *run, file])
            assert child.wait(600) < 0
        assert desk.core.read(start, 64) != firmware[:64]
        restore(desk.board)
        desk.core.halt()
        assert desk.core.read(start, size) == firmware

        with board_file(desk, tmp_path, name) as file:
            assert tflm_hil(*run, file).returncode == 0
            done = tflm_hil("restore", "-b", file)
        assert "-1.hex; read back" in done.stdout and "another backup" not in done.stdout
        desk.core.halt()
        assert desk.core.read(start, size) == firmware
