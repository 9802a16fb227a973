"""TRANSPOSE: put the axes in another order."""

from collections.abc import Sequence
from typing import Any

from harness.model.graph import Array, Node
from harness.reference import choices, rules
from harness.reference.params import Indices, Params
from harness.reference.single import int32s, length_of, shaped, single
from harness.reference.spec import Chooser, Context, Example, OpSpec
from harness.reference.stream import Stream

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
    rules.covered_type(source, _DTYPES)
    return rules.moved(node, source, [values[0].transpose(order)])


def _build(params: TransposeParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    result = shaped(fed[0], [length_of(params.shape, axis) for axis in params.perm])
    return single("TRANSPOSE", [fed, int32s(params.perm)], [result], "TransposeOptions")


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.moved(chooser, _DTYPES)
    shape = choices.any_shape(chooser, budget, high=5)
    left = list(range(len(shape)))
    perm = [left.pop(chooser.integer(0, len(left) - 1)) for _ in shape]
    return keys | {"shape": shape, "perm": perm}


OPS = (OpSpec("TRANSPOSE", _transpose, TransposeParams, _build, _draw, _DTYPES),)
