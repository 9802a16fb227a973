"""SPLIT_V, SPLIT and UNPACK: cut a tensor along one axis."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.core.errors import InputError
from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Count, Int32, Params
from harness.reference.generate.single import int32s, length_of, single, with_length, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, Invalid, KnownBug, OpSpec

_DTYPES = ("int8", "float32", "int16", "int32")
_MOST_PARTS = 64
_MOST_DRAWN_PARTS = 6


class UnpackParams(Params):
    axis: Int32


class SplitParams(UnpackParams):
    parts: Count


class SplitVParams(UnpackParams):
    sizes: Annotated[tuple[Int32, ...], Field(min_length=1, max_length=_MOST_PARTS)]


def _axis(source: Tensor, axis: Tensor) -> int:
    return rules.axis(rules.scalar(rules.constant(axis, "axis"), "axis"), len(source.shape))


def _filled_in(sizes: Sequence[int], length: int) -> list[int]:
    """Give a size of -1 what the others leave."""
    rest = length - sum(size for size in sizes if size != -1)
    return [rest if size == -1 else size for size in sizes]


def _part_lengths(given: Array, length: int) -> list[int]:
    sizes = given.ravel().tolist()
    rules.require(sizes.count(-1) <= 1, f"the sizes {sizes} have more than one -1")
    lengths = _filled_in(sizes, length)
    rules.require(
        sum(lengths) == length and min(lengths, default=0) >= 0,
        f"parts of {sizes} do not add up to an axis of {length}",
    )
    return lengths


def _split_v(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, sizes, axis = rules.inputs(node, 3)
    at = _axis(source, axis)
    rules.require(sizes.dtype in numbers.INDEX_TYPES, f"the sizes are {sizes.dtype}, not integers")
    ends = np.cumsum(_part_lengths(values[1], source.shape[at]), dtype=np.int64)
    rules.covered_type(source, _DTYPES)
    return rules.copied_from(node, source, np.split(values[0], ends[:-1], at))


def _split(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    axis, source = rules.inputs(node, 2)
    at, parts = _axis(source, axis), len(node.outputs)
    rules.require(
        parts and source.shape[at] % parts == 0,
        f"an axis of {source.shape[at]} does not divide into {parts} parts",
    )
    rules.covered_type(source, _DTYPES)
    return rules.copied_from(node, source, np.split(values[1], parts, at))


def _unpack(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source,) = rules.inputs(node, 1)
    at, count = rules.axis(node.options.get("axis", 0), len(source.shape)), len(node.outputs)
    rules.require(node.options.get("num", 0) == count, f"`num` is not its {count} outputs")
    rules.covered_type(source, _DTYPES)
    return rules.copied_from(node, source, list(np.moveaxis(values[0], at, 0)))


def _has_wrong_sizes(node: Node) -> bool:
    """Whether the sizes fail to add up to the axis, or to describe the stored outputs."""
    source, sizes, axis = rules.inputs(node, 3)
    at, given = _axis(source, axis), rules.constant(sizes, "sizes")
    try:
        lengths = _part_lengths(given, source.shape[at])
    except Invalid:
        return True
    stored = [list(part.shape) for part in node.outputs]
    return stored != [with_length(source.shape, at, length) for length in lengths]


def _has_uneven_parts(node: Node) -> bool:
    axis, source = rules.inputs(node, 2)
    return source.shape[_axis(source, axis)] % max(1, len(node.outputs)) != 0


def _build_split_v(params: SplitVParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    lengths = _filled_in(params.sizes, length_of(params.shape, params.axis))
    return single(
        "SPLIT_V",
        [fed, int32s(params.sizes), int32s(params.axis)],
        [with_shape(fed[0], with_length(params.shape, params.axis, length)) for length in lengths],
        "SplitVOptions",
        num_splits=len(lengths),
    )


def _build_split(params: SplitParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    length = length_of(params.shape, params.axis) // params.parts
    parts = [with_shape(fed[0], with_length(params.shape, params.axis, length))] * params.parts
    return single("SPLIT", [int32s(params.axis), fed], parts, "SplitOptions", num_splits=len(parts))


def _build_unpack(params: UnpackParams, stream: Stream) -> Example:
    count = length_of(params.shape, params.axis)
    if count > _MOST_PARTS:
        raise InputError(
            f"UNPACK would give {count} outputs", f"Use an axis of {_MOST_PARTS} at most."
        )
    fed = params.first_input(stream)
    parts = [with_shape(fed[0], with_length(params.shape, params.axis))] * count
    return single("UNPACK", [fed], parts, "UnpackOptions", num=count, axis=params.axis)


def _draw_split_v(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget, high=5)
    axis = choices.axis(chooser, len(shape))
    count = chooser.integer(1, _MOST_DRAWN_PARTS - 1)
    cuts = {chooser.integer(0, shape[axis]) for _ in range(count - 1)}
    sizes = np.diff(sorted({0, *cuts, shape[axis]})).tolist()
    if chooser.integer(0, 9) == 9:  # Seldom, since TFLM has no empty tensors.
        sizes.insert(chooser.integer(0, len(sizes)), 0)
    if choices.flag(chooser):
        sizes[chooser.integer(0, len(sizes) - 1)] = -1
    return keys | {"shape": shape, "axis": axis, "sizes": sizes}


def _draw_split(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    parts = chooser.integer(1, _MOST_DRAWN_PARTS)
    shape = choices.any_shape(chooser, budget // parts, high=5)
    axis = choices.axis(chooser, len(shape))
    shape[axis] *= parts
    return keys | {"shape": shape, "axis": axis, "parts": parts}


def _draw_unpack(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    parts = chooser.integer(1, _MOST_DRAWN_PARTS)
    shape = choices.any_shape(chooser, budget // parts, low=0)
    axis = choices.axis(chooser, len(shape) + 1)
    shape.insert(axis % (len(shape) + 1), parts)
    return keys | {"shape": shape, "axis": axis}


OPS = (
    OpSpec(
        "SPLIT_V",
        _split_v,
        SplitVParams,
        _build_split_v,
        _draw_split_v,
        _DTYPES,
        known_bugs=(
            KnownBug(
                "split-v-unchecked-sizes",
                "any",
                ("missing-refusal", "crash"),
                "TFLM never reads the sizes: it copies by the stored output shapes, even past the "
                "input, or halts if built without NDEBUG",
                _has_wrong_sizes,
                seen=bugs.UPSTREAM,
            ),
            bugs.limit(
                "split-v-no-empty-parts",
                "TFLM takes an empty output of rank 2 or more for a dynamic tensor",
                lambda node: any(part.size == 0 and len(part.shape) > 1 for part in node.outputs),
            ),
        ),
    ),
    OpSpec(
        "SPLIT",
        _split,
        SplitParams,
        _build_split,
        _draw_split,
        _DTYPES,
        known_bugs=(
            KnownBug(
                "split-unchecked-parts",
                "any",
                ("missing-refusal", "crash"),
                "TFLM accepts an axis that does not divide, or halts if built without NDEBUG",
                _has_uneven_parts,
                seen=bugs.UPSTREAM,
            ),
        ),
    ),
    OpSpec("UNPACK", _unpack, UnpackParams, _build_unpack, _draw_unpack, _DTYPES),
)
