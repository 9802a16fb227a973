"""What the int8 kernels of SOFTMAX and LOG_SOFTMAX share: the exponentials of a row."""

from dataclasses import dataclass

import numpy as np

from harness.model.graph import Array
from harness.reference import rules
from harness.reference.arithmetic import curves
from harness.reference.arithmetic.fixedpoint import Multiplier, shift_ties_away
from harness.reference.spec import Rounding

DIFF_BITS = 5
SUM_BITS = 12


def diffs(values: Array) -> Array:
    """How far each value lies below the largest of its row."""
    return np.asarray(values.max(-1, keepdims=True) - values)


@dataclass(frozen=True, eq=False)
class RowExponentials:
    multiplier: Multiplier
    """It turns a difference from the row's maximum into an exponent."""
    in_range: Array
    """Whether each difference fits Q5. The exponential of one that does not is 0."""
    exponents: Array
    """The negated exponents, in Q5."""
    exps: Array
    """The exponentials, in Q0."""
    total: Array
    """Each row's sum of exponentials, in Q12."""

    @classmethod
    def of(cls, diffs: Array, scaled_beta: float, rounding: Rounding) -> "RowExponentials":
        """`scaled_beta` is beta times the input's scale."""
        ratio = scaled_beta * 2 ** (31 - DIFF_BITS)
        rules.cover(1 < ratio < 2**30 - 1, f"beta times the input scale is {scaled_beta:g}")
        multiplier = Multiplier.of(ratio)
        in_range = diffs <= curves.input_radius(DIFF_BITS, int(multiplier.exponent))
        exponents = -multiplier.apply(-diffs * in_range, rounding)
        exps = curves.exp_minus(exponents, DIFF_BITS) * in_range
        total = shift_ties_away(exps, SUM_BITS).sum(-1, keepdims=True)
        return cls(multiplier, in_range, exponents, exps, total)
