"""DIV, FLOOR_DIV and FLOOR_MOD: two inputs, with broadcasting."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, curves, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier, bit_length, times
from harness.reference.generate import pairs
from harness.reference.generate.single import Fed, maybe_constant, options_table, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Computation, Context, Example, KnownBug, OpSpec

_DIV_DTYPES = ("int8", "float32", "int32")
_FLOOR_DTYPES = ("float32",)
_LONGEST_SHIFT = 31


def _quotients(node: Node, values: Sequence[Array], precision: Any) -> tuple[Array, Multiplier]:
    """Each dividend, shifted to fill 32 bits, times 1 / divisor; and what scales that to steps."""
    (first, second), result = rules.inputs(node, 2), rules.output(node)
    divisor = numbers.steps(values[1], second)
    rules.cover(divisor.all(), "a division by zero")
    dividend = numbers.steps(values[0], first) * np.sign(divisor)
    spare = 31 - bit_length(np.where(dividend < 0, ~dividend, dividend))
    inverse, power = curves.reciprocal(np.abs(divisor))
    above, below, step = (precision(numbers.scale(t)) for t in (first, second, result))
    multiplier = Multiplier.of(above / (below * step))
    return times(dividend << spare, inverse), multiplier.shifted(-power - spare)


def _divide(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    first, _, result = broadcast.operands(node, values, _DIV_DTYPES)
    rules.same_type(first, result)
    if result.dtype == "float32":
        quotient = np.asarray(values[0] / values[1])
    elif result.dtype == "int32":
        rules.cover(values[1].all(), "a division by zero")
        quotient = np.trunc(values[0] / values[1]).astype(np.int64)
        rules.cover((quotient < 2**31).all(), "a quotient that int32 cannot hold")
    else:
        unscaled, multiplier = _quotients(node, values, numbers.precision(node, context))
        rules.cover((multiplier.exponent <= 0).all(), "an output scale far below the quotients")
        # Nothing is left after a longer shift.
        unscaled = np.where(multiplier.exponent < -_LONGEST_SHIFT, 0, unscaled)
        exponent = np.maximum(multiplier.exponent, -_LONGEST_SHIFT)
        quotient = Multiplier(multiplier.fraction, exponent).apply(unscaled, context.rounding)
    return [numbers.store(quotient, result, numbers.activation(node))]


def _floor_operands(node: Node, values: Sequence[Array]) -> Tensor:
    first, _, result = broadcast.operands(node, values, (*_FLOOR_DTYPES, *numbers.INDEX_TYPES))
    rules.same_type(first, result)
    return result


def _floor_div(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    result = _floor_operands(node, values)
    rules.require_value(values[1].all(), "a division by zero", node.inputs[1])
    if result.dtype in numbers.INDEX_TYPES:
        return [np.asarray(values[0] // values[1])]
    return [np.asarray(np.floor(values[0] / values[1].astype(np.float64)), np.float32)]


def _floor_mod(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    """The remainder has the sign of the divisor."""
    if _floor_operands(node, values).dtype in numbers.INDEX_TYPES:
        rules.require_value(values[1].all(), "a division by zero", node.inputs[1])
    return [np.asarray(np.mod(*values))]


def _operands(params: pairs.ScaledPairParams, stream: Stream) -> tuple[Fed, Fed]:
    """A drawn divisor is never 0, nor the -1 with which the lowest int32 would overflow."""
    first, (tensor, divisor) = params.inputs(stream)
    if not isinstance(params.other_values, tuple):
        zero = numbers.stored_zero(tensor)
        unfit = (divisor == zero) | ((divisor == -1) & (params.dtype == "int32"))
        divisor = np.where(unfit, zero + (-3 if zero > 0 else 3), divisor).astype(params.dtype)
    return first, (tensor, divisor)


def _real_quotient(dividend: Array, divisor: Array) -> Array:
    return np.asarray(dividend / np.where(divisor == 0, 1, divisor))


def _build_div(params: pairs.ActivatedPairParams, stream: Stream) -> Example:
    first, second = _operands(params, stream)
    above, below = pairs.scales(first, second)
    return single(
        "DIV",
        [first, maybe_constant(second, params.other_constant)],
        [params.output_for(_real_quotient, first, second, stream, above / below / 2**14)],
        "DivOptions",
        fused_activation_function=params.activation,
    )


def _build_floor(name: str, params: pairs.ScaledPairParams, stream: Stream) -> Example:
    first, second = _operands(params, stream)
    output = Tensor(params.dtype, broadcast.shape_for_case(first[0], second[0]))
    table = options_table(name)
    return single(name, [first, maybe_constant(second, params.other_constant)], [output], table)


def _shifts_too_far(node: Node, values: Sequence[Array]) -> Array:
    return np.asarray(_quotients(node, values, np.float64)[1].exponent < -_LONGEST_SHIFT)


_LONG_SHIFT = KnownBug(
    "div-long-shift",
    "any",
    ("crash", "wrong-value"),
    "where an int8 quotient is 0 or close to it, the last shift is by 32 bits or more: it comes "
    "out a step off on Cortex-M and as anything on x86, or an assertion halts",
    lambda node: rules.output(node).dtype == "int8",
    _shifts_too_far,
    depends_on_values=True,
    seen=bugs.UPSTREAM,
)


def _floor_spec(name: str, compute: Computation) -> OpSpec:
    return OpSpec(
        name,
        compute,
        pairs.ScaledPairParams,
        functools.partial(_build_floor, name),
        functools.partial(pairs.draw_pair, _FLOOR_DTYPES),
        _FLOOR_DTYPES,
        numbers.EXACT,
        known_bugs=(bugs.type_limit(name, _FLOOR_DTYPES),),
    )


OPS = (
    OpSpec(
        "DIV",
        _divide,
        pairs.ActivatedPairParams,
        _build_div,
        functools.partial(pairs.draw_scaled_pair, _DIV_DTYPES, activated=True),
        _DIV_DTYPES,
        numbers.EXACT,
        known_bugs=(_LONG_SHIFT,),
        ratio_probe={
            "values": [99],
            "scale": 0.026,
            "other_values": [2],
            "other_scale": 1.2,
            "other_zero_point": 0,
            "output_scale": 0.033,
        },
    ),
    _floor_spec("FLOOR_DIV", _floor_div),
    _floor_spec("FLOOR_MOD", _floor_mod),
)
