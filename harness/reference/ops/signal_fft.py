"""SignalRfft and SignalIrfft. A spectrum has real and imaginary parts interleaved."""

import functools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.graph import Array, Node, Tensor
from harness.model.schema import TYPE_NAMES
from harness.reference import bugs, custom, rules
from harness.reference.arithmetic import fft, numbers
from harness.reference.generate import choices
from harness.reference.generate.custom import CustomParams
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, KnownBug, OpSpec

_DTYPES = ("int16", "int32", "float32")
_LONGEST = 2**16
_INVERSE = "SignalIrfft"

_fixed = functools.lru_cache(maxsize=16)(fft.FixedFft)


def _length(node: Node) -> int:
    length = custom.option(node, "fft_length", 2, _LONGEST)
    rules.cover(length % 2 == 0, f"the odd fft_length {length}")
    return length


def _compute(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    dtype, length, given = TYPE_NAMES.get(custom.option(node, "T"), ""), _length(node), values[0]
    (source,), is_inverse = custom.inputs(node, (dtype, None)), node.operator.name == _INVERSE
    rules.covered_type(source, _DTYPES)
    count = given.shape[-1]
    rules.cover(
        count == length + 2 if is_inverse else count <= length,
        f"rows of {count} with fft_length {length}",
    )
    if not is_inverse:
        given = np.pad(given, [(0, 0)] * (given.ndim - 1) + [(0, length - count)])
    if dtype != "float32":
        rules.cover(fft.is_supported(length), f"fft_length {length}, for which TFLM has no kernel")
        return custom.outputs(node, _fixed(length, dtype, is_inverse)(given))
    wide = np.ascontiguousarray(given, np.float64)
    made = np.fft.irfft(wide.view(complex)) if is_inverse else np.fft.rfft(wide).view(float)
    return custom.outputs(node, made.astype(dtype))


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    length = _length(node)
    magnitude = np.abs(values[0]).sum(-1, np.float64, keepdims=True)
    magnitude *= 2 / length if node.operator.name == _INVERSE else 1
    return np.broadcast_to(numbers.sum_error(magnitude, 4 * length.bit_length()), output.shape)


class FftParams(CustomParams):
    OPTIONS = ("fft_length",)
    TYPED = True

    fft_length: Annotated[int, Field(ge=2, le=_LONGEST)]
    """SignalRfft pads shorter rows with zeros. SignalIrfft takes rows of `fft_length` + 2."""


def _build(name: str, params: FftParams, stream: Stream) -> Example:
    count = params.fft_length + (0 if name == _INVERSE else 2)
    output = Tensor(params.dtype, (*params.shape[:-1], count))
    return params.example(name, [params.plain_input(stream)], [output])


def _draw(name: str, chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(_DTYPES)
    fitting = [length for length in range(4, min(budget, 1024) - 1) if fft.is_supported(length)]
    powers = [length for length in fitting if length.bit_count() == 1]
    length = chooser.pick(fitting if choices.flag(chooser) else powers)
    count = length + 2 if name == _INVERSE else length - chooser.integer(0, length // 2)
    rows = choices.any_shape(chooser, min(4, budget // (length + 2)), 0, 2)
    values = chooser.pick(("random", "small")) if dtype == "float32" else choices.values(chooser)
    return {"dtype": dtype, "values": values, "shape": [*rows, count], "fft_length": length}


_OTHER_FACTOR = KnownBug(
    "fft-length-factors",
    "any",
    ("crash",),
    "for an fft_length of 2, or with a prime factor above 5, the FFT writes through a null pointer",
    lambda node: not fft.is_supported(_length(node)),
    seen=bugs.UPSTREAM,
)

OPS = tuple(
    OpSpec(
        name,
        _compute,
        FftParams,
        functools.partial(_build, name),
        functools.partial(_draw, name),
        _DTYPES,
        ErrorBound("each term is rounded four times for each doubling of the length", _error),
        known_bugs=(_OTHER_FACTOR,),
    )
    for name in ("SignalRfft", _INVERSE)
)
