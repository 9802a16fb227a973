"""EXPAND_DIMS, SQUEEZE and RESHAPE: the same elements under another shape."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Indices, Int32, Params
from harness.reference.generate.single import int32s, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, Invalid, KnownBug, OpSpec

_EXPAND_DTYPES = ("int8", "float32", "int16")
_DTYPES = ("int8", "float32", "int16", "int32", "int64", "bool")


class ExpandDimsParams(Params):
    axis: Int32


class SqueezeParams(Params):
    axes: Indices = ()
    """Without it, every axis of length 1 is removed."""


class ReshapeParams(Params):
    new_shape: Indices
    shape_input: bool = True
    """Whether the new shape is a second input, or an option as in older models."""


def _expand_dims(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, axis = rules.inputs(node, 2)
    rules.require(len(axis.shape) <= 1, f"the axis is {axis}, and must have rank 0 or 1")
    at = rules.axis(rules.scalar(rules.constant(axis, "axis"), "axis"), len(source.shape) + 1)
    rules.covered_type(source, _EXPAND_DTYPES)
    return rules.copied_from(node, source, [np.expand_dims(values[0], at)])


def _has_an_axis_before_the_first(node: Node) -> bool:
    source, axis = rules.inputs(node, 2)
    return rules.scalar(rules.constant(axis, "axis"), "axis") < -len(source.shape) - 1


def _squeeze(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source,) = rules.inputs(node, 1)
    axes = {rules.axis(axis, len(source.shape)) for axis in node.options.get("squeeze_dims") or ()}
    for axis in axes:
        rules.require(source.shape[axis] == 1, f"axis {axis} of {source} is not of length 1")
    rules.covered_type(source, (*_DTYPES, "uint8"))
    return rules.copied_from(node, source, [np.squeeze(values[0], tuple(axes) or None)])


def _filled_in(shape: Sequence[int], size: int) -> Shape:
    """Give a length of -1 the elements that the others leave."""
    others = math.prod(length for length in shape if length != -1)
    return tuple(size // max(1, others) if length == -1 else length for length in shape)


def _asked_shape(node: Node, values: Sequence[Array]) -> Shape | None:
    """What the second input asks for, if the elements fill it."""
    given = rules.optional_input(node, 1)
    if given is None or given.dtype not in numbers.INDEX_TYPES or len(given.shape) != 1:
        return None
    shape = _filled_in(values[1].tolist(), values[0].size)
    return shape if min(shape, default=0) >= 0 and math.prod(shape) == values[0].size else None


def _reshape(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """TFLM goes by the stored output shape alone."""
    (source,), result = rules.inputs(node, 1, optional=1), rules.output(node)
    rules.same_type(source, result)
    rules.cover(len(node.inputs) == 2 or result.shape != (0,), "[0] as a scalar's shape")
    asked = _asked_shape(node, values)
    if result.size != source.size:
        if asked is None:
            raise Invalid(f"the elements of {source} do not fill {result}")
        rules.stored_shape(result, asked)
    rules.covered_type(source, (*_DTYPES, "uint8"))
    return [values[0].reshape(result.shape if asked is None else asked)]


def _build_expand_dims(params: ExpandDimsParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    at = params.axis % (len(params.shape) + 1)
    result = with_shape(fed[0], (*params.shape[:at], 1, *params.shape[at:]))
    return single("EXPAND_DIMS", [fed, int32s(params.axis)], [result], "ExpandDimsOptions")


def _build_squeeze(params: SqueezeParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    rank = len(params.shape)
    kept = [
        length
        for axis, length in enumerate(params.shape)
        if length != 1 or (params.axes and not {axis, axis - rank} & set(params.axes))
    ]
    result = with_shape(fed[0], kept)
    return single("SQUEEZE", [fed], [result], "SqueezeOptions", squeeze_dims=params.axes)


def _build_reshape(params: ReshapeParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    result = with_shape(fed[0], _filled_in(params.new_shape, fed[0].size))
    if params.shape_input:
        return single("RESHAPE", [fed, int32s(params.new_shape)], [result])
    return single("RESHAPE", [fed], [result], "ReshapeOptions", new_shape=params.new_shape)


def _draw_expand_dims(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _EXPAND_DTYPES)
    shape = choices.any_shape(chooser, budget, low=0)
    return keys | {"shape": shape, "axis": choices.axis(chooser, len(shape) + 1)}


def _draw_squeeze(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget, high=3)
    for _ in range(chooser.integer(0, 2)):
        shape.insert(chooser.integer(0, len(shape)), 1)
    axes = [
        axis - len(shape) * choices.flag(chooser)
        for axis, length in enumerate(shape)
        if length == 1 and choices.flag(chooser)
    ]
    return keys | {"shape": shape, "axes": axes}


def _draw_reshape(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget)
    new_shape = [1] * chooser.integer(1, 5)
    for length in shape:
        new_shape[chooser.integer(0, len(new_shape) - 1)] *= length
    if choices.flag(chooser):
        new_shape[chooser.integer(0, len(new_shape) - 1)] = -1
    return keys | {"shape": shape, "new_shape": new_shape, "shape_input": not choices.flag(chooser)}


OPS = (
    OpSpec(
        "EXPAND_DIMS",
        _expand_dims,
        ExpandDimsParams,
        _build_expand_dims,
        _draw_expand_dims,
        _EXPAND_DTYPES,
        known_bugs=(
            KnownBug(
                "expand-dims-unchecked-axis",
                "any",
                ("crash",),
                "TFLM has no lower bound for the axis and reads before the shape, which halts a "
                "library built without NDEBUG",
                _has_an_axis_before_the_first,
                seen=bugs.SOURCES,
            ),
        ),
    ),
    OpSpec("SQUEEZE", _squeeze, SqueezeParams, _build_squeeze, _draw_squeeze, _DTYPES),
    OpSpec("RESHAPE", _reshape, ReshapeParams, _build_reshape, _draw_reshape, _DTYPES),
)
