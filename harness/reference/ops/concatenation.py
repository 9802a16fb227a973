"""CONCATENATION and PACK: join tensors along an axis that they have, or along a new one."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.generate import choices
from harness.reference.generate.params import SCALED_TYPES, Count, Int32, Length, Params
from harness.reference.generate.single import length_of, single, with_length, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_PACK_DTYPES = ("int8", "float32", "int16", "int32", "int64")
_DTYPES = (*_PACK_DTYPES, "bool")
_TFLM_MOST_INPUTS = 10


class ConcatenationParams(Params):
    axis: Int32
    others: Annotated[tuple[Length, ...], Field(max_length=63)]
    """The length of each further input along the axis."""


class PackParams(Params):
    axis: Int32
    count: Count


def _sources(node: Node) -> tuple[Tensor, ...]:
    sources = rules.inputs(node, max(1, len(node.inputs)))
    rules.same_type(*sources, rules.output(node))
    return sources


def _concatenation(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    sources = _sources(node)
    first = sources[0]
    at = rules.axis(node.options.get("axis", 0), len(first.shape))
    for source in sources:
        rules.require(
            len(source.shape) == len(first.shape)
            and with_length(source.shape, at) == with_length(first.shape, at),
            f"{source} and {first} differ beyond axis {at}",
        )
    rules.covered_type(first, (*_DTYPES, "uint8", "uint32"))
    rules.cover(node.options.get("fused_activation_function", "NONE") == "NONE", "an activation")
    if first.dtype in SCALED_TYPES:
        scales = {tensor.quantization for tensor in (*sources, *node.outputs)}
        rules.cover(len(scales) == 1, "tensors of different scales or zero points")
    return rules.copied_from(node, first, [np.concatenate(values, at)])


def _pack(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    sources = _sources(node)
    at = rules.axis(node.options.get("axis", 0), len(sources[0].shape) + 1)
    count = len(sources)
    rules.require(node.options.get("values_count") == count, f"`values_count` is not {count}")
    rules.require(len({source.shape for source in sources}) == 1, "its inputs differ in shape")
    rules.covered_type(sources[0], _PACK_DTYPES)
    return rules.copied_from(node, sources[0], [np.stack(values, at)])


def _build_concatenation(params: ConcatenationParams, stream: Stream) -> Example:
    first = params.first_input(stream)

    def of_length(length: int) -> Tensor:
        return with_shape(first[0], with_length(params.shape, params.axis, length))

    others = [params.further_input(of_length(length), stream) for length in params.others]
    result = of_length(length_of(params.shape, params.axis) + sum(params.others))
    return single(
        "CONCATENATION", [first, *others], [result], "ConcatenationOptions", axis=params.axis
    )


def _build_pack(params: PackParams, stream: Stream) -> Example:
    first = params.first_input(stream)
    others = [params.further_input(first[0], stream) for _ in range(params.count - 1)]
    at = params.axis % (len(params.shape) + 1)
    return single(
        "PACK",
        [first, *others],
        [with_shape(first[0], (*params.shape[:at], params.count, *params.shape[at:]))],
        "PackOptions",
        values_count=params.count,
        axis=params.axis,
    )


def _draw_concatenation(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    count = chooser.integer(1, 5)
    shape = choices.any_shape(chooser, budget // count, high=5)
    axis = choices.axis(chooser, len(shape))
    lengths = [chooser.integer(1, shape[axis]) for _ in range(count - 1)]
    lengths.insert(chooser.integer(0, count - 1), shape[axis])
    shape[axis] = lengths[0]
    return keys | {"shape": shape, "axis": axis, "others": lengths[1:]}


def _draw_pack(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _PACK_DTYPES)
    count = chooser.integer(1, 5)
    shape = choices.any_shape(chooser, budget // count, low=0)
    return keys | {"shape": shape, "axis": choices.axis(chooser, len(shape) + 1), "count": count}


OPS = (
    OpSpec(
        "CONCATENATION",
        _concatenation,
        ConcatenationParams,
        _build_concatenation,
        _draw_concatenation,
        _DTYPES,
        known_bugs=(
            bugs.type_limit("CONCATENATION", _DTYPES),
            bugs.rank_limit("CONCATENATION", 6),
            bugs.limit(
                "concatenation-ten-inputs",
                f"TFLM joins {_TFLM_MOST_INPUTS} tensors at most",
                lambda node: len(node.inputs) > _TFLM_MOST_INPUTS,
            ),
        ),
    ),
    OpSpec("PACK", _pack, PackParams, _build_pack, _draw_pack, _PACK_DTYPES),
)
