"""SignalWindow and SignalFftAutoScale prepare a frame for the FFT. SignalEnergy follows it."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, custom, rules
from harness.reference.arithmetic.fixedpoint import saturate
from harness.reference.generate import choices
from harness.reference.generate.custom import CustomParams
from harness.reference.generate.params import Length, draw_values
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int16",)
_LOWEST = -(2**15)


def _window(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    custom.inputs(node, ("int16", None), ("int16", 1))
    given, weights = values
    rules.cover(given.size % weights.size == 0, "an input that is no whole number of windows")
    products = given.reshape(-1, weights.size).astype(np.int64) * weights
    shifted = saturate(products >> custom.option(node, "shift", 0, 31), "int16")
    return custom.outputs(node, shifted.reshape(given.shape).astype(np.int16))


def _scaled_up(given: Array, peak: int) -> tuple[Array, Array]:
    bits = max(0, 15 - peak.bit_length()) if peak > 0 else 0
    return given << bits, np.array(bits, np.int32)


def _auto_scale(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """The frame shifted left as far as it fits, and by how many bits."""
    custom.inputs(node, ("int16", 1))
    return custom.outputs(node, *_scaled_up(values[0], int(np.abs(values[0], dtype=int).max())))


def _auto_scale_after_lowest(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    peak = 0
    for value in values[0].tolist():
        peak = value if value > peak or value == _LOWEST else max(peak, -value)
    return _scaled_up(values[0], peak)


def _energy(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """The squared magnitude of the bins from `start_index` to `end_index`."""
    (source,) = custom.inputs(node, ("int16", 1))
    bins = source.size // 2
    span = slice(*(custom.option(node, f"{end}_index", 0, bins) for end in ("start", "end")))
    energies = context.unwritten((bins,), "uint32")
    energies[span] = np.square(values[0][: 2 * bins], dtype=int).reshape(-1, 2).sum(-1)[span]
    return custom.outputs(node, energies)


class WindowParams(CustomParams):
    OPTIONS = ("shift",)

    shift: Annotated[int, Field(ge=0, le=31)] = 15


class EnergyParams(CustomParams):
    OPTIONS = ("start_index",)

    start_index: Length = 0
    end_index: Length | None = None
    """It defaults to the number of bins."""


def _build_window(params: WindowParams, stream: Stream) -> Example:
    fed, weights = params.plain_input(stream), draw_values("int16", params.shape[-1:], stream)
    inputs = (fed, Tensor("int16", weights.shape, data=weights))
    return params.example("SignalWindow", inputs, [fed[0]])


def _build_auto_scale(params: CustomParams, stream: Stream) -> Example:
    """A random frame gets a random loudness."""
    tensor, values = params.plain_input(stream)
    values = values >> stream.integer(1, 14) if params.values == "random" else values
    return params.example("SignalFftAutoScale", [(tensor, values)], [tensor, Tensor("int32", ())])


def _build_energy(params: EnergyParams, stream: Stream) -> Example:
    fed = params.plain_input(stream)
    bins = fed[0].size // 2
    end = bins if params.end_index is None else params.end_index
    return params.example("SignalEnergy", [fed], [Tensor("uint32", (bins,))], end_index=end)


def _draw_frame(chooser: Chooser, budget: int, rank: int = 1) -> dict[str, Any]:
    values, shape = choices.values(chooser), choices.shape(chooser, rank, budget)
    return {"dtype": "int16", "values": values, "shape": shape}


def _draw_window(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_frame(chooser, budget, chooser.integer(1, 3))
    return keys | {"shift": chooser.pick((15, 12, 14, 16, 0))}


def _draw_energy(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_frame(chooser, budget // 2)
    (bins,) = keys["shape"]
    start = chooser.integer(0, bins - 1)
    span = {"start_index": start, "end_index": chooser.integer(start + 1, bins)}
    return keys | span | {"shape": [2 * bins]}


_LOWEST_SAMPLE = KnownBug(
    "fft-auto-scale-lowest-sample",
    "any",
    ("wrong-value",),
    "a sample of -32768 makes it forget the peak so far, so a clipped frame that ends quietly is "
    "scaled up, and wraps around",
    lambda node: True,
    predict=_auto_scale_after_lowest,
    seen=bugs.UPSTREAM,
)

OPS = (
    OpSpec("SignalWindow", _window, WindowParams, _build_window, _draw_window, _DTYPES),
    OpSpec(
        "SignalFftAutoScale",
        _auto_scale,
        CustomParams,
        _build_auto_scale,
        _draw_frame,
        _DTYPES,
        known_bugs=(_LOWEST_SAMPLE,),
    ),
    OpSpec(
        "SignalEnergy",
        _energy,
        EnergyParams,
        _build_energy,
        _draw_energy,
        _DTYPES,
        leaves_unwritten=True,
    ),
)
