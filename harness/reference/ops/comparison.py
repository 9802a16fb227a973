"""The comparisons, LOGICAL_AND and LOGICAL_OR, which give bools; SELECT_V2, which takes them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import choices, pairs
from harness.reference.generate.pairs import Combine
from harness.reference.generate.params import Dims, draw_values
from harness.reference.generate.single import maybe_constant, options_table, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_ORDERED = ("int8", "float32", "int32", "int64")
_COMPARISONS: dict[str, tuple[Combine, tuple[str, ...]]] = {
    "EQUAL": (np.equal, (*_ORDERED, "bool")),
    "NOT_EQUAL": (np.not_equal, (*_ORDERED, "bool")),
    "GREATER": (np.greater, (*_ORDERED, "int16")),
    "GREATER_EQUAL": (np.greater_equal, _ORDERED),
    "LESS": (np.less, _ORDERED),
    "LESS_EQUAL": (np.less_equal, _ORDERED),
    "LOGICAL_AND": (np.logical_and, ("bool",)),
    "LOGICAL_OR": (np.logical_or, ("bool",)),
}
_FRACTION_BITS = 8


def _comparable(values: Array, tensor: Tensor, context: Context) -> Array:
    """int8 is compared as real numbers with 8 fraction bits, so a finer difference may be lost."""
    if tensor.dtype == "int8":
        steps = numbers.steps(values, tensor) << _FRACTION_BITS
        return Multiplier.of(numbers.scale(tensor)).apply(steps, context.rounding)
    return numbers.dequantize(values, tensor) if tensor.dtype == "int16" else values


def _compare(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    compare, dtypes = _COMPARISONS[node.operator.name]
    first, second, result = broadcast.operands(node, values, dtypes)
    rules.require(result.dtype == "bool", f"the output is {result.dtype}, and must be bool")
    left, right = _comparable(values[0], first, context), _comparable(values[1], second, context)
    return [np.asarray(compare(left, right))]


def _build_comparison(name: str, params: pairs.ScaledPairParams, stream: Stream) -> Example:
    """The second input has the first one's quantization, unless the keys give another."""
    first, second = params.inputs(stream)
    if params.other_scale is None and params.other_zero_point is None:
        second = with_shape(first[0], second[0].shape), second[1]
    output = Tensor("bool", broadcast.shape_for_case(first[0], second[0]))
    table = options_table(name)
    return single(name, [first, maybe_constant(second, params.other_constant)], [output], table)


def _draw_comparison(dtypes: tuple[str, ...], chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = pairs.draw_pair(dtypes, chooser, budget)
    if "scale" in keys:
        keys["scale"] = choices.scale(chooser, -12, -1)
    if keys["dtype"] == "int8" and choices.flag(chooser):
        keys["other_scale"] = choices.scale(chooser, -8, -1)
    return keys


def _has_a_large_scale(node: Node) -> bool:
    return any(t.dtype == "int8" and numbers.scale(t) >= 1 for t in rules.inputs(node, 2))


_LARGE_SCALE = KnownBug(
    "compare-scale-above-1",
    "any",
    ("crash",),
    "a comparison of int8 halts while the model is loaded if a scale is 1 or more",
    _has_a_large_scale,
    seen=bugs.UPSTREAM,
)
_UNPREPARED = KnownBug(
    "greater-int16-always-false",
    "any",
    ("wrong-value",),
    "GREATER scales int16 inputs with multipliers that it never sets, and finds all of them equal",
    lambda node: rules.inputs(node, 2)[0].dtype == "int16",
    predict=lambda node, values, _: [np.zeros(np.broadcast(*values).shape, bool)],
    reads_arena=True,
    seen=bugs.UPSTREAM,
)
_BUGS_BY_TYPE = {"int8": _LARGE_SCALE, "int16": _UNPREPARED}


def _select(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    (condition, *sources), result = rules.inputs(node, 3), rules.output(node)
    rules.require(condition.dtype == "bool", f"the condition is {condition}, and must be bool")
    rules.same_type(*sources, result)
    numbers.cover_same_quantization(*sources, result)
    broadcast.common_shape(*(given.shape for given in values))
    return [np.where(*values)]


class SelectParams(pairs.PairParams):
    """The first input is taken where the condition holds, and the other elsewhere."""

    condition_shape: Dims | None = None
    """It defaults to the first input's."""


def _build_select(params: SelectParams, stream: Stream) -> Example:
    first = params.first_input(stream)
    second = params.other_input(stream, first[0].quantization)
    shape = params.shape if params.condition_shape is None else params.condition_shape
    condition = Tensor("bool", shape), draw_values("bool", shape, stream)
    both = with_shape(first[0], broadcast.shape_for_case(first[0], second[0]))
    output = with_shape(both, broadcast.shape_for_case(condition[0], both))
    inputs = [condition, first, maybe_constant(second, params.other_constant)]
    return single("SELECT_V2", inputs, [output], "SelectV2Options")


def _draw_select(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = pairs.draw_pair(numbers.TYPES, chooser, budget)
    whole = list(np.broadcast_shapes(keys["shape"], keys["other_shape"]))
    part = choices.broadcastable(chooser, whole) if choices.flag(chooser) else whole
    return keys | {"condition_shape": part}


OPS = (
    *(
        OpSpec(
            name,
            _compare,
            pairs.ScaledPairParams,
            functools.partial(_build_comparison, name),
            functools.partial(_draw_comparison, dtypes),
            dtypes,
            known_bugs=tuple(bug for dtype, bug in _BUGS_BY_TYPE.items() if dtype in dtypes),
        )
        for name, (_, dtypes) in _COMPARISONS.items()
    ),
    OpSpec(
        "SELECT_V2",
        _select,
        SelectParams,
        _build_select,
        _draw_select,
        numbers.TYPES,
        known_bugs=(bugs.type_limit("SELECT_V2", numbers.TYPES, place=1),),
    ),
)
