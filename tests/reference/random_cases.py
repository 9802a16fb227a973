"""Judge an operator's seeded random cases. `benchmarks.upstream` runs many more of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.backends.device import DeviceInfo
from harness.cases.vectors.operator import operator_case
from harness.checks.check import Checker
from harness.checks.result import Result
from harness.fuzz.draw import seeded_keys
from harness.fuzz.known_bugs import excusing_bugs
from harness.reference.spec import OpSpec

CORE_OPERATORS = ("SPACE_TO_DEPTH", "DEPTH_TO_SPACE", "RESIZE_BILINEAR", "EXPAND_DIMS", "SPLIT_V")


def results(
    judge: Checker, info: DeviceInfo, spec: OpSpec, dtype: str, elements: int, seed: int
) -> Iterator[tuple[dict[str, Any], Result]]:
    for number, keys in enumerate(seeded_keys(spec, dtype, elements, seed)):
        case = operator_case(spec, f"random-{dtype}-{number}", keys, seed)
        yield keys, judge.check(replace(case, known_bugs=excusing_bugs(case, info)))


def verdict(result: Result) -> str:
    if result.status == "unsupported":
        return "unsupported"
    if result.status == "passed":
        return "equal" if result.expected_from == "numpy" else "different"
    return "known" if result.status == "known" else "different"
