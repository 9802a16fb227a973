"""Read a `.tflite` into a graph."""

import struct
from dataclasses import replace
from typing import Any

import numpy as np
from flatbuffers import number_types
from flatbuffers.table import Table

from harness.core.errors import InputError
from harness.model import compression, packing, schema
from harness.model.graph import (
    ABSENT,
    Array,
    Graph,
    Operator,
    Quantization,
    Signature,
    Subgraph,
    Tensor,
)

_MAX_RANK = 16
_LONGEST_LAYOUT = 256
_COMPOSITE_OPTIONS = schema.generated("BuiltinOptions2").StableHLOCompositeOptions
_NEWER_CODE_SLOT = 10
# The fields that lead to other tables: each one's slot, and what it holds. The generated
# accessors for these would import the whole package.
_NESTED = {
    "OperatorCodes": (6, "OperatorCode"),
    "Subgraphs": (8, "SubGraph"),
    "Buffers": (12, "Buffer"),
    "Metadata": (16, "Metadata"),
    "SignatureDefs": (18, "SignatureDef"),
    "Tensors": (4, "Tensor"),
    "Operators": (10, "Operator"),
    "Quantization": (12, "QuantizationParameters"),
    "Sparsity": (16, "SparsityParameters"),
    "Inputs": (4, "TensorMap"),
    "Outputs": (6, "TensorMap"),
}
_HINT = "Copy or convert the model again."
# What the generated accessors raise when an offset or a length points outside the file.
_OUT_OF_BOUNDS = (struct.error, IndexError, ValueError, TypeError, OverflowError)


def read_graph(data: bytes) -> Graph:
    """Every index in the graph is in range. Plain constants are views of `data`."""
    if data[4:8] != b"TFL3":
        raise InputError(
            "not a TensorFlow Lite model: it lacks the TFL3 mark",
            "Give a .tflite file, as the TensorFlow Lite converter writes it.",
        )
    try:
        return _Reader(data).graph()
    except _OUT_OF_BOUNDS:
        raise _damaged(f"it points past its own {len(data)} bytes") from None


def _damaged(how: str) -> InputError:
    return InputError(f"the model is truncated or damaged: {how}", _HINT)


def _text(stored: bytes | None) -> str:
    return (stored or b"").decode("utf-8", "replace")


def _table(name: str, data: bytes, at: int) -> Any:
    table = schema.generated(name)()
    table.Init(data, at)
    return table


def _nested(parent: Any, field: str, index: int | None = None) -> Any:
    """With `index`, an item of a vector. None if the field is absent."""
    (slot, name), stored = _NESTED[field], parent._tab
    if not (offset := stored.Offset(slot)):
        return None
    at = stored.Pos + offset if index is None else stored.Vector(offset) + 4 * index
    return _table(name, stored.Bytes, stored.Indirect(at))


def _operator_code(entry: Any) -> int:
    """The larger of two fields, as TFLM has it. `BuiltinCode()` hides a small newer one."""
    table: Table = entry._tab
    newer = table.GetSlot(_NEWER_CODE_SLOT, 0, number_types.Int32Flags)
    return int(max(newer, entry.DeprecatedBuiltinCode()))


def _composite(operator: Any) -> dict[str, Any]:
    """Of the schema's second list of options, only a composite's are of use."""
    stored = operator.BuiltinOptions2()
    if stored is None or operator.BuiltinOptions2Type() != _COMPOSITE_OPTIONS:
        return {}
    table = _table("StableHLOCompositeOptions", stored.Bytes, stored.Pos)
    subgraph = table.DecompositionSubgraphIndex()
    return {"name": _text(table.Name()), "decomposition_subgraph_index": subgraph}


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._model = schema.generated("Model").GetRootAs(data)
        # Tables may share their parts, so a small file could otherwise unfold without bound.
        self._budget = 4 * len(data)
        self._has_outside_weights = False
        self._metadata = self._read_metadata()
        listed = self._metadata.pop(compression.METADATA, None)
        self._compressed = compression.compressed_tensors(listed, self._spend) if listed else {}
        self._codes = self._tables(self._model, "OperatorCodes")

    def _spend(self, items: int) -> None:
        self._budget -= items
        if self._budget < 0:
            raise _damaged("it lists more items than a file of its size can hold")

    def _tables(self, table: Any, field: str) -> list[Any]:
        count = getattr(table, f"{field}Length")()
        self._spend(32 * count)
        return [self._sound(_nested(table, field, i)) for i in range(count)]

    def _sound(self, table: Any) -> Any:
        """Where bytes were lost or added, an offset leads to something that is no table."""
        at = table._tab.Pos
        layout = at - struct.unpack_from("<i", self._data, at)[0]
        entries, size = struct.unpack_from("<HH", self._data, max(layout, 0))
        if layout < 0 or at % 4 or entries % 2 or not 4 <= entries <= _LONGEST_LAYOUT or size < 4:
            raise _damaged(f"there is no table at byte {at}")
        return table

    def _numbers(self, table: Any, field: str) -> tuple[Any, ...]:
        count = getattr(table, f"{field}Length")()
        self._spend(count)
        return tuple(getattr(table, f"{field}AsNumpy")().tolist()) if count else ()

    def _indices(self, table: Any, field: str, count: int, lowest: int = 0) -> tuple[int, ...]:
        indices = self._numbers(table, field)
        for index in indices:
            if not lowest <= index < count:
                raise _damaged(f"it names tensor {index} of {count}")
        return indices

    def _read_metadata(self) -> dict[str, bytes]:
        found = {}
        for entry in self._tables(self._model, "Metadata"):
            exists = entry.Buffer() < self._model.BuffersLength()  # Strippers leave such entries.
            if exists and (size := _nested(self._model, "Buffers", entry.Buffer()).DataLength()):
                self._spend(size + len(name := _text(entry.Name())))
                found[name] = (
                    _nested(self._model, "Buffers", entry.Buffer()).DataAsNumpy().tobytes()
                )
        return found

    def graph(self) -> Graph:
        tables = self._tables(self._model, "Subgraphs")
        subgraphs = tuple(self._subgraph(number, table) for number, table in enumerate(tables))
        if not subgraphs:
            raise _damaged("it has no subgraph")
        signature = self._signature(subgraphs[0])
        listed = self._tables(self._model, "SignatureDefs")
        others = tuple(_text(each.SignatureKey())[:80] for each in listed if each.SubgraphIndex())
        graph = Graph(subgraphs, signature, self._metadata, bool(self._compressed), others)
        return replace(graph, has_outside_weights=self._has_outside_weights)

    def _signature(self, main: Subgraph) -> Signature | None:
        def names(table: Any, field: str, indices: tuple[int, ...]) -> tuple[str, ...]:
            named = {}
            for entry in self._tables(table, field):
                named[entry.TensorIndex()] = name = _text(entry.Name())
                self._spend(len(name) // 8)
            return tuple(named.get(index, "") for index in indices)

        for table in self._tables(self._model, "SignatureDefs"):
            if table.SubgraphIndex() == 0:
                return Signature(
                    _text(table.SignatureKey()),
                    names(table, "Inputs", main.inputs),
                    names(table, "Outputs", main.outputs),
                )
        return None

    def _subgraph(self, number: int, table: Any) -> Subgraph:
        tensors = tuple(
            self._tensor(stored, self._compressed.get((number, index)))
            for index, stored in enumerate(self._tables(table, "Tensors"))
        )
        return Subgraph(
            tensors,
            tuple(self._operator(op, len(tensors)) for op in self._tables(table, "Operators")),
            self._indices(table, "Inputs", len(tensors)),
            self._indices(table, "Outputs", len(tensors)),
        )

    def _tensor(self, table: Any, lookup: compression.LookupTable | None) -> Tensor:
        name = _text(table.Name())
        self._spend(len(name) // 8)
        shape = self._numbers(table, "Shape")
        if len(shape) > _MAX_RANK or min(shape, default=0) < 0:
            raise _damaged(f"tensor {name[:80]!r} has the shape {list(shape[:_MAX_RANK])}")
        if table.Type() not in schema.TYPE_NAMES:
            raise _damaged(f"tensor {name[:80]!r} has the unknown type {table.Type()}")
        dtype = schema.TYPE_NAMES[table.Type()]
        signature = self._numbers(table, "ShapeSignature") or None
        quantization = self._quantization(_nested(table, "Quantization"))
        data = self._buffer(table.Buffer())
        tensor = Tensor(dtype, shape, quantization, data, name, table.IsVariable(), signature)
        if data is None or _nested(table, "Sparsity") is not None:
            return tensor
        return replace(tensor, data=self._values(tensor, data, lookup))

    def _values(self, tensor: Tensor, data: Array, lookup: compression.LookupTable | None) -> Array:
        is_int4 = tensor.dtype == "int4"
        if not is_int4 and tensor.dtype not in schema.NUMPY_TYPES:
            return data
        bits = lookup.width if lookup else 4 if is_int4 else 8 * schema.item_bytes(tensor.dtype)
        wanted = -(-tensor.size * bits // 8)
        if len(data) < wanted:
            raise _damaged(f"constant {tensor.name[:80]!r} has {len(data)} of its {wanted} bytes")
        data = data[:wanted]
        if lookup or is_int4:
            self._spend(wanted)  # These are copied.
        if lookup:
            table = np.asarray(self._buffer(lookup.buffer)).view(tensor.dtype)
            stride = len(table) // packing.channel_count(tensor)
            return packing.look_up(tensor, data, lookup.width, table, stride)
        values = packing.unpack_int4(data, tensor.size) if is_int4 else data.view(tensor.dtype)
        return values.reshape(tensor.shape)

    def _buffer(self, index: int) -> Array | None:
        if index >= self._model.BuffersLength():
            raise _damaged(f"it names buffer {index} of {self._model.BuffersLength()}")
        buffer = self._sound(_nested(self._model, "Buffers", index))
        if buffer.Offset() > 1:
            self._has_outside_weights = True
            return np.frombuffer(self._data, np.uint8, buffer.Size(), buffer.Offset())
        return np.asarray(buffer.DataAsNumpy()) if buffer.DataLength() else None

    def _quantization(self, table: Any) -> Quantization | None:
        if table is None or not table.ScaleLength() or not table.ZeroPointLength():
            return None
        scales, zero_points = self._numbers(table, "Scale"), self._numbers(table, "ZeroPoint")
        return Quantization(scales, zero_points, table.QuantizedDimension())

    def _operator(self, table: Any, tensor_count: int) -> Operator:
        entry = self._codes[table.OpcodeIndex()]
        code = _operator_code(entry)
        is_custom = code == schema.OP_CODES["CUSTOM"]
        name = _text(entry.CustomCode()) if is_custom else schema.OP_NAMES.get(code, f"OP_{code}")
        self._spend(len(name) // 8)
        stored = table.BuiltinOptions()
        has_options = stored is not None and table.BuiltinOptionsType()
        options_table = schema.TABLE_NAMES.get(table.BuiltinOptionsType()) if has_options else None
        return Operator(
            name,
            self._indices(table, "Inputs", tensor_count, ABSENT),
            self._indices(table, "Outputs", tensor_count),
            self._options(options_table, stored) if options_table else _composite(table),
            options_table,
            is_custom,
            bytes(self._numbers(table, "CustomOptions")),
            self._indices(table, "Intermediates", tensor_count),
            entry.Version(),
        )

    def _options(self, name: str, stored: Any) -> dict[str, Any]:
        table = _table(name, stored.Bytes, stored.Pos)
        return {
            field.name: self._numbers(table, field.accessor)
            if field.is_vector
            else field.decode(getattr(table, field.accessor)())
            for field in schema.option_fields(name).values()
        }
