"""Flags of the commands, as users type them."""

from pathlib import Path

import numpy as np
import pytest

from harness.backends.host.driver import HostDriver
from harness.cli.main import application
from tests.checks.networks import chain
from tests.support import results_in

pytestmark = pytest.mark.usefixtures("upstream")
X = np.array([[[1, -2]], [[-3, 4]], [[5, 6]]], np.float32)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.tflite").write_bytes(chain("NEG", "NEG", shape=(1, 2)))
    np.save("x.npy", X)
    np.save("near.npy", X * 1.01)


@pytest.fixture
def jobs(monkeypatch):
    sent, execute = [], HostDriver.execute
    monkeypatch.setattr(HostDriver, "execute", lambda it, job: sent.append(job) or execute(it, job))
    return sent


def command(line):
    with pytest.raises(SystemExit) as ending:
        application()(line.split())
    return ending.value.code


def run(flags):
    return command(f"run m.tflite -b host {flags}")


def test_save_outputs_keeps_what_the_board_gave():
    assert run("--input x.npy --save-outputs kept") == 0
    assert np.load("kept/host/m/output0.npy").tolist() == X.tolist()


def test_seed_and_samples_choose_the_random_data():
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert run(f"--samples 5 --seed {seed} --save-outputs {name}") == 0
    a, b, c = (np.load(f"{name}/host/m/output0.npy").tolist() for name in "abc")
    assert (len(a), a == b, a == c) == (5, True, False)


@pytest.mark.parametrize("start", ["run m.tflite -b host", "profile m.tflite -b unicorn-m4"])
def test_rtol_allows_a_share_of_each_value(start):
    line = f"{start} --input x.npy --expect near.npy --rtol"
    assert (command(f"{line} 0.02"), command(f"{line} 0.005")) == (0, 1)


def test_min_accuracy_is_held_against_the_labels():
    np.save("x.npy", np.concatenate([X, X[:1]]))
    np.save("y.npy", [0, 1, 1, 1])
    line = "--input x.npy --labels y.npy --min-accuracy"
    assert (run(f"{line} 75% --no-fail-on-warning"), run(f"{line} 76%")) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "layers", "second_fill"),
    [
        ("", 10, 10),
        ("--every-layer --twice", 12, 12),
        ("--no-twice", 10, 0),
        ("--no-every-layer", 0, 10),
    ],
)
def test_layers_and_the_second_fill_are_for_the_first_samples_all_or_none(
    jobs, flags, layers, second_fill
):
    assert run(f"--samples 12 {flags}") == 0
    assert sum(len(job.samples) for job in jobs if job.checksums) == layers
    assert sum(len(job.samples) for job in jobs if job.fill != jobs[0].fill) == second_fill


def test_strict_fails_a_shipped_vector_that_cannot_run():
    line = "run -b host -k reduce_prod/ --out o"
    assert command(line) == 2
    assert {result["status"] for result in results_in(Path("o"))} == {"unsupported"}
    assert command(f"{line} --strict") == 1


def test_no_fail_on_warning_lets_an_unmeasured_limit_pass():
    Path("v.yaml").write_text("cases: [{model: m.tflite, max_count: 1}]")
    assert (command("run v.yaml -b host"), command("run v.yaml -b host --no-fail-on-warning")) == (
        2,
        0,
    )


def test_single_rounding_changes_the_expected_values_that_are_exported():
    """A quarter of -6 is a tie, which two roundings take away from zero, and one takes up."""
    keys = "scale: 1, zero_point: 0, output_scale: 4, output_zero_point: 0, values: [-6, 8]"
    Path("v.yaml").write_text(
        f"cases: [{{name: x, op: QUANTIZE, dtype: int8, shape: [2], {keys}}}]"
    )
    assert (
        command("export v.yaml --out a") == command("export v.yaml --out b --single-rounding") == 0
    )
    twice, once = (np.load(f"{name}/quantize.x/expected0.npy").tolist() for name in "ab")
    assert (twice, once) == ([-2, 2], [-1, 2])
