"""CIRCULAR_BUFFER: the last few inputs side by side, for a streaming convolution."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import custom, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.custom import SequenceParams
from harness.reference.generate.params import Count, DType, Length, draw_quantization
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

# Without `cycles_max`, TFLM takes a buffer of any other length for a layer with a stride of 2.
_UNSTRIDED_SLOTS = (5, 13, 25)


def _circular_buffer(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """The last inputs along axis 1, oldest first. TFLM keeps them in the output tensor itself."""
    (source,), result = custom.inputs(node, ("int8", 4)), rules.output(node)
    rules.same_type(source, result)
    rules.require(
        len(result.shape) == 4 and source.shape == (result.shape[0], 1, *result.shape[2:]),
        f"{source} is not one slot of {result}",
    )
    rules.cover(source.shape[0] == 1 and result.size, "a batch above 1, or no slot")
    stride = custom.option(node, "cycles_max", default=0)
    rules.cover(
        stride == 1 or (stride == 0 and result.shape[1] in _UNSTRIDED_SLOTS),
        "a stride above 1, with which an invoke may end early and give no outputs",
    )
    first = context.unwritten(result.shape, "int8")
    if result.is_variable:
        first[...] = numbers.stored_zero(result)
    slots = np.concatenate([custom.load_state(node, context, lambda: first)[:, 1:], values[0]], 1)
    custom.save_state(node, context, slots)
    return [slots]


class CircularBufferParams(SequenceParams):
    OPTIONS = ("cycles_max",)

    dtype: DType = "int8"
    slots: Count
    cycles_max: Length = 1
    """The rest of the model runs once in so many invokes."""
    variable: bool = True
    """The output is a variable tensor, so its slots start at the zero point."""


def _build(params: CircularBufferParams, stream: Stream) -> Example:
    scaled = draw_quantization(params.dtype, stream, params.scale, params.zero_point)
    slots = Tensor(params.dtype, (params.shape[0], params.slots, *params.shape[2:]), scaled)
    return params.sequence("CIRCULAR_BUFFER", stream, [replace(slots, is_variable=params.variable)])


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    slots = choices.small(chooser)
    shape = [1, 1, *choices.shape(chooser, 2, budget // slots)]
    return {"dtype": "int8", "shape": shape, "slots": slots, "invokes": chooser.integer(4, 8)}


OPS = (
    OpSpec(
        "CIRCULAR_BUFFER",
        _circular_buffer,
        CircularBufferParams,
        _build,
        _draw,
        ("int8",),
        leaves_unwritten=True,
    ),
)
