"""What a tensor's stored values mean, and how a result is fitted back into one."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import rules
from harness.reference.arithmetic.fixedpoint import round_half_away, saturate
from harness.reference.spec import Context, ErrorBound, NotCovered

TYPES = ("int8", "int16", "float32")
QUANTIZED = ("int8", "int16")
INDEX_TYPES = ("int32", "int64")
"""The types of shapes and indices. They have no scale, and wrap around."""

ROUNDOFF = 2.0**-24
"""The largest relative error of one float32 operation."""
SUBNORMAL = 2.0**-149
"""The spacing of float32 near zero, where errors stop being relative."""

_INTEGERS = ("int8", "uint8", "int16", "int32")
_LARGEST = float(np.finfo(np.float32).max)
# TFLM clamps even without an activation, which turns an infinity into the largest float.
ACTIVATIONS = {
    "NONE": (-_LARGEST, _LARGEST),
    "RELU": (0.0, _LARGEST),
    "RELU6": (0.0, 6.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
}


def quantization(tensor: Tensor) -> Quantization:
    """The one scale and zero point of a tensor."""
    found = tensor.quantization
    if found is None or len(found.scales) != 1 or len(found.zero_points) != 1:
        raise NotCovered(f"{tensor} does not have one scale and one zero point")
    rules.cover(0 < found.scale < math.inf, f"the scale {found.scale}")
    if tensor.dtype in _INTEGERS:
        limits, zero_point = np.iinfo(tensor.dtype), found.zero_point
        rules.cover(limits.min <= zero_point <= limits.max, f"the zero point {zero_point}")
    return found


def scale(tensor: Tensor) -> float:
    return quantization(tensor).scale


def stored_zero(tensor: Tensor) -> int:
    """The stored value that stands for real zero. Unlike `quantization`, it checks nothing."""
    return tensor.quantization.zero_point if tensor.quantization else 0


def precision(node: Node, context: Context) -> type[np.floating[Any]]:
    """The type in which the kernel works out its multipliers. See `ratios`."""
    return np.float32 if node.operator.name in context.float32_ratios else np.float64


def is_asymmetric_int16(*tensors: Tensor) -> bool:
    return any(t.dtype == "int16" and quantization(t).zero_point != 0 for t in tensors)


def cover_symmetric_int16(*tensors: Tensor) -> None:
    """Some of TFLM's kernels honour such a zero point, some ignore it and some refuse it."""
    rules.cover(not is_asymmetric_int16(*tensors), "int16 with a zero point other than 0")


def require_symmetric_int16(*tensors: Tensor) -> None:
    rules.require(not is_asymmetric_int16(*tensors), "int16 must have zero point 0")


def cover_same_quantization(*tensors: Tensor) -> None:
    """An operator that picks among stored values does not rescale them."""
    found = {tensor.quantization for tensor in tensors if tensor.dtype in QUANTIZED}
    rules.cover(len(found) <= 1, "inputs and output that differ in scale or zero point")


def one_to_one(node: Node, dtypes: tuple[str, ...] = TYPES) -> tuple[Tensor, Tensor]:
    """The input and the output of an operator that keeps the type."""
    (source,), result = rules.inputs(node, 1), rules.output(node)
    rules.same_type(source, result)
    rules.covered_type(source, dtypes)
    return source, result


def steps(values: Array, tensor: Tensor) -> Array:
    """How many steps of the scale each stored value lies from real zero."""
    return np.asarray(values.astype(np.int64) - quantization(tensor).zero_point)


def steps_if_quantized(values: Array, tensor: Tensor) -> Array:
    """A tensor without a scale gives zeros, for a builder that then needs only the shape."""
    return steps(values, tensor) if tensor.quantization else np.zeros(tensor.shape)


def dequantize(values: Array, tensor: Tensor) -> Array:
    """The real numbers that the values stand for, in float64."""
    if tensor.quantization is None:
        return values.astype(np.float64)
    return np.asarray(steps(values, tensor) * scale(tensor))


def quantize(reals: Array, tensor: Tensor) -> Array:
    """Round float32 values to the nearest stored ones."""
    with np.errstate(over="ignore"):
        nearest = round_half_away(reals / np.float32(scale(tensor))).astype(np.float64)
    return saturate(nearest + quantization(tensor).zero_point, tensor.dtype).astype(tensor.dtype)


def activation(node: Node) -> str:
    name = node.options.get("fused_activation_function", "NONE")
    rules.cover(name in ACTIVATIONS, f"the fused activation {name}")
    return str(name)


def store(result: Array, tensor: Tensor, activation: str = "NONE") -> Array:
    """Clamp a result and give it the tensor's type. An integer result is counted in steps."""
    if tensor.dtype == "float32":
        result = result.astype(np.float32)
        low, high = np.array(ACTIVATIONS[activation], np.float32)
        return np.where(result < low, low, np.where(result > high, high, result))
    if tensor.dtype in INDEX_TYPES:
        wrapped = np.asarray(result).astype(tensor.dtype)
        if activation == "NONE":
            return wrapped
        low, high = ACTIVATIONS[activation]
        return np.asarray(np.clip(wrapped, int(low), int(high) if high < _LARGEST else None))
    zero_point, low, high = _range(tensor.dtype, tensor.quantization, activation)
    return np.asarray(np.minimum(np.maximum(result + zero_point, low), high), tensor.dtype)


@functools.lru_cache(1024)
def _range(dtype: str, scales: Quantization | None, activation: str) -> tuple[int, int, int]:
    """The zero point, and the lowest and highest stored values that an activation lets through."""
    tensor = Tensor(dtype, (), scales)
    low, high = quantize(np.array(ACTIVATIONS[activation], np.float32), tensor).tolist()
    return quantization(tensor).zero_point, low, high


def finite(bound: Array) -> Array:
    """An infinity or a NaN has to be met as it is, so it earns no tolerance."""
    return np.where(np.isfinite(bound), bound, 0.0)


def sum_error(magnitude: Array, roundings: Array | int) -> Array:
    """The most that float32 can lose on a sum whose terms pass through so many roundings.

    `magnitude` is the sum of the terms' absolute values. It holds for any order of summing.
    """
    return finite(magnitude * np.expm1(roundings * ROUNDOFF) + roundings * SUBNORMAL)


def _two_ulps(node: Node, values: Sequence[Array], output: Array) -> Array:
    return finite(np.abs(output.astype(np.float64)) * 4 * ROUNDOFF + SUBNORMAL)


LIBM = ErrorBound("C libraries give it to within two units in the last place", _two_ulps)


def _no_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return np.zeros(output.shape)


EXACT = ErrorBound(
    "IEEE 754 fixes the value, but not the bits of a NaN or which zero wins a comparison", _no_error
)
