"""Choose an output's quantization from the values that it must hold, as a converter does.

A saturated output tests nothing, and neither does one that stays near zero. Only exact sums and
correctly rounded operations go into a choice, so it is the same on every platform.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import BeforeValidator, Field

from harness.core.fields import lower, upper
from harness.model.graph import Array, Shape, Tensor
from harness.reference.generate import choices
from harness.reference.generate.params import SCALED_TYPES, Params, draw_quantization
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser

Number: TypeAlias = Annotated[Literal["float32", "int8", "int16"], BeforeValidator(lower)]
Scale: TypeAlias = Annotated[float, Field(ge=2.0**-100, le=2.0**100)]
Activation: TypeAlias = Annotated[
    Literal["NONE", "RELU", "RELU6", "RELU_N1_TO_1"], BeforeValidator(upper)
]


class Rescaled(Params):
    """Without these keys, the output's range is fitted to the results."""

    output_scale: Scale | None = None
    output_zero_point: int | None = None

    def fitted_output(
        self, reals: Array, stream: Stream, finest: float, dtype: str | None = None
    ) -> Tensor:
        """A tensor for `reals`, with a scale of at least `finest`.

        Its range may be a tenth too narrow, so that clamping is tested as well.
        """
        dtype = dtype or self.dtype
        if dtype not in SCALED_TYPES:
            return Tensor(dtype, reals.shape)
        limits = np.iinfo(dtype)
        margin = float(stream.uniform(0.9, 1.1, ()))
        low, high = (margin * float(end) for end in (reals.min(initial=0), reals.max(initial=0)))

        zero_point = self.output_zero_point
        if zero_point is None and dtype == "int16":
            zero_point = 0
        if zero_point is None:
            fitted = (high - low) / (limits.max - limits.min)
        else:
            # A side with less than half the range is left to saturate.
            half = (limits.max - limits.min) // 2
            below, above = max(zero_point - limits.min, half), max(limits.max - zero_point, half)
            fitted = max(-low / below, high / above)
        scale = self.output_scale or max(fitted, finest)
        if zero_point is None:
            centred = round((limits.min + limits.max - (low + high) / scale) / 2)
            zero_point = min(max(centred, limits.min), limits.max)
        return Tensor(dtype, reals.shape, draw_quantization(dtype, stream, scale, zero_point))

    def output_like(self, usual: Tensor, shape: Shape, stream: Stream) -> Tensor:
        """An output with the quantization that the operator prescribes, unless keys override it."""
        if usual.quantization is None:
            return Tensor(usual.dtype, shape)
        scale = self.output_scale or usual.quantization.scale
        given = self.output_zero_point
        zero_point = usual.quantization.zero_point if given is None else given
        return Tensor(usual.dtype, shape, draw_quantization(usual.dtype, stream, scale, zero_point))


class ArithmeticParams(Rescaled):
    dtype: Number = "int8"


def draw_numbers(
    chooser: Chooser, dtype: str, *, any_float: bool = False, low: int = -20, high: int = 8
) -> dict[str, Any]:
    """`dtype`, `values` and the input's quantization, with a scale from 2**low to 2**(high + 1).

    Without `any_float`, floats stay ordinary: whether a sum overflows depends on its order.
    """
    if dtype == "float32" and not any_float:
        return {"dtype": dtype, "values": chooser.pick(("random", "small"))}
    values = choices.values(chooser, special=dtype == "float32")
    keys = {"dtype": dtype, "values": values, **choices.quantization(chooser, dtype, "", low, high)}
    if values == "small" and dtype in ("int8", "uint8"):
        keys["zero_point"] = chooser.integer(0, 2)  # Far from it, they would all look alike.
    return keys


def draw_output(chooser: Chooser, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Sometimes draw an output zero point. With a drawn input one, all results could saturate."""
    dtype = keys.get("output_dtype", keys["dtype"])
    if dtype not in ("int8", "uint8") or "scale" in keys or not choices.flag(chooser):
        return {}
    return {"output_zero_point": choices.zero_point(chooser, dtype)}


def draw_ties(chooser: Chooser, dtype: str, *scales: str) -> dict[str, Any]:
    """Sometimes draw keys that put many results halfway between two outputs.

    `scales` names the keys of the operator's other scales.
    """
    if dtype not in SCALED_TYPES or chooser.integer(0, 4) < 4:
        return {}
    ones = dict.fromkeys(("scale", *scales), 1.0)
    return {**ones, "values": "small", "zero_point": 0, "output_scale": chooser.pick((2.0, 4.0))}


def draw_activation(chooser: Chooser) -> dict[str, Any]:
    return {"activation": chooser.pick(("NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"))}
