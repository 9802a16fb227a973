"""Draw the parts of a random case. The lowest choice is always the simplest, so cases shrink."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.reference.generate.params import SCALED_TYPES
from harness.reference.spec import Chooser, T

SMALL = 5
LONG = 400
# Helium and the DSP instructions take 4, 8 or 16 elements at a time.
_LANES = (4, 8, 16, 32, 64)


class ShapeFirst:
    """A `Chooser` whose first shape is a given one, so that a case can take another's output."""

    def __init__(self, chooser: Chooser, given: Sequence[int]) -> None:
        self._chooser = chooser
        self._given: list[int] | None = list(given)

    def integer(self, low: int, high: int) -> int:
        return self._chooser.integer(low, high)

    def pick(self, choices: Sequence[T]) -> T:
        return self._chooser.pick(choices)

    def take(self, lowest_rank: int, highest_rank: int) -> list[int] | None:
        given, self._given = self._given, None
        return given if given is not None and lowest_rank <= len(given) <= highest_rank else None


def flag(chooser: Chooser) -> bool:
    return chooser.pick((False, True))


def rarely(chooser: Chooser) -> bool:
    return chooser.integer(0, 7) == 7


def large(chooser: Chooser, limit: int) -> int:
    """A length in the upper half of what fits, for narrow accumulators and blocked loops."""
    return chooser.integer(max(1, limit // 2), max(1, limit))


def small(chooser: Chooser, limit: int = SMALL) -> int:
    return chooser.integer(1, max(1, min(SMALL, limit)))


def near_vector_width(chooser: Chooser, limit: int) -> int:
    """A length that just fills a vector register, or leaves a few elements over or under."""
    return max(1, min(limit, chooser.pick(_LANES) + chooser.pick((0, 1, -1, 2, 3))))


def long(chooser: Chooser, limit: int) -> int:
    return chooser.integer(1, max(1, min(LONG, limit)))


def extent(chooser: Chooser, limit: int) -> int:
    """One length from 1 to `limit`: small, a vector tail, or up to hundreds."""
    return chooser.pick((small, near_vector_width, long))(chooser, limit)


def shape(chooser: Chooser, rank: int, budget: int) -> list[int]:
    """At most `budget` elements: all small, or with a vector tail last, or with one long axis."""
    if isinstance(chooser, ShapeFirst) and (given := chooser.take(rank, rank)) is not None:
        return given
    if rank == 0:
        return []
    style = chooser.pick((small, near_vector_width, long))
    first = chooser.integer(0, rank - 1) if style is long else rank - 1
    dims = [1] * rank
    dims[first] = style(chooser, budget)
    for axis in reversed(range(rank)):
        if axis != first:
            dims[axis] = small(chooser, budget // math.prod(dims))
    return dims


def any_shape(chooser: Chooser, budget: int, low: int = 1, high: int = 4) -> list[int]:
    """A shape of rank `low` to `high`."""
    if isinstance(chooser, ShapeFirst) and (given := chooser.take(low, high)) is not None:
        return given
    return shape(chooser, chooser.integer(low, high), budget)


def axis(chooser: Chooser, rank: int) -> int:
    """Any axis, counted from the front or from the back."""
    return chooser.integer(0, rank - 1) - (rank if flag(chooser) else 0)


def scale(chooser: Chooser, low: int = -20, high: int = 8) -> float:
    """It lies from 2**low to under 2**(high + 1). Powers of two put products on rounding ties."""
    exponents = sorted(range(low, high + 1), key=lambda exponent: abs(exponent + 4))
    return math.ldexp(chooser.pick((1.0, 1.5, 1.1, 1.37, 1.999)), chooser.pick(exponents))


def zero_point(chooser: Chooser, dtype: str) -> int:
    """It is often an end of the type. TFLM's int16 is symmetric."""
    if dtype not in ("int8", "uint8"):
        return 0
    limits = np.iinfo(dtype)
    anywhere = chooser.integer(limits.min, limits.max)
    return chooser.pick((anywhere, 0, limits.min, limits.max))


def quantization(
    chooser: Chooser, dtype: str, prefix: str = "", low: int = -20, high: int = 8
) -> dict[str, Any]:
    """Draw either no keys, which leaves ordinary values, or a possibly extreme quantization."""
    if dtype not in SCALED_TYPES or not flag(chooser):
        return {}
    return {
        f"{prefix}scale": scale(chooser, low, high),
        f"{prefix}zero_point": zero_point(chooser, dtype),
    }


def values(chooser: Chooser, special: bool = False) -> str:
    """A `values` pattern. `special` allows NaN and infinities, for operators that define them."""
    return chooser.pick(("random", "small", "extremes", *(("special",) if special else ())))


def type_and_values(chooser: Chooser, dtypes: tuple[str, ...]) -> dict[str, Any]:
    """Draw the keys for an operator that only moves data, where distinct values show the most."""
    dtype = chooser.pick(dtypes)
    if dtype == "float32" and flag(chooser):
        return {"dtype": dtype, "values": "special"}
    return {"dtype": dtype}


def broadcastable(chooser: Chooser, whole: list[int]) -> list[int]:
    """A shape that broadcasts to `whole`."""
    kept = whole[chooser.integer(0, len(whole)) :] if flag(chooser) else whole
    return [1 if flag(chooser) else length for length in kept]


def broadcast_pair(chooser: Chooser, budget: int) -> tuple[list[int], list[int]]:
    """Equal shapes, or ones of which either or both must be broadcast."""
    whole = any_shape(chooser, budget, 1, 5)
    stretched = chooser.pick(("neither", "neither", "second", "first", "both"))
    return (
        broadcastable(chooser, whole) if stretched in ("first", "both") else whole,
        broadcastable(chooser, whole) if stretched in ("second", "both") else whole,
    )
