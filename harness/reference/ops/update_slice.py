"""DYNAMIC_UPDATE_SLICE: a copy of a tensor with one box replaced."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node
from harness.reference import rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Dims, DType, Indices, Params
from harness.reference.generate.single import integer_input, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_DTYPES = (*numbers.TYPES, "int32")


class UpdateSliceParams(Params):
    update_shape: Dims
    start: Indices
    """A box that would stick out is moved back inside."""
    start_dtype: DType = "int32"


def _update(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source, update, start), (whole, part, corner) = rules.inputs(node, 3), values
    rules.same_type(source, update)
    rules.require(
        start.dtype in numbers.INDEX_TYPES and corner.shape == (whole.ndim,),
        f"{start} is not one integer for each axis of {source}",
    )
    rules.require(
        part.ndim == whole.ndim and np.less_equal(part.shape, whole.shape).all(),
        f"{update} does not fit into {source}",
    )
    rules.covered_type(source, _DTYPES)
    numbers.cover_same_quantization(source, update, rules.output(node))
    first = np.clip(corner, 0, np.subtract(whole.shape, part.shape))
    updated = whole.copy()
    updated[tuple(map(slice, first, first + part.shape))] = part
    return rules.copied_from(node, source, [updated])


def _build(params: UpdateSliceParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    update = params.further_input(with_shape(fed[0], params.update_shape), stream)
    inputs = [fed, update, integer_input(params.start, params.start_dtype)]
    return single("DYNAMIC_UPDATE_SLICE", inputs, [fed[0]], "DynamicUpdateSliceOptions")


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys, shape = (
        choices.type_and_values(chooser, _DTYPES),
        choices.any_shape(chooser, budget, high=5),
    )
    return keys | {
        "shape": shape,
        "update_shape": [chooser.integer(1, length) for length in shape],
        "start": [chooser.integer(0, length + 1) - choices.flag(chooser) for length in shape],
        "start_dtype": chooser.pick(numbers.INDEX_TYPES),
    }


OPS = (OpSpec("DYNAMIC_UPDATE_SLICE", _update, UpdateSliceParams, _build, _draw, _DTYPES),)
