"""A known bug excuses only itself."""

from dataclasses import replace

import numpy as np
import pytest

from harness.backends.device import DeviceInfo, Execution, Invocation
from harness.backends.rig import RigSettings
from harness.checks.check import Checker
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.core.shipped import prebuilt_image
from harness.reference.interpreter import Interpreter
from harness.toolchain.elf import read_image
from tests.checks.meddler import Wrapper
from tests.reference.shipped import BUGS, vectors, vectors_of

WITH_VALUES = [
    name
    for name, bug in BUGS.items()
    if not bug.is_limit and not bug.fixed and any(not case.must_refuse for case in vectors_of(bug))
]


class Corrupting(Wrapper):
    """It claims to be TFLM with any kernels, and corrupts the right outputs in a way of its own."""

    info = DeviceInfo("tflm", "", ("reference", "cmsis-nn"), None, "double")

    def __init__(self, corrupt):
        self._corrupt = corrupt

    def execute(self, job):
        interpreter = Interpreter(job.graph)
        runs = [interpreter.invoke(sample) for sample in job.samples]
        return Execution(tuple(Invocation(tuple(map(self._corrupt, run))) for run in runs))


def filled(output):
    if output.dtype == bool:
        return np.ones_like(output)
    return np.frombuffer(b"\x55" * output.nbytes, output.dtype).reshape(output.shape)


def scrambled(output):
    if output.dtype == bool:
        return ~output
    return (
        (np.frombuffer(output.tobytes(), np.uint8) ^ 0x33).view(output.dtype).reshape(output.shape)
    )


@pytest.mark.parametrize("corrupt", [filled, scrambled])
@pytest.mark.parametrize("name", WITH_VALUES)
def test_other_wrong_values_under_a_bugs_conditions_fail(name, corrupt, tmp_path):
    judge = Checker(Corrupting(corrupt), "board", Oracle(RigSettings(tmp_path)), CheckOptions())
    for case in [case for case in vectors_of(BUGS[name]) if not case.must_refuse][:2]:
        result = judge.check(replace(case, known_bugs=(name,)))
        assert result.status == "failed", (case.name, result.detail)


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_says_where_it_was_seen_and_which_wrong_values_are_its_own(name):
    bug = BUGS[name]
    assert bug.seen
    is_narrowed = bug.predict or bug.elements or bug.max_error or bug.reproducer
    assert bool(is_narrowed) == ("wrong-value" in bug.symptoms)


@pytest.mark.parametrize(("chip", "has_helium"), [("mps3-an547", True), ("mps2-an386", False)])
def test_an_image_says_whether_the_bugs_of_helium_are_its_own(chip, has_helium):
    assert read_image(prebuilt_image(chip)).has_helium is has_helium


@pytest.mark.parametrize("has_helium", [True, False])
def test_cmsis_nn_may_read_ahead_only_with_helium(has_helium, tmp_path):
    class Noting(Corrupting):
        info = replace(Corrupting.info, has_helium=has_helium)

        def execute(self, job):
            fenced.append(job.fenced)
            return super().execute(job)

    fenced = []
    judge = Checker(Noting(np.copy), "board", Oracle(RigSettings(tmp_path)), CheckOptions())
    assert judge.check(vectors("CONV_2D")[2]).passed
    assert any(fenced) is not has_helium
