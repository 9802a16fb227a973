"""A data set on several real emulators gives what it gives on one."""

import contextlib
from dataclasses import replace

import numpy as np
import psutil
import pytest

from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.checks.check import Checker
from harness.checks.observe import spread
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.core.errors import Crashed, RigError
from tests.checks.meddler import Wrapper
from tests.checks.networks import twenty_layers
from tests.support import results_in, shared_model, tflm_hil

SAMPLES = np.random.default_rng(0).integers(-128, 128, (200, 1, 6, 6, 4), np.int8)
LATE = 150


class Watched(Wrapper):
    """`fault` is given the execution of each job that holds sample `LATE`, and its place there."""

    def __init__(self, driver, fault):
        super().__init__(driver)
        self._fault, self.samples, self.close = fault, 0, driver.close

    def execute(self, job):
        execution = self._driver.execute(job)
        self.samples += len(job.samples)
        late = [n for n, (x,) in enumerate(job.samples) if np.array_equal(x, SAMPLES[LATE])]
        return self._fault(execution, late[0]) if late and self._fault else execution


@pytest.fixture
def checked(m4, tmp_path, monkeypatch):
    monkeypatch.setattr(spread, "_LEAST_WORK", 0)
    case = model_case(twenty_layers(), inputs=SAMPLES, name="net")
    settings, before = RigSettings(tmp_path), set(psutil.Process().children())

    def checked(emulators, fault=None, another=lambda: start(find_board("qemu-m4"), settings)):
        drivers = [Watched(m4, fault)]

        def one_more():
            drivers.append(driver := Watched(another(), fault))
            return driver

        others = spread.Spread(one_more, emulators, m4.info) if emulators > 1 else None
        with contextlib.closing(Oracle(settings)) as oracle:
            options = CheckOptions(failures=tmp_path / "failures")
            checker = Checker(drivers[0], "qemu-m4", oracle, options, spread=others)
            result = checker.check(case)
        assert set(psutil.Process().children()) <= before
        return result, [each.samples for each in drivers]

    return checked


def test_the_result_is_that_of_one_emulator(checked):
    (alone, _), (shared, samples) = checked(1), checked(2)
    assert alone.passed and shared == alone
    assert sum(samples[1:]) == 200 - 32


def wrong(execution, place):
    runs = list(execution.invocations)
    runs[place] = replace(runs[place], outputs=(runs[place].outputs[0] ^ 0x40,))
    return replace(execution, invocations=tuple(runs))


def crash(execution, place):
    raise Crashed("hard fault")


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [(wrong, "failed", f"sample {LATE}"), (crash, "crashed", "in one of samples 128 to 159")],
)
def test_a_fault_in_a_later_part_is_reported_as_on_one_emulator(checked, fault, status, words):
    result, _ = checked(2, fault)
    assert result.status == status and words in result.detail
    assert result.detail == checked(1, fault)[0].detail


def test_a_crash_in_a_later_part_is_written_out_with_that_part(checked, tmp_path):
    checked(2, crash)
    (source,) = load_cases([tmp_path / "failures"])
    written = np.array([sample.inputs[0] for sample in source.build().samples])
    np.testing.assert_array_equal(written, SAMPLES[128:160])


def test_parts_run_on_the_first_emulator_when_no_other_starts(checked):
    def fail():
        raise RigError("out of memory")

    assert checked(2, another=fail) == checked(1)


def test_an_emulator_with_another_image_runs_no_part(checked, tmp_path):
    result, samples = checked(
        2, another=lambda: start(find_board("qemu-m3"), RigSettings(tmp_path))
    )
    assert result.passed and not any(samples[1:])


def test_the_command_gives_the_same_result_with_one_job_or_two(tmp_path, m4):
    for jobs in "12":
        model = shared_model("kws.tflite")
        tflm_hil(
            "run", model, "-b", "qemu-m4", "--samples", 70, "-j", jobs, "--out", tmp_path / jobs
        )
    (one,), (two,) = results_in(tmp_path / "1"), results_in(tmp_path / "2")
    assert one["status"] == "passed"
    assert two | {"replay": ""} == one | {"replay": ""}
