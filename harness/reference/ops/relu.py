"""RELU and RELU6 clamp their input. LEAKY_RELU and PRELU scale its negative part."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Dims, draw_quantization, draw_values
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_CEILINGS = {"RELU": np.inf, "RELU6": 6.0}


def _times_slope(node: Node, given: Array, slope: float, context: Context) -> Array:
    """The input times `slope`, in steps of the output. The sign is put on after rounding."""
    source, result = numbers.one_to_one(node)
    precision = numbers.precision(node, context)
    ratio = precision(numbers.scale(source) * abs(slope)) / precision(numbers.scale(result))
    scaled = Multiplier.of(ratio).apply(numbers.steps(given, source), context.rounding)
    return -scaled if slope < 0 else scaled


def _relu(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    name, given = node.operator.name, values[0]
    source, result = numbers.one_to_one(node)
    if source.dtype == "float32":
        ceiling = np.float32(_CEILINGS[name])
        return [np.where(given < 0, np.float32(0), np.where(given > ceiling, ceiling, given))]
    rules.require(
        name == "RELU6" or not numbers.is_asymmetric_int16(source, result),
        "int16 must have zero point 0",
    )
    return [numbers.store(_times_slope(node, given, 1, context), result, name)]


def _leaky_relu(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    source, result = numbers.one_to_one(node)
    given, alpha = values[0], np.float32(node.options.get("alpha", 0.0))
    if source.dtype == "float32":
        return [np.where(given > 0, given, given * alpha)]
    below, above = (
        _times_slope(node, given, float(alpha), context),
        _times_slope(node, given, 1, context),
    )
    return [numbers.store(np.where(numbers.steps(given, source) < 0, below, above), result)]


def _prelu(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (source, alpha), result = rules.inputs(node, 2), rules.output(node)
    rules.same_type(source, result)
    rules.covered_type(source, numbers.TYPES)
    rules.cover(
        alpha.dtype == ("float32" if source.dtype == "float32" else "int8"),
        f"{source.dtype} inputs with {alpha.dtype} slopes",
    )
    broadcast.common_shape(source.shape, alpha.shape)
    given, slopes = values
    if source.dtype == "float32":
        return [np.where(given >= 0, given, given * slopes)]
    steps, unit = numbers.steps(given, source), numbers.scale(source)
    above = Multiplier.of(unit / numbers.scale(result)).apply(steps, context.rounding)
    slope = Multiplier.of(unit * numbers.scale(alpha) / numbers.scale(result))
    below = slope.apply(steps * numbers.steps(slopes, alpha), context.rounding)
    return [numbers.store(np.where(steps < 0, below, above), result)]


def _output(
    params: calibrate.ArithmeticParams,
    stream: Stream,
    source: Tensor,
    reals: Array,
    slopes: Any = 0.0,
) -> Tensor:
    with np.errstate(invalid="ignore"):
        results = np.where(reals < 0, reals * slopes, reals)
    finest = source.quantization.scale / 8 if source.quantization else 0
    return params.fitted_output(results, stream, finest)


def _build_relu(name: str, params: calibrate.ArithmeticParams, stream: Stream) -> Example:
    """RELU6 keeps the input's quantization unless the keys differ, as TFLM needs."""
    tensor, values = source = params.first_input(stream)
    if name == "RELU6":
        return single(name, [source], [params.output_like(tensor, params.shape, stream)])
    return single(
        name, [source], [_output(params, stream, tensor, numbers.dequantize(values, tensor))]
    )


class LeakyParams(calibrate.ArithmeticParams):
    alpha: Annotated[float, Field(ge=-1024, le=1024)] = 0.2


def _build_leaky(params: LeakyParams, stream: Stream) -> Example:
    tensor, values = source = params.first_input(stream)
    alpha = float(np.float32(params.alpha))
    output = _output(params, stream, tensor, numbers.dequantize(values, tensor), alpha)
    return single("LEAKY_RELU", [source], [output], "LeakyReluOptions", alpha=alpha)


class PreluParams(calibrate.ArithmeticParams):
    alpha_shape: Dims | None = None
    """Without it, each channel has one slope."""
    alpha_scale: calibrate.Scale = 0.0043
    alpha_zero_point: int | None = None


def _build_prelu(params: PreluParams, stream: Stream) -> Example:
    tensor, values = source = params.first_input(stream)
    shape = params.shape[-1:] if params.alpha_shape is None else params.alpha_shape
    if params.dtype == "float32":
        slopes, scaled = stream.uniform(-1, 1, shape), None
    else:
        slopes = draw_values("int8", shape, stream)
        scaled = draw_quantization("int8", stream, params.alpha_scale, params.alpha_zero_point)
    alpha = Tensor(slopes.dtype.name, shape, scaled, slopes)
    broadcast.shape_for_case(tensor, alpha)
    reals = numbers.dequantize(values, tensor)
    output = _output(params, stream, tensor, reals, numbers.dequantize(slopes, alpha))
    return single("PRELU", [source, alpha], [output])


def _draw_unchanged(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(numbers.TYPES), any_float=True)
    return keys | {"shape": choices.any_shape(chooser, budget)}


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_unchanged(chooser, budget)
    dtype = keys["dtype"]
    return keys | calibrate.draw_output(chooser, keys) | calibrate.draw_ties(chooser, dtype)


def _draw_leaky(chooser: Chooser, budget: int) -> dict[str, Any]:
    return _draw(chooser, budget) | {"alpha": chooser.pick((0.2, 0.5, 0.01, 1.0, 1.7, -0.5))}


def _draw_prelu(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw(chooser, budget)
    keys["alpha_shape"] = choices.broadcastable(chooser, keys["shape"])
    if keys["dtype"] != "float32":
        keys |= choices.quantization(chooser, "int8", "alpha_", -12, -4)
    return keys


def _changes_quantization(node: Node) -> bool:
    source, result = node.inputs[0], node.outputs[0]
    return source is not None and _integer_quantization(source) != _integer_quantization(result)


def _in_the_inputs_quantization(
    node: Node, values: Sequence[Array], context: Context
) -> list[Array]:
    return _relu(replace(node, outputs=rules.inputs(node, 1)), values, context)


def _integer_quantization(tensor: Tensor) -> Quantization | None:
    return None if tensor.dtype == "float32" else tensor.quantization


OPS = (
    OpSpec(
        "RELU",
        _relu,
        calibrate.ArithmeticParams,
        functools.partial(_build_relu, "RELU"),
        _draw,
        numbers.TYPES,
        ratio_probe={"values": [49], "scale": 0.051, "output_scale": 0.098},
    ),
    OpSpec(
        "RELU6",
        _relu,
        calibrate.ArithmeticParams,
        functools.partial(_build_relu, "RELU6"),
        _draw_unchanged,
        numbers.TYPES,
        known_bugs=(
            KnownBug(
                "relu6-output-quantization",
                "any",
                ("wrong-value",),
                "it ignores the output's scale and zero point, and writes in those of the input",
                _changes_quantization,
                predict=_in_the_inputs_quantization,
                seen=bugs.UPSTREAM,
            ),
        ),
    ),
    OpSpec(
        "LEAKY_RELU",
        _leaky_relu,
        LeakyParams,
        _build_leaky,
        _draw_leaky,
        numbers.TYPES,
        numbers.EXACT,
        ratio_probe={"values": [-50], "scale": 0.033, "alpha": 0.9, "output_scale": 0.03},
    ),
    OpSpec(
        "PRELU",
        _prelu,
        PreluParams,
        _build_prelu,
        _draw_prelu,
        numbers.TYPES,
        numbers.EXACT,
    ),
)
