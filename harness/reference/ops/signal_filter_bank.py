"""SignalFilterBank, which sums a spectrum into channels, and the operators that work on those.

Unsigned values wrap around, as they do in TFLM.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.reference import custom, rules
from harness.reference.arithmetic.fixedpoint import bit_length, shift_ties_up
from harness.reference.generate import choices
from harness.reference.generate.custom import CustomParams, SequenceParams
from harness.reference.generate.params import DType, Length, draw_values
from harness.reference.generate.single import Fed, integer_input, maybe_constant
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Computation, Context, Example, OpSpec

_UINT32 = 2**32 - 1
_Bits = Annotated[int, Field(ge=0, le=31)]
_SNR_BITS, _PCAN_BITS, _GAIN_ENTRIES = 12, 6, 125
_LOG_SEGMENTS = 128
# How far log2(1 + x) lies above x at the ends of the segments, with 16 fraction bits.
_LOG_EXCESS = np.rint(
    2**16 * (np.log2(_knots := np.linspace(1, 2, _LOG_SEGMENTS + 1)) - (_knots - 1))
).astype(np.int64)


def _filter_bank(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """Each channel is a triangle over two bands: `unweights` rise, and then `weights` fall."""
    custom.inputs(node, ("uint32", 1), *[("int16", 1)] * 5)
    energies, weights, unweights, *layout = values
    bands = custom.option(node, "num_channels", 1) + 1
    rules.cover(min(map(len, layout)) >= bands, f"fewer than {bands} bands")
    first_bins, first_weights, widths = (table[:bands, None].astype(int) for table in layout)
    offsets = np.arange(max(1, widths.max()))
    inside = offsets < widths
    bins, places = (first_bins + offsets) * inside, (first_weights + offsets) * inside
    rules.cover(
        min(bins.min(), places.min()) >= 0
        and bins.max() < len(energies)
        and places.max() < min(len(weights), len(unweights)),
        "a band that lies outside the input or the weights",
    )
    terms = energies[bins].astype(np.int64) * inside
    rising, falling = (terms * unweights[places]).sum(-1), (terms * weights[places]).sum(-1)
    return custom.outputs(node, (rising[:-1] + falling[1:]).astype(np.uint64))


def _nearest_root(number: int) -> int:
    """It has half the bits of the narrowest type that holds the number."""
    return min((math.isqrt(4 * number) + 1) // 2, _UINT32 if number > _UINT32 else 2**16 - 1)


def _square_root(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    custom.inputs(node, ("uint64", 1), ("int32", 0))
    bits = int(values[1])
    rules.cover(0 <= bits < 32, f"a shift by {bits} bits")
    roots = np.array(list(map(_nearest_root, values[0].tolist())), np.uint32)
    return custom.outputs(node, roots >> bits)


def _subtract_noise(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """The signal less a running estimate of the noise, and that estimate."""
    (source,), option = custom.inputs(node, ("uint32", 1)), functools.partial(custom.option, node)
    option("num_channels", source.size, source.size)
    up, down = option("smoothing_bits", 0, 31), option("spectral_subtraction_bits", 0, 63)
    new_share, old_share = (
        np.resize(np.array([option(name), option(f"alternate_{name}")], np.uint64), source.size)
        for name in ("smoothing", "one_minus_smoothing")
    )
    signal = values[0] << up
    before = custom.load_state(node, context, lambda: np.zeros_like(signal))
    noise = ((signal * new_share + before * old_share) >> down).astype(np.uint32)
    taken = np.minimum(noise, signal)
    floor = (values[0] * np.uint64(option("min_signal_remaining")) >> down).astype(np.uint32)
    noise = taken if option("clamping") else noise
    made = custom.outputs(node, np.maximum((signal - taken) >> up, floor), noise)
    custom.save_state(node, context, noise)
    return made


def _gains(noise: Array, table: Array) -> Array:
    """The table has 0, 1 and 2 themselves, and then a parabola for each octave."""
    octave = bit_length(np.maximum(noise, 3))
    position = ((noise << 11) >> octave) & 1023
    base, slope, bend = (table[4 * octave - 6 + term] for term in range(3))
    curve = base + shift_ties_up((((bend * position) >> 5) + (slope << 5)) * position, 15)
    return np.where(noise <= 2, table[np.minimum(noise, 2)], curve).astype(np.int16)


def _pcan(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """Per-channel amplitude normalization: a gain that depends on the noise, then a soft knee."""
    custom.inputs(node, ("uint32", 1), ("uint32", 1), ("int16", 1))
    signal, noise, table = values
    rules.cover(signal.size == noise.size, "a noise estimate of another length")
    rules.cover(table.size >= _GAIN_ENTRIES, f"a gain table shorter than {_GAIN_ENTRIES}")
    gains = _gains(noise.astype(np.int64), table.astype(np.int64)).astype(np.uint32)
    shift = custom.option(node, "snr_shift", 0, 63)
    snr = (signal.astype(np.uint64) * gains >> shift).astype(np.uint32)
    knee = snr * snr >> (2 + 2 * _SNR_BITS - _PCAN_BITS)
    line = (snr >> (_SNR_BITS - _PCAN_BITS)) - 2**_PCAN_BITS
    return custom.outputs(node, np.where(snr < 2 << _SNR_BITS, knee, line))


def _log(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """`output_scale` times the natural logarithm, which is 0 for 0."""
    custom.inputs(node, ("uint32", 1))
    given = np.maximum(values[0] << custom.option(node, "input_correction_bits", 0, 31), 1)
    power = bit_length(given) - 1
    fraction = ((given.astype(np.int64) << 16) >> power) - 2**16
    segment, rest = np.divmod(fraction, 2**16 // _LOG_SEGMENTS)
    # The rise within a segment is shifted by 16 bits where 9 are due, so little of it is left.
    excess = _LOG_EXCESS[segment] + (np.diff(_LOG_EXCESS)[segment] * rest >> 16)
    natural = shift_ties_up(((power << 16) + fraction + excess) * round(2**16 * math.log(2)), 16)
    scaled = ((natural * custom.option(node, "output_scale") + 2**15) & _UINT32) >> 16
    return custom.outputs(node, np.minimum(scaled, 2**15 - 1).astype(np.int16))


class _MagnitudeParams(CustomParams):
    dtype: DType = "uint32"

    def plain_input(self, stream: Stream) -> Fed:
        """Random levels spread over the octaves."""
        tensor, values = super().plain_input(stream)
        if self.values != "random" or values.dtype.kind != "u":
            return tensor, values
        quieter = stream.integers(0, 8 * values.itemsize - 4, self.shape)
        return tensor, values >> quieter.astype(values.dtype)


class FilterBankParams(_MagnitudeParams):
    OPTIONS = ("num_channels",)

    num_channels: Annotated[int, Field(ge=1, le=1024)]


class SquareRootParams(_MagnitudeParams):
    dtype: DType = "uint64"
    scale_bits: _Bits = 0


class SubtractionParams(_MagnitudeParams, SequenceParams):
    """Shares have `spectral_subtraction_bits` fraction bits."""

    OPTIONS = (
        "smoothing",
        "alternate_smoothing",
        "min_signal_remaining",
        "smoothing_bits",
        "spectral_subtraction_bits",
        "clamping",
    )

    smoothing: Length = 409
    alternate_smoothing: Length = 983
    """It applies to the odd channels."""
    min_signal_remaining: Length = 819
    smoothing_bits: _Bits = 10
    spectral_subtraction_bits: _Bits = 14
    clamping: bool = False


class PcanParams(_MagnitudeParams):
    OPTIONS = ("snr_shift",)

    snr_shift: _Bits = 6


class LogParams(_MagnitudeParams):
    OPTIONS = ("input_correction_bits", "output_scale")

    input_correction_bits: _Bits = 0
    output_scale: Length = 64


def _build_filter_bank(params: FilterBankParams, stream: Stream) -> Example:
    fed = params.plain_input(stream)
    edges = np.sort(stream.integers(0, fed[0].size, (params.num_channels + 2,)))
    weights = stream.integers(0, 4096, (max(1, edges[-1] - edges[0]),))
    tables = weights, 4096 - weights, edges[:-1], edges[:-1] - edges[0], np.diff(edges)
    inputs = [fed, *(maybe_constant(integer_input(table, "int16"), True) for table in tables)]
    return params.example("SignalFilterBank", inputs, [Tensor("uint64", (params.num_channels,))])


def _build_square_root(params: SquareRootParams, stream: Stream) -> Example:
    inputs = [params.plain_input(stream), integer_input(params.scale_bits)]
    return params.example("SignalFilterBankSquareRoot", inputs, [Tensor("uint32", params.shape)])


def _build_subtraction(params: SubtractionParams, stream: Stream) -> Example:
    one = 2**params.spectral_subtraction_bits
    return params.sequence(
        "SignalFilterBankSpectralSubtraction",
        stream,
        [Tensor("uint32", params.shape)] * 2,
        num_channels=math.prod(params.shape),
        one_minus_smoothing=one - params.smoothing,
        alternate_one_minus_smoothing=one - params.alternate_smoothing,
    )


def _build_pcan(params: PcanParams, stream: Stream) -> Example:
    table = draw_values("int16", (_GAIN_ENTRIES,), stream) >> 6
    table[:2], table[2::4] = np.abs(table[:2]), np.abs(table[2::4]) + 512
    gains = maybe_constant(integer_input(table, "int16"), True)
    inputs = [params.plain_input(stream), params.plain_input(stream), gains]
    return params.example("SignalPCAN", inputs, [Tensor("uint32", params.shape)])


def _build_log(params: LogParams, stream: Stream) -> Example:
    output = Tensor("int16", params.shape)
    return params.example("SignalFilterBankLog", [params.plain_input(stream)], [output])


def _draw(
    dtype: str, ranges: dict[str, tuple[int, int]], chooser: Chooser, budget: int
) -> dict[str, Any]:
    keys = {"values": choices.values(chooser), "shape": choices.shape(chooser, 1, budget // 2)}
    return {"dtype": dtype} | keys | {key: chooser.integer(*ends) for key, ends in ranges.items()}


def _spec(
    name: str,
    compute: Computation,
    params: type[_MagnitudeParams],
    build: Callable[[Any, Stream], Example],
    dtype: str = "uint32",
    **ranges: tuple[int, int],
) -> OpSpec:
    """`ranges` are those of the drawn keys."""
    return OpSpec(name, compute, params, build, functools.partial(_draw, dtype, ranges), (dtype,))


_SHARE = (0, 2**14)

OPS = (
    _spec(
        "SignalFilterBank", _filter_bank, FilterBankParams, _build_filter_bank, num_channels=(1, 16)
    ),
    _spec(
        "SignalFilterBankSquareRoot",
        _square_root,
        SquareRootParams,
        _build_square_root,
        dtype="uint64",
        scale_bits=(0, 4),
    ),
    _spec(
        "SignalFilterBankSpectralSubtraction",
        _subtract_noise,
        SubtractionParams,
        _build_subtraction,
        smoothing=_SHARE,
        alternate_smoothing=_SHARE,
        min_signal_remaining=_SHARE,
        smoothing_bits=(0, 12),
        clamping=(0, 1),
    ),
    _spec("SignalPCAN", _pcan, PcanParams, _build_pcan, snr_shift=(0, 20)),
    _spec(
        "SignalFilterBankLog",
        _log,
        LogParams,
        _build_log,
        input_correction_bits=(0, 4),
        output_scale=(1, 2000),
    ),
)
