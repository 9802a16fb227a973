"""REVERSE_V2: turn some axes back to front."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node
from harness.reference import bugs, rules
from harness.reference.generate import choices
from harness.reference.generate.params import Indices, Params
from harness.reference.generate.single import int32s, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_DTYPES = ("int8", "float32", "int16", "int32", "int64", "uint8", "bool")


class ReverseParams(Params):
    axes: Indices


def _axes(given: Array, rank: int) -> tuple[int, ...]:
    axes = sorted(rules.axis(axis, rank) for axis in given.ravel().tolist())
    rules.require(len(set(axes)) == len(axes), "an axis is named twice")
    rules.cover(axes, "an empty list of axes")
    return tuple(axes)


def _reverse(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, axes = rules.inputs(node, 2)
    rules.rank(axes, 1, "list of axes")
    rules.require(axes.dtype == "int32", f"the axes are {axes.dtype}, and must be int32")
    rules.covered_type(source, _DTYPES)
    return rules.copied_from(node, source, [np.flip(values[0], _axes(values[1], values[0].ndim))])


def _build(params: ReverseParams, stream: Stream) -> Example:
    fed = params.first_input(stream)
    return single("REVERSE_V2", [fed, int32s(params.axes)], [fed[0]], "ReverseV2Options")


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys, shape = (
        choices.type_and_values(chooser, _DTYPES),
        choices.any_shape(chooser, budget, high=5),
    )
    first = chooser.integer(0, len(shape) - 1)
    run = range(chooser.integer(first, len(shape) - 1), first - 1, -1)
    return keys | {"shape": shape, "axes": [n - len(shape) * choices.flag(chooser) for n in run]}


def _skips_an_axis(node: Node) -> bool:
    source, given = rules.inputs(node, 2)
    axes = _axes(rules.constant(given, "list of axes"), len(source.shape))
    return axes[-1] - axes[0] >= len(axes)


_LIMITS = (
    bugs.limit("reverse-axes-apart", "TFLM reverses only neighbouring axes", _skips_an_axis),
    bugs.rank_limit("REVERSE_V2", 6),
)

OPS = (OpSpec("REVERSE_V2", _reverse, ReverseParams, _build, _draw, _DTYPES, known_bugs=_LIMITS),)
