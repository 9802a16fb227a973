"""SHAPE and BROADCAST_ARGS, which give a shape; FILL, ZEROS_LIKE, BROADCAST_TO, which take one."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.core import limits
from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Dims, DType, Params, draw_quantization, draw_values
from harness.reference.generate.single import integer_input, maybe_constant, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_ANY_TYPE = ("int8", "float32", "int16", "int32", "int64", "uint8", "bool")
_FILL_DTYPES = ("int8", "float32", "int32")
_ZEROS_DTYPES = ("int8", "float32", "int32", "int64")
_FILL_SHAPE_DTYPES = ("int32", "int64", "int16", "int8")


def _lengths(tensor: Tensor, values: Array, dtypes: tuple[str, ...] = numbers.INDEX_TYPES) -> Shape:
    """The shape that an input's values spell out."""
    rules.require(tensor.dtype in dtypes, f"the shape is {tensor.dtype}, and must be an integer")
    rules.rank(tensor, 1, "shape")
    rules.require((values >= 0).all(), f"the shape {values.tolist()} has a negative length")
    return tuple(values.tolist())


def _broadcast_output(node: Node, source: Tensor, values: Array, shape: Shape) -> Sequence[Array]:
    rules.cover(math.prod(shape) <= limits.TENSOR.most, f"an output as large as {list(shape)}")
    return rules.copied_from(node, source, [np.broadcast_to(values, shape)])


def _shape(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    rules.inputs(node, 1)
    result = rules.output(node)
    rules.covered_type(result, numbers.INDEX_TYPES)
    return [np.array(values[0].shape, result.dtype)]


def _broadcast_args(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (first, second), result = rules.inputs(node, 2), rules.output(node)
    rules.same_type(first, second, result)
    shape = broadcast.common_shape(_lengths(first, values[0]), _lengths(second, values[1]))
    return [np.array(shape, result.dtype)]


def _fill(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    shape, value = rules.inputs(node, 2)
    rules.rank(value, 0, "value")
    return _broadcast_output(node, value, values[1], _lengths(shape, values[0], _FILL_SHAPE_DTYPES))


def _zeros_like(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, result = numbers.one_to_one(node, _ZEROS_DTYPES)
    return [np.full(values[0].shape, _int8_zero_point(result), source.dtype)]


def _int8_zero_point(tensor: Tensor) -> int:
    is_quantized = tensor.dtype == "int8" and tensor.quantization
    return numbers.quantization(tensor).zero_point if is_quantized else 0


def _broadcast_to(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, wanted = rules.inputs(node, 2)
    shape = _lengths(wanted, values[1])
    rules.require(
        broadcast.common_shape(values[0].shape, shape) == shape,
        f"{source} does not stretch to {list(shape)}",
    )
    return _broadcast_output(node, source, values[0], shape)


class ShapeParams(Params):
    output_dtype: DType = "int32"


class BroadcastArgsParams(Params):
    """`shape` and `other_shape` are the values of the two inputs."""

    dtype: DType = "int32"
    other_shape: Dims


class FillParams(Params):
    """`shape` is the output's, and `values` has the one value."""

    shape_dtype: DType = "int32"
    shape_constant: bool = True


class BroadcastToParams(FillParams):
    """`shape` is the input's."""

    to: Dims


def _build_shape(params: ShapeParams, stream: Stream) -> Example:
    result = Tensor(params.output_dtype, (len(params.shape),))
    inputs = [params.first_input(stream)]
    return single("SHAPE", inputs, [result], "ShapeOptions", out_type=params.output_dtype)


def _build_broadcast_args(params: BroadcastArgsParams, stream: Stream) -> Example:
    shapes = params.shape, params.other_shape
    result = Tensor(params.dtype, (max(map(len, shapes)),))
    return single("BROADCAST_ARGS", [integer_input(s, params.dtype) for s in shapes], [result])


def _build_fill(params: FillParams, stream: Stream) -> Example:
    quantization = draw_quantization(params.dtype, stream, params.scale, params.zero_point)
    value = Tensor(params.dtype, (), quantization)
    shape = maybe_constant(integer_input(params.shape, params.shape_dtype), params.shape_constant)
    inputs = [shape, (value, draw_values(params.dtype, (), stream, params.values))]
    return single("FILL", inputs, [with_shape(value, params.shape)], "FillOptions")


def _build_zeros_like(params: Params, stream: Stream) -> Example:
    fed = params.first_input(stream)
    return single("ZEROS_LIKE", [fed], [fed[0]], "ZerosLikeOptions")


def _build_broadcast_to(params: BroadcastToParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    shape = maybe_constant(integer_input(params.to, params.shape_dtype), params.shape_constant)
    return single(
        "BROADCAST_TO", [fed, shape], [with_shape(fed[0], params.to)], "BroadcastToOptions"
    )


def _draw(dtypes: tuple[str, ...], chooser: Chooser, budget: int) -> dict[str, Any]:
    return choices.type_and_values(chooser, dtypes) | {
        "shape": choices.any_shape(chooser, budget, 1, 5)
    }


def _draw_broadcast_args(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype, (shape, other) = (
        chooser.pick(numbers.INDEX_TYPES),
        choices.broadcast_pair(chooser, budget),
    )
    return {"dtype": dtype, "shape": shape or [1], "other_shape": other or [1]}


def _draw_fill(chooser: Chooser, budget: int) -> dict[str, Any]:
    return _draw(_FILL_DTYPES, chooser, budget) | {"shape_dtype": chooser.pick(numbers.INDEX_TYPES)}


def _draw_zeros_like(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw(_ZEROS_DTYPES, chooser, budget)
    return keys if chooser.integer(0, 3) == 3 else keys | {"zero_point": 0}


def _draw_broadcast_to(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw(_ANY_TYPE, chooser, budget)
    keys["shape_dtype"] = chooser.pick(numbers.INDEX_TYPES)
    return keys | {"to": keys["shape"], "shape": choices.broadcastable(chooser, keys["shape"])}


_INT64_SHAPE = bugs.limit(
    "shape-int64",
    "TFLM's SHAPE gives only int32",
    lambda node: rules.output(node).dtype == "int64",
)
_STORED_ZERO = KnownBug(
    "zeros-like-ignores-zero-point",
    "any",
    ("wrong-value",),
    "ZEROS_LIKE writes a stored 0, which in int8 is real zero only if the zero point is 0",
    lambda node: _int8_zero_point(rules.output(node)) != 0,
    predict=lambda node, values, context: [np.zeros_like(values[0])],
    seen=bugs.UPSTREAM,
)

OPS = (
    OpSpec(
        "SHAPE",
        _shape,
        ShapeParams,
        _build_shape,
        functools.partial(_draw, _ANY_TYPE),
        _ANY_TYPE,
        known_bugs=(_INT64_SHAPE,),
    ),
    OpSpec(
        "BROADCAST_ARGS",
        _broadcast_args,
        BroadcastArgsParams,
        _build_broadcast_args,
        _draw_broadcast_args,
        numbers.INDEX_TYPES,
    ),
    OpSpec(
        "FILL",
        _fill,
        FillParams,
        _build_fill,
        _draw_fill,
        _FILL_DTYPES,
        known_bugs=(bugs.shape_limit("FILL", 0), bugs.type_limit("FILL", _FILL_DTYPES, place=1)),
    ),
    OpSpec(
        "ZEROS_LIKE",
        _zeros_like,
        Params,
        _build_zeros_like,
        _draw_zeros_like,
        _ZEROS_DTYPES,
        known_bugs=(_STORED_ZERO,),
    ),
    OpSpec(
        "BROADCAST_TO",
        _broadcast_to,
        BroadcastToParams,
        _build_broadcast_to,
        _draw_broadcast_to,
        _ANY_TYPE,
        known_bugs=(bugs.shape_limit("BROADCAST_TO", 1), bugs.rank_limit("BROADCAST_TO", 5)),
    ),
)
