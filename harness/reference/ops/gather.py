"""GATHER, GATHER_ND and EMBEDDING_LOOKUP: slices of a table, picked by index."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Dims, DType, Int32, Params, draw_values
from harness.reference.generate.single import (
    Fed,
    integer_input,
    length_of,
    maybe_constant,
    single,
    with_shape,
)
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32")


def _check_indices(tensor: Tensor, indices: Array, lengths: Shape) -> None:
    """`lengths` has one length for all, or one for each index along the last axis."""
    rules.require(tensor.dtype in numbers.INDEX_TYPES, f"the indices are {tensor.dtype}")
    indices, ends = np.broadcast_arrays(indices, lengths)
    if (outside := (indices < 0) | (indices >= ends)).any():
        raise rules.invalid_in(tensor)(
            f"index {indices[outside][0]} is outside 0 to {ends[outside][0] - 1}",
            "If the indices come from an input, give values that the model is meant for.",
        )


def _gather(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source, positions), (table, indices) = rules.inputs(node, 2), values
    rules.same_type(source, rules.output(node))
    axis = rules.axis(node.options.get("axis", 0), table.ndim)
    shared = node.options.get("batch_dims", 0)
    shared += indices.ndim if shared < 0 else 0
    rules.require(
        0 <= shared <= min(axis, indices.ndim) and table.shape[:shared] == indices.shape[:shared],
        f"{source} and {positions} do not share {shared} batch axes before axis {axis}",
    )
    _check_indices(positions, indices, (table.shape[axis],))
    batches, before, after = table.shape[:shared], table.shape[shared:axis], table.shape[axis + 1 :]
    rows = table.reshape(math.prod(batches), math.prod(before), table.shape[axis], math.prod(after))
    each = indices.shape[shared:]
    picked = np.take_along_axis(rows, indices.reshape(len(rows), 1, math.prod(each), 1), 2)
    return [picked.reshape(batches + before + each + after)]


def _gather_nd(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source, positions), (table, indices) = rules.inputs(node, 2), values
    rules.same_type(source, rules.output(node))
    rules.require(table.ndim and indices.ndim, "an input is a scalar")
    depth = indices.shape[-1]
    rules.require(depth <= table.ndim, f"each index has {depth} parts, for {source}")
    rules.cover(depth, "indices of no parts")
    _check_indices(positions, indices, table.shape[:depth])
    return [np.asarray(table[tuple(np.moveaxis(indices, -1, 0))])]


def _embedding_lookup(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    """An int8 table may give floats."""
    (positions, source), result = rules.inputs(node, 2), rules.output(node)
    indices, table = values
    rules.rank(positions, 1, "list of indices")
    rules.require(positions.dtype == "int32", f"the indices are {positions.dtype}, not int32")
    rules.require(table.ndim >= 2, f"the table is {source}, and must have rank 2 or more")
    rules.covered_type(source, _DTYPES)
    _check_indices(positions, indices, table.shape[:1])
    if (source.dtype, result.dtype) == ("int8", "float32"):
        rules.require(numbers.quantization(source).zero_point == 0, "the table has a zero point")
        return [numbers.dequantize(table[indices], source).astype(np.float32)]
    rules.same_type(source, result)
    return [table[indices]]


class LookupParams(Params):
    """`shape` is the table's."""

    table_constant: bool = False
    indices_shape: Dims
    indices: tuple[Int32, ...] | None = None
    """Without it, the indices are random."""
    indices_dtype: DType = "int32"
    indices_constant: bool = False

    def inputs(self, stream: Stream, lengths: Shape) -> tuple[Tensor, list[Fed | Tensor]]:
        """The table's tensor, and the table and the indices as the operator takes them."""
        table = self.first_input(stream)
        if self.indices is None:
            indices = stream.integers(0, 2**31, self.indices_shape) % np.maximum(lengths, 1)
        else:
            indices = draw_values("int32", self.indices_shape, stream, self.indices)
        fed = integer_input(indices.reshape(self.indices_shape), self.indices_dtype)
        return table[0], [
            maybe_constant(table, self.table_constant),
            maybe_constant(fed, self.indices_constant),
        ]


class GatherParams(LookupParams):
    axis: Int32 = 0
    batch_dims: Int32 = 0


class EmbeddingParams(LookupParams):
    table_constant: bool = True
    output_dtype: DType | None = None
    """int8 may give float32."""


def _build_gather(params: GatherParams, stream: Stream) -> Example:
    table, inputs = params.inputs(stream, (length_of(params.shape, params.axis),))
    axis, each = params.axis % max(1, len(params.shape)), params.indices_shape[params.batch_dims :]
    result = with_shape(table, (*params.shape[:axis], *each, *params.shape[axis + 1 :]))
    options = {"axis": params.axis, "batch_dims": params.batch_dims}
    return single("GATHER", inputs, [result], "GatherOptions", **options)


def _build_gather_nd(params: LookupParams, stream: Stream) -> Example:
    depth = length_of(params.indices_shape, -1)
    table, inputs = params.inputs(stream, (*params.shape, *[1] * depth)[:depth])
    result = with_shape(table, (*params.indices_shape[:-1], *params.shape[depth:]))
    return single("GATHER_ND", inputs, [result], "GatherNdOptions")


def _build_embedding(params: EmbeddingParams, stream: Stream) -> Example:
    table, inputs = params.inputs(stream, params.shape[:1])
    result = with_shape(table, (*params.indices_shape, *params.shape[1:]))
    if params.output_dtype not in (None, params.dtype):
        result = Tensor(params.output_dtype or params.dtype, result.shape)
    return single("EMBEDDING_LOOKUP", inputs[::-1], [result])


def _draw_table(chooser: Chooser, budget: int, lowest_rank: int = 1) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    constant = chooser.pick(("table_constant", "indices_constant", None))
    keys |= {"table_constant": False} | ({constant: True} if constant else {})
    return keys | {"shape": choices.any_shape(chooser, budget, lowest_rank)}


def _draw_gather(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_table(chooser, budget)
    shape = keys["shape"]
    axis = choices.axis(chooser, len(shape))
    shared = chooser.integer(0, axis % len(shape)) if choices.flag(chooser) else 0
    each = choices.any_shape(chooser, budget * shape[axis] // math.prod(shape), 0, 2)
    batch_dims = -len(each) if each and choices.flag(chooser) else shared
    return keys | {"axis": axis, "batch_dims": batch_dims, "indices_shape": shape[:shared] + each}


def _draw_gather_nd(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_table(chooser, budget)
    depth = chooser.integer(1, len(keys["shape"]))
    most = budget // max(depth, math.prod(keys["shape"][depth:]))
    return keys | {"indices_shape": [*choices.any_shape(chooser, most, 0, 2), depth]}


def _draw_embedding(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = _draw_table(chooser, budget, 2)
    if keys["dtype"] == "int8" and choices.flag(chooser):
        keys |= {"output_dtype": "float32", "zero_point": 0}
    most = budget // math.prod(keys["shape"][1:])
    return keys | {"indices_shape": [choices.extent(chooser, most)]}


def _may_be_outside(node: Node) -> bool:
    """Whether the indices are out of range, or are not known until the model runs."""
    source, positions = rules.inputs(node, 2)
    if positions.data is None:
        return True
    if node.operator.name == "GATHER":
        lengths: Shape = (length_of(source.shape, node.options.get("axis", 0)),)
    else:
        lengths = source.shape[: length_of(positions.shape, -1)]
        rules.require(lengths and positions.shape[-1:] == (len(lengths),), "too many parts")
    return bool(((positions.data < 0) | (positions.data >= lengths)).any())


_UNCHECKED = KnownBug(
    "gather-unchecked-index",
    "any",
    ("missing-refusal", "crash"),
    "GATHER reads outside its table for an index out of range, or halts if built without NDEBUG; "
    "GATHER_ND refuses only an index that leads outside the whole table",
    _may_be_outside,
    seen=bugs.SOURCES,
)
_INT64_INDICES = bugs.limit(
    "gather-int64-indices",
    "TFLM's GATHER and GATHER_ND take only int32 indices; cast them before converting",
    lambda node: rules.inputs(node, 2)[1].dtype == "int64",
)

OPS = (
    *(
        OpSpec(
            name,
            compute,
            params,
            build,
            draw,
            _DTYPES,
            known_bugs=(bugs.type_limit(name, _DTYPES), _INT64_INDICES, _UNCHECKED),
            resizes_output=True,
        )
        for name, compute, params, build, draw in (
            ("GATHER", _gather, GatherParams, _build_gather, _draw_gather),
            ("GATHER_ND", _gather_nd, LookupParams, _build_gather_nd, _draw_gather_nd),
        )
    ),
    OpSpec(
        "EMBEDDING_LOOKUP",
        _embedding_lookup,
        EmbeddingParams,
        _build_embedding,
        _draw_embedding,
        _DTYPES,
        resizes_output=True,
    ),
)
