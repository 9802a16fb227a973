"""LOG_SOFTMAX and L2_NORMALIZATION: each row along the last axis, relative to its own sum."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import curves, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier, shift_ties_away
from harness.reference.arithmetic.rows import DIFF_BITS, SUM_BITS, RowExponentials, diffs
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32")
_OUTPUTS = {
    "LOG_SOFTMAX": Quantization((2**-4,), (127,)),
    "L2_NORMALIZATION": Quantization((2**-7,), (0,)),
}
_SMALLEST_NORM = float(np.float32(1e-6))


def _tensors(node: Node, given: Array) -> tuple[Tensor, Tensor]:
    source, result = numbers.one_to_one(node, _DTYPES)
    rules.cover(given.ndim and given.size, "an empty or scalar input")
    return source, result


def _has_its_set_output(node: Node) -> bool:
    found, wanted = numbers.quantization(node.outputs[0]), _OUTPUTS[node.operator.name]
    return (found.scale, found.zero_point) == (wanted.scale, wanted.zero_point)


def _log_sums(given: Array) -> tuple[Array, Array]:
    below = diffs(given.astype(np.float64))
    return below, np.log(np.exp(-below).sum(-1, keepdims=True))


def _log_softmax(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = _tensors(node, values[0])
    if source.dtype == "float32":
        below, log_sums = _log_sums(values[0])
        return [np.asarray(-below - log_sums, np.float32)]
    rules.require(_has_its_set_output(node), "the output must have scale 1/16 and zero point 127")
    below = diffs(values[0].astype(np.int64))
    row = RowExponentials.of(below, numbers.scale(source), context.rounding)
    fits = row.total < 2**31
    exact = np.rint(np.log(row.total / 2 ** (31 - SUM_BITS)) * 2 ** (31 - DIFF_BITS))
    log_sums = np.where(fits, curves.log(np.where(fits, row.total, 1), SUM_BITS), exact.astype(int))

    # A result that would not fit Q5 is given the lowest value.
    to_steps = Multiplier.of(2 ** (31 - int(row.multiplier.exponent)) / row.multiplier.fraction)
    fitting = row.in_range & (-below > to_steps.apply(log_sums - 2**31, context.rounding))
    steps = shift_ties_away(-row.exponents - log_sums, 31 - DIFF_BITS - 4)
    return [numbers.store(np.where(fitting, steps, -255), result)]


def _log_softmax_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    below, log_sums = _log_sums(values[0])
    roundings = 2 * below + 6 * log_sums + below.shape[-1] + 5
    return numbers.finite(roundings * numbers.ROUNDOFF)


def _overflowing_rows(node: Node, values: Sequence[Array]) -> Array:
    below = diffs(values[0].astype(np.int64))
    row = RowExponentials.of(below, numbers.scale(rules.inputs(node, 1)[0]), "double")
    return np.broadcast_to(row.total >= 2**31, below.shape)


def _l2_normalization(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = _tensors(node, values[0])
    rules.require(numbers.activation(node) == "NONE", "it takes no fused activation")
    rules.require(values[0].ndim <= 4, f"the input is {source}, and must have rank 4 or less")
    if source.dtype == "float32":
        norms = np.linalg.norm(values[0].astype(np.float64), axis=-1, keepdims=True)
        return [np.asarray(values[0] / np.maximum(norms, _SMALLEST_NORM), np.float32)]
    rules.cover(_has_its_set_output(node), "an output without scale 1/128 and zero point 0")
    steps = numbers.steps(values[0], source)
    squares = np.square(steps).sum(-1, keepdims=True)
    rules.cover((squares < 2**31).all(), "a sum of squares that int32 cannot hold")
    scaled = curves.inverse_sqrt(squares).shifted(7).apply(steps, context.rounding)
    return [numbers.store(scaled, result)]


def _l2_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return numbers.sum_error(np.abs(output.astype(np.float64)), output.shape[-1] // 2 + 4)


def _build(name: str, table: str, params: calibrate.ArithmeticParams, stream: Stream) -> Example:
    source = params.first_input(stream)
    usual = Tensor(params.dtype, (), _OUTPUTS[name] if source[0].quantization else None)
    return single(name, [source], [params.output_like(usual, params.shape, stream)], table)


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(_DTYPES), high=1)
    return keys | {"shape": choices.any_shape(chooser, budget)}


OPS = (
    OpSpec(
        "LOG_SOFTMAX",
        _log_softmax,
        calibrate.ArithmeticParams,
        functools.partial(_build, "LOG_SOFTMAX", "LogSoftmaxOptions"),
        _draw,
        _DTYPES,
        ErrorBound(
            "the roundings of the two differences and of a sum of n exponentials, and two units in "
            "the last place from expf and from logf",
            _log_softmax_error,
        ),
        known_bugs=(
            KnownBug(
                "log-softmax-long-flat-row",
                "any",
                ("wrong-value",),
                "the int8 kernel's sum overflows once a row's exponentials add up to 4096; "
                "up to 8192, it is then taken for 4870",
                lambda node: (out := node.outputs[0]).dtype == "int8" and out.shape[-1:] >= (4096,),
                _overflowing_rows,
                max_error=9,
                seen=bugs.UPSTREAM,
            ),
        ),
    ),
    OpSpec(
        "L2_NORMALIZATION",
        _l2_normalization,
        calibrate.ArithmeticParams,
        functools.partial(_build, "L2_NORMALIZATION", "L2NormOptions"),
        _draw,
        _DTYPES,
        ErrorBound("the root halves the n roundings of the sum of squares", _l2_error),
    ),
)
