"""SignalFramer, SignalStacker, SignalDelay and SignalOverlapAdd.

Each holds back part of a stream from one invoke to the next.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.model.schema import TYPE_NAMES
from harness.reference import custom, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import saturate
from harness.reference.generate import choices
from harness.reference.generate.custom import SequenceParams
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_LONGEST = 2**16
_OVERLAP_DTYPES = ("int16", "float32")
_Span = Annotated[int, Field(ge=0, le=_LONGEST)]
_Step = Annotated[int, Field(ge=1, le=_LONGEST)]
_FLAG = Tensor("bool", ())


def _joined(node: Node, context: Context, given: Array, silence: int) -> Array:
    """What was held back and then the new samples. A stream begins with so many zeros."""
    held = custom.load_state(
        node, context, lambda: np.zeros((*given.shape[:-1], silence), given.dtype)
    )
    return np.concatenate([held, given], -1)


def _frames(
    context: Context, samples: Array, count: int, size: int, step: int
) -> tuple[Array, Array, Array]:
    """Return `count` frames, whether all are filled, and what to hold back. The last fill first."""
    ready = min(count, max(0, (samples.shape[-1] - size) // step + 1))
    frames = context.unwritten((*samples.shape[:-1], count, size), "int16")
    frames[..., count - ready :, :] = samples[
        ..., step * np.arange(ready)[:, None] + np.arange(size)
    ]
    return frames, np.array(ready == count), samples[..., ready * step :]


def _framer(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    custom.inputs(node, ("int16", None))
    step = custom.option(node, "frame_step", 1, _LONGEST)
    count, spare = divmod(values[0].shape[-1], step)
    rules.require(
        not spare, f"rows of {values[0].shape[-1]} are no whole number of steps of {step}"
    )
    size = custom.option(node, "frame_size", step, _LONGEST)
    samples = _joined(
        node, context, values[0], size - step if custom.option(node, "prefill") else 0
    )
    *results, held = _frames(context, samples, count, size, step)
    made = custom.outputs(node, *results)
    custom.save_state(node, context, held)
    return made


def _stacker(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """A frame with its neighbours. The first frame stands in for those before it."""
    (source,) = custom.inputs(node, ("int16", 1))
    channels = custom.option(node, "num_channels", source.size, source.size)
    left, right = (custom.option(node, f"stacker_{s}_context", 0, 1024) for s in ("left", "right"))
    step = custom.option(node, "stacker_step", 1, left + 1 + right)
    held = custom.load_state(node, context, lambda: np.tile(values[0], left))
    samples = np.concatenate([held, values[0]])
    size = channels * (left + 1 + right)
    (stack,), is_valid, held = _frames(context, samples, 1, size, channels * step)
    made = custom.outputs(node, stack, is_valid)
    custom.save_state(node, context, held)
    return made


def _delay(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    custom.inputs(node, ("int16", None))
    samples = _joined(node, context, values[0], custom.option(node, "delay_length", 0, _LONGEST))
    due, held = np.split(samples, [values[0].shape[-1]], -1)
    made = custom.outputs(node, due)
    custom.save_state(node, context, held)
    return made


def _overlap_add(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """Each frame is added a step later than the last. int16 saturates at each addition."""
    (source,) = custom.inputs(node, (TYPE_NAMES.get(custom.option(node, "T"), ""), None))
    rules.covered_type(source, _OVERLAP_DTYPES)
    rules.require(len(source.shape) >= 2, f"the input is {source}, and must have rank 2 or more")
    frames = np.moveaxis(values[0], -2, 0)
    step = custom.option(node, "frame_step", 1, frames.shape[-1])
    pending, finished = custom.load_state(node, context, lambda: np.zeros_like(frames[0])), []
    for frame in frames:
        if source.dtype == "int16":
            sums = saturate(pending.astype(np.int32) + frame, "int16").astype(np.int16)
        else:
            sums = pending + frame
        finished.append(sums[..., :step])
        pending = np.concatenate([sums[..., step:], np.zeros_like(sums[..., :step])], -1)
    made = custom.outputs(node, np.concatenate(finished, -1))
    custom.save_state(node, context, pending)
    return made


class FramerParams(SequenceParams):
    OPTIONS = ("frame_size", "frame_step", "prefill")

    frame_size: _Step
    frame_step: _Step
    prefill: bool = False
    """The stream begins with zeros, so that the first frame is full."""


class StackerParams(SequenceParams):
    OPTIONS = ("stacker_left_context", "stacker_right_context", "stacker_step")

    stacker_left_context: _Span = 0
    stacker_right_context: _Span = 0
    stacker_step: _Step = 1


class SignalDelayParams(SequenceParams):
    OPTIONS = ("delay_length",)

    delay_length: _Span


class OverlapAddParams(SequenceParams):
    OPTIONS = ("frame_step",)
    TYPED = True

    frame_step: _Step


def _build_framer(params: FramerParams, stream: Stream) -> Example:
    shape = (*params.shape[:-1], params.shape[-1] // params.frame_step, params.frame_size)
    return params.sequence("SignalFramer", stream, [Tensor(params.dtype, shape), _FLAG])


def _build_stacker(params: StackerParams, stream: Stream) -> Example:
    channels = math.prod(params.shape)
    size = channels * (params.stacker_left_context + 1 + params.stacker_right_context)
    outputs = [Tensor(params.dtype, (size,)), _FLAG]
    return params.sequence("SignalStacker", stream, outputs, num_channels=channels)


def _build_delay(params: SignalDelayParams, stream: Stream) -> Example:
    return params.sequence("SignalDelay", stream, [Tensor(params.dtype, params.shape)])


def _build_overlap_add(params: OverlapAddParams, stream: Stream) -> Example:
    shape = (*params.shape[:-2], math.prod(params.shape[-2:-1]) * params.frame_step)
    return params.sequence("SignalOverlapAdd", stream, [Tensor(params.dtype, shape)])


def _draw_stream(chooser: Chooser, budget: int, rank: int, dtype: str = "int16") -> dict[str, Any]:
    return {
        "dtype": dtype,
        "shape": choices.shape(chooser, rank, budget),
        "invokes": chooser.integer(4, 8),
    }


def _draw_framer(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_stream(chooser, budget // 4, chooser.integer(2, 4))
    *rows, count, step = keys["shape"]
    frames = {"frame_step": step, "frame_size": chooser.integer(step, 4 * step)}
    return keys | frames | {"shape": [*rows, count * step], "prefill": choices.flag(chooser)}


def _draw_stacker(chooser: Chooser, budget: int) -> dict[str, Any]:
    left, right = chooser.integer(0, 3), chooser.integer(0, 3)
    return _draw_stream(chooser, budget // 7, 1) | {
        "stacker_left_context": left,
        "stacker_right_context": right,
        "stacker_step": chooser.integer(1, left + 1 + right),
    }


def _draw_delay(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_stream(chooser, budget // 4, chooser.integer(1, 3))
    return keys | {"delay_length": chooser.integer(0, 3 * keys["shape"][-1])}


def _draw_overlap_add(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _OVERLAP_DTYPES)
    keys |= _draw_stream(chooser, budget, chooser.integer(2, 4), keys["dtype"])
    return keys | {"frame_step": chooser.integer(1, keys["shape"][-1])}


_INT16 = ("int16",)

OPS = (
    OpSpec(
        "SignalFramer",
        _framer,
        FramerParams,
        _build_framer,
        _draw_framer,
        _INT16,
        leaves_unwritten=True,
    ),
    OpSpec(
        "SignalStacker",
        _stacker,
        StackerParams,
        _build_stacker,
        _draw_stacker,
        _INT16,
        leaves_unwritten=True,
    ),
    OpSpec("SignalDelay", _delay, SignalDelayParams, _build_delay, _draw_delay, _INT16),
    OpSpec(
        "SignalOverlapAdd",
        _overlap_add,
        OverlapAddParams,
        _build_overlap_add,
        _draw_overlap_add,
        _OVERLAP_DTYPES,
        numbers.EXACT,
    ),
)
