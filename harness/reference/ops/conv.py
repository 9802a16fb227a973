"""CONV_2D and DEPTHWISE_CONV_2D: a weighted sum under a sliding window."""

import functools
import math
from typing import Any

from harness.model.graph import Node
from harness.reference import rules
from harness.reference.arithmetic import numbers, windows
from harness.reference.arithmetic.convolution import CONV, DEPTHWISE, convolve, convolve_depthwise
from harness.reference.bugs.conv import CONV_BUGS, DEPTHWISE_BUGS
from harness.reference.generate import choices
from harness.reference.generate.single import single
from harness.reference.generate.stream import Stream
from harness.reference.generate.weights import Weighted, draw_layer, make_parts
from harness.reference.spec import Chooser, Example, OpSpec


class _WindowParams(Weighted):
    shape: windows.Image
    filter: windows.Pair = (3, 3)
    stride: windows.Pair = (1, 1)
    dilation: windows.Pair = (1, 1)
    padding: windows.Padding = "SAME"

    @property
    def options(self) -> dict[str, Any]:
        window = windows.options_for(self.padding, self.stride, self.dilation)
        return window | {"fused_activation_function": self.activation}


class ConvParams(_WindowParams):
    filters: windows.Extent = 4
    groups: windows.Extent = 1


class DepthwiseParams(_WindowParams):
    depth_multiplier: windows.Extent = 1


def _build(params: ConvParams, stream: Stream) -> Example:
    shape = (params.filters, *params.filter, -(-params.shape[3] // params.groups))
    parts = make_parts(params, stream, shape, 0, functools.partial(convolve, params.options))
    return single("CONV_2D", parts.inputs, [parts.output], "Conv2DOptions", **params.options)


def _build_depthwise(params: DepthwiseParams, stream: Stream) -> Example:
    options = params.options | {"depth_multiplier": params.depth_multiplier}
    shape = (1, *params.filter, params.shape[3] * params.depth_multiplier)
    parts = make_parts(params, stream, shape, 3, functools.partial(convolve_depthwise, options))
    return single(
        "DEPTHWISE_CONV_2D", parts.inputs, [parts.output], "DepthwiseConv2DOptions", **options
    )


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = draw_layer(chooser, int32_bias=True)
    shape = windows.draw_image(chooser, budget)
    if choices.rarely(chooser):
        # Deep filters, or many of them.
        pixels, taps = choices.small(chooser, 3), choices.small(chooser, 3)
        large = choices.large(chooser, budget // 3)
        depth, filters = chooser.pick(((large // taps, choices.small(chooser, 3)), (1, large // 4)))
        return keys | {"shape": [1, pixels, 1, depth], "filter": [taps, 1], "filters": filters}
    window = windows.draw_window(chooser, shape, dilated=True)
    groups = chooser.pick([n for n in (1, 1, 1, 1, 2, 3) if shape[3] % n == 0])
    for_each_filter = max(math.prod(shape[:3]), math.prod(window["filter"]) * shape[3])
    filters = groups * choices.extent(chooser, budget // (groups * for_each_filter))
    return keys | window | {"shape": shape, "filters": filters, "groups": groups}


def _draw_depthwise(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = draw_layer(chooser)
    shape = windows.draw_image(chooser, budget)
    window = windows.draw_window(chooser, shape, dilated=True)
    for_each_copy = max(math.prod(shape), math.prod(window["filter"]) * shape[3])
    copies = max(1, min(chooser.pick((1, 1, 1, 2, 3, 4, 8, 9)), budget // for_each_copy))
    return keys | window | {"shape": shape, "depth_multiplier": copies}


def _macs(node: Node) -> int:
    """Every weight is used once at each stop of the window, padding included."""
    weights = rules.inputs(node, 2, optional=1)[1]
    return math.prod(node.outputs[0].shape[:3]) * weights.size


OPS = (
    OpSpec(
        "CONV_2D",
        CONV.compute,
        ConvParams,
        _build,
        _draw,
        numbers.TYPES,
        CONV.error_bound,
        _macs,
        CONV_BUGS,
        has_weights=True,
        refuses_uint8=True,
    ),
    OpSpec(
        "DEPTHWISE_CONV_2D",
        DEPTHWISE.compute,
        DepthwiseParams,
        _build_depthwise,
        _draw_depthwise,
        numbers.TYPES,
        DEPTHWISE.error_bound,
        _macs,
        DEPTHWISE_BUGS,
        has_weights=True,
        refuses_uint8=True,
    ),
)
