"""BATCH_MATMUL: products of matrices in the last two axes, with broadcasting over the others."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from harness.model.graph import Array, Node
from harness.reference import bugs, rules
from harness.reference.arithmetic import broadcast, numbers
from harness.reference.arithmetic.fixedpoint import Multiplier
from harness.reference.generate import calibrate, choices, pairs
from harness.reference.generate.params import Dims
from harness.reference.generate.single import maybe_constant, single, with_shape
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, ErrorBound, Example, Invalid, KnownBug, OpSpec


def _product(options: Mapping[str, Any], left: Array, right: Array) -> Array:
    """In float64, which holds every integer sum exactly and lets BLAS do the work."""
    rules.require(min(left.ndim, right.ndim) >= 2, "an input has a rank below 2")
    left = left.swapaxes(-1, -2) if options.get("adj_x") else left
    right = right.swapaxes(-1, -2) if options.get("adj_y") else right
    columns, rows = left.shape[-1], right.shape[-2]
    rules.require(columns == rows, f"a matrix of {columns} columns meets one of {rows} rows")
    broadcast.common_shape(left.shape[:-2], right.shape[:-2])
    return np.asarray(left.astype(np.float64) @ right.astype(np.float64))


def _compute(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    (left, right), result = rules.inputs(node, 2), rules.output(node)
    rules.cover(left.dtype == right.dtype == result.dtype, f"{left} times {right} giving {result}")
    rules.covered_type(left, numbers.TYPES)
    if left.dtype == "float32":
        return [_product(node.options, *values).astype(np.float32)]
    numbers.require_symmetric_int16(left, right, result)
    steps = numbers.steps(values[0], left), numbers.steps(values[1], right)
    sums = _product(node.options, *steps).astype(np.int64)
    unit = numbers.precision(node, context)(numbers.scale(left) * numbers.scale(right))
    multiplier = Multiplier.of(float(unit) / numbers.scale(result))
    if left.dtype == "int16":
        return [numbers.store(multiplier.apply_wide(sums), result)]
    return [numbers.store(multiplier.apply(sums, context.rounding), result)]


def _depth(node: Node) -> int:
    return rules.inputs(node, 2)[0].shape[-2 if node.options.get("adj_x") else -1]


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    return numbers.sum_error(_product(node.options, *map(np.abs, values)), _depth(node) + 1)


class MatMulParams(pairs.ScaledPairParams):
    other_shape: Dims
    adj_x: bool = False
    """The first input's matrices are stored transposed."""
    adj_y: bool = False


def _build(params: MatMulParams, stream: Stream) -> Example:
    left, right = params.inputs(stream)
    options = {"adj_x": params.adj_x, "adj_y": params.adj_y}
    steps = [numbers.steps_if_quantized(values, tensor) for tensor, values in (left, right)]
    unit = math.prod(pairs.scales(left, right))
    try:
        output = params.fitted_output(_product(options, *steps) * unit, stream, unit / 16)
    except Invalid:
        output = with_shape(left[0], params.shape)
    inputs = [left, maybe_constant(right, params.other_constant)]
    return single("BATCH_MATMUL", inputs, [output], "BatchMatMulOptions", **options)


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    dtype = chooser.pick(numbers.TYPES)
    keys = calibrate.draw_numbers(chooser, dtype)
    keys |= calibrate.draw_output(chooser, keys)
    if ties := calibrate.draw_ties(chooser, dtype, "other_scale"):
        keys |= ties | {"other_zero_point": 0}
    batches = [
        choices.small(chooser, 2 if budget > 64 else 1) for _ in range(chooser.integer(0, 3))
    ]
    room = budget // math.prod(batches)
    depth = choices.extent(chooser, room)
    rows = choices.small(chooser, room // depth)
    columns = choices.extent(chooser, min(room // max(depth, rows), 20))
    adj_x, adj_y = choices.flag(chooser), choices.flag(chooser)
    left, right = (
        choices.broadcastable(chooser, batches) if choices.flag(chooser) else batches for _ in "xy"
    )
    return keys | {
        "shape": left + ([depth, rows] if adj_x else [rows, depth]),
        "other_shape": right + ([columns, depth] if adj_y else [depth, columns]),
        "other_constant": choices.flag(chooser),
        "adj_x": adj_x,
        "adj_y": adj_y,
    }


OPS = (
    OpSpec(
        "BATCH_MATMUL",
        _compute,
        MatMulParams,
        _build,
        _draw,
        numbers.TYPES,
        ErrorBound("each of n products is rounded at most n + 1 times, in any order", _error),
        ratio_probe={
            "values": [15],
            "scale": 0.092,
            "other_shape": [1, 1],
            "other_values": [1],
            "other_scale": 0.7,
            "other_zero_point": 0,
            "output_scale": 0.084,
        },
        resizes_output=True,
        macs=lambda node: node.outputs[0].size * _depth(node),
        known_bugs=(
            bugs.rank_limit("BATCH_MATMUL", 5),
            KnownBug(
                "cmsis-batch-matmul-rank-5",
                "cmsis-nn",
                ("refusal",),
                "with CMSIS-NN, BATCH_MATMUL takes no rank above 4, whatever the type",
                lambda node: len(node.outputs[0].shape) > 4,
                seen=bugs.WITH_CMSIS_NN,
            ),
        ),
    ),
)
