"""QUANTIZE gives values a new scale and type. DEQUANTIZE turns them into floats."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from harness.core.fields import lower
from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import SCALED_TYPES, Params
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

# The output types that TFLM has for each input type.
_TARGETS = {
    "int8": ("int8", "uint8", "int16", "int32"),
    "float32": ("int8", "int16"),
    "uint8": ("int8",),
    "int16": ("int8", "int16", "int32"),
    "int32": ("int8", "int16"),
}
_SOURCES = tuple(_TARGETS)
_INT32_SCALE = 1.7e-7


def _ratio(source: Tensor, result: Tensor) -> Multiplier:
    return Multiplier.of(numbers.scale(source) / numbers.scale(result))


def _quantize(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (source,), result = rules.inputs(node, 1), rules.output(node)
    rules.covered_type(source, _SOURCES)
    rules.require(result.quantization, f"the output is {result}, without a scale")
    rules.covered_type(result, _TARGETS["int8"])
    if source.dtype == "float32":
        rules.cover(not np.isnan(values[0]).any(), "a NaN, for which no integer stands")
        return [numbers.quantize(values[0], result)]
    steps = _ratio(source, result).apply(numbers.steps(values[0], source), context.rounding)
    return [numbers.store(steps, result)]


def _dequantize(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (source,), result = rules.inputs(node, 1), rules.output(node)
    rules.require(result.dtype == "float32", f"the output is {result.dtype}, and must be float32")
    if source.dtype == "float16":
        return [values[0].astype(np.float32)]
    rules.covered_type(source, SCALED_TYPES)
    if (found := source.quantization) is None or len(found.scales) == 1:
        return [np.asarray(numbers.steps(values[0], source) * numbers.scale(source), np.float32)]
    rules.require(
        source.shape[found.axis :][:1] == (len(found.scales),) == (len(found.zero_points),),
        f"{len(found.scales)} scales do not fit axis {found.axis} of {source}",
    )
    channels_last = np.moveaxis(values[0], found.axis, -1).astype(np.int64)
    reals = (channels_last - found.zero_points) * found.scales
    return [np.moveaxis(reals, -1, found.axis).astype(np.float32)]


class QuantizeParams(calibrate.Rescaled):
    dtype: Annotated[
        Literal["float32", "int8", "uint8", "int16", "int32"], BeforeValidator(lower)
    ] = "float32"
    output_dtype: Annotated[Literal["int8", "uint8", "int16", "int32"], BeforeValidator(lower)] = (
        "int8"
    )


def _build_quantize(params: QuantizeParams, stream: Stream) -> Example:
    tensor, values = params.first_input(stream)
    if params.dtype == "int32":
        scaled = Quantization((params.scale or _INT32_SCALE,), (params.zero_point or 0,))
        tensor = Tensor("int32", params.shape, scaled)
    unit = tensor.quantization.scale if tensor.quantization else 1.0
    if params.output_dtype == "int32":
        scale = params.output_scale or unit / float(stream.uniform(1, 4096, ()))
        scaled = Quantization((scale,), (params.output_zero_point or 0,))
        output = Tensor("int32", params.shape, scaled)
    else:
        reals = numbers.finite(numbers.dequantize(values, tensor))
        output = params.fitted_output(reals, stream, unit / 4096, params.output_dtype)
    return single("QUANTIZE", [(tensor, values)], [output], "QuantizeOptions")


class DequantizeParams(Params):
    channel_axis: Annotated[int, Field(ge=0, le=7)] | None = None
    """With it, each slice along that axis has its own scale."""


def _build_dequantize(params: DequantizeParams, stream: Stream) -> Example:
    tensor, values = params.first_input(stream)
    if params.channel_axis is not None:
        count = params.shape[params.channel_axis]
        scales = tuple(stream.uniform(0.01, 0.1, (count,)))
        tensor = replace(
            tensor, quantization=Quantization(scales, (0,) * count, params.channel_axis)
        )
    output = Tensor("float32", params.shape)
    return single("DEQUANTIZE", [(tensor, values)], [output], "DequantizeOptions")


def _draw_quantize(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(_SOURCES)
    target = chooser.pick(_TARGETS[dtype])
    keys = calibrate.draw_numbers(chooser, dtype) | {"output_dtype": target}
    keys |= calibrate.draw_output(chooser, keys)
    if dtype == "float32" and choices.flag(chooser):
        keys["output_scale"] = choices.scale(chooser, -12, 2)
    keys |= calibrate.draw_ties(chooser, dtype)
    return keys | {"shape": choices.any_shape(chooser, budget, 0)}


def _draw_dequantize(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(SCALED_TYPES))
    return keys | {"shape": choices.any_shape(chooser, budget, 0)}


def _source(node: Node) -> Tensor:
    return rules.inputs(node, 1)[0]


def _overflows(node: Node, values: Sequence[Array]) -> Array:
    """The elements that leave int32 on their way, before they are clamped."""
    source, result = _source(node), node.outputs[0]
    if source.dtype == "float32":
        steps = values[0].astype(np.float64) / numbers.scale(result)
    else:
        shift = max(0, int(_ratio(source, result).exponent))
        steps = np.ldexp(numbers.steps(values[0], source), shift)
    return np.asarray(np.abs(steps) >= 2**31 - 2**16)


def _with_the_first_scale(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    return _dequantize(bugs.with_first_scales(node), values, context)


_DEQUANTIZE_BUGS = (
    bugs.limit(
        "dequantize-float16",
        "TFLM cannot run float16 weights; convert without float16 quantization",
        lambda node: _source(node).dtype == "float16",
    ),
    KnownBug(
        "dequantize-per-channel",
        "any",
        ("wrong-value",),
        "DEQUANTIZE uses the first channel's scale and zero point for every channel",
        lambda node: (found := _source(node).quantization) is not None and len(found.scales) > 1,
        predict=_with_the_first_scale,
        seen=bugs.UPSTREAM,
    ),
)

OPS = (
    OpSpec(
        "QUANTIZE",
        _quantize,
        QuantizeParams,
        _build_quantize,
        _draw_quantize,
        _SOURCES,
        known_bugs=(
            KnownBug(
                "quantize-overflow",
                "any",
                ("wrong-value",),
                "a value beyond int32 wraps around before it is clamped, so a huge input can come "
                "out at the wrong end of the range",
                lambda node: _source(node).dtype in ("float32", "int32"),
                _overflows,
                seen=bugs.UPSTREAM,
            ),
            bugs.limit(
                "quantize-type-pair",
                "TFLM reaches uint8 only from int8, leaves it only for int8, and reaches int32 "
                "only from int8 and int16",
                lambda node: node.outputs[0].dtype not in _TARGETS.get(_source(node).dtype, ()),
            ),
        ),
    ),
    OpSpec(
        "DEQUANTIZE",
        _dequantize,
        DequantizeParams,
        _build_dequantize,
        _draw_dequantize,
        SCALED_TYPES,
        known_bugs=_DEQUANTIZE_BUGS,
    ),
)
