"""A stale or damaged cache never changes a verdict. Each run here is the real command."""

import contextlib
import os
import pickle
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from harness.checks.evidence import ExpectedTensors
from harness.core import cache
from harness.core.shipped import prebuilt_image
from tests.backends.traps import image_that_traps
from tests.checks.networks import chain
from tests.support import ROOT, need_tool, results_in, tflm_hil

VECTORS = """\
cases:
  - {name: sum, op: ADD, shape: [3, 7], sweep: {dtype: [int8, float32]}}
  - {name: minus, op: NEG, dtype: float32, shape: [5]}
  - {name: slow, op: ADD, shape: [300], max_count: 100}
"""
STATUSES = ["passed", "passed", "passed", "failed"]


@pytest.fixture
def run(tmp_path):
    need_tool("qemu-system-arm")
    (tmp_path / "v.yaml").write_text(VECTORS)

    def run(*arguments, folder="cache", **env):
        env["TFLM_HIL_CACHE"] = str(tmp_path / folder)
        arguments = arguments if "m.tflite" in arguments else ("v.yaml", *arguments)
        tflm_hil("run", *arguments, "-b", "qemu-m4", "--out", "out", cwd=tmp_path, env=env)
        return results_in(tmp_path / "out")

    return run


def statuses(results):
    return [result["status"] for result in results]


def database(folder):
    (file,) = (folder / "cache" / "values").iterdir()
    return file


def rewrite(file, change):
    with contextlib.closing(sqlite3.connect(file)) as connection, connection:
        keys, values = zip(*connection.execute("SELECT key, value FROM entries"), strict=True)
        rows = zip(keys, change(keys, values), strict=True)
        connection.executemany("REPLACE INTO entries VALUES (?, ?)", rows)


def edit_under_the_same_date(file, data):
    before = file.stat()
    assert len(data) == before.st_size and data != file.read_bytes()
    file.write_bytes(data)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def with_wrong_expected_values(stored):
    runs = pickle.loads(stored)
    if isinstance(runs, list) and isinstance(runs[0][0], ExpectedTensors):
        runs = [tuple(replace(s, outputs=(s.outputs[0] + 1,)) for s in each) for each in runs]
    return pickle.dumps(runs)


def test_a_second_run_takes_its_expected_values_from_the_cache(run, tmp_path):
    """Without this, the tests below could pass on a cache that nothing reads."""
    first = run()
    assert statuses(first) == STATUSES
    assert run() == first

    def forge(keys, values):
        forged = (with_wrong_expected_values(value[32:]) for value in values)
        return [cache.digest(key, value) + value for key, value in zip(keys, forged, strict=True)]

    rewrite(database(tmp_path), forge)
    assert "passed" not in statuses(run())


def flip_bits(file):
    data = bytearray(file.read_bytes())
    data[4096::97] = bytes(byte ^ 4 for byte in data[4096::97])
    file.write_bytes(data)


DAMAGES = {
    "other values": lambda file: rewrite(
        file, lambda _, values: [v[:32] + with_wrong_expected_values(v[32:]) for v in values]
    ),
    "another key's entry": lambda file: rewrite(file, lambda _, values: values[1:] + values[:1]),
    "other types": lambda file: rewrite(
        file, lambda keys, _: [(None, 7, "text")[n % 3] for n in range(len(keys))]
    ),
    "flipped bits": flip_bits,
    "cut short": lambda file: os.truncate(file, file.stat().st_size // 2),
    "no database": lambda file: file.write_text("text" * 4096),
    "a folder": lambda file: (file.unlink(), file.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_changes_no_result(run, tmp_path, damage):
    first = run()
    DAMAGES[damage](database(tmp_path))
    assert run() == first
    assert statuses(first) == STATUSES


def test_a_run_needs_no_cache_that_it_can_write(run):
    assert statuses(run(folder="v.yaml")) == STATUSES


def test_a_python_without_sqlite_runs_without_the_cache(run, tmp_path):
    (tmp_path / "sqlite3.py").write_text("import no_such_extension")
    assert statuses(run()) == STATUSES
    assert not (tmp_path / "cache").exists()


def test_an_edited_vector_is_built_again(run, tmp_path):
    run()
    edited = VECTORS.replace("[5]", "[9]").replace("[300], max_count: 100", "[3], max_count: 99999")
    edit_under_the_same_date(tmp_path / "v.yaml", edited.encode())
    results = run()
    assert statuses(results) == ["passed"] * 4
    assert results == run(folder="empty")


def test_a_replaced_image_is_read_again(run, tmp_path):
    image = tmp_path / "image.elf"
    shutil.copy(prebuilt_image("mps2-an386"), image)
    assert statuses(run("--firmware", image)) == STATUSES
    trapping = image_that_traps("hil_engine_load", tmp_path / "traps.elf")
    edit_under_the_same_date(image, trapping.read_bytes())
    results = run("--firmware", image)
    assert statuses(results) == ["crashed"] * 4
    assert results == run("--firmware", image, folder="empty")


def test_an_edited_timing_prices_the_code_again(run, tmp_path):
    timing = tmp_path / "chip.yaml"
    timing.write_text("core: cortex-m4\nclock: 64 MHz\n")
    before = run("--timing", timing)
    edit_under_the_same_date(timing, b"core: cortex-m7\nclock: 64 MHz\n")
    after = run("--timing", timing)
    assert after[0]["estimated_cycles"] < before[0]["estimated_cycles"]
    assert after == run("--timing", timing, folder="empty")


def test_a_changed_reference_computes_again(run, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(ROOT / "harness", copy / "harness")
    for name in ("boards", "firmware"):
        shutil.copytree(ROOT / name, copy / name)
    assert statuses(run(PYTHONPATH=str(copy))) == STATUSES
    source = copy / "harness" / "reference" / "ops" / "unary.py"
    edit_under_the_same_date(source, source.read_bytes().replace(b"np.negative", b"np.positive"))
    shutil.rmtree(source.with_name("__pycache__"), ignore_errors=True)
    assert statuses(run(PYTHONPATH=str(copy)))[2] == "failed"


def test_nothing_of_a_users_model_or_data_is_kept(run, tmp_path):
    (tmp_path / "m.tflite").write_bytes(model := chain("NEG", "NEG", "NEG"))
    np.save(tmp_path / "x.npy", values := np.linspace(1, 2, 8, dtype=np.float32)[None])
    assert statuses(run("m.tflite", "--input", "x.npy")) == ["passed"]
    kept = database(tmp_path).read_bytes()
    assert b"hil_engine_load" in kept
    assert not any(data in kept for data in (model, values.tobytes(), (-values).tobytes()))


def test_nothing_is_kept_outside_a_run(tmp_path, monkeypatch):
    monkeypatch.setenv("TFLM_HIL_CACHE", str(tmp_path))
    answers = iter(range(4))
    with cache.in_use():
        inside = [cache.remembered(answers.__next__, *key) for key in ("ab", "ab", ["ab"])]
    assert inside == [0, 0, 1]
    assert cache.remembered(answers.__next__, *"ab") == 2
