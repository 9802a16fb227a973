"""TRANSPOSE: put the axes in another order."""

from collections.abc import Sequence
from typing import Any

from harness.model.graph import Array, Node
from harness.reference import bugs, rules
from harness.reference.generate import choices
from harness.reference.generate.params import Indices, Params
from harness.reference.generate.single import int32s, length_of, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32", "int16")


class TransposeParams(Params):
    perm: Indices


def _transpose(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, perm = rules.inputs(node, 2)
    rules.rank(perm, 1, "permutation")
    order = rules.constant(perm, "permutation").tolist()
    rules.cover(min(order, default=0) >= 0, "a permutation with negative axes")
    rules.require(
        sorted(order) == list(range(len(source.shape))),
        f"{order} is no permutation of the axes of {source}",
    )
    rules.covered_type(source, (*_DTYPES, "int32", "int64", "bool"))
    return rules.copied_from(node, source, [values[0].transpose(order)])


def _build(params: TransposeParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    result = with_shape(fed[0], [length_of(params.shape, axis) for axis in params.perm])
    return single("TRANSPOSE", [fed, int32s(params.perm)], [result], "TransposeOptions")


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget, high=5)
    left = list(range(len(shape)))
    perm = [left.pop(chooser.integer(0, len(left) - 1)) for _ in shape]
    return keys | {"shape": shape, "perm": perm}


def _keeps_an_int8_matrix(node: Node) -> bool:
    source, perm = rules.inputs(node, 2)
    is_identity = rules.constant(perm, "permutation").tolist() == [0, 1]
    return source.dtype == "int8" and is_identity and min(source.shape, default=0) > 1


_BUGS = (
    bugs.type_limit("TRANSPOSE", _DTYPES),
    bugs.rank_limit("TRANSPOSE", 5),
    KnownBug(
        "cmsis-transpose-ignores-perm",
        "cmsis-nn",
        ("wrong-value",),
        "CMSIS-NN transposes an int8 matrix even when the permutation is [0, 1]",
        _keeps_an_int8_matrix,
        predict=lambda node, values, _: [values[0].T.reshape(values[0].shape)],
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-transpose-rank-5",
        "cmsis-nn",
        ("wrong-value",),
        "the CMSIS-NN kernel rejects int8 of rank 5, but TFLM drops the error and leaves the "
        "output unwritten",
        lambda node: rules.output(node).dtype == "int8" and len(node.outputs[0].shape) == 5,
        predict=lambda node, values, context: [context.unwritten(node.outputs[0].shape, "int8")],
        seen=bugs.WITH_CMSIS_NN,
    ),
)

OPS = (OpSpec("TRANSPOSE", _transpose, TransposeParams, _build, _draw, _DTYPES, known_bugs=_BUGS),)
