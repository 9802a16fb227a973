"""ARG_MAX and ARG_MIN: where along an axis the largest or smallest value first stands."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import DType, Int32, Params
from harness.reference.generate.single import int32s, options_table, single, with_length
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_DTYPES = ("int8", "float32")


class ArgMaxParams(Params):
    axis: Int32
    output_dtype: DType = "int32"


def _compute(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source, axis), result = rules.inputs(node, 2), rules.output(node)
    rules.covered_type(source, _DTYPES)
    rules.covered_type(axis, numbers.INDEX_TYPES)
    rules.covered_type(result, numbers.INDEX_TYPES)
    at = rules.axis(rules.scalar(values[1], "axis"), len(source.shape))
    rules.stored_shape(result, tuple(with_length(source.shape, at)))
    rules.cover(source.shape[at] > 0, "an empty axis")
    rules.cover(not np.isnan(values[0]).any(), "NaN, which has no place in the order")
    search = np.argmax if node.operator.name == "ARG_MAX" else np.argmin
    return [search(values[0], at).astype(result.dtype)]


def _build(name: str, params: ArgMaxParams, stream: Stream) -> Example:
    return single(
        name,
        [params.first_input(stream), int32s(params.axis)],
        [Tensor(params.output_dtype, tuple(with_length(params.shape, params.axis)))],
        options_table(name),
        output_type=params.output_dtype,
    )


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = {"dtype": chooser.pick(_DTYPES), "values": choices.values(chooser)}
    shape = choices.any_shape(chooser, budget)
    return keys | {"shape": shape, "axis": choices.axis(chooser, len(shape))}


_INT64 = bugs.limit(
    "arg-max-int64",
    "TFLM's ARG_MAX and ARG_MIN have only int32 for the axis and the output; convert with "
    "output_type=tf.int32",
    lambda node: "int64" in (rules.inputs(node, 2)[1].dtype, rules.output(node).dtype),
)

OPS = tuple(
    OpSpec(
        name,
        _compute,
        ArgMaxParams,
        functools.partial(_build, name),
        _draw,
        _DTYPES,
        known_bugs=(_INT64,),
    )
    for name in ("ARG_MAX", "ARG_MIN")
)
