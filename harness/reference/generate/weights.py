"""Make the weights, bias and output of a layer, so that its results spread over their range."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from harness.core.errors import InputError
from harness.core.fields import lower
from harness.model.graph import Array, Quantization, Shape, Tensor
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.weighted import BIAS_TYPES
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Pattern, draw_quantization, draw_values
from harness.reference.generate.single import Fed
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Invalid, NotCovered

# Results reach a little past the activation's limits, so that both its clamps act.
_OUTPUT_RANGE = {"NONE": 8.0, "RELU": 8.0, "RELU6": 9.0, "RELU_N1_TO_1": 2.0}
_LARGEST_MULTIPLIER = 64

SumPosition: TypeAlias = Annotated[
    Literal["near-tie", "negative-near-tie", "negative-tie", "high-low", "low-high"],
    BeforeValidator(lower),
]
# Where sums lie: the signs of even and odd channels, and the size as halves of an output step plus
# units of the sum.
_SUM_POSITIONS = {
    # Rounding twice goes up from here. Rounding once, to even or downward does not.
    "near-tie": ((1, 1), 1, -1),
    # The first of two roundings has a tie here, which goes upward.
    "negative-near-tie": ((-1, -1), 1, -1),
    # The last rounding has a tie: away from zero if there are two, and upward if there is one.
    "negative-tie": ((-1, -1), 3, 0),
    # Beyond either end of the type, and so of any activation.
    "high-low": ((1, -1), 2**16 + 2, 0),
    "low-high": ((-1, 1), 2**16 + 2, 0),
}
_SET_BY_SUMS = frozenset(
    (
        "values",
        "weights",
        "scale",
        "weight_scale",
        "output_scale",
        "output_zero_point",
        "bias_reach",
    )
)


class Weighted(calibrate.ArithmeticParams):
    activation: calibrate.Activation = "NONE"
    weights: Pattern | tuple[float, ...] = "random"
    weight_dtype: Annotated[Literal["int8", "int4"], BeforeValidator(lower)] = "int8"
    """It applies to integer inputs."""
    per_channel: bool = True
    weight_scale: calibrate.Scale | None = None
    """Every channel gets this scale."""
    bias: Annotated[Literal["usual", "int32", "int16", "none"], BeforeValidator(lower)] = "usual"
    """`usual` is float32, int32 for int8, and int64 for int16."""
    bias_reach: Annotated[int, Field(ge=1, le=2**46)] | None = None
    """How far from 0 an int64 bias goes. Without it, a quarter as far as the sums, up to 2^29."""
    sums: SumPosition | None = None
    """Choose values, weights, bias and scales so that every sum lies at this place."""

    @model_validator(mode="after")
    def _leaves_the_numbers_to_sums(self) -> Self:
        if self.sums and (self.dtype == "float32" or self.bias == "none"):
            raise ValueError("`sums` needs integers and a bias\nLeave it out.")
        if self.sums and (taken := sorted(self.model_fields_set & _SET_BY_SUMS)):
            raise ValueError(f"`sums` chooses `{taken[0]}` itself\nKeep one of the two.")
        return self


@dataclass(frozen=True)
class Parts:
    source: Fed
    weights: Tensor
    bias: Tensor | None
    output: Tensor

    @property
    def inputs(self) -> list[Fed | Tensor]:
        """The input, the weights and the bias, which is left out if there is none."""
        return [self.source, self.weights, *([self.bias] if self.bias else [])]


def make_parts(
    params: Weighted,
    stream: Stream,
    shape: Shape,
    channel_axis: int,
    sums_of: Callable[[Array, Array], Array],
) -> Parts:
    """`shape` is that of the weights, and `sums_of` takes the input and the weights."""
    source, weights = (_grid_operands if params.sums else _random_operands)(params, stream, shape)
    given = numbers.steps_if_quantized(source[1], source[0])
    try:
        sums = sums_of(given.astype(np.float64), np.nan_to_num(weights).astype(np.float64))
    except (Invalid, NotCovered) as error:
        raise InputError(error.cause, "Make the keys of the case agree with its shape.") from None
    if params.dtype == "float32":
        return _float_parts(params, stream, source, weights, sums.shape)
    return _integer_parts(params, stream, source, weights, channel_axis, sums)


def _random_operands(params: Weighted, stream: Stream, shape: Shape) -> tuple[Fed, Array]:
    source, is_float = params.first_input(stream), params.dtype == "float32"
    weights = draw_values("float32" if is_float else "int8", shape, stream, params.weights)
    if not is_float and isinstance(params.weights, str):
        weights = np.maximum(weights, -127)  # TFLite's weights are symmetric.
        if params.weight_dtype == "int4" and params.weights != "small":
            weights >>= 4
    return source, weights


def _output_step(params: Weighted) -> int:
    """With the key `sums`, so many units of a sum make one step of the output."""
    return 16 if params.weight_dtype == "int4" else 128


def _grid_operands(params: Weighted, stream: Stream, shape: Shape) -> tuple[Fed, Array]:
    """Every product is a multiple of two output steps, so the bias alone places a sum."""
    quantization = draw_quantization(params.dtype, stream, 2.0**-4, params.zero_point)
    tensor = Tensor(params.dtype, params.shape, quantization)
    zero_point, ends = numbers.quantization(tensor).zero_point, np.iinfo(params.dtype)
    values = zero_point + 16 * stream.integers(-1, 1, params.shape)
    values = np.where((values < ends.min) | (values > ends.max), zero_point, values)
    weights = _output_step(params) // 8 * stream.integers(-2, 2, shape)
    return (tensor, values.astype(params.dtype)), weights.astype(np.int8)


def _bias_for_position(params: Weighted, stream: Stream, sums: Array) -> tuple[Weighted, Array]:
    """The keys and the bias that give a channel's sums one sign, and the place that is asked."""
    (signs, halves, units), step = _SUM_POSITIONS[str(params.sums)], _output_step(params)
    sign = np.resize(signs, sums.shape[-1])
    least = (sign * sums).reshape(-1, len(sign)).min(0).astype(np.int64)
    beyond = 2 * step * stream.integers(0, 7, least.shape) + halves * step // 2 + units
    keys = {
        "weight_scale": 2.0**-4,
        "output_scale": step * 2.0**-8,
        "output_zero_point": -60 * sum(signs) if params.dtype == "int8" else 0,
    }
    return params.model_copy(update=keys), sign * (beyond - least)


def _float_parts(
    params: Weighted, stream: Stream, source: Fed, weights: Array, shape: Shape
) -> Parts:
    reach, channels = _OUTPUT_RANGE[params.activation], shape[-1]
    if params.weights == "random":
        # Inputs and weights are uniform up to 8, so a product's deviation is 64 / 3.
        deviation = 64 / 3 * math.sqrt(weights.size / channels)
        weights = weights * np.float32(reach / 2 / deviation)
    offsets = stream.uniform(-reach / 4, reach / 4, (channels,))
    bias = None if params.bias == "none" else Tensor("float32", offsets.shape, data=offsets)
    constant = Tensor("float32", weights.shape, data=weights)
    return Parts(source, constant, bias, Tensor("float32", shape))


def _integer_parts(
    params: Weighted, stream: Stream, source: Fed, weights: Array, axis: int, sums: Array
) -> Parts:
    channels, input_scale = sums.shape[-1], numbers.scale(source[0])
    offsets = np.zeros(channels, np.int64)
    if params.sums:
        params, offsets = _bias_for_position(params, stream, sums)
    elif params.bias != "none":
        most = min(int(np.abs(sums).max()) // 4 + 1, 2**14 if params.bias == "int16" else 2**29)
        if params.dtype == "int16" and params.bias == "usual":
            most = params.bias_reach or most
        offsets = stream.integers(-most, most, (channels,))
    sums = sums + offsets

    count = channels if params.per_channel else 1
    if params.weight_scale is None:
        largest = _OUTPUT_RANGE[params.activation] / (input_scale * max(1, np.abs(sums).max()))
        scales = stream.uniform(0.4, 1, (count,)).astype(np.float64)
        scales *= largest / scales.max()
    else:
        scales = np.full(count, params.weight_scale)
    zeros = (0,) * count
    quantization = Quantization(tuple(scales), zeros, axis)
    units = np.array(quantization.scales) * input_scale

    bias = None
    if params.bias != "none":
        dtype = BIAS_TYPES[params.dtype][0] if params.bias == "usual" else params.bias
        bias = Tensor(dtype, (channels,), Quantization(tuple(units), zeros), offsets.astype(dtype))
    output = params.fitted_output(sums * units, stream, units.max() / _LARGEST_MULTIPLIER)
    return Parts(
        source, Tensor(params.weight_dtype, weights.shape, quantization, weights), bias, output
    )


def draw_layer(chooser: Chooser, int32_bias: bool = False, int4: bool = True) -> dict[str, Any]:
    """Draw the keys of `Weighted` but the shape. `int32_bias` allows such a bias for int16."""
    dtype = chooser.pick(numbers.TYPES)
    biases = ("usual", "usual", "none", *(("int32",) if int32_bias and dtype == "int16" else ()))
    keys = calibrate.draw_numbers(chooser, dtype) | calibrate.draw_activation(chooser)
    keys["bias"] = chooser.pick(biases)
    if dtype == "float32":
        return keys
    keys |= {"per_channel": not choices.flag(chooser), "weights": choices.values(chooser)}
    if int4 and dtype == "int8" and choices.rarely(chooser):
        keys["weight_dtype"] = "int4"
    if keys["bias"] != "none" and chooser.integer(0, 4) == 4:
        kept = {key: value for key, value in keys.items() if key not in _SET_BY_SUMS}
        position = chooser.pick(tuple(_SUM_POSITIONS))
        return kept | {"sums": position} | ({"activation": "NONE"} if "tie" in position else {})
    ties = calibrate.draw_ties(chooser, dtype, "weight_scale")
    keys |= calibrate.draw_output(chooser, keys) | (ties and ties | {"weights": "small"})
    # With steps that coarse, or no room above zero, an activation would leave a flat output.
    return keys | {"activation": "NONE"} if ties or keys.get("output_zero_point") == 127 else keys
