"""The usual ways in which an application fills an input wrongly."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.cases.classifier import real_values
from harness.cases.logs.outputs import field_of
from harness.cases.logs.written import Written
from harness.model.graph import Array, Tensor

_MOST_CHANNELS = 16


@dataclass(frozen=True, eq=False)
class InputMistake:
    cause: str
    right: str
    """C that does it rightly."""
    fed: Array
    """What the tensor then holds, with the samples along a first axis."""


def input_mistakes(tensor: Tensor, stored: Array, written: Written) -> Iterator[InputMistake]:
    """The likeliest first. Some may give the same values as others, or the right ones."""
    if tensor.dtype == "bool" or not stored.size:
        return
    count = len(stored)
    has_real, has_data = (len(each) >= count for each in (written.real, written.values))
    real = np.reshape(written.real[:count], stored.shape) if has_real else None
    real = real_values(stored, tensor) if real is None else real
    data = np.reshape(written.values[:count], stored.shape) if has_real and has_data else real
    with np.errstate(all="ignore"):
        yield from _Values(tensor, data, real).mistakes(stored)
    yield from _layouts(stored)


class _Values:
    """`data` are the numbers as the user has them, and `real` as the model was trained on them."""

    def __init__(self, tensor: Tensor, data: Array, real: Array) -> None:
        self._dtype, self._data, self._real = tensor.dtype, data, real
        quantization = tensor.quantization if tensor.is_quantized else None
        self._is_quantized = quantization is not None
        self._scale = quantization.scale if quantization else 1.0
        self._zero = quantization.zero_point if quantization else 0
        self._is_scaled = not np.array_equal(data, real)
        self._is_whole = np.array_equal(data, np.rint(data))
        are_bytes = self._is_whole and data.min() >= 0 and data.max() <= 255
        self._are_pixels = are_bytes and len(tensor.shape) == 4
        # One factor and one offset for the whole tensor, where they give the real values.
        spread = np.ptp(data)
        self._factor = float(np.ptp(real) / spread) if spread else 1.0
        self._offset = float(np.mean(real - data * self._factor))
        self._is_linear = np.allclose(data * self._factor + self._offset, real, 1e-5, 1e-6)

    def mistakes(self, stored: Array) -> Iterator[InputMistake]:
        right, dtype = self._right(), self._dtype
        for cause, values in self._wrong_values(stored.astype(np.float64)):
            for fed in _casts(values, dtype):
                yield InputMistake(f"the firmware {cause}", right, fed)

    def _wrong_values(self, stored: Array) -> Iterator[tuple[str, Array]]:
        data, real, scale, zero = self._data, self._real, self._scale, self._zero
        dtype, what = self._dtype, "pixel bytes" if self._are_pixels else "the data"
        if self._is_quantized:
            if self._is_scaled:
                is_near = self._is_linear and abs(self._factor / scale - 1) < 0.05
                shift = round(zero + self._offset / scale)
                lacks = " and ".join(
                    ["the zero point"] * bool(shift) + ["the scale"] * (not is_near)
                )
                yield f"copied {what} into {dtype}, without {lacks or 'the scale'}", data
            unsigned = ", and so wrote unsigned bytes into int8" * ((dtype, zero) == ("int8", -128))
            yield f"quantized to {dtype} without the zero point{unsigned}", real / scale
            yield f"cast real values to {dtype}, without the scale and the zero point", real
            yield f"quantized to {dtype} without the scale", real + zero
            yield "subtracted the zero point, and must add it", real / scale - zero
            yield "multiplied by the scale, and must divide by it", real * scale + zero
            yield "cut the fraction off or let it overflow as it quantized", real / scale + zero
        if dtype in ("int8", "uint8"):
            other = "unsigned" if dtype == "int8" else "signed"
            yield f"wrote {other} bytes into {dtype}", stored + (128 if dtype == "int8" else -128)
        if self._is_scaled:
            yield f"did not scale {what} as in training", data / scale + zero
        if self._is_whole and self._is_linear:
            for name in ("int8", "uint8", "uint16"):
                misread = data.astype(np.int64).astype(name)
                if np.ptp(data) <= np.ptp([np.iinfo(name).min, np.iinfo(name).max]):
                    sign = "signed" if name == "int8" else "unsigned"
                    values = (misread * self._factor + self._offset) / scale + zero
                    yield f"read {what} as {sign} ({name}_t)", values

    def _is_shift(self) -> bool:
        """Whether one step of the data is one step of the tensor."""
        return self._is_linear and abs(self._factor / self._scale - 1) < 0.5 / 255

    def _right(self) -> str:
        start = f"input->data.{field_of(self._dtype)}[i] ="
        name = "pixel[i]" if self._are_pixels else "x[i]"
        if self._is_quantized:
            shift = round(self._zero + self._offset / self._scale)
            ends = np.iinfo(self._dtype)
            if self._are_pixels and self._is_shift() and ends.min <= shift <= ends.max - 255:
                return f"{start} ({self._dtype}_t)({name}{_plus(shift)});  // pixel is uint8_t"
        if self._is_scaled and self._is_linear:
            offset = _plus(self._offset, "f") if abs(self._offset) > 1e-6 * self._factor else ""
            name = f"{name} * {self._factor:#.8g}f{offset}"
        elif self._is_scaled:
            name = f"{name} * scale[i % columns] + offset[i % columns]"
        if not self._is_quantized:
            return f"{start} {name};"
        value = f"({name})" if self._is_scaled else name
        steps = f"roundf({value} / {self._scale:#.9g}f){_plus(self._zero)}"
        return f"{start} ({self._dtype}_t)fminf(fmaxf({steps}, {ends.min}), {ends.max});"


def _plus(number: float, suffix: str = "") -> str:
    digits = f"{abs(number):#.8g}{suffix}" if suffix else str(abs(number))
    return f" {'-' if number < 0 else '+'} {digits}" if number else ""


def _casts(values: Array, dtype: str) -> Iterator[Array]:
    """C may round or cut the fraction off, and wrap or saturate."""
    if "int" not in dtype:
        yield values.astype(dtype)
        return
    ends, values = np.iinfo(dtype), np.nan_to_num(values).astype(np.float32).astype(np.float64)
    for whole in (np.trunc(values + np.copysign(0.5, values)), np.trunc(values)):
        yield whole.clip(-(2**31), 2**31 - 1).astype(np.int64).astype(dtype)
        yield whole.clip(ends.min, ends.max).astype(dtype)


def _layouts(stored: Array) -> Iterator[InputMistake]:
    lengths = [length for length in stored.shape[1:] if length > 1]
    if not 1 <= len(lengths) <= 3:
        return
    values, last = stored.reshape(len(stored), *lengths), lengths[-1]
    is_grey = len(lengths) == 2 and stored.ndim >= 4 and stored.shape[-1] == 1
    names = ("y", "x", "c") if len(lengths) == 3 or is_grey else ("t", "c")
    if len(lengths) > 1 and last <= _MOST_CHANNELS:
        colours = ", as BGR for RGB" if lengths[2:] == [3] else ""
        what, index = ("columns", "x") if is_grey else ("channels", "c")
        yield InputMistake(
            f"the firmware has the {what} in reverse order{colours}",
            f"input[i * {last} + {index}] = source[i * {last} + {last - 1} - {index}];",
            values[..., ::-1].reshape(stored.shape),
        )
    straight = tuple(range(len(lengths)))
    for order in itertools.islice(itertools.permutations(straight), 1, None):
        is_planar = order == (straight[-1], *straight[:-1])
        how = "the channels first, and TFLM has them last" if is_planar else "axes swapped"
        how = "rows and columns swapped" if is_grey else how
        filled = [lengths[n] for n in order]
        shapes = f": it fills {filled} for {lengths}" if filled != lengths else ""
        indices = (_flat_index(each, names, lengths) for each in (straight, order))
        yield InputMistake(
            f"the firmware has {how}{shapes}",
            "input[{}] = source[{}];".format(*indices),
            values.transpose(0, *(axis + 1 for axis in order)).reshape(stored.shape),
        )


def _flat_index(order: tuple[int, ...], names: tuple[str, ...], lengths: list[int]) -> str:
    index = names[order[0]]
    for axis in order[1:]:
        index = f"{f'({index})' if ' ' in index else index} * {lengths[axis]} + {names[axis]}"
    return index
