"""The cases of operators that combine two inputs element by element."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from harness.model.graph import Array, Quantization, Tensor
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Dims, Pattern, draw_quantization, draw_values
from harness.reference.generate.single import Fed
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser

Combine: TypeAlias = Callable[[Array, Array], Array]


class PairParams(calibrate.Rescaled):
    other_shape: Dims | None = None
    """It defaults to the first input's."""
    other_values: Pattern | tuple[float, ...] | None = None
    """It defaults to the first input's pattern."""
    other_constant: bool = False

    def other_input(self, stream: Stream, quantization: Quantization | None) -> Fed:
        shape = self.shape if self.other_shape is None else self.other_shape
        pattern = self.values if isinstance(self.values, str) else "random"
        values = draw_values(self.dtype, shape, stream, self.other_values or pattern)
        return Tensor(self.dtype, shape, quantization), values


class ScaledPairParams(PairParams):
    other_scale: calibrate.Scale | None = None
    other_zero_point: int | None = None

    def inputs(self, stream: Stream) -> tuple[Fed, Fed]:
        first = self.first_input(stream)
        scaled = draw_quantization(self.dtype, stream, self.other_scale, self.other_zero_point)
        return first, self.other_input(stream, scaled)

    def output_for(
        self, combine: Combine, first: Fed, second: Fed, stream: Stream, finest: float
    ) -> Tensor:
        """`combine` takes real numbers."""
        shape = broadcast.shape_for_case(first[0], second[0])
        if self.dtype not in numbers.QUANTIZED:
            return Tensor(self.dtype, shape)
        reals = combine(
            numbers.dequantize(first[1], first[0]), numbers.dequantize(second[1], second[0])
        )
        return self.fitted_output(np.asarray(reals), stream, finest)


class ActivatedPairParams(ScaledPairParams):
    activation: calibrate.Activation = "NONE"


def scales(*inputs: Fed) -> list[float]:
    """An input without a scale counts as 1."""
    return [tensor.quantization.scale if tensor.quantization else 1.0 for tensor, _ in inputs]


def draw_pair(dtypes: tuple[str, ...], chooser: Chooser, budget: int) -> dict[str, Any]:
    """The keys of `PairParams`."""
    keys = calibrate.draw_numbers(chooser, chooser.pick(dtypes), any_float=True)
    shape, other = choices.broadcast_pair(chooser, budget)
    return keys | {"shape": shape, "other_shape": other, "other_constant": choices.flag(chooser)}


def draw_scaled_pair(
    dtypes: tuple[str, ...], chooser: Chooser, budget: int, activated: bool = False
) -> dict[str, Any]:
    """The keys of `ScaledPairParams`, or of `ActivatedPairParams`."""
    keys = draw_pair(dtypes, chooser, budget)
    dtype = keys["dtype"]
    if ties := calibrate.draw_ties(chooser, dtype, "other_scale"):
        return keys | ties | {"other_zero_point": 0}
    if keys["values"] == "small" and dtype in numbers.QUANTIZED:
        keys |= {"scale": choices.scale(chooser, -2, 0), "zero_point": 0}
        keys |= {"other_scale": choices.scale(chooser, -2, 0), "other_zero_point": 0}
    elif "scale" in keys:
        # The results may lie anywhere, so an activation would most likely leave nothing of them.
        other_scale = keys["scale"] * choices.scale(chooser, -6, 4)
        other_zero_point = choices.zero_point(chooser, dtype)
        return keys | {"other_scale": other_scale, "other_zero_point": other_zero_point}
    keys |= calibrate.draw_output(chooser, keys)
    return keys | (calibrate.draw_activation(chooser) if activated else {})
