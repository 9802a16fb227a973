"""TFLM_DECODE: unpack constants that TFLM's compression tool has packed.

Each output has two inputs: the packed bits, and a header of 16 bytes with a table after it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from harness.core.fields import lower
from harness.model import packing
from harness.model.graph import Array, Graph, Node, Operator, Quantization, Subgraph, Tensor
from harness.reference import rules
from harness.reference.generate import choices
from harness.reference.generate.params import Count, Params, draw_values
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, Invalid, OpSpec

_NAME = "TFLM_DECODE"
_DTYPES = ("int8", "float32", "int16", "int32", "int64", "bool")
_HEADER_BYTES = 16
_METHODS = ("lookup", "huffman", "pruning")
# Places in the header.
_METHOD, _VERSION, _METHOD_VERSION, _OPTIONS, _STRIDE = 0, 1, 4, 5, 6


def _entries(table: Array, dtype: str) -> Array:
    return table[: len(table) - len(table) % np.dtype(dtype).itemsize].view(dtype)


def _lookup(result: Tensor, packed: Array, header: list[int], table: Array) -> Array:
    width = header[_OPTIONS] & 7
    rules.cover(width, "indices of no bits")
    return packing.look_up(result, packed, width, _entries(table, result.dtype), header[_STRIDE])


def _pruning(result: Tensor, packed: Array, _: list[int], table: Array) -> Array:
    """A bit for each element says whether it takes the table's next value, or real zero."""
    zero_points = result.quantization.zero_points if result.quantization else (0,)
    rules.require(result.dtype == "int8" or not any(zero_points), "a zero point is not 0")
    values = np.array(np.array(zero_points)[packing.channels(result)], result.dtype)
    is_kept = packing.unpack_indices(packed, 1, result.size).reshape(result.shape) == 1
    values[is_kept] = _entries(table, result.dtype)[np.arange(np.count_nonzero(is_kept))]
    return values


def _huffman(result: Tensor, packed: Array, header: list[int], table: Array) -> Array:
    """Bits index a table. An entry holds a flag, a count of bits, and a value.

    With the flag, the value is a symbol, and the count says how many of the bits were its code.
    Without it, the value is the distance to a further table, indexed by count + 1 more bits.
    """
    is_wide = header[_OPTIONS] & 1
    rules.require(is_wide or result.dtype == "int8", f"a 16-bit table for {result.dtype}")
    rules.covered_type(result, ("int8", "int16"))
    entries, value_bits = _entries(table, "<u4" if is_wide else "<u2").tolist(), 11 + 16 * is_wide
    bits = (np.unpackbits(packed) + ord("0")).tobytes()
    symbols, at = list[int](), 0
    while len(symbols) < result.size:
        place, width = 0, (header[_OPTIONS] >> 4) + 1
        while True:
            place += int(bits[at : at + width].ljust(width, b"0"), 2)
            flagged, value = divmod(entries[place], 1 << value_bits)
            is_symbol, count = divmod(flagged, 16)
            at += min(count, width) if is_symbol else width
            if at > len(bits):
                raise IndexError
            if is_symbol:
                break
            place, width = place + value, count + 1
        symbols.append(value)
    return np.array(symbols).astype(result.dtype).reshape(result.shape)


def _decoded(result: Tensor, packed: Tensor | None, described: Tensor | None) -> Array:
    if packed is None or described is None or packed.data is None or described.data is None:
        raise Invalid("its inputs are not constant")
    bits, data = (np.frombuffer(each.tobytes(), np.uint8) for each in (packed.data, described.data))
    header = data[:_HEADER_BYTES].tolist()
    rules.require(len(header) == _HEADER_BYTES, "the header is cut short")
    rules.require(header[_METHOD] < len(_METHODS), f"there is no method {header[_METHOD]}")
    rules.require(header[_VERSION] == header[_METHOD_VERSION] == 1, "the version is not 1")
    rules.covered_type(result, _DTYPES)
    decode = (_lookup, _huffman, _pruning)[header[_METHOD]]
    try:
        return decode(result, bits, header, data[_HEADER_BYTES:])
    except (IndexError, ValueError):
        raise Invalid(f"its bits or its table do not fill {result}") from None


def _compute(node: Node, _: Sequence[Array], context: Context) -> Sequence[Array]:
    rules.inputs(node, 2 * max(1, len(node.outputs)))
    rules.outputs(node, len(node.inputs) // 2)
    parts = node.outputs, node.inputs[::2], node.inputs[1::2]
    return context.once(_NAME, node, (), lambda: list(map(_decoded, *parts)))


class DecodeParams(Params):
    method: Annotated[Literal["lookup", "huffman", "pruning"], BeforeValidator(lower)] = "lookup"
    bits: Annotated[int, Field(ge=1, le=7)] = 4
    """The width of an index, or of the last part of a long Huffman code."""
    axis: Literal[0, -1] | None = None
    """Each slice along it has a scale of its own, and so a table or a zero point."""
    wide_table: bool = False
    """Huffman entries have 32 bits, which int16 needs."""
    count: Count = 1
    version: Annotated[int, Field(ge=0, le=255)] = 1


def _bits_of(numbers: Array, widths: Array | int) -> Array:
    """The lowest bits of each number in a row, highest first, filled up to whole words."""
    places = np.arange(16)[::-1]
    numbers, widths = np.broadcast_arrays(numbers.ravel(), widths)
    bits = (numbers[:, None] >> places & 1)[places < widths[:, None]]
    return np.packbits(np.pad(bits, (0, 32 + -len(bits) % 32)))


def _huffman_parts(params: DecodeParams, stream: Stream, size: int) -> tuple[Array, Array, int]:
    """Return the bits, the table and the header's options. Codes are 0, 10, and 11 with `bits`."""
    is_wide = params.wide_table or params.dtype != "int8"
    value_bits, long_codes = 11 + 16 * is_wide, 2**params.bits
    symbols = stream.integers(0, 255 if params.dtype == "int8" else 65535, (2 + long_codes,))
    flagged = np.array([16 + 1, 16 + 1, 16 + 2, params.bits - 1, *[16 + params.bits] * long_codes])
    values = np.array([symbols[0], *symbols[:2], 1, *symbols[2:]])
    kinds, rest = stream.integers(0, 2, (size,)), stream.integers(0, long_codes - 1, (size,))
    codes = np.choose(kinds, [0, 2, 3 * long_codes + rest])
    packed = _bits_of(codes, np.choose(kinds, [1, 2, 2 + params.bits]))
    entries = (flagged << value_bits | values).astype("<u4" if is_wide else "<u2")
    return packed, entries, 1 << 4 | is_wide


def _parts(params: DecodeParams, stream: Stream) -> list[Tensor]:
    """The two inputs, and the output."""
    result, size = params.first_input(stream)[0], math.prod(params.shape)
    channels = 1
    if params.axis is not None and result.quantization:
        channels, reach = params.shape[params.axis], 9 * (params.dtype == "int8")
        zero_points = tuple(stream.integers(-reach, reach, (channels,)).tolist())
        scales = Quantization((1.0,) * channels, zero_points, params.axis % len(params.shape))
        result = replace(result, quantization=scales if channels > 1 else result.quantization)
    options = stride = 0
    if params.method == "huffman":
        packed, table, options = _huffman_parts(params, stream, size)
    elif params.method == "pruning":
        is_kept = stream.integers(0, 1, (size,))
        packed, table = _bits_of(is_kept, 1), draw_values(params.dtype, (is_kept.sum(),), stream)
    else:
        options, stride = params.bits, 2**params.bits
        packed = _bits_of(stream.integers(0, stride - 1, (size,)), params.bits)
        table = draw_values(params.dtype, (channels * stride,), stream)
    header = bytes([_METHODS.index(params.method), params.version, 0, 0, 1, options, stride])
    stored = packed.tobytes(), header.ljust(_HEADER_BYTES, b"\0") + table.tobytes()
    return [*(Tensor("uint8", (len(b),), data=np.frombuffer(b, np.uint8)) for b in stored), result]


def _build(params: DecodeParams, stream: Stream) -> Example:
    tensors = tuple(tensor for _ in range(params.count) for tensor in _parts(params, stream))
    made = tuple(range(2, len(tensors), 3))
    taken = tuple(index for index in range(len(tensors)) if index not in made)
    operator = Operator(_NAME, taken, made, is_custom=True)
    return Example(Graph((Subgraph(tensors, (operator,), (), made),)), ((),))


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(_DTYPES)
    methods = _METHODS if dtype in ("int8", "int16") else ("lookup", "pruning")
    shape = choices.any_shape(chooser, budget // 8)
    axis = chooser.pick((None, 0, -1))
    channels = 1 if axis is None else shape[axis]
    return {
        "dtype": dtype,
        "shape": shape,
        "method": chooser.pick(methods),
        "bits": chooser.integer(1, max(1, min(7, (budget // (4 * channels)).bit_length() - 1))),
        "axis": axis,
        "wide_table": choices.flag(chooser),
        "count": chooser.integer(1, 2),
    }


OPS = (OpSpec(_NAME, _compute, DecodeParams, _build, _draw, _DTYPES),)
