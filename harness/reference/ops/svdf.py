"""SVDF: each filter weighs the input's features, and then its own last few results over time."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt

from harness.core.fields import lower
from harness.model.graph import Array, Node, Quantization, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import Multiplier, saturate
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Count, draw_values
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, Invalid, KnownBug, OpSpec

_DTYPES = ("int8", "float32")
_BIAS, _STATE = 3, 4
_BIAS_SCALE_ERROR = 1e-5


def _tensors(node: Node) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """The input, the weights of features and of time, the state and the output."""
    source, features, time = rules.inputs(node, 3, optional=2)
    bias, state = (rules.optional_input(node, place) for place in (_BIAS, _STATE))
    result, rank = rules.output(node), node.options.get("rank", 0)
    if state is None or not state.is_variable:
        raise Invalid("its state is not in a variable tensor")
    for tensor, role in ((source, "input"), (features, "weight tensor"), (time, "weight tensor")):
        rules.rank(tensor, 2, role)
    (batch, depth), (filters, memory) = source.shape, time.shape
    rules.require(rank > 0 and filters % rank == 0, f"{filters} filters do not have rank {rank}")
    rules.require(features.shape == (filters, depth), f"{features} does not fit {source}")
    rules.require(state.shape == (batch, filters * memory), f"the state {state} does not fit")
    rules.require(not bias or bias.shape[:1] == (filters // rank,), f"the bias {bias} does not fit")
    rules.stored_shape(result, (batch, filters // rank))
    rules.same_type(source, result)
    rules.covered_type(source, _DTYPES)
    is_float = source.dtype == "float32"
    rules.covered_type(features, (source.dtype,))
    rules.covered_type(time, ("float32",) if is_float else ("int16", "int8"))
    rules.covered_type(state, (time.dtype,))
    rules.require(not bias or bias.dtype == ("float32" if is_float else "int32"), f"a {bias} bias")
    rules.cover(state.size and source.size, "an empty input")
    return source, features, time, state, result


def _push_history(state: Array, latest: Array) -> Array:
    """Each filter's results, oldest first, as [batch, filters, memory]."""
    held = state.reshape(*latest.shape, -1)
    return np.concatenate([held[..., 1:], latest[..., None]], axis=-1)


def _apply_time_weights(node: Node, history: Array, weights: Array, bias: Array) -> Array:
    """`rank` filters in a row make one output."""
    sums = (history * weights).reshape(len(history), node.outputs[0].shape[1], -1).sum(-1)
    return np.asarray(sums + (bias.ravel() if bias.size else 0))


def _compute(
    node: Node,
    values: Sequence[Array],
    context: Context,
    clamp_to: str = "",
    ignores_zero_point: bool = False,
    adds_zero_points: bool = False,
) -> list[Array]:
    source, features, time, state, result = _tensors(node)
    if source.dtype == "float32":
        latest = values[0].astype(np.float64) @ values[1].T
        history = _push_history(values[_STATE], latest.astype(np.float32))
        sums = _apply_time_weights(node, history.astype(np.float64), values[2], values[_BIAS])
        made = numbers.store(sums, result, numbers.activation(node))
        return [made, history.reshape(state.shape)]

    if bias := node.inputs[_BIAS]:
        given = bias.quantization.scale if bias.quantization else 0
        rules.require(
            abs(given - numbers.scale(state) * numbers.scale(time)) < _BIAS_SCALE_ERROR,
            "the bias's scale is not that of the state times that of the time weights",
        )

    def ratio(first: Tensor, second: Tensor, target: Tensor) -> Multiplier:
        scales = np.array([numbers.scale(t) for t in (first, second, target)])
        a, b, c = scales.astype(numbers.precision(node, context))
        return Multiplier.of(a * b / c)

    sums = (numbers.steps(values[0], source).astype(np.float64) @ values[1].T).astype(np.int64)
    if adds_zero_points:
        points = (numbers.quantization(tensor).zero_point for tensor in (source, state))
        sums += source.shape[1] * math.prod(points)
    latest = ratio(source, features, state).apply(sums, context.rounding)
    latest = saturate(latest, clamp_to or state.dtype)
    # TFLM adds the zero point after it clamps, and its sums over time have 32 bits. Both wrap.
    zero_point = 0 if ignores_zero_point else numbers.quantization(state).zero_point
    latest = (latest + zero_point).astype(state.dtype)
    history = _push_history(values[_STATE], latest)
    sums = _apply_time_weights(
        node, history.astype(np.int64) - zero_point, values[2], values[_BIAS]
    )
    sums = sums.astype(np.int32).astype(np.int64)
    # An integer SVDF ignores its activation: the output's range is taken to do that work.
    made = numbers.store(ratio(state, time, result).apply(sums, context.rounding), result)
    return [made, history.reshape(state.shape)]


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    given, features, time, bias, state = (np.abs(each).astype(np.float64) for each in values)
    magnitude = _apply_time_weights(node, _push_history(state, given @ features.T), time, bias)
    return numbers.sum_error(magnitude, given.shape[1] + time.size // output.shape[1] + 3)


def _has_offset_state(node: Node) -> bool:
    state = rules.optional_input(node, _STATE)
    return bool(state and state.dtype == "int8" and numbers.quantization(state).zero_point)


def _macs(node: Node) -> int:
    source, features, time = rules.inputs(node, 3, optional=2)
    return source.shape[0] * (features.size + time.size)


class SvdfParams(calibrate.Rescaled):
    dtype: Annotated[Literal["int8", "float32"], BeforeValidator(lower)] = "int8"
    shape: tuple[PositiveInt, PositiveInt]
    units: Annotated[int, Field(ge=1, le=4096)] = 4
    rank: Count = 1
    memory: Count = 3
    state_dtype: Annotated[Literal["int16", "int8"], BeforeValidator(lower)] = "int16"
    """The type of the state and of the time weights, where the input is int8."""
    state_zero_point: Annotated[int, Field(ge=-128, le=127)] = 0
    overflow: bool = False
    """Make an integer state's range too narrow, so that it must be clamped."""
    weights: Annotated[Literal["random", "small"], BeforeValidator(lower)] = "random"
    """In integers, `small` has multipliers of 3/8, so that the rounding of each sum shows."""
    activation: calibrate.Activation = "NONE"
    bias: bool = True
    invokes: Count | None = None
    """It defaults to one more than fills the memory."""


def _float_parts(params: SvdfParams, stream: Stream) -> list[Tensor]:
    """The three constants, the state and the output."""
    (batch, depth), filters = params.shape, params.units * params.rank
    reaches = 0.5 / math.sqrt(depth), 4 / math.sqrt(params.memory * params.rank), 1
    shapes = (filters, depth), (filters, params.memory), (params.units,)
    return [
        *(
            Tensor("float32", shape, data=stream.uniform(-reach, reach, shape))
            for reach, shape in zip(reaches, shapes, strict=True)
        ),
        Tensor("float32", (batch, filters * params.memory)),
        Tensor("float32", (batch, params.units)),
    ]


def _integer_parts(
    params: SvdfParams, stream: Stream, source: Tensor, fed: Sequence[Array]
) -> list[Tensor]:
    def scaled(data: Array, scale: float) -> Tensor:
        return Tensor(data.dtype.name, data.shape, Quantization((scale,), (0,)), data)

    (batch, depth), filters = params.shape, params.units * params.rank
    dtype, terms = params.state_dtype, params.memory * params.rank
    if params.weights == "small":
        features = scaled(stream.integers(-4, 4, (filters, depth)).astype(np.int8), 0.375)
        time = scaled(stream.integers(-3, 3, (filters, params.memory)).astype(dtype), 0.375)
        offsets = stream.integers(-8, 8, (params.units,)).astype(np.int32)
        unit = numbers.scale(source) / (512 if params.overflow else 1)
        scale = Quantization((unit,), (params.state_zero_point,))
        state = Tensor(dtype, (batch, filters * params.memory), scale)
        output = params.output_like(source, (batch, params.units), stream)
        return [features, time, scaled(offsets, 0.375 * unit), state, output]
    top = np.iinfo(dtype).max
    weights = np.maximum(draw_values("int8", (filters, depth), stream), -127)
    features = scaled(weights, float(stream.uniform(0.004, 0.02, ())))
    largest = max(np.abs(numbers.steps(each, source) @ weights.T).max() for each in fed)
    room = (top - abs(params.state_zero_point) or 1) * (1.1 if params.overflow else 0.99)
    unit = max(largest / room, 1 / 64) * numbers.scale(source) * numbers.scale(features)
    scale = Quantization((unit,), (params.state_zero_point,))
    state = Tensor(dtype, (batch, filters * params.memory), scale)
    most = min(top, 2**30 // (terms * top))
    weights = stream.integers(-most, most, (filters, params.memory)).astype(dtype)
    # TFLM holds the bias's scale to 1e-5, which float32 can meet only for a small one.
    time = scaled(weights, float(stream.uniform(0.5, 1, ())) / (most * max(1, unit)))
    reach, unit = int(top * most * math.sqrt(terms) / 2), unit * numbers.scale(time)
    bias = scaled(stream.integers(-reach // 4, reach // 4, (params.units,)).astype(np.int32), unit)
    output = params.fitted_output(np.array([-reach, reach]) * unit, stream, unit)
    return [features, time, bias, state, replace(output, shape=(batch, params.units))]


def _build(params: SvdfParams, stream: Stream) -> Example:
    source, first = params.first_input(stream)
    later = (params.invokes or params.memory + 1) - 1
    fed = [first, *(params.further_input(source, stream)[1] for _ in range(later))]
    features, time, bias, state, output = (
        _float_parts(params, stream)
        if params.dtype == "float32"
        else _integer_parts(params, stream, source, fed)
    )
    state = replace(state, is_variable=True)
    example = single(
        "SVDF",
        [(source, first), features, time, bias if params.bias else None, state],
        [output],
        "SVDFOptions",
        rank=params.rank,
        fused_activation_function=params.activation,
    )
    return replace(example, samples=tuple((values,) for values in fed))


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(_DTYPES), low=-12, high=0)
    rank, memory = chooser.pick((1, 1, 2, 3)), chooser.pick((3, 1, 2, 4, 5, 9))
    units = choices.extent(chooser, budget // (rank * memory))
    depth = choices.extent(chooser, budget // (rank * units))
    batch = choices.small(chooser, min(3, budget // max(depth, rank * units * memory)))
    keys |= {"shape": [batch, depth], "units": units, "rank": rank, "memory": memory}
    if keys["dtype"] == "float32":
        return keys | calibrate.draw_activation(chooser)
    if choices.rarely(chooser):
        keys |= {"weights": "small", "values": "small", "scale": 2.0**-4, "zero_point": 0}
    return keys | {
        "state_dtype": chooser.pick(("int16", "int8")),
        "overflow": choices.flag(chooser),
    }


OPS = (
    OpSpec(
        "SVDF",
        _compute,
        SvdfParams,
        _build,
        _draw,
        _DTYPES,
        ErrorBound(
            "the rounding of both sums, in any order; what the state carries from invoke to "
            "invoke counts as a network's error",
            _error,
        ),
        _macs,
        (
            KnownBug(
                "svdf-without-bias",
                "any",
                ("crash", "refusal"),
                "the bias is optional, but TFLM follows its null pointer, and crashes or refuses"
                "; convert the layer with a bias, which may be zeros",
                lambda node: len(node.inputs) == 5 and node.inputs[_BIAS] is None,
                seen=bugs.UPSTREAM,
            ),
            KnownBug(
                "cmsis-svdf-int8-state-wraps",
                "cmsis-nn",
                ("wrong-value",),
                "with CMSIS-NN, an int8 state is clamped to the range of int16, and so wraps",
                lambda node: rules.inputs(node, 3, optional=2)[2].dtype == "int8",
                predict=functools.partial(_compute, clamp_to="int16"),
                seen=bugs.WITH_CMSIS_NN,
            ),
            KnownBug(
                "cmsis-svdf-state-zero-point",
                "cmsis-nn",
                ("wrong-value",),
                "with CMSIS-NN, an int8 state starts at its zero point and is then read as if "
                "that were 0",
                _has_offset_state,
                predict=functools.partial(_compute, clamp_to="int16", ignores_zero_point=True),
                seen=bugs.WITH_CMSIS_NN,
                helium=False,
            ),
            KnownBug(
                "cmsis-svdf-state-zero-point-helium",
                "cmsis-nn",
                ("wrong-value",),
                "with Helium, an int8 state's zero point is also taken for that of the weights",
                _has_offset_state,
                predict=functools.partial(
                    _compute, clamp_to="int16", ignores_zero_point=True, adds_zero_points=True
                ),
                seen=bugs.WITH_HELIUM,
                helium=True,
            ),
        ),
        ratio_probe={
            "shape": [8, 1],
            "values": [-108, -85, -9, 77, 36, 35, -59, 114],
            "scale": 0.095,
            "units": 64,
            "memory": 1,
            "invokes": 1,
        },
        has_weights=True,
        refuses_uint8=True,
    ),
)
