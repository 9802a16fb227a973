"""How real input values sit in the range of the tensor that quantizes them."""

import math
from dataclasses import dataclass

import numpy as np

from harness.core.errors import InputError
from harness.model.graph import Array, Graph, Tensor

_MOST_CLIPPED = 0.1
_FEW_LEVELS = 1 / 8
_MOVES = ("RESHAPE", "TRANSPOSE", "EXPAND_DIMS", "SQUEEZE")
# The scale as it is written, its value, the offset, and the span of the data that it is for.
_USUAL = (
    ("1", 1.0, 0, (-math.inf, math.inf)),
    ("1/255", 1 / 255, 0, (0, 255)),
    ("1/127.5", 1 / 127.5, -1, (0, 255)),
    ("1", 1.0, -128, (0, 255)),
    ("1/32768", 1 / 32768, 0, (-32768, 32767)),
    ("255", 255.0, 0, (0, 1)),
)


def ends_of(dtype: str) -> tuple[int, int]:
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


def real_range(tensor: Tensor) -> tuple[float, float]:
    """Of an integer tensor."""
    low, high = ends_of(tensor.dtype)
    if not (tensor.quantization and tensor.is_quantized):
        return low, high
    scale, zero_point = tensor.quantization.scale, tensor.quantization.zero_point
    return (low - zero_point) * scale, (high - zero_point) * scale


def quantize(real: Array, tensor: Tensor) -> tuple[Array, Array]:
    """As TFLM's QUANTIZE does it, but unclamped; and which values the type can take.

    One step past either end counts as within: a range of 0 to 1 in steps of 1/256 lacks its 1.
    """
    assert tensor.quantization
    low, high = ends_of(tensor.dtype)
    with np.errstate(all="ignore"):
        steps = (real.astype(np.float32) / np.float32(tensor.quantization.scale)).astype(np.float64)
        stored = np.trunc(steps + np.copysign(0.5, steps)) + tensor.quantization.zero_point
    return stored, (stored >= low - 1) & (stored <= high + 1) & (abs(stored) < 2.0**62)


def quantized_input(graph: Graph, place: int) -> Tensor | None:
    """The input itself or, for a float one, what a QUANTIZE at the model's start makes of it."""
    main, index = graph.main, graph.main.inputs[place]
    # Saturation is the very thing that a test of a lone QUANTIZE is about.
    if main.tensors[index].dtype == "float32" and len(main.operators) > 1:
        for operator in main.operators:
            is_alone = sum(index in each.inputs for each in main.operators) == 1
            if operator.inputs[:1] == (index,) and operator.outputs and is_alone:
                if operator.name in (*_MOVES, "QUANTIZE"):
                    index = operator.outputs[0]
                if operator.name not in _MOVES:
                    break
    tensor = main.tensors[index]
    return tensor if tensor.is_quantized and tensor.dtype != "int4" else None


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    digits = 2 if share < 0.99 or share == 1 else 2 - math.floor(math.log10(1 - share))
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


@dataclass(frozen=True)
class InputUse:
    """Of one input's real values."""

    input: str
    values: int
    clipped: int
    levels_used: int
    levels: int


class RangeSum:
    def __init__(self, tensor: Tensor, scale: float) -> None:
        """`scale` is the one that the user gave."""
        self._tensor, self._scale = tensor, scale
        self._low, self._high = ends_of(tensor.dtype)
        self._used = np.zeros(min(self._high - self._low + 1, 1 << 16), bool)
        self._values = self._clipped = self._far = 0
        self._least, self._most = math.inf, -math.inf

    def add(self, written: Array, real: Array) -> None:
        """The same values, before and after scaling."""
        is_finite = np.isfinite(real)
        written, (stored, fits) = written[is_finite], quantize(real[is_finite], self._tensor)
        if not stored.size:
            return
        kept = np.clip(stored, self._low, self._high)
        self._values += stored.size
        self._clipped += int((kept != stored).sum())
        self._far += int((~fits).sum())
        self._used[((kept - self._low) % self._used.size).astype(np.intp)] = True
        self._least = min(self._least, float(written.min()))
        self._most = max(self._most, float(written.max()))

    def result(self, role: str, notes: list[str]) -> InputUse | None:
        """None if no real values came. Too many that clip are refused."""
        if not self._values:
            return None
        span = "{:.4g} to {:.4g}".format(*real_range(self._tensor))
        clipped = (
            f"{self._clipped:,} of {self._values:,} values "
            f"({percent(self._clipped / self._values)}) clip to its range of {span}"
        )
        if self._far > _MOST_CLIPPED * self._values:
            divide = f" The scale multiplies: to divide, write --input-scale 1/{self._scale:g}."
            raise InputError(
                f"{role}: {clipped}; the data span {self._least:.4g} to {self._most:.4g}",
                f"{self._fitting_scale()} would fit them. Use what the training used. "
                "If the firmware does get such values, clip them yourself."
                + (divide if self._scale > 1 else ""),
            )
        used, levels = int(self._used.sum()), self._high - self._low + 1
        notes.append(f"{role}: {clipped}" if self._clipped else f"{role}: no value clips")
        if used <= _FEW_LEVELS * min(self._used.size, self._values) and levels == self._used.size:
            is_narrow = np.ptp(np.flatnonzero(self._used)) < _FEW_LEVELS * levels
            advice = ". Check that the converter's representative data were scaled as these are"
            notes.append(
                f"{role}: the data use {used:,} of {levels:,} levels of its range of {span}"
                + advice * bool(is_narrow)
            )
        return InputUse(role, self._values, self._clipped, used, levels)

    def _fitting_scale(self) -> str:
        (low, high), least, most = real_range(self._tensor), self._least, self._most
        slack = (high - low) / 20
        for name, scale, offset, (start, end) in _USUAL:
            first, last = least * scale + offset, most * scale + offset
            fills = low - slack <= first and last <= high + slack and last - first > 8 * slack
            if fills and start <= least and most <= end:
                return f"--input-scale {name}" + (f" --input-offset {offset}" if offset else "")
        bounds = [end / value for end, value in ((low, least), (high, most)) if end * value > 0]
        if least == most or (bounds and (least >= 0 or low < 0) and (most <= 0 or high > 0)):
            return f"--input-scale {min(bounds, default=1):.4g}"
        scale = (high - low) / (most - least)
        return f"--input-scale {scale:.4g} --input-offset {low - least * scale:.4g}"
