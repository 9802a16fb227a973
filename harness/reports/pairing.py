"""Which boards and cases of two runs belong together."""

from collections.abc import Sequence
from typing import TypeAlias

from harness.checks.result import Result
from harness.core.errors import InputError
from harness.reports.record import Run

Pair: TypeAlias = tuple[Result | None, Result | None]


def board_pairs(a: Run, b: Run) -> list[tuple[str, str]]:
    """Boards of the same name, and then the one that is left on each side."""
    left, right = (list(dict.fromkeys(result.board for result in run.results)) for run in (a, b))
    pairs = [(name, name) for name in left if name in right]
    rest = [name for name in left if name not in right], [n for n in right if n not in left]
    if len(rest[0]) == len(rest[1]) == 1:
        pairs.append((rest[0][0], rest[1][0]))
    if not pairs:
        raise InputError(
            f"cannot tell which boards to compare: A has {left} and B has {right}",
            "Run one board in each, or give the boards the same names in both.",
        )
    return pairs


def is_network(result: Result) -> bool:
    """As opposed to a vector for one operator."""
    return result.outputs is not None or len(result.ops) > 1 or len(result.layers) > 1


def case_pairs(a: Sequence[Result], b: Sequence[Result]) -> list[Pair]:
    """By name; then models that read the same data; then the one model left on each side."""
    left, right = ({result.case: result for result in results} for results in (a, b))
    partners = {name: name for name in left if name in right}
    for key in (lambda r: r.outputs and r.outputs.data_digest, lambda r: True):
        groups: dict[object, tuple[list[str], list[str]]] = {}
        for side, (results, taken) in enumerate(((a, set(partners)), (b, set(partners.values())))):
            for result in results:
                if result.case not in taken and is_network(result) and (shared := key(result)):
                    groups.setdefault(shared, ([], []))[side].append(result.case)
        partners |= {x[0]: y[0] for x, y in groups.values() if len(x) == len(y) == 1}
    if not partners:
        raise InputError(
            "the two runs have no case in common",
            "Run the same cases in both, or one model in each. In YAML, `name` pairs two models.",
        )
    paired = set(partners.values())
    pairs: list[Pair] = [
        (result, right.get(partners.get(name, ""))) for name, result in left.items()
    ]
    return pairs + [(None, result) for name, result in right.items() if name not in paired]
