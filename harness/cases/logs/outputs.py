"""The ways in which an application prints an output, the right ones first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.model.graph import Array, Tensor

_FLOAT_SHARE = 2e-4
"""Of the peak: float sums in another order."""


@dataclass(frozen=True, eq=False)
class Reading:
    cause: str
    """Empty for a right one."""
    printed: Array
    tolerance: float = 0.0


def readings(tensor: Tensor, stored: Array, precision: float) -> Iterator[Reading]:
    """`precision` is half of the last decimal place that the log has."""
    values = np.real(stored).astype(np.float64)
    if "int" not in tensor.dtype:
        peak = np.abs(values[np.isfinite(values)]).max(initial=0)
        yield Reading("", values, _FLOAT_SHARE * peak + precision)
        return
    yield Reading("", values)
    if tensor.dtype in ("int8", "uint8", "int16"):
        other = tensor.dtype[1:] if tensor.dtype[0] == "u" else f"u{tensor.dtype}"
        misread, cause = stored.astype(other).astype(np.float64), f"read {tensor.dtype} as {other}"
        yield Reading(cause, misread)
    else:
        misread, cause = values, ""
    if not (tensor.quantization and tensor.is_quantized):
        return
    scale, zero = tensor.quantization.scale, tensor.quantization.zero_point
    tolerance = precision + scale / 16
    yield Reading("", (values - zero) * scale, tolerance)
    yield Reading(cause, (misread - zero) * scale, tolerance)
    yield Reading("dequantized without the zero point", values * scale, tolerance)
    yield Reading("added the zero point, and must subtract it", (values + zero) * scale, tolerance)
    yield Reading("did not dequantize: it left the scale out", values - zero)


def precision_of(log: Array) -> float:
    """Whole numbers and tenths say too little to be taken for rounded real values."""
    finite = log[np.isfinite(log)]
    for decimals in range(7):
        if np.allclose(finite, np.round(finite, decimals), 1e-7, 0):
            return 0.5 * 10.0 ** -max(decimals, 2) if decimals else 0.0
    return 0.0


def field_of(dtype: str) -> str:
    """The member of TfLiteTensor's `data` that has this type."""
    short = {"float32": "f", "float64": "f64", "int16": "i16", "int32": "i32", "int64": "i64"}
    return short.get(dtype, dtype)


def right_reading(tensor: Tensor) -> str:
    value = f"output->data.{field_of(tensor.dtype)}[i]"
    if not (tensor.quantization and tensor.is_quantized):
        return f"{tensor.dtype}_t y = {value};"
    scale, zero = tensor.quantization.scale, tensor.quantization.zero_point
    return f"float y = ({value} {'+' if zero < 0 else '-'} {abs(zero)}) * {scale:#.9g}f;"
