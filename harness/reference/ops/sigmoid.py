"""LOGISTIC and TANH. They are one curve: tanh(x) = 2 * logistic(2 * x) - 1."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import rules
from harness.reference.arithmetic import curves, numbers, tables
from harness.reference.arithmetic.fixedpoint import Multiplier, shift_ties_away, shift_ties_up
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import (
    Chooser,
    Computation,
    Context,
    ErrorBound,
    Example,
    OpSpec,
    Rounding,
)

_INT16_OUTPUT = Quantization((2**-15,), (0,))
_OUTPUTS = {
    ("LOGISTIC", "int8"): Quantization((2**-8,), (-128,)),
    ("TANH", "int8"): Quantization((2**-7,), (0,)),
    ("LOGISTIC", "int16"): _INT16_OUTPUT,
    ("TANH", "int16"): _INT16_OUTPUT,
}
_INPUT_BITS = 4
_LOGISTIC_TAIL = -9


def _is_near(scale: float, exponent: int) -> bool:
    """TFLM takes a scale within 0.07% of a power of two for that power."""
    return abs(math.log2(scale) - exponent) < 1e-3


def _tensors(node: Node) -> tuple[Tensor, Tensor]:
    source, result = numbers.one_to_one(node)
    if source.dtype == "int16":
        rules.require(
            not numbers.is_asymmetric_int16(source, result)
            and _is_near(numbers.scale(result), -15),
            "int16 must have zero point 0, and the output the scale 1/32768",
        )
    elif source.dtype == "int8":
        name, found = node.operator.name, numbers.quantization(result)
        rules.require(
            name != "LOGISTIC" or found.zero_point == -128, "the output must have zero point -128"
        )
        wanted = _OUTPUTS[name, "int8"]
        rules.cover(
            found.zero_point == wanted.zero_point
            and math.isclose(found.scale, wanted.scale, rel_tol=1e-3),
            f"an output without scale 1/{1 / wanted.scale:g} and zero point {wanted.zero_point}",
        )
    return source, result


def _q4(given: Array, source: Tensor, rounding: Rounding) -> tuple[Array, Array]:
    """int8 inputs as Q4, and the side on which each lies beyond that format: -1, 0 or 1."""
    steps, scale = numbers.steps(given, source), numbers.scale(source)
    rules.cover(2**-24 <= scale < 8, f"the input scale {scale:g}")
    multiplier = Multiplier.of(scale * 2 ** (31 - _INPUT_BITS))
    beyond = np.abs(steps) >= curves.input_radius(_INPUT_BITS, int(multiplier.exponent))
    return multiplier.apply(steps * ~beyond, rounding), np.sign(steps) * beyond


def _positions(given: Array, source: Tensor, exact_exponents: tuple[int, ...]) -> Array:
    """int16 inputs as places in the sigmoid table. The factor is cut to 15 bits."""
    scale = numbers.scale(source)
    scale = next((2.0**power for power in exact_exponents if _is_near(scale, power)), scale)
    factor = scale * tables.SIGMOID_STEPS_PER_UNIT * 2**tables.SIGMOID_POSITION_BITS
    rules.cover(2**-16 <= factor < 2**15, f"the input scale {scale:g}")
    bits = next(bits for bits in range(31) if factor * 2**bits > 32767 / 2)
    return shift_ties_up(given.astype(np.int64) * int(factor * 2**bits), bits)


def _real_logistic(given: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-given.astype(np.float64))))


def _logistic(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = _tensors(node)
    if source.dtype == "float32":
        return [_real_logistic(values[0]).astype(np.float32)]
    if source.dtype == "int8":
        x, side = _q4(values[0], source, context.rounding)
        steps = shift_ties_away(curves.logistic(x, _INPUT_BITS), 31 - 8)
        return [numbers.store(steps + 256 * side, result)]
    return [numbers.store(tables.logistic(_positions(values[0], source, (-12,))), result)]


def _tanh(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = _tensors(node)
    if source.dtype == "float32":
        return [np.asarray(np.tanh(values[0].astype(np.float64)), np.float32)]
    if source.dtype == "int8":
        x, side = _q4(values[0], source, context.rounding)
        steps = shift_ties_away(curves.tanh(x, _INPUT_BITS), 31 - 7)
        return [numbers.store(steps + 128 * side, result)]
    return [numbers.store(tables.tanh(_positions(values[0], source, (-12, -11))), result)]


def _tabulated(
    curve: Computation, node: Node, values: Sequence[Array], context: Context
) -> Sequence[Array]:
    """int8 has so few values that each is worked out only once."""
    if not values or values[0].dtype != np.int8:
        return curve(node, values, context)
    every = np.arange(256).astype(np.int8)
    (table,) = context.once(curve, node, (), lambda: curve(node, [every], context))
    return [table[values[0]]]


def _logistic_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    exact = _real_logistic(values[0])
    shortcut = np.where(values[0] < _LOGISTIC_TAIL, exact / (1 - exact), 0)
    return numbers.finite(exact * (5 * numbers.ROUNDOFF + shortcut) + 2 * numbers.SUBNORMAL)


def _tanh_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return numbers.finite(
        np.abs(output).astype(np.float64) * 6 * numbers.ROUNDOFF + numbers.SUBNORMAL
    )


def _build(name: str, params: calibrate.ArithmeticParams, stream: Stream) -> Example:
    usual = Tensor(params.dtype, (), _OUTPUTS.get((name, params.dtype)))
    source = params.first_input(stream)
    return single(name, [source], [params.output_like(usual, params.shape, stream)])


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(numbers.TYPES)
    keys = calibrate.draw_numbers(chooser, dtype, any_float=True, high=2 if dtype == "int8" else 0)
    return keys | {"shape": choices.any_shape(chooser, budget)}


OPS = (
    OpSpec(
        "LOGISTIC",
        functools.partial(_tabulated, _logistic),
        calibrate.ArithmeticParams,
        functools.partial(_build, "LOGISTIC"),
        _draw,
        numbers.TYPES,
        ErrorBound(
            "one unit in the last place from expf, and three roundings; below -9 TFLM gives "
            "exp(x), which is too large by the share exp(x)",
            _logistic_error,
        ),
        refuses_uint8=True,
    ),
    OpSpec(
        "TANH",
        functools.partial(_tabulated, _tanh),
        calibrate.ArithmeticParams,
        functools.partial(_build, "TANH"),
        _draw,
        numbers.TYPES,
        ErrorBound("2.5 units in the last place from tanhf, and one rounding", _tanh_error),
        refuses_uint8=True,
    ),
)
