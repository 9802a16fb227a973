"""Functions of one element: ABS, EXP, RSQRT, ROUND, LOGICAL_NOT and their like."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import rules
from harness.reference.arithmetic import curves, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier, round_half_away
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, OpSpec

_Curve: TypeAlias = Callable[[Array], Array]
_RSQRT_BITS = 20


def _in_float64(curve: _Curve) -> _Curve:
    """NumPy's float32 functions differ in the last bit between platforms."""
    return lambda x: np.asarray(curve(x.astype(np.float64)), x.dtype)


def _scales(node: Node, context: Context) -> tuple[np.floating[Any], ...]:
    precision = numbers.precision(node, context)
    return tuple(precision(numbers.scale(t)) for t in (*rules.inputs(node, 1), *node.outputs))


def _abs_steps(steps: Array, node: Node, context: Context) -> Array:
    given, made = _scales(node, context)
    return Multiplier.of(given / made).apply(np.abs(steps), context.rounding)


def _rsqrt_steps(steps: Array, node: Node, context: Context) -> Array:
    rules.require_value((steps >= 0).all(), "an input is negative", node.inputs[0])
    given, made = _scales(node, context)
    roots = curves.inverse_sqrt(steps).shifted(_RSQRT_BITS).apply(np.array(1), context.rounding)
    multiplier = Multiplier.of(1 / np.float64(np.sqrt(given) * made)).shifted(-_RSQRT_BITS)
    rules.cover(multiplier.exponent >= -31, "an output scale far above the results")
    return np.where(steps == 0, 255, multiplier.apply(roots, context.rounding))


def _elu_steps(steps: Array, node: Node, context: Context) -> Array:
    given, made = map(np.float32, _scales(node, context))
    x = steps.astype(np.float32) * given
    reals = np.where(x < 0, _in_float64(np.exp)(x) - 1, x)
    return round_half_away(reals * (1 / made))


@dataclass(frozen=True)
class _Function:
    curve: _Curve
    error_bound: ErrorBound | None
    dtypes: tuple[str, ...] = ("float32",)
    in_steps: Callable[[Array, Node, Context], Array] | None = None
    """The quantized kernel, from steps of the input's scale to steps of the output's."""
    needs_positive: bool = False
    """Drawn inputs are made positive, except for special floats."""
    ratio_probe: Mapping[str, Any] | None = None


_FUNCTIONS = {
    "ABS": _Function(
        np.abs,
        None,
        numbers.TYPES,
        _abs_steps,
        ratio_probe={"values": [4], "scale": 0.067, "output_scale": 0.008},
    ),
    "CEIL": _Function(np.ceil, numbers.EXACT),
    "COS": _Function(_in_float64(np.cos), numbers.LIBM),
    "ELU": _Function(
        _in_float64(lambda x: np.where(x < 0, np.expm1(x), x)),
        numbers.LIBM,
        ("int8", "float32"),
        _elu_steps,
    ),
    "EXP": _Function(_in_float64(np.exp), numbers.LIBM),
    "FLOOR": _Function(np.floor, numbers.EXACT),
    "LOG": _Function(_in_float64(np.log), numbers.LIBM, needs_positive=True),
    "LOGICAL_NOT": _Function(np.logical_not, None, ("bool",)),
    "NEG": _Function(np.negative, None),
    "ROUND": _Function(np.rint, numbers.EXACT),
    "RSQRT": _Function(
        lambda x: 1 / np.sqrt(x),
        numbers.EXACT,
        ("int8", "float32"),
        _rsqrt_steps,
        needs_positive=True,
        # With single rounding it tells nothing, which leaves the float32 of the sources.
        ratio_probe={
            "values": [20],
            "scale": 0.008,
            "zero_point": -128,
            "output_scale": 0.00636,
            "output_zero_point": -128,
        },
    ),
    "SIN": _Function(_in_float64(np.sin), numbers.LIBM),
    "SQRT": _Function(np.sqrt, numbers.EXACT, needs_positive=True),
    "SQUARE": _Function(np.square, numbers.EXACT),
}


def _compute(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    function = _FUNCTIONS[node.operator.name]
    source, result = numbers.one_to_one(node, function.dtypes)
    is_plain_int16 = source.dtype == "int16" and source.quantization is None
    if function.in_steps is None or source.dtype == "float32" or is_plain_int16:
        return [np.asarray(function.curve(values[0]))]
    numbers.require_symmetric_int16(source, result)
    return [
        numbers.store(function.in_steps(numbers.steps(values[0], source), node, context), result)
    ]


def _build(name: str, params: calibrate.Rescaled, stream: Stream) -> Example:
    function, (tensor, values) = _FUNCTIONS[name], params.first_input(stream)
    if function.needs_positive and params.values in ("random", "small", "extremes"):
        values = _made_positive(tensor, values)
    output = Tensor(params.dtype, params.shape)
    if tensor.quantization is not None:
        with np.errstate(all="ignore"):
            reals = numbers.finite(function.curve(numbers.dequantize(values, tensor)))
            least = abs(float(function.curve(np.array(numbers.scale(tensor)))))
        output = params.fitted_output(reals, stream, least / 1024)
    return single(name, [(tensor, values)], [output])


def _made_positive(tensor: Tensor, values: Array) -> Array:
    if tensor.quantization is None:
        return np.asarray(np.abs(values))
    return numbers.store(np.abs(numbers.steps(values, tensor)), tensor)


def _draw(dtypes: tuple[str, ...], chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(dtypes), any_float=True, high=3)
    keys |= calibrate.draw_output(chooser, keys) | calibrate.draw_ties(chooser, keys["dtype"])
    return keys | {"shape": choices.any_shape(chooser, budget, 0, 5)}


OPS = tuple(
    OpSpec(
        name,
        _compute,
        calibrate.Rescaled,
        functools.partial(_build, name),
        functools.partial(_draw, function.dtypes),
        function.dtypes,
        function.error_bound,
        ratio_probe=function.ratio_probe,
    )
    for name, function in _FUNCTIONS.items()
)
