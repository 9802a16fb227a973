"""ADD, SUB, MUL, SQUARED_DIFFERENCE, MINIMUM and MAXIMUM: two inputs, with broadcasting."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import pairs
from harness.reference.generate.pairs import Combine
from harness.reference.generate.single import maybe_constant, options_table, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Computation, Context, Example, KnownBug, OpSpec

_DTYPES = (*numbers.TYPES, "int32")
_MIN_MAX_DTYPES = (*_DTYPES, "int64")
# Terms gain so many fraction bits before they are brought to a common scale.
_HEADROOM = {"int8": 20, "int16": 15}
_HEADROOM_FOR_SQUARE = {"int8": 7, "int16": 0}


def _tensors(
    node: Node, values: Sequence[Array], dtypes: tuple[str, ...] = _DTYPES
) -> tuple[Tensor, ...]:
    tensors = broadcast.operands(node, values, dtypes)
    rules.same_type(*tensors)
    return tensors


def _at_common_scale(
    node: Node, values: Sequence[Array], context: Context, bits: int
) -> tuple[list[Array], np.floating[Any]]:
    """Both inputs in steps of twice the larger scale, with so many fraction bits; and that step."""
    tensors, precision = rules.inputs(node, 2), numbers.precision(node, context)
    common = precision(2 * max(map(numbers.scale, tensors)))
    terms = [
        Multiplier.of(precision(numbers.scale(tensor)) / common).apply(
            numbers.steps(given, tensor) << bits, context.rounding
        )
        for tensor, given in zip(tensors, values, strict=True)
    ]
    return terms, common / precision(2**bits)


def _add_or_subtract(
    combine: Combine, node: Node, values: Sequence[Array], context: Context
) -> list[Array]:
    first, second, result = _tensors(node, values)
    activation = numbers.activation(node)
    if result.dtype not in numbers.QUANTIZED:
        return [numbers.store(np.asarray(combine(*values)), result, activation)]

    numbers.cover_symmetric_int16(first, second, result)
    terms, step = _at_common_scale(node, values, context, _HEADROOM[result.dtype])
    to_output = step / type(step)(numbers.scale(result))
    rules.cover(to_output < 1, "an output scale so far below the inputs' that TFLM halts")
    scaled = Multiplier.of(to_output).apply(combine(*terms), context.rounding)
    return [numbers.store(scaled, result, activation)]


def _multiply(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    first, second, result = _tensors(node, values)
    if result.dtype not in numbers.QUANTIZED:
        product = np.asarray(values[0] * values[1])
    elif any(t.quantization and t.quantization.scales == (0,) for t in (first, second, result)):
        # Calibration saw only zeros there. TFLM's multiplier is then 0, or comes out so.
        rules.cover(result.quantization, f"{result} without a scale")
        return [
            np.full(np.broadcast(*values).shape, numbers.stored_zero(result)).astype(result.dtype)
        ]
    else:
        numbers.require_symmetric_int16(first, second, result)
        ratio = numbers.scale(first) * numbers.scale(second) / numbers.scale(result)
        steps = numbers.steps(values[0], first) * numbers.steps(values[1], second)
        product = Multiplier.of(ratio).apply(steps, context.rounding)
    return [numbers.store(product, result, numbers.activation(node))]


def _square_of_difference(first: Array, second: Array) -> Array:
    return np.asarray(np.square(first - second))


def _squared_difference(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    first, second, result = _tensors(node, values)
    if result.dtype not in numbers.QUANTIZED:
        return [_square_of_difference(*values)]
    numbers.require_symmetric_int16(first, second, result)
    terms, step = _at_common_scale(node, values, context, _HEADROOM_FOR_SQUARE[result.dtype])
    multiplier = Multiplier.of(step * step / numbers.scale(result))
    return [
        numbers.store(multiplier.apply(_square_of_difference(*terms), context.rounding), result)
    ]


def _min_or_max(
    first_wins: Combine, node: Node, values: Sequence[Array], _: Context
) -> list[Array]:
    """A tie, or a NaN on either side, gives the second input."""
    numbers.cover_same_quantization(*_tensors(node, values, _MIN_MAX_DTYPES))
    return [np.where(first_wins(*values), *values)]


def _build_arithmetic(
    name: str, combine: Combine, params: pairs.ActivatedPairParams, stream: Stream
) -> Example:
    first, second = params.inputs(stream)
    scales = pairs.scales(first, second)
    finest = (scales[0] * scales[1] if name == "MUL" else max(scales)) / 64
    if params.activation != "NONE":
        finest = max(finest, 2**-28)  # TFLM refuses limits that do not fit int32.
    return single(
        name,
        [first, maybe_constant(second, params.other_constant)],
        [params.output_for(combine, first, second, stream, finest)],
        options_table(name),
        fused_activation_function=params.activation,
    )


def _build_squared_difference(params: pairs.ScaledPairParams, stream: Stream) -> Example:
    first, second = params.inputs(stream)
    finest = max(pairs.scales(first, second)) ** 2 / 4
    output = params.output_for(_square_of_difference, first, second, stream, finest)
    inputs = [first, maybe_constant(second, params.other_constant)]
    return single("SQUARED_DIFFERENCE", inputs, [output], "SquaredDifferenceOptions")


def _build_min_or_max(name: str, params: pairs.PairParams, stream: Stream) -> Example:
    first = params.first_input(stream)
    second = params.other_input(stream, first[0].quantization)
    output = params.output_like(first[0], broadcast.shape_for_case(first[0], second[0]), stream)
    inputs = [first, maybe_constant(second, params.other_constant)]
    return single(name, inputs, [output], "MaximumMinimumOptions")


def _broadcasts_one_value_over_each_row(node: Node) -> bool:
    result = rules.output(node)
    shapes = [tensor.shape for tensor in rules.inputs(node, 2)]
    has_column = any(len(s) >= 3 and s[-3] > 1 and s[-2:] == (1, 1) for s in shapes)
    return result.dtype == "int8" and has_column and result.shape[-2:-1] > (1,)


def _after_first_row(node: Node, _: Sequence[Array]) -> Array:
    shape = node.outputs[0].shape
    return np.broadcast_to(np.arange(shape[-3])[:, None, None] > 0, shape)


_RANK_5 = KnownBug(
    "cmsis-select-rank-5",
    "cmsis-nn",
    ("crash",),
    "with CMSIS-NN, MINIMUM and MAXIMUM halt on a rank above 4, whatever the type",
    lambda node: len(node.outputs[0].shape) > 4,
    seen=bugs.WITH_CMSIS_NN,
)
_SKIPS_ROWS = KnownBug(
    "cmsis-select-skips-rows",
    "cmsis-nn",
    ("wrong-value",),
    "with CMSIS-NN, int8 MINIMUM and MAXIMUM step twice through an input that ends in [rows, 1, 1] "
    "when the other is wider, and read past its end",
    _broadcasts_one_value_over_each_row,
    _after_first_row,
    seen=bugs.WITH_CMSIS_NN,
)
_NO_ACTIVATION = KnownBug(
    "add-int32-ignores-activation",
    "any",
    ("wrong-value",),
    "ADD of int32 leaves out its fused activation",
    lambda node: rules.output(node).dtype == "int32" and numbers.activation(node) != "NONE",
    predict=lambda node, values, _: [np.asarray(values[0] + values[1])],
    seen=bugs.UPSTREAM,
)
_SUB_PROBE = {
    "values": [-69, -52],
    "scale": 0.069,
    "other_values": [33, 48],
    "other_scale": 0.067,
    "other_zero_point": 0,
    "output_scale": 0.056,
}


def _arithmetic_spec(name: str, combine: Combine, compute: Computation, **more: Any) -> OpSpec:
    return OpSpec(
        name,
        compute,
        pairs.ActivatedPairParams,
        functools.partial(_build_arithmetic, name, combine),
        functools.partial(pairs.draw_scaled_pair, _DTYPES, activated=True),
        _DTYPES,
        numbers.EXACT,
        refuses_uint8=True,
        **more,
    )


def _min_or_max_spec(name: str, first_wins: Combine) -> OpSpec:
    return OpSpec(
        name,
        functools.partial(_min_or_max, first_wins),
        pairs.PairParams,
        functools.partial(_build_min_or_max, name),
        functools.partial(pairs.draw_pair, _MIN_MAX_DTYPES),
        _MIN_MAX_DTYPES,
        known_bugs=(_RANK_5, _SKIPS_ROWS),
    )


OPS = (
    _arithmetic_spec(
        "ADD", np.add, functools.partial(_add_or_subtract, np.add), known_bugs=(_NO_ACTIVATION,)
    ),
    _arithmetic_spec(
        "SUB", np.subtract, functools.partial(_add_or_subtract, np.subtract), ratio_probe=_SUB_PROBE
    ),
    _arithmetic_spec("MUL", np.multiply, _multiply),
    _min_or_max_spec("MINIMUM", np.less),
    _min_or_max_spec("MAXIMUM", np.greater),
    OpSpec(
        "SQUARED_DIFFERENCE",
        _squared_difference,
        pairs.ScaledPairParams,
        _build_squared_difference,
        functools.partial(pairs.draw_scaled_pair, _DTYPES),
        _DTYPES,
        numbers.EXACT,
    ),
)
