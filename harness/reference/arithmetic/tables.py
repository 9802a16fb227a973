"""The curves that the int16 kernels look up, computed from their formulas.

Straight lines join the entries. Each entry is moved by half the gap between line and curve at the
middle of its segment, which splits that error between the middle and the ends.
"""

import functools
from collections.abc import Callable

import numpy as np

from harness.model.graph import Array
from harness.reference.arithmetic.fixedpoint import round_half_away, saturate, shift_ties_up

SIGMOID_STEPS_PER_UNIT = 24
SIGMOID_POSITION_BITS = 9
_SEGMENTS = 512
_SEGMENT_BITS = 7
_INT16_SPAN = np.float32(65535)


@functools.cache
def _sigmoid_entries() -> Array:
    """65536 * sigmoid(i / 24) for 256 values of i. The last is the largest that 16 bits hold."""
    halves = 65536 / (1 + np.exp(-np.arange(513) / (2 * SIGMOID_STEPS_PER_UNIT)))
    starts, middles, ends = halves[:-1:2], halves[1::2], halves[2::2]
    entries: Array = np.rint(starts + (middles - (starts + ends) / 2) / 2).astype(np.int64)
    entries[-1] = 65535
    return entries


def sigmoid(position: Array, fraction_bits: int, beyond: int) -> Array:
    """The sigmoid with 16 + `fraction_bits` bits, at a position counted in entries.

    Past the end of the table it is `beyond` / 65536.
    """
    entries = _sigmoid_entries()
    index, rest = np.divmod(position, 1 << fraction_bits)
    low, high = entries.take(index, mode="clip"), entries.take(index + 1, mode="clip")
    line = (low << fraction_bits) + rest * (high - low)
    return np.where(index < len(entries) - 1, line, beyond << fraction_bits)


def _tabulate(curve: Callable[[Array], Array], start: int, end: int) -> Array:
    """A curve from `start` to `end` with 15 fraction bits, worked out in float32 as TFLM does."""
    unit = np.float32(end - start) / _INT16_SPAN
    first = unit * _INT16_SPAN * np.float32(start / (end - start))
    step = unit * _INT16_SPAN / np.float32(_SEGMENTS)
    gain = np.float32(65536) / (np.float32(2) / _INT16_SPAN * _INT16_SPAN)

    knots = first + np.arange(_SEGMENTS + 1, dtype=np.float32) * step
    exact = curve(knots) * gain
    entries = round_half_away(exact)
    line = round_half_away((entries[:-1] + exact[1:]) / 2)
    middles = round_half_away(curve(knots[:-1] + step / 2) * gain)
    entries[:-1] -= round_half_away((line - middles) / 2)
    return saturate(entries.astype(np.int64), "int16")


@functools.cache
def _exp_entries() -> Array:
    # Through float64, since float32 exponentials differ in the last bit between platforms.
    return _tabulate(lambda x: np.exp(x.astype(np.float64)).astype(np.float32), -10, 0)


@functools.cache
def _reciprocal_entries() -> Array:
    return _tabulate(lambda x: 1 / (1 + x), 0, 1)


def _interpolate(entries: Array, position: Array) -> Array:
    index, rest = np.divmod(saturate(position, "uint16"), 1 << _SEGMENT_BITS)
    rise = entries[index + 1] - entries[index]
    return np.asarray(entries[index] + shift_ties_up(rise * rest, _SEGMENT_BITS))


def exp(position: Array) -> Array:
    """exp(x) with 15 fraction bits, where positions 0 to 65535 stand for x from -10 to 0."""
    return _interpolate(_exp_entries(), position)


def one_over_one_plus(position: Array) -> Array:
    """1 / (1 + x) with 15 fraction bits, where positions 0 to 65535 stand for x from 0 to 1."""
    return _interpolate(_reciprocal_entries(), position)


def logistic(position: Array) -> Array:
    """The logistic function with 15 fraction bits, at a position that has 9 and may be negative."""
    upper = shift_ties_up(sigmoid(np.abs(position), SIGMOID_POSITION_BITS, 65534), 10)
    return np.where(position < 0, 2**15 - upper, upper)


def tanh(position: Array) -> Array:
    """tanh, in the formats of `logistic`. One fraction bit less doubles the table's argument."""
    upper = shift_ties_up(sigmoid(np.abs(position), SIGMOID_POSITION_BITS - 1, 65535), 8)
    return np.asarray(np.sign(position) * (upper - 2**15))
