"""HARD_SWISH: x times a gate that rises from 0 at -3 to 1 at 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import (
    Multiplier,
    saturate,
    shift_ties_away,
    shift_ties_up,
)
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, OpSpec

_TYPES = ("int8", "float32")
_FINE_BITS = 7


def _real(x: Array) -> Array:
    return np.asarray(x * np.clip(x + 3, 0, 6) / 6)


def _gate(fine: Array, to_thirds: Multiplier) -> Array:
    """(x / 3 + 1) / 2 with 15 fraction bits. Saturating x / 3 to 16 bits is what clamps it."""
    exponent = int(to_thirds.exponent)
    widened = saturate(fine << max(exponent - 1, 0), "int16")
    thirds = shift_ties_up(widened * to_thirds.short_fraction, 15)
    thirds = saturate(2 * thirds, "int16") if exponent > 0 else shift_ties_away(thirds, -exponent)
    return np.asarray((thirds + 2**15) >> 1)


def _int8(given: Array, source: Tensor, result: Tensor, precision: type[np.floating[Any]]) -> Array:
    """It computes in 16 bits, the same in either rounding mode."""
    fine = numbers.steps(given, source) << _FINE_BITS
    unit = precision(numbers.scale(source)) / 2**_FINE_BITS
    to_output = Multiplier.of(unit / precision(numbers.scale(result)))
    to_thirds = Multiplier.of(unit / precision(3 / 2**15))
    rules.cover(
        -15 <= to_output.exponent <= 0 and to_thirds.exponent >= -15,
        "scales too far apart for 16-bit arithmetic",
    )
    gated = shift_ties_up(fine * to_output.short_fraction, 15) * _gate(fine, to_thirds)
    truncated = np.sign(gated) * (np.abs(gated) >> 15)
    return numbers.store(shift_ties_away(truncated, -to_output.exponent), result)


def _compute(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = numbers.one_to_one(node, _TYPES)
    if source.dtype == "float32":
        return [_real(values[0].astype(np.float64)).astype(np.float32)]
    return [_int8(values[0], source, result, numbers.precision(node, context))]


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return numbers.sum_error(np.abs(output).astype(np.float64), 5)


def _build(params: calibrate.ArithmeticParams, stream: Stream) -> Example:
    tensor, values = source = params.first_input(stream)
    if tensor.quantization is None:
        return single("HARD_SWISH", [source], [tensor])
    reals = _real(numbers.dequantize(values, tensor))
    output = params.fitted_output(reals, stream, numbers.scale(tensor) / 64)
    return single("HARD_SWISH", [source], [output])


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(_TYPES)
    keys = calibrate.draw_numbers(chooser, dtype)
    keys |= calibrate.draw_output(chooser, keys)
    return keys | {"shape": choices.any_shape(chooser, budget)}


OPS = (
    OpSpec(
        "HARD_SWISH",
        _compute,
        calibrate.ArithmeticParams,
        _build,
        _draw,
        _TYPES,
        ErrorBound(
            "five roundings, which allows for multiplying by 1/6 in place of dividing", _error
        ),
        ratio_probe={"values": [113], "scale": 0.0315, "output_scale": 0.0389},
    ),
)
