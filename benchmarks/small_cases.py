"""The shipped vectors of the five core operators that are small enough to stand for a unit test."""

from collections.abc import Sequence

from harness.cases.case import Case
from harness.cases.load import load_cases
from harness.checks.check import Checker
from harness.checks.result import Result
from harness.core import shipped

_OPERATORS = ("space_to_depth", "depth_to_space", "resize_bilinear", "expand_dims", "split_v")
_MOST_ELEMENTS = 1000


def small_cases(seed: int = 0) -> list[Case]:
    paths = [shipped.VECTORS / f"{operator}.yaml" for operator in _OPERATORS]
    cases = (source.build() for source in load_cases(paths, seed, None))
    return [
        case
        for case in cases
        if sum(tensor.size for tensor in case.graph.main.tensors) <= _MOST_ELEMENTS
    ]


def check_all(checker: Checker, cases: Sequence[Case]) -> list[Result]:
    batch = checker.observer.batch(cases)
    return [checker.check(case, batch) for case in cases]
