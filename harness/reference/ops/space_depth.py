"""SPACE_TO_DEPTH and DEPTH_TO_SPACE: fold blocks of pixels into channels, and back.

Both work their output shape out from the input, whatever the file stores.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference import bugs, rules
from harness.reference.generate import choices
from harness.reference.generate.params import Int32, Params
from harness.reference.generate.single import single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32")


class BlockParams(Params):
    block_size: Int32


def _source_and_block(node: Node) -> tuple[Tensor, int]:
    (source,) = rules.inputs(node, 1)
    block = node.options.get("block_size", 0)
    rules.same_type(source, rules.output(node))
    rules.require(block >= 1, f"the block size is {block}, and must be at least 1")
    rules.covered_type(source, _DTYPES)
    return source, block


def _as_image(shape: Shape) -> Shape:
    return (1, 1, 1, 1, *shape)[-4:]


def _space_to_depth(
    node: Node, values: Sequence[Array], _: Context | None = None
) -> Sequence[Array]:
    source, block = _source_and_block(node)
    rules.rank(source, 4)
    batch, height, width, channels = source.shape
    rules.require(
        height % block == 0 and width % block == 0,
        f"{height}x{width} pixels do not divide into blocks of {block}x{block}",
    )
    rows, columns = height // block, width // block
    blocks = values[0].reshape(batch, rows, block, columns, block, channels).swapaxes(2, 3)
    return [blocks.reshape(batch, rows, columns, block * block * channels)]


def _depth_to_space(
    node: Node, values: Sequence[Array], _: Context | None = None
) -> Sequence[Array]:
    source, block = _source_and_block(node)
    rules.require(len(source.shape) <= 4, f"the input is {source}, and must have rank 4 at most")
    batch, rows, columns, depth = _as_image(source.shape)
    channels, spare = divmod(depth, block * block)
    rules.require(spare == 0, f"{depth} channels do not divide into blocks of {block}x{block}")
    blocks = values[0].reshape(batch, rows, columns, block, block, channels).swapaxes(2, 3)
    return [blocks.reshape(batch, rows * block, columns * block, channels)]


def _build_space_to_depth(params: BlockParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    batch, height, width, channels = _as_image(params.shape)
    block = max(1, abs(params.block_size))
    result = with_shape(fed[0], (batch, height // block, width // block, channels * block**2))
    return single(
        "SPACE_TO_DEPTH", [fed], [result], "SpaceToDepthOptions", block_size=params.block_size
    )


def _build_depth_to_space(params: BlockParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    batch, rows, columns, depth = _as_image(params.shape)
    block = max(1, abs(params.block_size))
    result = with_shape(fed[0], (batch, rows * block, columns * block, depth // block**2))
    return single(
        "DEPTH_TO_SPACE", [fed], [result], "DepthToSpaceOptions", block_size=params.block_size
    )


def _draw_blocks(chooser: Chooser, budget: int) -> tuple[int, list[int]]:
    """A block size, and the batch, rows of blocks, columns of blocks and channels."""
    block = min(chooser.pick((1, 2, 2, 3, 4, 5, 8)), math.isqrt(budget))
    return block, choices.shape(chooser, 4, budget // block**2)


def _draw_space_to_depth(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    block, (batch, rows, columns, channels) = _draw_blocks(chooser, budget)
    return keys | {"shape": [batch, rows * block, columns * block, channels], "block_size": block}


def _draw_depth_to_space(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    block, (batch, rows, columns, channels) = _draw_blocks(chooser, budget)
    return keys | {"shape": [batch, rows, columns, channels * block**2], "block_size": block}


def _stale_byte_count(name: str) -> KnownBug:
    def applies(node: Node) -> bool:
        return rules.output(node).size < _source_and_block(node)[0].size

    def past_the_stored_size(node: Node, values: Sequence[Array]) -> Array:
        compute = _space_to_depth if node.operator.name == "SPACE_TO_DEPTH" else _depth_to_space
        (result,) = compute(node, values)
        return np.arange(result.size).reshape(result.shape) >= node.outputs[0].size

    return KnownBug(
        name,
        "reference",
        ("wrong-value",),
        "TFLM works out the output's shape but keeps the byte count of the stored one, so its "
        "Python package copies out only that much",
        applies,
        past_the_stored_size,
        seen=bugs.HOST,
    )


OPS = (
    OpSpec(
        "SPACE_TO_DEPTH",
        _space_to_depth,
        BlockParams,
        _build_space_to_depth,
        _draw_space_to_depth,
        _DTYPES,
        resizes_output=True,
        known_bugs=(
            KnownBug(
                "space-to-depth-unchecked-block",
                "any",
                ("crash",),
                "TFLM 90b983c2 divides by a block size of 0, which faults if division is trapped",
                lambda node: node.options.get("block_size", 0) == 0,
                seen=bugs.SOURCES,
            ),
            _stale_byte_count("space-to-depth-stale-bytes"),
        ),
    ),
    OpSpec(
        "DEPTH_TO_SPACE",
        _depth_to_space,
        BlockParams,
        _build_depth_to_space,
        _draw_depth_to_space,
        _DTYPES,
        resizes_output=True,
        known_bugs=(_stale_byte_count("depth-to-space-stale-bytes"),),
    ),
)
