"""The exponential and its relatives in 32-bit fixed point, as the int8 kernels need them.

Qn has n integer bits and 31 - n fraction bits. Results are Q0, where the largest value
stands for 1. Every rounding is part of the definition, since outputs must match bit for bit.
"""

import math

import numpy as np

from harness.model.graph import Array
from harness.reference.arithmetic.fixedpoint import (
    Multiplier,
    bit_length,
    saturate,
    shift_ties_away,
    shift_ties_up,
    times,
)

ONE = 2**31 - 1
_Q2_ONE = 2**29
_NEWTON_STEPS = 3
_INVERSE_SQRT_STEPS = 5
_SQRT_HALF = round(2**30.5)


def _fixed(real: float, integer_bits: int = 0) -> int:
    return round(math.ldexp(real, 31 - integer_bits))


def _exp_near_zero(x: Array) -> Array:
    """exp(x) for Q0 in [-1/4, 0): the Taylor series around -1/8, to the fourth power."""
    d = x + _fixed(1 / 8)
    d2 = times(d, d)
    cubic_and_quartic = times(times(d2, d) + shift_ties_away(times(d2, d2), 2), _fixed(1 / 3))
    series = d + shift_ties_away(d2 + cubic_and_quartic, 1)
    centre = _fixed(math.exp(-1 / 8))
    return np.asarray(centre + times(series, centre))


def exp_minus(x: Array, integer_bits: int) -> Array:
    """exp(-x) for x >= 0: a series for the last quarter, and a factor for each bit above it."""
    quarter_bits = 29 - integer_bits
    quarters = (x - 1) >> quarter_bits
    result = _exp_near_zero(((quarters << quarter_bits) - x) << integer_bits)
    for bit in range(integer_bits + 2):
        factor = _fixed(math.exp(-(2**bit) / 4))
        result = np.where((quarters >> bit) & 1, times(result, factor), result)
    return np.where(x == 0, ONE, result)


def _two_over_one_plus(x: Array) -> Array:
    """2 / (1 + x) as Q2, for Q0 in [0, 1]: Newton's division, from the best linear guess."""
    divisor = shift_ties_up(x + ONE, 1)
    quotient = _fixed(48 / 17, 2) + times(divisor, _fixed(-32 / 17, 2))
    for _ in range(_NEWTON_STEPS):
        shortfall = _Q2_ONE - times(quotient, divisor)
        quotient = quotient + 4 * times(quotient, shortfall)
    return np.asarray(quotient)


def one_over_one_plus(x: Array) -> Array:
    return saturate(2 * _two_over_one_plus(x), "int32")


def reciprocal(n: Array) -> tuple[Array, Array]:
    """1 / n for whole n > 0, as a Q0 and the power of two by which that is too large."""
    power = bit_length(n) - 1
    return one_over_one_plus(((n << 31) >> power) - 2**31), power


def inverse_sqrt(n: Array) -> Multiplier:
    """1 / sqrt(n) for whole n below 2**31, with 0 taken for 1.

    Powers of 4 bring n between 1/4 and 1 in Q3, where Newton's method starts from 1.
    """
    quadruplings = (31 - bit_length(np.maximum(n, 2))) // 2
    half = shift_ties_up((np.maximum(n, 2) << 2 * quadruplings) >> 3, 1)
    root = np.full(n.shape, _fixed(1, 3))
    for _ in range(_INVERSE_SQRT_STEPS):
        cube = saturate(times(times(root, root), root) << 6, "int32")
        root = saturate((times(root, _fixed(1.5, 3)) - times(half, cube)) << 3, "int32")
    exponent = quadruplings - 12
    fraction = times(root, _SQRT_HALF) << np.maximum(exponent, 0)
    return Multiplier(np.where(n > 1, fraction, ONE), np.where(n > 1, np.minimum(exponent, 0), 0))


def log(x: Array, integer_bits: int) -> Array:
    """The natural logarithm as Q5, for x >= 1.

    x is split into a power of sqrt(2) and a rest near 2**(-1/4), whose logarithm is a Pade
    approximant. Of the splits with an odd and an even power, that with the smaller rest is taken.
    """
    odd_shift, even_shift = 31 - bit_length(x), 31 - bit_length(times(x, _SQRT_HALF))
    odd_rest = saturate(2 * times(x << odd_shift, _SQRT_HALF), "int32")
    rest = np.minimum(odd_rest, saturate(x << even_shift, "int32"))
    quarters = 4 * integer_bits - np.minimum(4 * odd_shift + 3, 4 * even_shift + 1)

    root = 2**0.25
    mean, d = shift_ties_up(rest + _fixed(1 / root), 1), 2 * (rest - _fixed(1 / root))
    d2 = times(d, d)
    above = times(d, rest) + times(times(d, d2), _fixed(11 / 240 * root))
    below = times(mean, _fixed(2 / root - root) + d + times(d2, _fixed(root / 20)))
    of_rest = times(
        shift_ties_away(above, 6), one_over_one_plus(below + times(d, _fixed(root / 4)))
    )
    return np.asarray(2 * (times(quarters * _fixed(1 / 4, 6), _fixed(math.log(2))) + of_rest))


def logistic(x: Array, integer_bits: int) -> Array:
    upper_half = one_over_one_plus(exp_minus(np.abs(x), integer_bits))
    return np.select([x > 0, x < 0], [upper_half, ONE - upper_half], _fixed(1 / 2))


def tanh(x: Array, integer_bits: int) -> Array:
    """2 / (1 + exp(-2|x|)) - 1, with the sign of x. One more integer bit doubles the argument."""
    doubled = _two_over_one_plus(exp_minus(np.abs(x), integer_bits + 1))
    return np.asarray(np.sign(x) * saturate(4 * (doubled - _Q2_ONE), "int32"))


def input_radius(integer_bits: int, exponent: int) -> int:
    """How many input steps surely fit a Q format, for a multiplier with this exponent."""
    return int(((2**integer_bits - 1) << (31 - integer_bits)) >> exponent)
