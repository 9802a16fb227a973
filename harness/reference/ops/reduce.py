"""MEAN, SUM and the REDUCE operators: one value for all the elements along some axes."""

import functools
import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.bugs import older
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import integer_input, maybe_constant, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import (
    Chooser,
    Computation,
    Context,
    ErrorBound,
    Example,
    KnownBug,
    OpSpec,
)

_EXTREME_DTYPES = ("int8", "float32")
_PRODUCT_DTYPES = ("int32", "int64", "float32")


def _tensors(node: Node, dtypes: tuple[str, ...]) -> tuple[Tensor, Tensor]:
    (source, axes), result = rules.inputs(node, 2), rules.output(node)
    rules.require(axes.dtype == "int32", f"the axes are {axes.dtype}, and must be int32")
    rules.same_type(source, result)
    rules.covered_type(source, dtypes)
    return source, result


def _axes(given: Array, rank: int) -> tuple[int, ...]:
    """An axis may be named twice. A scalar has none, whatever is named."""
    return tuple({rules.axis(axis, rank) for axis in given.ravel().tolist() if rank})


def _reduce(how: np.ufunc, node: Node, terms: Array, axes: Array, **initial: Any) -> Array:
    keep = node.options.get("keep_dims", False)
    return np.asarray(how.reduce(terms, _axes(axes, terms.ndim), keepdims=keep, **initial))


def _count(values: Sequence[Array]) -> int:
    """How many terms go into each result."""
    return math.prod(values[0].shape[axis] for axis in _axes(values[1], values[0].ndim))


def _divisor(node: Node, values: Sequence[Array]) -> int:
    return _count(values) if node.operator.name == "MEAN" else 1


def _divided(multiplier: Multiplier, count: int) -> Multiplier:
    """The count's power of two comes off the exponent. The rest divides the fraction, inexactly."""
    bits = min(count.bit_length() - 1, 31 + int(multiplier.exponent))
    return Multiplier((multiplier.fraction << bits) // count, multiplier.exponent - bits)


def _sum_or_mean(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    is_sum = node.operator.name == "SUM"
    source, result = _tensors(node, numbers.TYPES + (numbers.INDEX_TYPES if is_sum else ()))
    rules.cover(values[0].size, "an empty input")
    if source.dtype in numbers.INDEX_TYPES:
        return [numbers.store(_reduce(np.add, node, *values), result)]
    if source.dtype == "float32":
        sums = _reduce(np.add, node, values[0].astype(np.float64), values[1])
        return [np.asarray(sums / _divisor(node, values), np.float32)]
    sums = _reduce(np.add, node, numbers.steps(values[0], source), values[1])
    ratio = Multiplier.of(numbers.scale(source) / numbers.scale(result))
    scaled = _divided(ratio, _divisor(node, values)).apply(sums, context.rounding)
    return [numbers.store(scaled, result)]


def _sum_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    magnitude = _reduce(np.add, node, np.abs(values[0]).astype(np.float64), values[1])
    return numbers.sum_error(magnitude / _divisor(node, values), _count(values) + 2)


def _extreme(how: np.ufunc, node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    """The search starts from the far end of the type's finite values, and passes over a NaN."""
    source, result = _tensors(node, (*_EXTREME_DTYPES, "int16", *numbers.INDEX_TYPES))
    rules.require(
        source.dtype not in numbers.QUANTIZED or source.quantization == result.quantization,
        "the input and the output must have the same scale and zero point",
    )
    ends = np.finfo(np.float32) if source.dtype == "float32" else np.iinfo(source.dtype)
    return [_reduce(how, node, *values, initial=ends.min if how is np.fmax else ends.max)]


def _all(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    _tensors(node, ("bool",))
    return [_reduce(np.logical_and, node, *values)]


def _product(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    source = _tensors(node, _PRODUCT_DTYPES)[0]
    wide = values[0].astype(np.float64 if source.dtype == "float32" else np.int64)
    return [_reduce(np.multiply, node, wide, values[1]).astype(source.dtype)]


def _product_error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return numbers.sum_error(np.abs(output.astype(np.float64)), _count(values) + 1)


class ReduceParams(calibrate.Rescaled):
    axes: tuple[Annotated[int, Field(ge=-64, le=64)], ...]
    axes_constant: bool = True
    keep_dims: bool = False


def _build(name: str, params: ReduceParams, stream: Stream) -> Example:
    tensor, values = source = params.first_input(stream)
    rank = len(params.shape)
    axes = tuple({axis % rank for axis in params.axes if -rank <= axis < rank})
    steps = numbers.steps_if_quantized(values, tensor)
    sums = np.asarray(steps.sum(axes, keepdims=params.keep_dims))
    if tensor.quantization and name in ("MEAN", "SUM"):
        count = math.prod(params.shape[axis] for axis in axes) if name == "MEAN" else 1
        unit = numbers.scale(tensor) / max(1, count)
        output = params.fitted_output(np.asarray(sums * unit), stream, unit / 4)
    else:
        output = params.output_like(tensor, sums.shape, stream)
    if params.dtype == "bool" and params.values == "random":
        # About half of the results are true.
        odds = 3 * values.size // max(2, 2 * sums.size)
        source = tensor, stream.integers(0, odds, tensor.shape) > 0
    inputs = (source, maybe_constant(integer_input(params.axes), params.axes_constant))
    return single(name, inputs, [output], "ReducerOptions", keep_dims=params.keep_dims)


def _draw(name: str, dtypes: tuple[str, ...], chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(dtypes)
    keys = calibrate.draw_numbers(chooser, dtype, any_float=name in ("REDUCE_MAX", "REDUCE_MIN"))
    shape = choices.any_shape(chooser, budget, 1, 5)
    axes = [choices.axis(chooser, len(shape)) for _ in range(chooser.integer(1, 3))]
    if len(shape) == 4 and choices.flag(chooser):
        axes = [1, 2]
    if name in ("MEAN", "SUM"):
        keys |= calibrate.draw_output(chooser, keys) | calibrate.draw_ties(chooser, dtype)
    return keys | {"shape": shape, "axes": axes, "keep_dims": choices.flag(chooser)}


def _has_bad_axis(node: Node) -> bool:
    source, axes = rules.inputs(node, 2)
    rank = len(source.shape)
    return axes.data is not None and bool(((axes.data < -rank) | (axes.data >= rank)).any())


_BAD_AXIS = KnownBug(
    "mean-bad-axis",
    "any",
    ("missing-refusal", "crash"),
    "for an axis out of range, a library built without NDEBUG halts in any reduction; otherwise "
    "the integer kernels of MEAN and SUM drop the error and write zeros",
    _has_bad_axis,
    seen=bugs.UPSTREAM,
)
_SUM_ERROR = ErrorBound("each of n terms is rounded at most n + 2 times, in any order", _sum_error)
_PRODUCT_ERROR = ErrorBound("n factors are rounded n times, in any order", _product_error)


def _spec(
    name: str, compute: Computation, dtypes: tuple[str, ...], bound: ErrorBound | None, **more: Any
) -> OpSpec:
    build, draw = functools.partial(_build, name), functools.partial(_draw, name, dtypes)
    return OpSpec(name, compute, ReduceParams, build, draw, dtypes, bound, **more)


OPS = (
    _spec(
        "MEAN",
        _sum_or_mean,
        numbers.TYPES,
        _SUM_ERROR,
        known_bugs=(_BAD_AXIS, *older.MEAN),
        refuses_uint8=True,
    ),
    *(
        _spec(
            name,
            compute,
            dtypes,
            bound,
            known_bugs=(_BAD_AXIS, bugs.type_limit(name, dtypes), *more),
        )
        for name, compute, dtypes, bound, *more in (
            ("SUM", _sum_or_mean, numbers.TYPES, _SUM_ERROR, older.SUM),
            ("REDUCE_MAX", functools.partial(_extreme, np.fmax), _EXTREME_DTYPES, numbers.EXACT),
            ("REDUCE_MIN", functools.partial(_extreme, np.fmin), _EXTREME_DTYPES, numbers.EXACT),
        )
    ),
    _spec("REDUCE_ALL", _all, ("bool",), None, known_bugs=(_BAD_AXIS,)),
    _spec("REDUCE_PROD", _product, _PRODUCT_DTYPES, _PRODUCT_ERROR, in_tflm=False),
)
