"""SLICE and STRIDED_SLICE: a box out of a tensor."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Indices, Length, Params
from harness.reference.generate.single import int32s, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, NotCovered, OpSpec

_DTYPES = ("int8", "float32", "int16", "int32", "bool")
_MASKS = ("begin_mask", "end_mask", "shrink_axis_mask")
_MASKS_BEYOND_TFLM = ("ellipsis_mask", "new_axis_mask")


class SliceParams(Params):
    begin: Indices
    size: Indices
    """-1 runs to the end of the axis."""


class StridedSliceParams(Params):
    begin: Indices
    end: Indices
    strides: Indices | None = None
    begin_mask: Length = 0
    end_mask: Length = 0
    shrink_axis_mask: Length = 0
    ellipsis_mask: Length = 0
    new_axis_mask: Length = 0


def _ends(shape: Shape, begin: Sequence[int], size: Sequence[int]) -> list[int]:
    rows = zip(shape, begin, size, strict=False)
    return [length if count == -1 else first + count for length, first, count in rows]


def _lies_inside(shape: Shape, begin: Sequence[int], size: Sequence[int]) -> bool:
    rows = zip(shape, begin, _ends(shape, begin, size), strict=False)
    return all(0 <= first <= end <= length for length, first, end in rows)


def _slice(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, *bounds = rules.inputs(node, 3)
    for bound in bounds:
        rules.require(
            bound.dtype in numbers.INDEX_TYPES and bound.shape == (len(source.shape),),
            f"{bound} is not one integer for each axis of {source}",
        )
    begin, size = values[1].tolist(), values[2].tolist()
    rules.require_value(
        _lies_inside(source.shape, begin, size),
        f"{size} from {begin} lies outside {source}",
        *bounds,
    )
    rules.covered_type(source, _DTYPES)
    box: tuple[Any, ...] = (*map(slice, begin, _ends(source.shape, begin, size)), ...)
    return rules.copied_from(node, source, [values[0][box]])


def _lies_outside(node: Node) -> bool:
    source, begin, size = rules.inputs(node, 3)
    bounds = rules.constant(begin, "begin").tolist(), rules.constant(size, "size").tolist()
    return not _lies_inside(source.shape, *bounds)


def _subscripts(bounds: Sequence[Sequence[int]], options: Mapping[str, Any]) -> tuple[Any, ...]:
    """The operator is Python's subscript. Masks stand for `:`, a single index, `...` and `None`."""
    subscripts: list[Any] = []
    for place, (begin, end, stride) in enumerate(zip(*bounds, strict=False)):
        no_begin, no_end, shrink, ellipsis, new_axis = (
            options.get(name, 0) >> place & 1 for name in (*_MASKS, *_MASKS_BEYOND_TFLM)
        )
        end += begin if options.get("offset") else 0
        if ellipsis or new_axis:
            subscripts.append(... if ellipsis else None)
        elif shrink:
            rules.cover(stride > 0, "a single index with a negative stride")
            subscripts.append(0 if no_begin else begin)
        else:
            subscripts.append(slice(None if no_begin else begin, None if no_end else end, stride))
    return tuple(subscripts) if ... in subscripts else (*subscripts, ...)


def _subscripted(given: Array, subscripts: tuple[Any, ...]) -> Array:
    try:
        return np.asarray(given[subscripts])
    except IndexError as error:
        raise NotCovered(f"a subscript that does not fit: {error}") from None


def _strided_slice(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, *tensors = rules.inputs(node, 4)
    for tensor in tensors:
        rules.cover(
            tensor.dtype == "int32" and tensor.shape == (tensors[0].size,),
            f"bounds of {tensor} for {source}",
        )
    bounds = [rules.constant(tensor, "bound").tolist() for tensor in tensors]
    rules.require(0 not in bounds[2], "a stride is 0")
    rules.covered_type(source, (*_DTYPES, "int64"))
    return rules.copied_from(
        node, source, [_subscripted(values[0], _subscripts(bounds, node.options))]
    )


def _is_beyond_tflm(node: Node) -> bool:
    source, begin, *_ = rules.inputs(node, 4)
    rank = len(source.shape)
    has_option = any(map(node.options.get, (*_MASKS_BEYOND_TFLM, "offset")))
    return rank > 4 or begin.size != rank or has_option


def _build_slice(params: SliceParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    ends = _ends(params.shape, params.begin, params.size)
    result = with_shape(
        fed[0], [end - first for first, end in zip(params.begin, ends, strict=False)]
    )
    return single(
        "SLICE", [fed, int32s(params.begin), int32s(params.size)], [result], "SliceOptions"
    )


def _build_strided_slice(params: StridedSliceParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    strides = params.strides or (1,) * len(params.begin)
    masks = {name: getattr(params, name) for name in (*_MASKS, *_MASKS_BEYOND_TFLM)}
    subscripts = _subscripts((params.begin, params.end, [step or 1 for step in strides]), masks)
    shape = _subscripted(fed[1], subscripts).shape
    return single(
        "STRIDED_SLICE",
        [fed, int32s(params.begin), int32s(params.end), int32s(strides)],
        [with_shape(fed[0], shape)],
        "StridedSliceOptions",
        **masks,
    )


def _draw_slice(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget, high=5)
    begin = [chooser.integer(0, length - 1) for length in shape]
    size = [chooser.integer(0, n - first) or -1 for n, first in zip(shape, begin, strict=True)]
    return keys | {"shape": shape, "begin": begin, "size": size}


def _draw_span(chooser: Chooser, length: int) -> tuple[int, int, int]:
    """Begin, end and stride of a span that is not empty. The end may lie beyond the axis."""
    first = chooser.integer(0, length - 1)
    stride = chooser.pick((1, 1, 2, 3, -1, -2, 7))
    begin = first - length * choices.flag(chooser)
    if stride < 0:
        return begin, chooser.integer(-3, first - 1) - length, stride
    end = chooser.integer(first + 1, length + 2)
    return begin, end - length * (end < length and choices.flag(chooser)), stride


def _draw_strided_slice(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget)
    begin, end, strides = map(list, zip(*(_draw_span(chooser, n) for n in shape), strict=True))
    masks = {name: chooser.integer(0, 2 ** len(shape) - 1) for name in _MASKS}
    forward = sum(1 << axis for axis, stride in enumerate(strides) if stride == 1)
    masks["shrink_axis_mask"] &= forward & ~masks["begin_mask"]
    used = {name: mask for name, mask in masks.items() if mask}
    return keys | {"shape": shape, "begin": begin, "end": end, "strides": strides} | used


OPS = (
    OpSpec(
        "SLICE",
        _slice,
        SliceParams,
        _build_slice,
        _draw_slice,
        _DTYPES,
        known_bugs=(
            KnownBug(
                "slice-rank-6",
                "any",
                ("crash",),
                "SLICE halts on a rank above 5",
                lambda node: len(rules.output(node).shape) > 5,
                seen=bugs.HOST,
            ),
            KnownBug(
                "slice-unchecked-bounds",
                "any",
                ("missing-refusal", "crash"),
                "TFLM does not check that the box lies inside the input, and reads past it",
                _lies_outside,
                seen=bugs.UPSTREAM,
            ),
        ),
    ),
    OpSpec(
        "STRIDED_SLICE",
        _strided_slice,
        StridedSliceParams,
        _build_strided_slice,
        _draw_strided_slice,
        _DTYPES,
        known_bugs=(
            bugs.type_limit("STRIDED_SLICE", _DTYPES),
            bugs.limit(
                "strided-slice-subscript",
                "TFLM's STRIDED_SLICE needs a rank of 4 or less, and one plain subscript for each "
                "axis: no ellipsis, new axis or offset",
                _is_beyond_tflm,
            ),
        ),
    ),
)
