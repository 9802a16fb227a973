"""RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape
from harness.reference import bugs, rules
from harness.reference.arithmetic.fixedpoint import shift_ties_away, shift_ties_up
from harness.reference.bugs import older
from harness.reference.generate import choices
from harness.reference.generate.params import Indices, Params
from harness.reference.generate.single import int32s, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32", "int16")
_FRACTION_BITS = 10
_ONE = 1 << _FRACTION_BITS


class ResizeParams(Params):
    size: Indices
    align_corners: bool = False
    half_pixel_centers: bool = False


@dataclass(frozen=True)
class _Axis:
    """Where the output's pixels lie among the input's, along the height or the width."""

    source: int
    target: int
    align_corners: bool
    half_pixel_centers: bool

    @property
    def _spans(self) -> tuple[int, int]:
        if self.align_corners and self.target > 1:
            return self.source - 1, self.target - 1
        return self.source, self.target

    def _centres(self) -> Array:
        step = np.float32(self._spans[0]) / np.float32(self._spans[1])
        pixels = np.arange(self.target, dtype=np.float32)
        return np.asarray((pixels + 0.5 if self.half_pixel_centers else pixels) * step)

    def positions(self) -> Array:
        return self._centres() - 0.5 if self.half_pixel_centers else self._centres()

    def fixed_positions(self) -> Array:
        """They have 10 fraction bits. The step is rounded first, so its error grows."""
        source, target = self._spans
        step = (source * _ONE + target // 2) // target
        start = step // 2 - _ONE // 2 if self.half_pixel_centers else 0
        return start + step * np.arange(self.target, dtype=np.int64)

    def inside(self, pixels: Array) -> Array:
        return np.asarray(np.clip(pixels, 0, self.source - 1), np.int64)

    def nearest(self) -> Array:
        centres = self._centres().astype(np.float64)
        return self.inside(np.floor(centres + 0.5 if self.align_corners else centres))

    def taps(self, fixed: bool) -> tuple[tuple[Array, Array], ...]:
        """The pixel before each position and the pixel after it, each with its weight."""
        one, positions = (_ONE, self.fixed_positions()) if fixed else (1, self.positions())
        before, after = self.inside(positions // one), self.inside(-(-positions // one))
        past = positions - (before * one).astype(positions.dtype)
        return (before, one - past), (after, past)


def _wanted_shape(node: Node) -> Shape:
    source, size = rules.inputs(node, 2)
    rules.rank(source, 4)
    rules.rank(size, 1, "size")
    pixels = rules.constant(size, "size").tolist()
    rules.require(len(pixels) == 2, f"the size is {pixels}, and must be a height and a width")
    rules.require(min(pixels) > 0, f"the size is {pixels}, and must be positive")
    return (source.shape[0], *pixels, source.shape[3])


def _axes(node: Node) -> tuple[_Axis, _Axis]:
    shape, source, result = _wanted_shape(node), rules.inputs(node, 2)[0], rules.output(node)
    rules.stored_shape(result, shape)
    rules.same_type(source, result)
    rules.require(min(source.shape[1:3]) > 0, f"the input is {source}, which has no pixels")
    rules.covered_type(source, _DTYPES)
    flags = [bool(node.options.get(name)) for name in ("align_corners", "half_pixel_centers")]
    return _Axis(source.shape[1], shape[1], *flags), _Axis(source.shape[2], shape[2], *flags)


def _pixels(image: Array, rows: Array, columns: Array) -> Array:
    return image[:, rows[:, None], columns]


def _nearest(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    down, across = _axes(node)
    return [_pixels(values[0], down.nearest(), across.nearest())]


def _bilinear(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    down, across = _axes(node)
    rules.require(
        not (down.align_corners and down.half_pixel_centers),
        "align_corners and half_pixel_centers are both set",
    )
    image = values[0]
    fixed = image.dtype != np.float32
    total = np.asarray(
        sum(
            _pixels(image, rows, columns) * row_weights[:, None, None] * column_weights[:, None]
            for columns, column_weights in across.taps(fixed)
            for rows, row_weights in down.taps(fixed)
        )
    )
    if not fixed:
        return [total]
    shift = shift_ties_up if context.rounding == "single" else shift_ties_away
    return [shift(total, 2 * _FRACTION_BITS).astype(image.dtype)]


def _float_bound(node: Node, values: Sequence[Array], _: Array) -> Array:
    size = np.nan_to_num(np.abs(values[0].astype(np.float64)), nan=0, posinf=0)
    roundings: Any = 16.0
    for index, axis in enumerate(_axes(node), start=1):
        # A position that is one rounding away can lie across a pixel's edge.
        positions = axis.positions()
        near = [axis.inside(np.floor(positions + shift)) for shift in (-0.01, 0, 1, 1.01)]
        size = np.max([size.take(pixels, index) for pixels in near], axis=0)
        roundings = roundings + 4 * np.abs(positions).reshape(-1, *[1] * (3 - index))
    limits = np.finfo(np.float32)
    return np.asarray(size * roundings * limits.eps + limits.tiny)


def _past_the_last_pixel(node: Node, _: Sequence[Array] = ()) -> Array:
    rows, columns = (axis.fixed_positions() >= axis.source * _ONE for axis in _axes(node))
    return np.broadcast_to(rows[:, None, None] | columns[:, None], node.outputs[0].shape)


def _reads_past_its_input(node: Node) -> bool:
    return node.outputs[0].dtype != "float32" and bool(_past_the_last_pixel(node).any())


def _unchecked_shape(name: str) -> KnownBug:
    return KnownBug(
        name,
        "any",
        ("missing-refusal", "crash"),
        "TFLM does not compare the stored output shape with the size",
        lambda node: rules.output(node).shape != _wanted_shape(node),
        seen=bugs.UPSTREAM,
    )


def _build(name: str, table: str, params: ResizeParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    batch, *_, channels = (1, 1, 1, 1, *params.shape)[-4:]
    return single(
        name,
        [fed, int32s(params.size)],
        [with_shape(fed[0], (batch, *(*params.size, 1, 1)[:2], channels))],
        table,
        align_corners=params.align_corners,
        half_pixel_centers=params.half_pixel_centers,
    )


def _draw_geometry(chooser: Chooser, budget: int) -> dict[str, Any]:
    """The two sizes are drawn apart, so that a tiny axis meets one of hundreds either way."""
    size = [1, 1]
    first = chooser.integer(0, 1)
    size[first] = choices.extent(chooser, budget)
    size[1 - first] = choices.extent(chooser, min(20, budget // size[first]))
    batch, height, width, channels = choices.shape(chooser, 4, budget)
    room = budget // (size[0] * size[1])
    channels = min(channels, room)
    keys = {"shape": [min(batch, room // channels), height, width, channels], "size": size}
    flag = chooser.pick((None, "align_corners", "half_pixel_centers"))
    return keys if flag is None else {**keys, flag: True}


def _draw_bilinear(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(_DTYPES)
    # At the ends of float32, the order of the sum decides what overflows.
    values = chooser.pick(("random", "small")) if dtype == "float32" else choices.values(chooser)
    return {"dtype": dtype, "values": values} | _draw_geometry(chooser, budget)


def _draw_nearest(chooser: Chooser, budget: int) -> dict[str, Any]:
    return choices.type_and_values(chooser, _DTYPES) | _draw_geometry(chooser, budget)


OPS = (
    OpSpec(
        "RESIZE_BILINEAR",
        _bilinear,
        ResizeParams,
        functools.partial(_build, "RESIZE_BILINEAR", "ResizeBilinearOptions"),
        _draw_bilinear,
        _DTYPES,
        error_bound=ErrorBound(
            "the four products may be summed in any order, and a fused multiply-add moves a "
            "position by one rounding, which grows with the position",
            _float_bound,
        ),
        macs=lambda node: 4 * node.outputs[0].size,
        known_bugs=(
            KnownBug(
                "resize-bilinear-reads-past-input",
                "any",
                ("wrong-value",),
                "the rounded step carries the lower index past the last pixel, so TFLM reads "
                "beyond the row or the tensor",
                _reads_past_its_input,
                _past_the_last_pixel,
                seen=bugs.UPSTREAM,
            ),
            _unchecked_shape("resize-bilinear-unchecked-shape"),
            bugs.limit(
                "resize-bilinear-no-int16",
                "TFLM has no RESIZE_BILINEAR for int16",
                lambda node: rules.output(node).dtype == "int16",
            ),
        ),
    ),
    OpSpec(
        "RESIZE_NEAREST_NEIGHBOR",
        _nearest,
        ResizeParams,
        functools.partial(_build, "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions"),
        _draw_nearest,
        _DTYPES,
        known_bugs=(
            _unchecked_shape("resize-nearest-unchecked-shape"),
            older.RESIZE_NEAREST_NEIGHBOR,
        ),
    ),
)
