"""TRANSPOSE_CONV: each input pixel adds its weighted filters to the output, a stride apart."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from harness.model.graph import Array, Node
from harness.reference import rules
from harness.reference.arithmetic import numbers, windows
from harness.reference.arithmetic.convolution import TRANSPOSED, stamp
from harness.reference.bugs.transpose_conv import TRANSPOSE_CONV_BUGS
from harness.reference.generate import choices
from harness.reference.generate.single import int32s, single
from harness.reference.generate.stream import Stream
from harness.reference.generate.weights import Weighted, draw_layer, make_parts
from harness.reference.spec import Chooser, Context, Example, OpSpec


def _compute(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """TFLM goes by the stored shape, whatever the first input asks for."""
    if rules.inputs(node, 3, optional=1)[0].data is None and rules.output(node).is_dynamic:
        rules.stored_shape(rules.output(node), tuple(values[0].ravel().tolist()))
    return TRANSPOSED.compute(node, values, context)


class TransposeConvParams(Weighted):
    shape: windows.Image
    filters: windows.Extent = 4
    filter: windows.Pair = (3, 3)
    stride: windows.Pair = (2, 2)
    padding: windows.Padding = "SAME"
    size: windows.Pair | None = None
    """The output's height and width. Without it, the ones that Keras gives."""


def _sizes(length: int, taps: int, stride: int, padding: str) -> range:
    """The lengths that a convolution with this window turns into `length`."""
    first = (length - 1) * stride + (1 if padding == "SAME" else taps)
    return range(first, first + stride)


def _build(params: TransposeConvParams, stream: Stream) -> Example:
    size = params.size or tuple(
        length * stride + (max(0, taps - stride) if params.padding == "VALID" else 0)
        for length, taps, stride in zip(
            params.shape[1:3], params.filter, params.stride, strict=True
        )
    )
    shape = (params.shape[0], *size, params.filters)
    options = windows.options_for(params.padding, params.stride)
    options["fused_activation_function"] = params.activation
    weights = (params.filters, *params.filter, params.shape[3])
    parts = make_parts(params, stream, weights, 0, functools.partial(stamp, options, shape))
    inputs = parts.inputs
    inputs[:2] = int32s(shape), parts.weights, parts.source
    return single("TRANSPOSE_CONV", inputs, [parts.output], "TransposeConvOptions", **options)


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = draw_layer(chooser, int4=False)
    padding, stride = chooser.pick(("SAME", "VALID")), windows.draw_strides(chooser)
    taps = [choices.small(chooser), choices.small(chooser)]
    shape = windows.draw_image(chooser, max(1, budget // math.prod(map(max, stride, taps))))
    size = [
        chooser.pick(_sizes(length, count, step, padding))
        for length, count, step in zip(shape[1:3], taps, stride, strict=True)
    ]
    for_each_filter = max(shape[0] * math.prod(size), math.prod(taps) * shape[3])
    filters = choices.extent(chooser, budget // for_each_filter)
    window = {"filter": taps, "stride": stride, "padding": padding, "size": size}
    return keys | window | {"shape": shape, "filters": filters}


def _macs(node: Node) -> int:
    _, weights, source = rules.inputs(node, 3, optional=1)
    return math.prod(source.shape[:3]) * weights.size


OPS = (
    OpSpec(
        "TRANSPOSE_CONV",
        _compute,
        TransposeConvParams,
        _build,
        _draw,
        numbers.TYPES,
        TRANSPOSED.error_bound,
        _macs,
        TRANSPOSE_CONV_BUGS,
        has_weights=True,
        refuses_uint8=True,
    ),
)
