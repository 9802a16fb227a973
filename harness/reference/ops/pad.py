"""PAD, PADV2 and MIRROR_PAD: a border of real zeros, of a given value, or of a mirror image."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from harness.core.fields import upper
from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import DType, Int32, Params, draw_values
from harness.reference.generate.single import integer_input, maybe_constant, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, KnownBug, OpSpec

_DTYPES = ("int8", "float32", "int16", "int32")
_MIRROR_DTYPES = ("int8", "float32")
_MODES = ("REFLECT", "SYMMETRIC")


class PadParams(Params):
    paddings: Annotated[tuple[tuple[Int32, Int32], ...], Field(max_length=8)]
    """Each axis has a pair: the padding before and the padding after."""
    paddings_dtype: DType = "int32"

    def inputs(self, stream: Stream) -> tuple[list[Any], Tensor]:
        """The first two inputs, and the output."""
        fed = self.first_input(stream)
        rows = zip(self.shape, (*self.paddings, *[(0, 0)] * len(self.shape)), strict=False)
        result = with_shape(fed[0], [before + length + after for length, (before, after) in rows])
        return [
            fed,
            maybe_constant(integer_input(self.paddings, self.paddings_dtype), True),
        ], result


class PadV2Params(PadParams):
    fill: float | None = None
    """The stored value of the border. Without it, the value is random."""


class MirrorPadParams(PadParams):
    mode: Annotated[Literal["REFLECT", "SYMMETRIC"], BeforeValidator(upper)] = "REFLECT"
    """SYMMETRIC repeats the edge, and REFLECT does not."""


def _widths(node: Node, source: Tensor, paddings: Tensor, given: Array) -> Array:
    """Each axis has a pair: the padding before and the padding after."""
    rules.require(paddings.dtype in numbers.INDEX_TYPES, f"the paddings are {paddings.dtype}")
    rules.require(given.size == 2 * len(source.shape), f"{paddings} is not a pair for each axis")
    rules.require((given >= 0).all(), "a padding is negative")
    widths, result = given.reshape(-1, 2), rules.output(node)
    rules.same_type(source, result)
    rules.stored_shape(result, tuple((source.shape + widths.sum(axis=1, dtype=np.int64)).tolist()))
    return widths


def _pad(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    (source, paddings), result = rules.inputs(node, 2, optional=1), rules.output(node)
    widths = _widths(node, source, paddings, rules.constant(paddings, "paddings", paddings.dtype))
    rules.covered_type(source, _DTYPES)
    zero = numbers.stored_zero(result) if source.dtype == "int8" else 0
    fill = np.array(zero).astype(source.dtype)
    if (given := rules.optional_input(node, 2)) is not None:
        rules.same_type(source, given)
        rules.require(given.size == 1, f"the fill is {given}, and must be one value")
        fill = values[2].reshape(())
    return [np.pad(values[0], widths, constant_values=fill) if source.shape else values[0]]


def _mirror_pad(node: Node, values: Sequence[Array], _: Context) -> Sequence[Array]:
    source, paddings = rules.inputs(node, 2)
    rules.rank(paddings, 2, "paddings")
    widths = _widths(node, source, paddings, values[1])
    repeats_edge = bool(node.options.get("mode"))
    rules.covered_type(source, _MIRROR_DTYPES)
    rules.cover(
        source.shape and (widths.max(axis=1) < np.add(source.shape, repeats_edge)).all(),
        "a border wider than what it mirrors",
    )
    return [np.pad(values[0], widths, "symmetric" if repeats_edge else "reflect")]


def _build_pad(params: PadParams, stream: Stream) -> Example:
    inputs, result = params.inputs(stream)
    return single("PAD", inputs, [result], "PadOptions")


def _build_pad_v2(params: PadV2Params, stream: Stream) -> Example:
    inputs, result = params.inputs(stream)
    value = draw_values(
        params.dtype, (), stream, "random" if params.fill is None else (params.fill,)
    )
    fill = replace(result, shape=(), data=value)
    return single("PADV2", [*inputs, fill], [result], "PadV2Options")


def _build_mirror_pad(params: MirrorPadParams, stream: Stream) -> Example:
    inputs, result = params.inputs(stream)
    mode = _MODES.index(params.mode)
    return single("MIRROR_PAD", inputs, [result], "MirrorPadOptions", mode=mode)


def _draw(chooser: Chooser, budget: int, dtypes: tuple[str, ...] = _DTYPES) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, dtypes)
    shape, paddings = [], []
    for padded in choices.any_shape(chooser, budget, high=5):
        before = chooser.integer(0, min(padded - 1, 20))
        after = chooser.integer(0, min(padded - 1 - before, 20))
        shape.append(padded - before - after)
        paddings.append([before, after])
    keys |= choices.quantization(chooser, keys["dtype"])
    return keys | {"shape": shape, "paddings": paddings}


def _draw_mirror_pad(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys, mode = _draw(chooser, budget, _MIRROR_DTYPES), chooser.pick(_MODES)
    most = np.subtract(keys["shape"], mode == "REFLECT")[:, None]
    paddings = np.minimum(keys["paddings"], most).tolist()
    return keys | {
        "mode": mode,
        "paddings": paddings,
        "paddings_dtype": chooser.pick(numbers.INDEX_TYPES),
    }


def _has_a_fifth_axis(node: Node) -> bool:
    result = rules.output(node)
    return result.dtype == "int8" and len(result.shape) == 5 and result.shape[0] > 1


def _only_the_first_slice(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """The input's first slice is padded into the output's, and the rest is left unwritten."""
    front = int(values[1].flat[0])
    made = context.unwritten(node.outputs[0].shape, "int8")
    made[0] = _pad(node, values, context)[0][front]
    return [made]


def _fifth_axis(name: str) -> KnownBug:
    return KnownBug(
        name,
        "cmsis-nn",
        ("wrong-value",),
        "the CMSIS-NN kernel takes the last four axes of an int8 tensor, and ignores a fifth",
        _has_a_fifth_axis,
        predict=_only_the_first_slice,
        seen=bugs.WITH_CMSIS_NN,
    )


_INT64_PADDINGS = bugs.limit(
    "pad-int64-paddings",
    "TFLM reads int64 paddings as int32; cast them before converting",
    lambda node: rules.inputs(node, 2, optional=1)[1].dtype == "int64",
)

OPS = (
    OpSpec(
        "PAD",
        _pad,
        PadParams,
        _build_pad,
        _draw,
        _DTYPES,
        known_bugs=(_fifth_axis("cmsis-pad-rank-5"), _INT64_PADDINGS, bugs.rank_limit("PAD", 5)),
    ),
    OpSpec(
        "PADV2",
        _pad,
        PadV2Params,
        _build_pad_v2,
        _draw,
        _DTYPES,
        known_bugs=(_fifth_axis("cmsis-padv2-rank-5"), _INT64_PADDINGS),
    ),
    OpSpec(
        "MIRROR_PAD",
        _mirror_pad,
        MirrorPadParams,
        _build_mirror_pad,
        _draw_mirror_pad,
        _MIRROR_DTYPES,
    ),
)
