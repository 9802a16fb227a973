"""SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND: move the pixels of each block into batches, and back.

A tensor of rank 3 is an image one pixel wide.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Int32, Params
from harness.reference.generate.single import int32s, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32")
_Margins = Annotated[tuple[tuple[Int32, Int32], ...], Field(max_length=4)]


class _BlockParams(Params):
    block_shape: Annotated[tuple[Int32, ...], Field(max_length=4)]


class SpaceToBatchParams(_BlockParams):
    paddings: _Margins = ()
    """Each axis of the block has a pair. Without it, there is no padding."""


class BatchToSpaceParams(_BlockParams):
    crops: _Margins = ()


def _geometry(node: Node, values: Sequence[Array]) -> tuple[Tensor, list[int], list[list[int]]]:
    """The input, then the block and the margins for both height and width."""
    source, block, margins = rules.inputs(node, 3)
    axes = len(source.shape) - 2
    rules.require(axes in (1, 2), f"the input is {source}, and must have rank 3 or 4")
    rules.cover(block.dtype == margins.dtype == "int32", "a block or margins that are not int32")
    rules.cover(block.size == axes and margins.size == 2 * axes, f"a block of {block} for {source}")
    rules.require((values[1] > 0).all(), "the block must be positive")
    rules.require((values[2] >= 0).all(), "a padding or crop is negative")
    rules.same_type(source, rules.output(node))
    rules.covered_type(source, _DTYPES)
    return (
        source,
        [*values[1].ravel().tolist(), 1][:2],
        [*values[2].reshape(-1, 2).tolist(), [0, 0]][:2],
    )


def _as_image(values: Array) -> Array:
    return values if values.ndim == 4 else values[:, :, None]


def _in_rank_of(image: Array, source: Tensor) -> Array:
    return image if len(source.shape) == 4 else image[:, :, 0]


def _to_batches(node: Node, values: Sequence[Array], fill: int) -> Array:
    source, (tall, wide), margins = _geometry(node, values)
    batch, height, width, channels = _as_image(values[0]).shape
    height, width = height + sum(margins[0]), width + sum(margins[1])
    rules.require(
        height % tall == 0 and width % wide == 0,
        f"{height}x{width} pixels do not divide into blocks of {tall}x{wide}",
    )
    rows, columns = height // tall, width // wide
    shape = (tall * wide * batch, rows, columns, channels)
    rules.stored_shape(node.outputs[0], shape if len(source.shape) == 4 else shape[:2] + shape[3:])
    padded = np.pad(_as_image(values[0]), [[0, 0], *margins, [0, 0]], constant_values=fill)
    blocks = padded.reshape(batch, rows, tall, columns, wide, channels)
    return _in_rank_of(blocks.transpose(2, 4, 0, 1, 3, 5).reshape(shape), source)


def _space_to_batch(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    result = rules.output(node)
    return [_to_batches(node, values, numbers.stored_zero(result) if result.dtype == "int8" else 0)]


def _batch_to_space(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, (tall, wide), ((top, bottom), (left, right)) = _geometry(node, values)
    batches, rows, columns, channels = _as_image(values[0]).shape
    batch, spare = divmod(batches, tall * wide)
    rules.require(spare == 0, f"a batch of {batches} does not divide into blocks of {tall}x{wide}")
    height, width = rows * tall, columns * wide
    rules.require(top + bottom <= height and left + right <= width, "the crops exceed the image")
    blocks = values[0].reshape(tall, wide, batch, rows, columns, channels)
    image = blocks.transpose(2, 3, 0, 4, 1, 5).reshape(batch, height, width, channels)
    cropped = image[:, top : height - bottom, left : width - right]
    return rules.copied_from(node, source, [_in_rank_of(cropped, source)])


def _is_padded(node: Node) -> bool:
    return rules.output(node).size > rules.inputs(node, 3)[0].size


def _padding(node: Node, values: Sequence[Array]) -> Array:
    return _to_batches(node, [np.zeros(values[0].shape, bool), *values[1:]], fill=True)


def _spatial(
    params: _BlockParams, given: Sequence[tuple[int, int]]
) -> tuple[Sequence[tuple[int, int]], list[tuple[int, int, int]]]:
    """The margins, and for each axis of the block its length, block and margins together."""
    margins = given or [(0, 0)] * len(params.block_shape)
    rows = zip(params.shape[1:], params.block_shape, margins, strict=False)
    return margins, [(length, max(1, block), sum(margin)) for length, block, margin in rows]


def _output_shape(params: _BlockParams, batch: int, lengths: Sequence[int]) -> Shape:
    return (batch, *lengths, *params.shape[1 + len(lengths) :])


def _build_space_to_batch(params: SpaceToBatchParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    margins, axes = _spatial(params, params.paddings)
    batch = math.prod(params.shape[:1]) * math.prod(block for _, block, _ in axes)
    shape = _output_shape(params, batch, [(length + more) // block for length, block, more in axes])
    return single(
        "SPACE_TO_BATCH_ND",
        [fed, int32s(params.block_shape), int32s(margins)],
        [with_shape(fed[0], shape)],
        "SpaceToBatchNDOptions",
    )


def _build_batch_to_space(params: BatchToSpaceParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    margins, axes = _spatial(params, params.crops)
    batch = math.prod(params.shape[:1]) // math.prod(block for _, block, _ in axes)
    shape = _output_shape(params, batch, [length * block - less for length, block, less in axes])
    return single(
        "BATCH_TO_SPACE_ND",
        [fed, int32s(params.block_shape), int32s(margins)],
        [with_shape(fed[0], shape)],
        "BatchToSpaceNDOptions",
    )


def _draw_blocks(chooser: Chooser, budget: int) -> tuple[list[int], list[int], list[list[int]]]:
    """The block; the batch, the blocks along each axis and the channels; and the margins."""
    block = [chooser.integer(1, 4) for _ in range(chooser.integer(1, 2))]
    shape = choices.shape(chooser, len(block) + 2, budget // math.prod(block))
    margins = [[0, 0] for _ in block]
    if choices.flag(chooser):
        for margin, length, count in zip(margins, block, shape[1:], strict=False):
            margin[0] = chooser.integer(0, min(5, length * count - 1))
            margin[1] = chooser.integer(0, min(5, length * count - 1 - margin[0]))
    return block, shape, margins


def _draw_space_to_batch(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    block, shape, margins = _draw_blocks(chooser, budget)
    for axis, (length, margin) in enumerate(zip(block, margins, strict=True), start=1):
        shape[axis] = shape[axis] * length - sum(margin)
    return keys | {"shape": shape, "block_shape": block, "paddings": margins}


def _draw_batch_to_space(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    block, shape, margins = _draw_blocks(chooser, budget)
    shape[0] *= math.prod(block)
    return keys | {"shape": shape, "block_shape": block, "crops": margins}


OPS = (
    OpSpec(
        "SPACE_TO_BATCH_ND",
        _space_to_batch,
        SpaceToBatchParams,
        _build_space_to_batch,
        _draw_space_to_batch,
        _DTYPES,
        known_bugs=(
            KnownBug(
                "space-to-batch-unset-padding",
                "any",
                ("wrong-value",),
                "TFLM never sets the value to pad with, so it pads with what the arena held",
                _is_padded,
                _padding,
                seen=bugs.UPSTREAM,
            ),
        ),
    ),
    OpSpec(
        "BATCH_TO_SPACE_ND",
        _batch_to_space,
        BatchToSpaceParams,
        _build_batch_to_space,
        _draw_batch_to_space,
        _DTYPES,
    ),
)
