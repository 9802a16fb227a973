"""The keys that every operator's cases take in vector YAML, and the data that they ask for."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from harness.core.errors import InputError
from harness.core.fields import lower
from harness.model.graph import Array, Quantization, Shape, Tensor, describe
from harness.reference.generate.stream import Stream

DType: TypeAlias = Annotated[
    Literal[
        "float32", "float16", "int8", "int16", "int32", "int64", "uint8", "uint32", "uint64", "bool"
    ],
    BeforeValidator(lower),
]
SCALED_TYPES = ("int8", "uint8", "int16")
"""The types that have a scale and a zero point."""
INT32_MAX = 2**31 - 1
Int32: TypeAlias = Annotated[int, Field(ge=-INT32_MAX - 1, le=INT32_MAX)]
Length: TypeAlias = Annotated[int, Field(ge=0, le=INT32_MAX)]
Dims: TypeAlias = Annotated[tuple[Length, ...], Field(max_length=8)]
Indices: TypeAlias = Annotated[tuple[Int32, ...], Field(max_length=8)]
"""One number for each axis."""
Count: TypeAlias = Annotated[int, Field(ge=1, le=64)]
"""How many inputs, outputs or invokes."""
Pattern: TypeAlias = Annotated[
    Literal["random", "extremes", "small", "special"], BeforeValidator(lower)
]

# NaN with a payload, negative NaN, both infinities, -0, +0 and the smallest subnormal.
_SPECIAL_BITS = (0x7FC12345, 0xFFC00001, 0x7F800000, 0xFF800000, 0x80000000, 0, 1)
_FLOAT_RANGE = 8.0


class Params(BaseModel):
    """`shape`, `dtype`, `values`, `scale` and `zero_point` describe the first input."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    dtype: DType = "int8"
    shape: Dims
    values: Pattern | tuple[float, ...] = "random"
    """A pattern, or the values themselves: one for every element, or one for all."""
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    zero_point: int | None = None

    def first_input(self, stream: Stream) -> tuple[Tensor, Array]:
        quantization = draw_quantization(self.dtype, stream, self.scale, self.zero_point)
        tensor = Tensor(self.dtype, self.shape, quantization)
        return tensor, draw_values(self.dtype, self.shape, stream, self.values)

    def further_input(self, tensor: Tensor, stream: Stream) -> tuple[Tensor, Array]:
        """It takes the first input's pattern, or random values where that has a list."""
        pattern = self.values if isinstance(self.values, str) else "random"
        return tensor, draw_values(tensor.dtype, tensor.shape, stream, pattern)


def draw_quantization(
    dtype: str, stream: Stream, scale: float | None = None, zero_point: int | None = None
) -> Quantization | None:
    """Spread the type over a few units around zero, as a converter would. int16 is symmetric."""
    if dtype not in SCALED_TYPES:
        return None
    limits = np.iinfo(dtype)
    drawn_scale = float(stream.uniform(2, 2 * _FLOAT_RANGE, ())) / (limits.max - limits.min)
    drawn_zero = 0 if dtype == "int16" else stream.integer(limits.min + 64, limits.max - 64)
    if zero_point is not None and not limits.min <= zero_point <= limits.max:
        raise InputError(
            f"zero point {zero_point} is outside {dtype}", f"Use {limits.min} to {limits.max}."
        )
    return Quantization(
        (drawn_scale if scale is None else scale,),
        (drawn_zero if zero_point is None else zero_point,),
    )


def draw_values(
    dtype: str, shape: Shape, stream: Stream, values: str | tuple[float, ...] = "random"
) -> Array:
    """Fill a tensor.

    `extremes` takes the ends of the type and their neighbours. `small` takes whole numbers near
    zero, whose means and halves fall on rounding ties. `special` mixes NaN, infinities, -0 and a
    subnormal into random floats, and is `extremes` for an integer type.
    """
    if not isinstance(values, str):
        return _given_values(dtype, shape, values)
    if dtype == "bool":
        return stream.integers(0, 1, shape).astype(bool)
    if values == "small":
        return stream.integers(0 if dtype.startswith("u") else -4, 4, shape).astype(dtype)
    if dtype == "float32":
        return _floats(shape, stream, values)
    if dtype == "float16":
        return _floats(shape, stream, "random").astype(dtype)
    limits = np.iinfo(dtype)
    if values == "random":
        low, high = max(limits.min, -(2**61)), min(limits.max, 2**61)
        return stream.integers(low, high, shape).astype(dtype)
    ends = np.array([limits.min, limits.min + 1, 0, 1, limits.max - 1, limits.max], dtype)
    return _choose(ends, shape, stream)


def rotated(inputs: Sequence[Array], shift: int) -> tuple[Array, ...]:
    """Rotate the values of each input, which keeps most cases valid."""
    return tuple(np.roll(values, shift) if shift else values for values in inputs)


def _choose(pool: Array, shape: Shape, stream: Stream) -> Array:
    return np.asarray(pool[stream.integers(0, len(pool) - 1, shape)])


def _floats(shape: Shape, stream: Stream, pattern: str) -> Array:
    if pattern == "extremes":
        limits = np.finfo(np.float32)
        ends = np.array([limits.min, -1, -limits.tiny, limits.tiny, 1, limits.max], np.float32)
        return _choose(ends, shape, stream)
    plain = stream.uniform(-_FLOAT_RANGE, _FLOAT_RANGE, shape)
    if pattern == "random":
        return plain
    special = _choose(np.array(_SPECIAL_BITS, np.uint32), shape, stream).view(np.float32)
    return np.where(stream.integers(0, 2, shape) == 0, special, plain)


def _given_values(dtype: str, shape: Shape, values: tuple[float, ...]) -> Array:
    size = Tensor(dtype, shape).size
    if len(values) not in (1, size):
        raise InputError(
            f"`values` has {len(values)} numbers, and {describe(dtype, shape)} holds {size}",
            "Give one number for every element, or one for all.",
        )
    given = np.array(values, np.float64)
    with np.errstate(invalid="ignore", over="ignore"):
        stored = given.astype(dtype)
    lost = np.isinf(stored) & np.isfinite(given) if dtype == "float32" else stored != given
    if lost.any():
        raise InputError(
            f"`values` holds {given[lost][0]:g}, which {dtype} cannot",
            "Give the stored values, within the range of the type.",
        )
    return np.resize(stored, size).reshape(shape)
