"""SOFTMAX: exp(beta * x) as a share of its sum along the last axis."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import curves, numbers, rows, tables
from harness.reference.arithmetic.fixedpoint import (
    Multiplier,
    bit_length,
    shift_ties_away,
    shift_ties_up,
    times,
)
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, KnownBug, OpSpec, Rounding

# The output's quantization is set, for each pair of input and output types.
_OUTPUTS = {
    ("int8", "int8"): Quantization((2**-8,), (-128,)),
    ("int8", "int16"): Quantization((2**-16,), (-32768,)),
    ("int16", "int16"): Quantization((2**-15,), (0,)),
}
_LONG_ROW = 512


def _scaled_beta(node: Node) -> float:
    """What one step of an integer input adds to the exponent."""
    return float(node.options.get("beta", 0.0)) * numbers.scale(rules.inputs(node, 1)[0])


def _float(node: Node, given: Array) -> tuple[Array, Array]:
    """Return the probabilities and the negated exponents."""
    diffs = rows.diffs(given.astype(np.float64)) * node.options.get("beta", 0.0)
    exps = np.exp(-diffs)
    return exps / exps.sum(-1, keepdims=True), diffs


def _int8(diffs: Array, scaled_beta: float, output_bits: int, rounding: Rounding) -> Array:
    """Differences become Q5. Their exponentials are summed in Q12, and multiplied by 1 / sum."""
    row = rows.RowExponentials.of(diffs, scaled_beta, rounding)
    reciprocal, power = curves.reciprocal(row.total)
    return shift_ties_away(times(row.exps, reciprocal), power + rows.SUM_BITS - output_bits)


def _int16(diffs: Array, scaled_beta: float, rounding: Rounding) -> Array:
    """Both the exponentials and 1 / sum come from lookup tables."""
    to_table = Multiplier.of(scaled_beta / (10 / 65535))
    exps = tables.exp(65535 + to_table.apply(-diffs, rounding))

    total = exps.sum(-1, keepdims=True)
    length = bit_length(total)
    reciprocal = tables.one_over_one_plus(shift_ties_up(total << 17, length) - 2**16)
    return shift_ties_up(exps * reciprocal, length - 1)


def _check_quantization(source: Tensor, result: Tensor) -> None:
    wanted = _OUTPUTS.get((source.dtype, result.dtype))
    if wanted is None:
        rules.same_type(source, result)
        return
    found = numbers.quantization(result)
    tolerance = 0 if result.dtype == "int8" else wanted.scale / 1000
    rules.require(
        found.zero_point == wanted.zero_point and abs(found.scale - wanted.scale) <= tolerance,
        f"the output must have scale 1/{1 / wanted.scale:g} and zero point {wanted.zero_point}",
    )
    numbers.require_symmetric_int16(source)


def _compute(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (source,), result = rules.inputs(node, 1), rules.output(node)
    rules.require(source.shape, "the input is a scalar")
    rules.covered_type(source, numbers.TYPES)
    _check_quantization(source, result)
    rules.cover(source.size, "an empty input")
    if source.dtype == "float32":
        return [_float(node, values[0])[0].astype(np.float32)]
    diffs = rows.diffs(values[0].astype(np.int64))
    scaled_beta = _scaled_beta(node)
    if source.dtype == "int16":
        return [numbers.store(_int16(diffs, scaled_beta, context.rounding), result)]
    bits = np.iinfo(result.dtype).bits
    return [numbers.store(_int8(diffs, scaled_beta, bits, context.rounding), result)]


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    probabilities, diffs = _float(node, values[0])
    of_exp = numbers.finite(2 * np.abs(diffs) + 2)
    of_sum = (probabilities * of_exp).sum(-1, keepdims=True) + probabilities.shape[-1]
    roundings = of_exp + of_sum + 2
    return numbers.finite(probabilities * roundings * numbers.ROUNDOFF + 2 * numbers.SUBNORMAL)


class SoftmaxParams(calibrate.ArithmeticParams):
    beta: Annotated[float, Field(ge=2.0**-20, le=2.0**20)] = 1.0
    output_dtype: calibrate.Number | None = None
    """int8 may give int16."""


def _build(params: SoftmaxParams, stream: Stream) -> Example:
    source = params.first_input(stream)
    dtype = params.output_dtype or params.dtype
    usual = _OUTPUTS.get((params.dtype, dtype), _OUTPUTS.get((dtype, dtype)))
    output = params.output_like(Tensor(dtype, (), usual), params.shape, stream)
    beta = float(np.float32(params.beta))
    return single("SOFTMAX", [source], [output], "SoftmaxOptions", beta=beta)


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(numbers.TYPES)
    keys = calibrate.draw_numbers(chooser, dtype, high=1 if dtype == "int8" else -3)
    if dtype == "int8" and chooser.integer(0, 3) == 3:
        keys["output_dtype"] = "int16"
    beta = chooser.pick((1.0, 1.0, 0.5, 2.0, 0.3))
    return keys | {"shape": choices.any_shape(chooser, budget), "beta": beta}


def _has_long_int8_rows(node: Node) -> bool:
    result = node.outputs[0]
    return result.dtype == "int8" and result.shape[-1:] >= (_LONG_ROW,)


def _flat_rows(node: Node, values: Sequence[Array]) -> Array:
    exps = np.exp(-rows.diffs(values[0].astype(np.int64)) * _scaled_beta(node))
    return np.broadcast_to(exps.sum(-1, keepdims=True) > _LONG_ROW - 1, exps.shape)


def _without_clamp(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    diffs = rows.diffs(values[0].astype(np.int64))
    return [_int16(diffs, _scaled_beta(node), context.rounding).astype(np.int16)]


OPS = (
    OpSpec(
        "SOFTMAX",
        _compute,
        SoftmaxParams,
        _build,
        _draw,
        numbers.TYPES,
        ErrorBound(
            "two roundings of the exponent, which the exponential magnifies; one unit in the last "
            "place from expf; and the roundings of the sum and the division",
            _error,
        ),
        refuses_uint8=True,
        known_bugs=(
            KnownBug(
                "softmax-long-flat-row",
                "any",
                ("crash", "wrong-value"),
                "once a row's exponentials add up to 512, the last shift is by 32 bits or more: "
                "a library built without NDEBUG halts, and another is a step too high",
                _has_long_int8_rows,
                _flat_rows,
                max_error=1,
                depends_on_values=True,
                seen=bugs.UPSTREAM,
            ),
            KnownBug(
                "cmsis-softmax-int16-wraps",
                "cmsis-nn",
                ("wrong-value",),
                "the int16 kernel does not clamp a share of 1, which comes out as -32768",
                lambda node: rules.inputs(node, 1)[0].dtype == "int16",
                predict=_without_clamp,
                seen=bugs.WITH_CMSIS_NN,
            ),
        ),
    ),
)
