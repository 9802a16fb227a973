"""ADD_N, which sums its inputs, and CUMSUM, which keeps a running sum along an axis."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Count, Int32, Params
from harness.reference.generate.single import int32s, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32")
_FRACTION_BITS = 19


def _running(terms: Array, axis: int, options: Mapping[str, Any]) -> Array:
    order = slice(None, None, -1 if options.get("reverse") else 1)
    ordered = np.moveaxis(terms, axis, 0)[order]
    if options.get("exclusive"):
        ordered = np.concatenate([np.zeros_like(ordered[:1]), ordered[:-1]])
    return np.moveaxis(ordered.cumsum(0)[order], 0, axis)


def _add_n(node: Node, values: Sequence[Array], term: Callable[[Array], Array]) -> Array:
    sources = rules.inputs(node, max(2, len(node.inputs)))
    rules.same_type(*sources)
    rules.require(len({given.shape for given in values}) == 1, "its inputs differ in shape")
    rules.require(
        sources[0].dtype != "int8" or len({source.quantization for source in sources}) == 1,
        "its inputs differ in scale or zero point",
    )
    return np.asarray(np.sum([term(given) for given in values], axis=0))


def _cumsum(node: Node, values: Sequence[Array], term: Callable[[Array], Array]) -> Array:
    axis = rules.inputs(node, 2)[1]
    rules.require(axis.dtype == "int32", f"the axis is {axis.dtype}, and must be int32")
    at = rules.axis(rules.scalar(values[1], "axis"), values[0].ndim)
    rules.stored_shape(rules.output(node), values[0].shape)
    return _running(term(values[0]), at, node.options)


def _source(node: Node) -> Tensor:
    return rules.inputs(node, 1, optional=len(node.inputs))[0]


@dataclass(frozen=True)
class _SumKernel:
    sums: Callable[[Node, Sequence[Array], Callable[[Array], Array]], Array]
    """The last argument turns an input into the terms."""
    has_extra_zero_point: bool = False
    wraps: bool = False

    def compute(self, node: Node, values: Sequence[Array], context: Context) -> list[Array]:
        source, result = _source(node), rules.output(node)
        rules.same_type(source, result)
        rules.covered_type(source, _DTYPES)
        if source.dtype == "float32":
            return [self.sums(node, values, lambda x: x.astype(np.float64)).astype(np.float32)]
        ratio = numbers.scale(source) / (2**_FRACTION_BITS * numbers.scale(result))
        rules.cover(ratio < 1, "an output scale so far below the input's that TFLM halts")
        sums = self.sums(node, values, lambda x: numbers.steps(x, source))
        start = -numbers.quantization(source).zero_point if self.has_extra_zero_point else 0
        sums = (sums + start) << _FRACTION_BITS
        sums = sums.astype(np.int32).astype(np.int64) if self.wraps else sums
        multiplier = Multiplier.of(ratio)
        # Sums that int32 cannot hold would overflow the product with the fraction.
        bits = np.where(np.abs(sums) > 2**31, _FRACTION_BITS, 0)
        return [
            numbers.store(multiplier.shifted(bits).apply(sums >> bits, context.rounding), result)
        ]

    def error(self, node: Node, values: Sequence[Array], output: Array) -> Array:
        magnitude = self.sums(node, values, lambda x: np.abs(x).astype(np.float64))
        return numbers.sum_error(magnitude, self.sums(node, values, lambda x: np.ones(x.shape)))


class AddNParams(calibrate.ArithmeticParams):
    count: Count = 3


class CumsumParams(calibrate.ArithmeticParams):
    axis: Int32
    exclusive: bool = False
    """Each sum leaves out its own element."""
    reverse: bool = False


def _output(params: calibrate.Rescaled, source: Tensor, sums: Array, stream: Stream) -> Tensor:
    unit = source.quantization.scale if source.quantization else 0
    return params.fitted_output(np.asarray(sums * unit), stream, unit / 4)


def _build_add_n(params: AddNParams, stream: Stream) -> Example:
    first = params.first_input(stream)
    inputs = [first] + [(first[0], params.first_input(stream)[1]) for _ in range(params.count - 1)]
    sums = np.sum([numbers.steps_if_quantized(values, tensor) for tensor, values in inputs], axis=0)
    output = _output(params, first[0], sums, stream)
    return single("ADD_N", inputs, [output], "AddNOptions")


def _build_cumsum(params: CumsumParams, stream: Stream) -> Example:
    fed, options = params.first_input(stream), params.model_dump(include={"exclusive", "reverse"})
    sums = _running(
        numbers.steps_if_quantized(fed[1], fed[0]), params.axis % len(params.shape), options
    )
    output = _output(params, fed[0], sums, stream)
    return single("CUMSUM", [fed, int32s(params.axis)], [output], "CumsumOptions", **options)


def _draw_terms(chooser: Chooser, budget: int) -> dict[str, Any]:
    """The zero point is mostly 0, since TFLM is wrong with any other."""
    dtype = chooser.pick(_DTYPES)
    keys = calibrate.draw_numbers(chooser, dtype) | calibrate.draw_ties(chooser, dtype)
    keys |= {"zero_point": 0} if dtype == "int8" and chooser.integer(0, 3) < 3 else {}
    return keys | {"shape": choices.any_shape(chooser, budget)}


def _draw_add_n(chooser: Chooser, budget: int) -> dict[str, Any]:
    count = chooser.integer(2, 6)
    return _draw_terms(chooser, budget // count) | {"count": count}


def _draw_cumsum(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_terms(chooser, budget)
    flags = {"exclusive": choices.flag(chooser), "reverse": choices.flag(chooser)}
    return keys | flags | {"axis": choices.axis(chooser, len(keys["shape"]))}


def _has_zero_point(node: Node) -> bool:
    source = _source(node)
    return source.dtype == "int8" and numbers.quantization(source).zero_point != 0


def _spec(name: str, how: _SumKernel, params: type[Params], build: Any, draw: Any) -> OpSpec:
    bug = functools.partial(KnownBug, kernels="any", symptoms=("wrong-value",), seen=bugs.UPSTREAM)
    known_bugs = (
        bug(
            bugs.named(name, "extra-zero-point"),
            reason="the int8 sum starts from minus the input's zero point, and not from 0",
            applies=_has_zero_point,
            predict=_SumKernel(how.sums, has_extra_zero_point=True, wraps=True).compute,
        ),
        bug(
            bugs.named(name, "overflow"),
            reason="the int8 sum wraps around once it is 4096 input steps from zero",
            applies=lambda node: _source(node).dtype == "int8",
            predict=_SumKernel(how.sums, wraps=True).compute,
        ),
    )
    bound = ErrorBound("each of n terms is rounded at most n times, in any order", how.error)
    return OpSpec(name, how.compute, params, build, draw, _DTYPES, bound, known_bugs=known_bugs)


OPS = (
    _spec("ADD_N", _SumKernel(_add_n), AddNParams, _build_add_n, _draw_add_n),
    _spec("CUMSUM", _SumKernel(_cumsum), CumsumParams, _build_cumsum, _draw_cumsum),
)
