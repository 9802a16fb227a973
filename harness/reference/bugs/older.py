"""The known bugs of older TFLMs, most of which were by design.

Vendors still ship them. Each is written out in full, so that it explains its own values and no
others. The dates are those on which upstream changed.
"""

from collections.abc import Callable, Sequence

import numpy as np

from harness.model.graph import Array, Node, Quantization
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers
from harness.reference.arithmetic.fixedpoint import Multiplier, round_half_away
from harness.reference.registry import operators
from harness.reference.spec import Computation, Context, KnownBug


def _older(
    name: str, until: str, how: str, applies: Callable[[Node], bool], predict: Computation
) -> KnownBug:
    seen, fixed = f"TFLM before {until}", f"TFLM of {until}"
    return KnownBug(
        name, "any", ("wrong-value",), how, applies, predict=predict, seen=seen, fixed=fixed
    )


def _sums(node: Node, values: Sequence[Array]) -> tuple[Array, int]:
    """The sums of the stored values, and the number of terms in each."""
    axes = tuple({axis % values[0].ndim for axis in values[1].ravel().tolist() if values[0].ndim})
    sums = values[0].sum(axes, np.int64, keepdims=node.options.get("keep_dims", False))
    return np.asarray(sums), values[0].size // sums.size


def _quantizations(node: Node) -> tuple[Quantization, Quantization]:
    source = rules.inputs(node, 2)[0]
    return numbers.quantization(source), numbers.quantization(rules.output(node))


def _is_over_an_image(node: Node) -> bool:
    source, axes = rules.inputs(node, 2)
    is_spatial = axes.data is not None and sorted(axes.data.ravel().tolist()) == [1, 2]
    keeps_dims = bool(node.options.get("keep_dims"))
    return bugs.is_quantized(node) and len(source.shape) == 4 and is_spatial and keeps_dims


def _is_rescaled(node: Node) -> bool:
    return len(set(_quantizations(node))) == 2


def _rescale_then_divide(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (sums, count), (given, made) = _sums(node, values), _quantizations(node)
    multiplier = Multiplier.of(given.scale / made.scale)
    scaled = multiplier.apply(sums - count * given.zero_point, context.rounding)
    return [numbers.store(round_half_away(scaled / count).astype(np.int64), rules.output(node))]


def _truncate(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    sums, count = _sums(node, values)
    return [np.asarray(np.trunc(sums / count), values[0].dtype)]


def _in_float32(node: Node, values: Sequence[Array], _: Context) -> list[Array]:
    (sums, count), (given, made) = _sums(node, values), _quantizations(node)
    scale = np.float32(given.scale) / np.float32(made.scale)
    offset, dtype = np.float32(-given.zero_point) * scale, rules.output(node).dtype
    if node.operator.name == "SUM":
        steps = round_half_away(sums.astype(np.float32) * scale + offset * np.float32(count))
        return [np.asarray(steps.astype(np.int64) + made.zero_point).astype(dtype)]
    steps = round_half_away(sums.astype(np.float32) / np.float32(count) * scale + offset)
    return [numbers.store(steps.astype(np.int64), rules.output(node))]


def _as_reference(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    return operators()[node.operator.name].compute(node, values, context)


def _ignoring(name: str, option: str, neutral: object, until: str) -> KnownBug:
    def compute(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
        return _as_reference(bugs.with_options(node, **{option: neutral}), values, context)

    def applies(node: Node) -> bool:
        return bool(node.options.get(option, neutral) != neutral)

    return _older(name, until, f"the kernel ignores {option}", applies, compute)


def _has_weights_per_channel(node: Node) -> bool:
    quantization = rules.inputs(node, 2, optional=1)[1].quantization
    return quantization is not None and len(quantization.scales) > 1


MEAN = (
    _older(
        "mean-rescales-first",
        "2022-11-17",
        "over height and width, the sum is rescaled first, and divided afterwards",
        _is_over_an_image,
        _rescale_then_divide,
    ),
    _older(
        "mean-truncates",
        "2023-04-18",
        "MEAN rounds towards zero where input and output have the same scale and zero point",
        lambda node: bugs.is_quantized(node) and not _is_rescaled(node),
        _truncate,
    ),
    _older(
        "mean-in-float32",
        "2023-03-01",
        "MEAN rescales in float32",
        lambda node: bugs.is_quantized(node) and _is_rescaled(node),
        _in_float32,
    ),
)
"""Where several apply to one operator, the first one counts."""
SUM = _older(
    "sum-in-float32",
    "2023-03-01",
    "SUM rescales in float32, and does not saturate",
    bugs.is_quantized,
    _in_float32,
)
FULLY_CONNECTED = _older(
    "dense-first-scale",
    "2024-05-29",
    "the first scale of per-channel weights is taken for all channels",
    _has_weights_per_channel,
    lambda node, values, context: _as_reference(bugs.with_first_scales(node), values, context),
)
RESIZE_NEAREST_NEIGHBOR = _ignoring(
    "resize-nearest-ignores-half-pixel", "half_pixel_centers", False, "2026-02-10"
)
TRANSPOSE_CONV = _ignoring(
    "transpose-conv-ignores-activation", "fused_activation_function", "NONE", "2026-02-10"
)
