"""What must hold of the shipped vectors and of every operator's random cases."""

from collections import Counter
from itertools import islice

import pytest

from harness.backends.rig import RigSettings
from harness.cases.trace import Arithmetic, traces
from harness.cases.vectors.operator import operator_case
from harness.checks.check import Checker
from harness.checks.compare.bugs import faulty_kernels
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.fuzz.draw import FEWEST_ELEMENTS, seeded_keys
from harness.reference.interpreter import Interpreter
from harness.reference.registry import operators
from harness.reference.spec import Invalid
from tests.reference.random_cases import CORE_OPERATORS, results, verdict
from tests.reference.shipped import BUGS, vectors, vectors_of

OPERATORS = list(operators())
ONLY_A_DEVICE_REFUSES = {"depth_to_space/rank-3"}


def is_refused(case):
    try:
        Interpreter(case.graph).invoke(case.samples[0].inputs)
    except Invalid:
        return True
    return False


@pytest.fixture
def judge(upstream, tmp_path):
    return Checker(upstream, "host", Oracle(RigSettings(tmp_path)), CheckOptions())


@pytest.mark.parametrize("op", OPERATORS)
def test_the_reference_refuses_just_the_vectors_that_must_be_refused(op):
    refused = {case.name for case in vectors(op) if is_refused(case)}
    assert refused == {c.name for c in vectors(op) if c.must_refuse} - ONLY_A_DEVICE_REFUSES


def test_the_core_operators_have_300_vectors_that_compute_and_40_each():
    counts = Counter(op for op in CORE_OPERATORS for case in vectors(op) if not case.must_refuse)
    assert counts.total() >= 300
    assert min(counts[op] for op in CORE_OPERATORS) >= 40


@pytest.mark.parametrize("name", BUGS)
def test_every_known_bug_has_a_vector_that_shows_it(name, judge):
    bug = BUGS[name]
    cases = vectors_of(bug)
    assert cases
    if bug.fixed and bug.predict:
        assert any(differs_by(bug, case) for case in cases if not case.must_refuse)
    elif bug.kernels != "cmsis-nn" and name not in NOT_ON_THE_HOST:
        wanted = "unsupported" if bug.is_limit else "known"
        assert wanted in {judge.check(case).status for case in cases}


def differs_by(bug, case):
    """No TFLM here has it any more, so what it predicts stands in."""
    kernels = (None, faulty_kernels([bug], case.graph))
    right, faulty = (next(traces(case, Arithmetic(), each)) for each in kernels)
    return any(right[i].tobytes() != faulty[i].tobytes() for i in case.graph.main.outputs)


NOT_ON_THE_HOST = {
    "expand-dims-unchecked-axis",
    "gather-unchecked-index",
    "space-to-depth-unchecked-block",
}
"""Bugs of TFLM 90b983c2, or of Arm builds, that the host's release does not show."""


@pytest.mark.parametrize("op", OPERATORS)
def test_a_vector_names_only_bugs_that_apply_to_it(op):
    bugs = {bug.name: bug for bug in operators()[op].known_bugs}
    for case in vectors(op):
        for name in case.known_bugs:
            assert any(map(bugs[name].applies, case.graph.main.nodes)), (case.name, name)


@pytest.mark.parametrize("op", OPERATORS)
def test_random_cases_are_valid_even_in_the_smallest_memory(op):
    spec = operators()[op]
    for dtype in spec.dtypes:
        for keys in islice(
            seeded_keys(spec, dtype, FEWEST_ELEMENTS, 0), 10 if op in CORE_OPERATORS else 4
        ):
            assert not is_refused(operator_case(spec, "drawn", keys)), keys


@pytest.mark.parametrize("op", [op for op, spec in operators().items() if spec.in_tflm])
def test_the_reference_equals_upstream_on_random_cases(op, judge, upstream):
    spec, verdicts = operators()[op], set()
    for dtype in spec.dtypes:
        drawn = results(judge, upstream.info, spec, dtype, 512, seed=1)
        for keys, result in islice(drawn, 25 if op in CORE_OPERATORS else 3):
            assert verdict(result) != "different", (keys, result.detail)
            verdicts.add(verdict(result))
    assert "equal" in verdicts
