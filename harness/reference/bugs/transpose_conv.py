"""The known bugs of CMSIS-NN in TRANSPOSE_CONV."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers, windows
from harness.reference.arithmetic.convolution import TRANSPOSED, stamp
from harness.reference.bugs import older
from harness.reference.spec import Context, KnownBug, Reproducer, Symptom


@dataclass(frozen=True)
class _RollingBuffer:
    """How CMSIS-NN's int8 kernel, which keeps a rolling buffer of rows, sees an operator."""

    image: Shape
    down: windows.Slide
    across: windows.Slide

    @classmethod
    def of(cls, node: Node) -> "_RollingBuffer":
        _, weights, source = rules.inputs(node, 3, optional=1)
        slides = windows.slides(node.options, node.outputs[0].shape, weights.shape[1:3])
        return cls(source.shape, *slides)

    @property
    def strides_past_padding(self) -> int:
        """How many rows of the output it writes before it looks at the output's height."""
        return self.image[1] * self.down.stride - self.down.margins[0]

    @property
    def reaches(self) -> list[int]:
        """How many rows and columns of the output its buffer spans."""
        return [
            (length - 1) * slide.stride + max(slide.size, slide.stride) - slide.margins[0]
            for slide, length in zip((self.down, self.across), self.image[1:3], strict=True)
        ]

    def pads_part_of_a_stride(self) -> bool:
        return self.strides_past_padding > 0 and self.down.margins[0] % self.down.stride != 0

    def pads_beyond_the_input(self) -> bool:
        return self.strides_past_padding < 0

    def misjudges_height(self) -> bool:
        return not self.strides_past_padding <= self.down.length <= self.reaches[0]

    def misjudges_size(self) -> bool:
        return self.misjudges_height() or self.across.length > self.reaches[1]

    def lacks_scratch(self) -> bool:
        return self.across.stride > max(self.across.size, self.down.stride)


def _when_rolling(test: Callable[[_RollingBuffer], bool]) -> Callable[[Node], bool]:
    """Deep inputs with small strides take another way, through the plain convolution."""

    def applies(node: Node) -> bool:
        seen = _RollingBuffer.of(node)
        is_rolling = seen.image[-1] <= 16 or max(seen.down.stride, seen.across.stride) > 2
        return node.outputs[0].dtype == "int8" and is_rolling and test(seen)

    return applies


def _unclamped(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    return TRANSPOSED.compute(_without_activation(node), values, context)


def _without_activation(node: Node) -> Node:
    return bugs.with_options(node, fused_activation_function="NONE")


def _from_too_far_down(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """It sums one row more than the output has, and starts as many down as the input lacks."""
    seen = _RollingBuffer.of(node)
    lacking, height = -seen.strides_past_padding, seen.down.length

    def sums(node: Node, image: Array, weights: Array) -> Array:
        rows = stamp(node.options, node.outputs[0].shape, image, weights, spare_rows=1)
        return np.pad(rows, [(0, 0), (0, lacking), (0, 0), (0, 0)])[:, lacking : lacking + height]

    return replace(TRANSPOSED, sums=sums).compute(_without_activation(node), values, context)


def _with_rows_lost(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """The first input row whose stamp the padding does not cut lands at the top of the output.

    All later ones move up with it. Each batch is as many rows short, and the next follows at once.
    """
    seen, shape = _RollingBuffer.of(node), node.outputs[0].shape
    first = math.ceil(seen.down.margins[0] / seen.down.stride)
    lost = first * seen.down.stride - seen.down.margins[0]

    def sums(node: Node, image: Array, weights: Array) -> Array:
        is_cut = (np.arange(image.shape[1]) < first).reshape(-1, 1, 1)
        moved = stamp(node.options, shape, image * ~is_cut, weights, spare_rows=lost)[:, lost:]
        return np.asarray(stamp(node.options, shape, image * is_cut, weights) + moved)

    (rows,) = replace(TRANSPOSED, sums=sums).compute(_without_activation(node), values, context)
    written = rows[:, : max(0, shape[1] - lost)].ravel()
    rest = context.unwritten((rows.size - written.size,), "int8")
    return [np.concatenate([written, rest]).reshape(shape)]


def _out_of_reach(node: Node, values: Sequence[Array]) -> Array:
    """With a wrong height, later batches start at a wrong place. Its other bugs may add to it."""
    seen, context = _RollingBuffer.of(node), Context("double")
    other = _from_too_far_down if seen.pads_beyond_the_input() else _unclamped
    (right,) = TRANSPOSED.compute(node, values, context)
    wrong: Array = other(node, values, context)[0] != right
    for fill in (0, 1) if seen.pads_part_of_a_stride() else ():
        wrong |= _with_rows_lost(node, values, replace(context, fill=fill))[0] != right
    rows, columns = seen.reaches
    wrong[:, rows:] = wrong[:, :, columns:] = True
    wrong[1:] |= seen.misjudges_height()
    return wrong


def _cmsis_bug(name: str, symptoms: tuple[Symptom, ...], *cause: Any, **how: Any) -> KnownBug:
    how = {"seen": bugs.WITH_CMSIS_NN} | how
    return KnownBug(f"cmsis-transpose-conv-{name}", "cmsis-nn", symptoms, *cause, **how)


TRANSPOSE_CONV_BUGS = (
    older.TRANSPOSE_CONV,
    _cmsis_bug(
        "padding",
        ("wrong-value",),
        "the int8 kernel loses rows when the padding above is no multiple of the stride, as for a "
        "4x4 filter with stride 2. CMSIS-NN 4a8f5b5d has the fix, but TFLM pins an earlier one",
        _when_rolling(_RollingBuffer.pads_part_of_a_stride),
        predict=_with_rows_lost,
    ),
    _cmsis_bug(
        "short-input",
        ("wrong-value",),
        "the int8 kernel starts too far down when the padding above is more strides than the input "
        "has rows",
        _when_rolling(_RollingBuffer.pads_beyond_the_input),
        predict=_from_too_far_down,
    ),
    _cmsis_bug(
        "size",
        ("wrong-value", "crash"),
        "the int8 kernel takes the output to end with a whole stride or filter, so for another "
        "size it writes too many rows or too few, or reads past a row",
        _when_rolling(_RollingBuffer.misjudges_size),
        _out_of_reach,
    ),
    _cmsis_bug(
        "scratch",
        ("wrong-value", "crash"),
        "the width of the int8 kernel's scratch buffer is worked out from the vertical stride, so "
        "a larger horizontal one overruns it",
        _when_rolling(_RollingBuffer.lacks_scratch),
        # Wrong values are no sign of it. It shows as damage beyond the buffer.
        reproducer=Reproducer(
            {"shape": [1, 2, 2, 2], "filter": [2, 1], "stride": [1, 4]}, lambda *_: False
        ),
    ),
    _cmsis_bug(
        "activation",
        ("wrong-value",),
        "the integer kernels ignore the fused activation",
        lambda node: node.outputs[0].dtype != "float32" and numbers.activation(node) != "NONE",
        predict=_unclamped,
    ),
    _cmsis_bug(
        "int16-without-bias",
        ("crash", "refusal"),
        "it reads the type of an absent bias through a null pointer, and crashes or refuses"
        "; convert the layer with a bias that is not all zeros, or to int8",
        lambda node: node.outputs[0].dtype == "int16" and rules.optional_input(node, 3) is None,
    ),
)
