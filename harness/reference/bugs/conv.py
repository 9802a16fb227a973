"""The known bugs of CMSIS-NN in CONV_2D and DEPTHWISE_CONV_2D."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic.convolution import CONV, DEPTHWISE, convolve
from harness.reference.spec import Context, KnownBug, Reproducer

_NARROW_COLUMNS = 512
"""How many int16 products CMSIS-NN sums in 32 bits, before it goes on in 64."""


def _groups(node: Node) -> int:
    source, weights = rules.inputs(node, 2, optional=1)
    return source.shape[-1] // weights.shape[-1]


def _lacks_bias(node: Node, dtype: str) -> bool:
    return node.outputs[0].dtype == dtype and rules.optional_input(node, 2) is None


def _after_first_group(node: Node, values: Sequence[Array]) -> Array:
    shape = node.outputs[0].shape
    return np.broadcast_to(np.arange(shape[-1]) >= shape[-1] // _groups(node), shape)


def _is_deep_int16(node: Node) -> bool:
    source, weights = rules.inputs(node, 2, optional=1)
    bias = rules.optional_input(node, 2)
    is_wide = source.dtype == "int16" and bias is not None and bias.dtype == "int64"
    return is_wide and _depth(weights) > _NARROW_COLUMNS


def _depth(weights: Tensor) -> int:
    return math.prod(weights.shape[1:])


def _pixels(node: Node) -> int:
    return math.prod(node.outputs[0].shape[1:3])


def _last_pixel_in_32_bits(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    def sums(node: Node, image: Array, weights: Array) -> Array:
        exact = convolve(node.options, image, weights)
        exact[:, -1, -1] = exact[:, -1, -1].astype(np.int64).astype(np.int32)
        return exact

    return replace(CONV, sums=sums).compute(node, values, context)


def _is_deep_without_bias(node: Node) -> bool:
    weights = rules.inputs(node, 2, optional=1)[1]
    return _lacks_bias(node, "int16") and _depth(weights) >= _NARROW_COLUMNS


def _all_in_32_bits(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    def sums(node: Node, image: Array, weights: Array) -> Array:
        return convolve(node.options, image, weights).astype(np.int64).astype(np.int32)

    narrow = bugs.with_options(node, quantized_bias_type="int32")
    return replace(CONV, sums=sums).compute(narrow, values, context)


def _miscounts_columns(node: Node) -> bool:
    weights = rules.inputs(node, 2, optional=1)[1]
    return _is_deep_int16(node) and weights.shape[0] % 2 == 1 and _depth(weights) % 4 != 0


def _last_filter_of_paired_pixels(node: Node, values: Sequence[Array]) -> Array:
    shape = node.outputs[0].shape
    wrong = np.zeros((shape[0], _pixels(node), shape[3]), bool)
    wrong[:, : _pixels(node) // 2 * 2, -1] = True
    return wrong.reshape(shape)


def _row_padding(node: Node) -> int:
    """The padding of both sides, if the int8 kernel for a single row runs, and otherwise 0."""
    source, weights = rules.inputs(node, 2, optional=1)
    stride, dilation = (node.options.get(key, 1) for key in ("stride_w", "dilation_w_factor"))
    is_row = source.shape[1] == weights.shape[1] == dilation == _groups(node) == 1
    is_int8 = source.dtype == weights.dtype == "int8"
    if not (is_row and is_int8 and weights.shape[2] > 1 and stride * source.shape[3] % 4 == 0):
        return 0
    return int((node.outputs[0].shape[2] - 1) * stride + weights.shape[2] - source.shape[2])


def _misplaces_right_padding(node: Node) -> bool:
    padding, stride = _row_padding(node), node.options.get("stride_w", 1)
    return bool(padding == -1 or (padding > 1 and padding % 2 == 1 and stride > 1))


def _end_of_row(node: Node, values: Sequence[Array]) -> Array:
    shape = node.outputs[0].shape
    count = max(1, math.ceil((_row_padding(node) + 1) / 2 / node.options.get("stride_w", 1)))
    return np.broadcast_to(np.arange(shape[2])[:, None] >= shape[2] - count, shape)


def _is_plain_depthwise(node: Node) -> bool:
    """One image with a multiplier and a dilation of 1 has a kernel of its own."""
    source, _ = rules.inputs(node, 2, optional=1)
    keys = ("depth_multiplier", "dilation_h_factor", "dilation_w_factor")
    return bool(max(source.shape[0], *(node.options.get(key, 1) for key in keys)) == 1)


def _has_odd_int4_channels(node: Node) -> bool:
    source, weights = rules.inputs(node, 2, optional=1)
    is_odd = weights.dtype == "int4" and source.shape[-1] % 2 == 1
    return is_odd and math.prod(weights.shape[1:3]) > 1 and not _is_plain_depthwise(node)


def _unpacks_int4_lanes(node: Node) -> bool:
    weights = rules.inputs(node, 2, optional=1)[1]
    return weights.dtype == "int4" and weights.shape[-1] > 1 and _is_plain_depthwise(node)


def _with_low_nibbles(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """In each tap that starts on a whole byte, an odd channel has the weight of the one before."""
    places = np.arange(values[1].size).reshape(values[1].shape)
    is_lost = (places % 2 == 1) & (np.arange(values[1].shape[-1]) % 2 == 1)
    weights = values[1].ravel()[places - is_lost]
    return DEPTHWISE.compute(node, [values[0], weights, *values[2:]], replace(context, cache={}))


_UNSCALED = {"scale": 1, "zero_point": 0, "weight_scale": 1, "bias": "none", "output_scale": 1}


def _ignores_groups(**types: str) -> Reproducer:
    """The first filter then sums both groups' inputs."""
    keys = {"shape": [1, 1, 1, 4], "values": [10], "filter": 1, "filters": 2, "groups": 2}
    return Reproducer(
        _UNSCALED | keys | types | {"weights": [1], "output_zero_point": 0},
        lambda right, got: bool(got.flat[0] == 2 * right.flat[0]),
    )


_ODD_INT4_CHANNELS = KnownBug(
    "cmsis-depthwise-int4-odd-channels",
    "cmsis-nn",
    ("wrong-value",),
    "with an odd number of channels, and a batch, a multiplier or a dilation above 1, it takes "
    "int4 weights from the wrong places",
    _has_odd_int4_channels,
    seen=bugs.WITH_CMSIS_NN,
    reproducer=Reproducer(
        _UNSCALED
        | {"shape": [1, 1, 2, 1], "values": [0, 1], "filter": [1, 2], "padding": "VALID"}
        | {"depth_multiplier": 2, "weight_dtype": "int4", "weights": [1, 2, 3, 4]},
        lambda right, got: bool(got.flat[0] == right.flat[0] - 1),
    ),
)
_INT4_LANES = KnownBug(
    "cmsis-depthwise-int4-helium",
    "cmsis-nn",
    ("wrong-value",),
    "with Helium, GCC 12.2 compiles the constant predicate that unpacks int4 weights as all lanes, "
    "so odd channels get the weights of even ones",
    _unpacks_int4_lanes,
    predict=_with_low_nibbles,
    seen=bugs.WITH_HELIUM,
    helium=True,
)
DEPTHWISE_BUGS = (_ODD_INT4_CHANNELS, _INT4_LANES)
CONV_BUGS = (
    KnownBug(
        "cmsis-conv-row-end",
        "cmsis-nn",
        ("wrong-value",),
        "with Helium, the kernel for a single row misplaces its last windows when it has a stride "
        "and uneven padding, or leaves one column over",
        _misplaces_right_padding,
        _end_of_row,
        seen=bugs.WITH_HELIUM,
        helium=True,
        reproducer=Reproducer(
            _UNSCALED
            | {"shape": [1, 1, 5, 2], "values": [1, 1, 2, 2, 4, 4, 8, 8, 16, 16], "weights": [1]}
            | {"filter": [1, 2], "stride": [1, 2], "padding": "VALID", "filters": 1}
            | {"output_zero_point": 0},
            lambda right, got: bool(got.flat[0] == right.flat[0] and got.flat[1] != right.flat[1]),
        ),
    ),
    KnownBug(
        "cmsis-conv-row-unwritten",
        "cmsis-nn",
        ("wrong-value",),
        "with Helium, the kernel for a single row gives up if the stride leaves two or more "
        "columns over, but TFLM drops the error and leaves the output unwritten",
        lambda node: _row_padding(node) < -1,
        predict=lambda node, _, context: [context.unwritten(node.outputs[0].shape, "int8")],
        seen=bugs.WITH_HELIUM,
        helium=True,
    ),
    KnownBug(
        "cmsis-conv-int16-last-pixel",
        "cmsis-nn",
        ("wrong-value",),
        "without Helium, the int16 kernel sums the last of an odd number of pixels in 32 bits, "
        "which can overflow with more than 512 weights in a filter",
        lambda node: _is_deep_int16(node) and _pixels(node) % 2 == 1,
        predict=_last_pixel_in_32_bits,
        helium=False,
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-conv-int16-last-filter",
        "cmsis-nn",
        ("wrong-value",),
        "with the DSP extension, the int16 kernel reads up to 3 weights past the last of an odd "
        "number of filters, if each has more than 512 and no multiple of 4",
        _miscounts_columns,
        _last_filter_of_paired_pixels,
        helium=False,
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-conv-int16-groups",
        "cmsis-nn",
        ("wrong-value", "crash"),
        "the int16 kernel knows no groups, and reads each filter as deep as the input",
        lambda node: node.outputs[0].dtype == "int16" and _groups(node) > 1,
        reproducer=_ignores_groups(dtype="int16"),
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-conv-int4-groups",
        "cmsis-nn",
        ("wrong-value", "crash"),
        "the int4 kernel knows no groups, and reads each filter as deep as the input",
        lambda node: rules.inputs(node, 2, optional=1)[1].dtype == "int4" and _groups(node) > 1,
        seen=bugs.WITH_CMSIS_NN,
        reproducer=_ignores_groups(weight_dtype="int4"),
    ),
    KnownBug(
        "cmsis-conv-groups-without-bias",
        "cmsis-nn",
        ("wrong-value", "crash"),
        "it advances the null pointer of an absent bias after each group, and then reads from it",
        lambda node: _lacks_bias(node, "int8") and _groups(node) > 1,
        _after_first_group,
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-conv-int16-without-bias",
        "cmsis-nn",
        ("wrong-value",),
        "without a bias it rounds as for a 32-bit accumulator, where the reference kernel has 64",
        lambda node: _lacks_bias(node, "int16"),
        max_error=2,
        seen=bugs.WITH_CMSIS_NN,
    ),
    KnownBug(
        "cmsis-conv-int16-overflows-without-bias",
        "cmsis-nn",
        ("wrong-value",),
        "without a bias it sums in 32 bits, which can overflow from 512 weights in a filter",
        _is_deep_without_bias,
        predict=_all_in_32_bits,
        seen=bugs.WITH_CMSIS_NN,
    ),
)
