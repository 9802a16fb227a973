from dataclasses import replace

import numpy as np
import pytest

from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.checks.observe.stream import run_in_parts
from harness.checks.options import CheckOptions
from harness.core.errors import RigError
from harness.model.builder import Builder
from harness.model.graph import Quantization, Tensor
from harness.model.writer import write_graph
from tests.checks.meddler import Wrapper
from tests.judging import check
from tests.sign_off.files import FILES, on_tflm, wake_stream

WAKE = FILES / "wake_stream.tflite"
FRAMES, _ = wake_stream(100, 21)


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr("harness.cases.samples._SEQUENCE_PART", 32)


class Interrupted(Wrapper):
    """A real driver, which changes the jobs that go on with a sequence, so many times."""

    def __init__(self, driver, times, change):
        super().__init__(driver)
        self.times, self.change = times, change

    def execute(self, job):
        if job.invoked == 64 and self.times:
            self.times -= 1
            job = self.change(self._driver, job)
        return self._driver.execute(job)


def unload(driver, job):
    driver.execute(replace(job, invoked=0, stays_loaded=False))
    return job


def scores(driver):
    parts = run_in_parts(driver, model_case(WAKE, inputs=[FRAMES], sequence=True))
    return [(each.outputs[0].item() + 128) / 256 for _, ran in parts for each in ran.invocations]


def test_a_sequence_whose_state_was_lost_starts_again(upstream):
    assert scores(Interrupted(upstream, 2, unload)) == on_tflm(WAKE, FRAMES).ravel().tolist()
    with pytest.raises(RigError, match="broke off 3 times"):
        scores(Interrupted(upstream, 3, unload))


def test_a_board_that_forgets_its_state_late_in_a_sequence_fails(m4):
    case = model_case(WAKE, inputs=[FRAMES], sequence=True)
    assert check(m4, "qemu-m4", case).status == "passed"
    forgetful = Interrupted(m4, 1, lambda _, job: replace(job, invoked=0))
    result = check(forgetful, "qemu-m4", replace(case, samples=replace(case.samples, length=96)))
    assert result.status == "failed"
    assert "late in the sequence" in result.detail


def test_a_known_bug_that_shows_only_late_in_a_sequence_is_predicted(m4):
    """TFLM's RELU6 ignores the scale of its output, which only a positive value shows."""
    net, fine = Builder(), Tensor("int8", (1, 2), Quantization((0.05,), (0,)))
    coarse = replace(fine, quantization=Quantization((0.1,), (0,)))
    (same,) = net.operator("RESHAPE", [net.input(fine), net.constant(np.int32([1, 2]))], [fine])
    model = write_graph(net.graph(net.operator("RELU6", [same], [coarse])))
    frames = np.full((80, 2), -5, np.int8)

    def checked():
        case = model_case(model, inputs=[frames], sequence=True)
        return check(m4, "qemu-m4", replace(case, flat_output=True))

    assert checked().passed
    frames[70] = 20, 40
    result = checked()
    assert (result.status, result.faults) == ("failed", ("relu6-output-quantization",))
    assert "sample 70" in result.detail


def test_a_failure_late_in_a_sequence_is_written_out_from_its_start(m4, tmp_path):
    def forgetful():
        return Interrupted(m4, 1, lambda _, job: replace(job, invoked=0))

    case = model_case(WAKE, inputs=[FRAMES[:96]], sequence=True)
    check(forgetful(), "qemu-m4", case, CheckOptions(failures=tmp_path))
    (source,) = load_cases(tmp_path.rglob("case.yaml"))
    assert check(m4, "qemu-m4", source.build()).status == "passed"
    assert check(forgetful(), "qemu-m4", source.build()).status == "failed"
