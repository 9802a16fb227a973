"""FULLY_CONNECTED: each row of the input times a matrix of weights."""

import math
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from harness.core import limits
from harness.model.graph import Array, Node
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.weighted import WeightedOp
from harness.reference.bugs import older
from harness.reference.generate import choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.generate.weights import Weighted, draw_layer, make_parts
from harness.reference.spec import Chooser, Example, KnownBug, OpSpec, Reproducer


def multiply(given: Array, weights: Array, keep_dims: bool) -> Array:
    """Weights are [units, depth]. The input is read as rows of that depth, whatever its shape."""
    units, depth = weights.shape
    rules.require(given.size % depth == 0, f"{given.size} inputs do not make rows of {depth}")
    limits.TENSOR.check(given.size // depth * units, "the output")
    sums = given.reshape(-1, depth) @ weights.T
    if keep_dims and given.shape[-1:] == (depth,):
        return sums.reshape(*given.shape[:-1], units)
    return sums


def _sums(node: Node, given: Array, weights: Array) -> Array:
    rules.cover(not node.options.get("weights_format"), "shuffled weights")
    sums = multiply(given, weights, node.options.get("keep_num_dims", False))
    # Older converters store the rows in other dimensions without setting `keep_num_dims`.
    stored = node.outputs[0]
    fits = stored.size == sums.size and stored.shape[-1:] == sums.shape[-1:]
    return sums.reshape(stored.shape) if fits else sums


class FullyConnectedParams(Weighted):
    shape: Annotated[tuple[PositiveInt, ...], Field(min_length=1, max_length=6)]
    units: Annotated[int, Field(ge=1, le=4096)] = 4
    depth: PositiveInt | None = None
    """The length of a row. Without it, the input's last dimension."""
    keep_num_dims: bool = False
    weight_zero_point: Annotated[int, Field(ge=-128, le=127)] = 0
    """For int8, with `per_channel: false`."""


def _build(params: FullyConnectedParams, stream: Stream) -> Example:
    def sums(given: Array, weights: Array) -> Array:
        return multiply(given, weights - params.weight_zero_point, params.keep_num_dims)

    parts = make_parts(params, stream, (params.units, params.depth or params.shape[-1]), 0, sums)
    weights = parts.weights
    if params.weight_zero_point and weights.quantization:
        points = (params.weight_zero_point,) * len(weights.quantization.scales)
        weights = replace(weights, quantization=replace(weights.quantization, zero_points=points))
    return single(
        "FULLY_CONNECTED",
        [parts.source, weights, parts.bias],
        [parts.output],
        "FullyConnectedOptions",
        fused_activation_function=params.activation,
        keep_num_dims=params.keep_num_dims,
    )


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = draw_layer(chooser, int32_bias=True)
    keys |= {"per_channel": False} if "weight_dtype" in keys else {}
    shape = choices.any_shape(chooser, budget)
    if choices.rarely(chooser):
        shape = [choices.small(chooser, 3), choices.large(chooser, budget // 3)]
    keep_dims = choices.flag(chooser)
    joined = 1 if keep_dims else chooser.integer(1, len(shape))
    depth = math.prod(shape[-joined:])
    units = choices.extent(chooser, budget // max(depth, math.prod(shape) // depth))
    return keys | {"shape": shape, "units": units, "depth": depth, "keep_num_dims": keep_dims}


def _macs(node: Node) -> int:
    weights = rules.inputs(node, 2, optional=1)[1]
    return node.outputs[0].size * weights.shape[-1]


def _is_per_channel(node: Node, place: int, dtype: str) -> bool:
    """It also requires that type of the input at `place`."""
    tensors = rules.inputs(node, 2, optional=1)
    scales = tensors[1].quantization.scales if tensors[1].quantization else ()
    return tensors[place].dtype == dtype and len(scales) > 1


def _is_int16_with_int32_bias(node: Node) -> bool:
    bias = rules.optional_input(node, 2)
    return node.outputs[0].dtype == "int16" and bias is not None and bias.dtype == "int32"


_BUGS = (
    KnownBug(
        "cmsis-dense-int16-per-channel",
        "cmsis-nn",
        ("refusal",),
        "with CMSIS-NN, int16 FULLY_CONNECTED takes only one scale for all its weights",
        lambda node: _is_per_channel(node, 0, "int16"),
        seen=bugs.WITH_CMSIS_NN,
    ),
    older.FULLY_CONNECTED,
    bugs.limit(
        "dense-int4-per-channel",
        "TFLM's FULLY_CONNECTED takes only one scale for int4 weights",
        lambda node: _is_per_channel(node, 1, "int4"),
    ),
    KnownBug(
        "cmsis-dense-int32-bias",
        "cmsis-nn",
        ("wrong-value",),
        "the int16 kernel reads an int32 bias as int64",
        _is_int16_with_int32_bias,
        reproducer=Reproducer(
            {"dtype": "int16", "shape": [1, 4], "units": 2, "bias": "int32", "per_channel": False},
            # The second channel's bias becomes the upper half of the first one's.
            lambda right, got: bool(
                got.flat[0] != right.flat[0] and got.flat[0] in (-32768, 32767)
            ),
        ),
        seen=bugs.WITH_CMSIS_NN,
    ),
)

_LAYER = WeightedOp(_sums, weight_rank=2, asymmetric_weights=True)

OPS = (
    OpSpec(
        "FULLY_CONNECTED",
        _LAYER.compute,
        FullyConnectedParams,
        _build,
        _draw,
        numbers.TYPES,
        _LAYER.error_bound,
        _macs,
        _BUGS,
        ratio_probe={
            "values": [-36],
            "scale": 0.045,
            "units": 1,
            "weights": [1],
            "weight_scale": 0.9,
            "bias": "none",
            "output_scale": 0.012,
        },
        has_weights=True,
        refuses_uint8=True,
    ),
)
