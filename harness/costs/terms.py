"""Sums of loop counts, which is how a cost table writes every figure.

A term is a product such as `rows/2*filters*depth%4`. After a count, `/4` is how many whole blocks
of 4 it holds, `%4` is what they leave, and `^4` is how many blocks cover it. `1` is a constant.
"""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

Counts: TypeAlias = Mapping[str, int]
Sum: TypeAlias = Mapping[str, float]
"""Each term with its coefficient."""

CONSTANT = "1"
_FACTOR = r"[a-z_]+([/%^][1-9][0-9]{0,3}){0,2}"
PATTERN = rf"^(1|{_FACTOR}(\*{_FACTOR}){{0,7}})$"
_STEPS: dict[str, Callable[[int, int], int]] = {
    "/": operator.floordiv,
    "%": operator.mod,
    "^": lambda count, block: -(-count // block),
}


class Terms(dict[str, int]):
    """The value of any term for these counts. Raises `KeyError` for a count that they lack."""

    def __init__(self, counts: Counts) -> None:
        super().__init__(counts)
        self[CONSTANT] = 1

    def __missing__(self, term: str) -> int:
        if "*" in term:
            outer, _, inner = term.rpartition("*")
            value = self[outer] * self[inner]
        elif match := re.fullmatch(r"(.+)([/%^])(\d+)", term):
            value = _STEPS[match[2]](self[match[1]], int(match[3]))
        else:
            raise KeyError(term)
        self[term] = value
        return value

    def total(self, terms: Sum) -> float:
        return sum(self[term] * coefficient for term, coefficient in terms.items())


@functools.cache
def candidates(nests: str) -> tuple[str, ...]:
    """Every term that the time of such loops could have, the simplest first.

    Nests are parted by `;`, and start with their outermost loop. In `rows:2 depth:4,^16`, a kernel
    may unroll the rows by 2, and the depth by 4, or cover it with vectors of 16.
    """
    found = {CONSTANT: None}
    for nest in nests.split(";"):
        loops = [_unrolled(loop) for loop in nest.split()]
        for depth in range(1, len(loops) + 1):
            found |= dict.fromkeys(map("*".join, itertools.product(*loops[:depth])))
    return tuple(sorted(found, key=complexity))


def complexity(term: str) -> int:
    return sum(map(term.count, "/%%^"))


def _unrolled(loop: str) -> list[str]:
    name, _, listed = loop.partition(":")
    blocks = [int(block) for block in listed.split(",") if block.isdigit()]
    whole = [f"{name}{step}{block}" for block in blocks for step in "/%"]
    covering = [name + block for block in listed.split(",") if block.startswith("^")]
    pairs = itertools.pairwise(blocks)
    rests = [f"{name}%{large}/{small}" for small, large in pairs if large % small == 0]
    return [name, *whole, *covering, *rests]
