"""Make cases for UNIDIRECTIONAL_SEQUENCE_LSTM whose gates neither sit at 0 nor saturate."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt

from harness.core.fields import lower
from harness.model.graph import Quantization, Tensor
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.weighted import BIAS_TYPES
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Count, draw_values
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Example

NAME = "UNIDIRECTIONAL_SEQUENCE_LSTM"
_GATE_STEP = 2.0**-12
_BIAS_REACH = {"random": 1, "small": 8 * _GATE_STEP, "one-hot": 0}


class LstmParams(calibrate.ArithmeticParams):
    shape: tuple[PositiveInt, PositiveInt, PositiveInt]
    """Batch, time steps and features; with `time_major`, the first two change places."""
    units: Annotated[int, Field(ge=1, le=1024)] = 4
    time_major: bool = False
    cell_clip: Annotated[float, Field(ge=0, le=1e6)] = 10
    """A value of 0 turns clipping off."""
    cell_bits: Annotated[int, Field(ge=0, le=24)] = 11
    """The fraction bits of an integer cell."""
    spread: Annotated[float, Field(gt=0, le=64)] = 1.5
    """About how far from 0 each half of a gate's sum lies. From 8 on, an integer gate saturates."""
    weights: Annotated[Literal["random", "small", "one-hot"], BeforeValidator(lower)] = "random"
    """In integers, `small` has multipliers of 3/8, so that the rounding of each sum shows. With
    `one-hot`, the first four features are every unit's input, forget, cell and output gates."""
    invokes: Count = 1


def _gate_weights(params: LstmParams, stream: Stream, depth: int, reach: float) -> Tensor:
    """Draw weights that suit inputs which are uniform up to `reach`."""
    shape = (params.units, depth)
    largest = 3 * params.spread / (reach * math.sqrt(depth)) * float(stream.uniform(0.7, 1, ()))
    if params.dtype == "float32":
        return Tensor("float32", shape, data=stream.uniform(-largest, largest, shape))
    data = np.maximum(draw_values("int8", shape, stream), -127)
    return Tensor("int8", shape, Quantization((largest / 127,), (0,)), data)


def _gate_bias(params: LstmParams, stream: Stream, source: Tensor, weights: Tensor) -> Tensor:
    reals = stream.uniform(-1, 1, (params.units,)) * _BIAS_REACH[params.weights]
    if params.dtype == "float32":
        return Tensor("float32", reals.shape, data=reals)
    dtype, unit = BIAS_TYPES[params.dtype][0], numbers.scale(source) * numbers.scale(weights)
    data = np.clip(reals.astype(np.float64) / unit, -(2**29), 2**29).astype(dtype)
    return Tensor(dtype, reals.shape, Quantization((unit,), (0,)), data)


def _chosen_weights(
    params: LstmParams, stream: Stream, source: Tensor, hidden: Tensor
) -> list[Tensor]:
    """The four gates' weights for the input, and then those for the hidden state."""

    def made(gate: int, tensor: Tensor, most: int) -> Tensor:
        shape = (params.units, tensor.shape[-1])
        if params.weights == "small":
            data = stream.integers(-most, most, shape)
            scale = 0.375 * _GATE_STEP / numbers.scale(tensor)
        else:
            data = np.broadcast_to((np.arange(shape[1]) == gate) & (tensor is source), shape)
            scale = 1
        return Tensor("int8", shape, Quantization((scale,), (0,)), data.astype(np.int8))

    return [made(gate, *each) for each in ((source, 4), (hidden, 1)) for gate in range(4)]


def build(params: LstmParams, stream: Stream) -> Example:
    source, first = params.first_input(stream)
    reach = float(np.abs(numbers.dequantize(first, source)).max()) or 1.0
    if params.dtype == "int16":
        # TFLM scales a 64-bit sum by less than 128, which bounds the weights for a tiny input.
        reach = max(reach, params.spread * numbers.scale(source))
    weights = [_gate_weights(params, stream, params.shape[2], reach) for _ in range(4)]
    recurrent = [_gate_weights(params, stream, params.units, 1) for _ in range(4)]
    biases = [_gate_bias(params, stream, source, each) for each in weights]
    state = (params.shape[params.time_major], params.units)
    hidden = cell = Tensor("float32", state)
    if params.dtype != "float32":
        step = float(stream.uniform(0.8, 1, ())) / np.iinfo(params.dtype).max
        zero_point = stream.integer(-9, 9) if params.dtype == "int8" else 0
        usual = Tensor(params.dtype, state, Quantization((step,), (zero_point,)))
        hidden = params.output_like(usual, state, stream)
        cell = Tensor("int16", state, Quantization((2.0**-params.cell_bits,), (0,)))
        if params.weights != "random":
            chosen = _chosen_weights(params, stream, source, hidden)
            weights, recurrent = chosen[:4], chosen[4:]
            biases = [_gate_bias(params, stream, source, each) for each in weights]
    variables = [replace(tensor, is_variable=True) for tensor in (hidden, cell)]
    gates = [*weights, *recurrent, None, None, None, *biases]
    example = single(
        NAME,
        [(source, first), *gates, None, None, *variables, *[None] * 4],
        [replace(hidden, shape=(*params.shape[:2], params.units))],
        "UnidirectionalSequenceLSTMOptions",
        fused_activation_function="TANH",
        cell_clip=params.cell_clip,
        time_major=params.time_major,
    )
    later = [(params.further_input(source, stream)[1],) for _ in range(params.invokes - 1)]
    return replace(example, samples=(*example.samples, *later))


def draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = calibrate.draw_numbers(chooser, chooser.pick(numbers.TYPES), low=-12, high=2)
    units = choices.extent(chooser, math.isqrt(budget // 4))
    depth = choices.extent(chooser, budget // (4 * units))
    steps = choices.small(chooser, budget // max(units, depth))
    batch = choices.small(chooser, min(3, budget // (steps * max(units, depth))))
    time_major = choices.flag(chooser)
    keys |= {
        "shape": [steps, batch, depth] if time_major else [batch, steps, depth],
        "units": units,
        "time_major": time_major,
        "cell_clip": chooser.pick((10.0, 0.0, 0.7)),
        "cell_bits": chooser.pick((11, 9, 12, 13, 15)),
        "spread": chooser.pick((1.5, 0.5, 1.5) if keys["dtype"] == "float32" else (1.5, 0.5, 9)),
        "invokes": chooser.pick((1, 1, 2, 3)),
    }
    if keys["dtype"] != "float32" and choices.rarely(chooser):
        keys |= {"weights": "small", "values": "small", "scale": 2.0**-4, "zero_point": 0}
        keys |= {"output_scale": 2.0**-13}
    return keys
