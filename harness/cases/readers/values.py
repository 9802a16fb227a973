"""Bring a user's numbers to a tensor's shape and type. Nothing is wrapped."""

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from harness.cases.classifier import real_values
from harness.cases.logs.written import Written
from harness.cases.readers.npyfile import Numbers
from harness.cases.readers.ranges import RangeSum, ends_of, quantize, real_range
from harness.cases.samples import Column
from harness.core import limits
from harness.core.errors import InputError
from harness.model.graph import Array, Shape, Tensor, describe

_VALUES_AT_ONCE = 1 << 17


class WrongSize(InputError):
    """The data is sound, but of another size or shape than the tensor."""


@dataclass(frozen=True)
class Scaling:
    """The data, times `scale` plus `offset`, are the real values."""

    scale: tuple[float, ...] = (1.0,)
    """One for all values, or one for each column."""
    offset: tuple[float, ...] = (0.0,)

    @property
    def columns(self) -> int:
        return max(len(self.scale), len(self.offset))

    def apply(self, samples: Array, target: "TargetTensor") -> Array:
        shape, columns = squeezed(target.tensor.shape), self.columns
        if columns == 1 or shape[-1:] == (columns,) or (len(shape) == 1 and not shape[0] % columns):
            after = 1
        elif shape.count(columns) == 1:
            after = math.prod(shape[shape.index(columns) + 1 :])
        else:
            raise InputError(
                f"{columns} scales or offsets are given, and {target} has no axis of that length",
                "Give one for all values, or one for each column or channel.",
            )
        scale, offset = (np.array(each)[:, np.newaxis] for each in (self.scale, self.offset))
        real = samples.astype(np.float64).reshape(-1, columns, after) * scale + offset
        return np.asarray(real.reshape(samples.shape))

    def __str__(self) -> str:
        scale, offset = (", ".join(f"{n:.6g}" for n in v[:12]) for v in (self.scale, self.offset))
        added = f", and {offset} was added" if any(self.offset) else ""
        subject = "the data was" if self.columns == 1 else "its columns were"
        return f"{subject} multiplied by {scale}{added}"


@dataclass
class TargetTensor:
    """The tensor that some data is for. It gathers what the result must say about that data."""

    role: str
    """Such as "input 0"."""
    tensor: Tensor
    notes: list[str] = field(default_factory=list)
    aliases: tuple[str, ...] = ()
    """What an archive may call it, beside the tensor's own name."""
    scaling: Scaling | None = None
    limit: limits.Limit = limits.SAMPLES
    """On the number of samples."""
    rate: int | None = None
    """Of the sounds so far."""
    checksum: int = 0
    """Of the data so far, before scaling."""
    clamped: int = 0
    written: Written = field(default_factory=Written)
    range_sum: RangeSum | None = None
    """An input that is quantized has one, and its real values saturate."""
    real: Column | None = None
    """Takes the real values from before quantization, for a float model."""

    def note(self, text: str, tally: str = "") -> None:
        """Each note stands once, with its latest `tally`."""
        line = f"{self.role}: {text}"
        self.notes[:] = [line + tally if old.startswith(line) else old for old in self.notes]
        if line + tally not in self.notes:
            self.notes.append(line + tally)

    def __str__(self) -> str:
        return f"{self.role}, {self.tensor},"


def fit(array: Numbers, target: TargetTensor) -> Iterator[Array]:
    """Some samples at a time, along a first axis, in the tensor's own type."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"the array holds {array.dtype}", "Give an array of plain numbers.")
    limits.DATA_SET.check(math.prod(array.shape), "the array")
    count, tensor = _sample_count(array.shape, target), target.tensor
    target.limit.check(count, "the array")
    if array.dtype.kind in "iu" and tensor.dtype in ("float16", "float32") and not target.scaling:
        target.note(f"{array.dtype.name} data was converted to {tensor.dtype}")
    step = max(1, _VALUES_AT_ONCE // max(1, tensor.size))
    for start in range(0, count, step):
        stop = min(count, start + step)
        part = array[start:stop] if count > 1 else array[:] if array.shape else np.asarray(array)
        place = element_of(array.shape, start * tensor.size)
        yield store(part.reshape(stop - start, *tensor.shape), target, place, target.scaling)


def element_of(shape: Shape, skipped: int = 0) -> Callable[[int], str]:
    def place(index: int) -> str:
        return f"element [{','.join(map(str, np.unravel_index(skipped + index, shape or 1)))}]"

    return place


def squeezed(shape: Shape) -> Shape:
    return tuple(length for length in shape if length != 1)


def _sample_count(shape: Shape, target: TargetTensor) -> int:
    given, wanted = squeezed(shape), squeezed(target.tensor.shape)
    size = target.tensor.size
    if given in (wanted, (size,)):
        return 1
    if shape and shape[0] and squeezed(shape[1:]) in (wanted, (size,)):
        return shape[0]
    if len(wanted) == 1 and math.prod(shape) == size:
        target.note(f"{describe('', shape)} was flattened row by row")
        return 1
    raise WrongSize(
        f"the data has the shape {describe('', shape)} ({math.prod(shape)} values), "
        f"and {target} holds {size}",
        "Transpose or reshape it. TFLM keeps channels last."
        if math.prod(shape) == size
        else "Give one sample in the tensor's shape, or many along a first axis.",
    )


def store(
    values: Array, target: TargetTensor, place: Callable[[int], str], scaling: Scaling | None
) -> Array:
    """`place` tells where the value of a flat index stands in the user's file."""
    written, tensor = values, target.tensor
    with np.errstate(all="ignore"):
        target.checksum = zlib.crc32(values.astype("<f4").tobytes(), target.checksum)
        values = scaling.apply(values, target) if scaling else values
        are_real = values.dtype.kind == "f" or tensor.dtype.startswith("float")
        target.written.add(written, values if are_real else None)
        if target.range_sum and are_real:
            target.range_sum.add(written, values)
        if target.real is not None:
            real = values if are_real else real_values(values, tensor)
            target.real.extend(real.astype(target.real.dtype))
    if target.scaling and scaling:
        target.note(str(scaling))

    def require(fits: Array, problem: str, hint: str) -> None:
        if not fits.all():
            first, others = int(np.argmin(fits)), fits.size - int(fits.sum()) - 1
            also = (" after scaling" if scaling else "") + (
                f" (and at least {others} more)" if others else ""
            )
            raise InputError(f"{place(first)}: {values.flat[first]}{also} {problem}", hint)

    if not values.size or values.dtype.name == tensor.dtype:
        return values.astype(tensor.dtype, order="C")
    if np.dtype(tensor.dtype).kind in "fc":
        with np.errstate(all="ignore"):
            stored = values.astype(tensor.dtype, order="C")
        require(
            np.isfinite(stored) | ~np.isfinite(values), f"is beyond {tensor.dtype}", "Scale it."
        )
        return stored
    low, high = (0, 1) if tensor.dtype == "bool" else ends_of(tensor.dtype)
    if values.dtype.kind == "f" and tensor.is_quantized:
        assert tensor.quantization
        stored, fits = quantize(values, tensor)
        span = "{:.6g} to {:.6g}".format(*real_range(tensor))
        require(
            np.isfinite(values) if target.range_sum else fits,
            f"is out of range: {target} spans {span}",
            "Correct the value, or clip it. Give stored values as integers.",
        )
        if not target.range_sum:
            target.clamped += int(((stored < low) | (stored > high)).sum())
        target.note(
            f"float data was quantized to {tensor.dtype} with scale "
            f"{tensor.quantization.scale:.6g} and zero point {tensor.quantization.zero_point}",
            f"; {target.clamped} clamped by one step" if target.clamped else "",
        )
        return np.asarray(np.clip(stored, low, high), tensor.dtype, order="C")
    if values.dtype.kind in "fb":
        values = values.astype(np.float64)
        require(
            values == np.rint(values), f"is not whole, and {target} has no scale", "Give integers."
        )
        require(abs(values) <= 2**53, f"is out of range for {target} or inexact", "Give integers.")
    require(
        (values >= low) & (values < high + 1),
        f"is out of range: {target} takes {low} to {high}",
        "Integers are taken as stored values. To have real values quantized, give floats, "
        "or for an input --input-scale, such as 1/255 or 1."
        if tensor.is_quantized
        else "Correct the value.",
    )
    return values.astype(tensor.dtype, order="C")
