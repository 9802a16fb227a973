"""Layers that walk their tensors once."""

import itertools
import math
from dataclasses import replace

from harness.costs.kernels.kernel import Describer, Kernel, bytes_of, given, numbers, path
from harness.model.graph import Node, Shape

_LEVELS = ("elements", "rows", "planes", "blocks", "batches")
_AXIS_INPUT = {"SPLIT": 0, "SPLIT_V": 2, "ARG_MAX": 1, "ARG_MIN": 1, "CUMSUM": 1, "REVERSE_V2": 1}
_DATA_INPUT = {"SPLIT": 1, "SELECT_V2": 1, "FILL": 1, "EMBEDDING_LOOKUP": 1}
_IGNORE_LEADING_ONES = ("ADD", "SUB", "MUL", "DIV")
_FINE_SCALE = 3 / 256
"""From this input scale on, HARD_SWISH shifts left with saturation."""

UNARY = (
    "ABS", "CAST", "CEIL", "COS", "DEQUANTIZE", "ELU", "EXP", "EXPAND_DIMS", "FILL", "FLOOR",
    "HARD_SWISH", "LEAKY_RELU", "LOG", "LOGICAL_NOT", "LOGISTIC", "NEG", "QUANTIZE", "RELU",
    "RELU6", "ROUND", "RSQRT", "SIN", "SQRT", "SQUARE", "TANH", "ZEROS_LIKE",
)  # fmt: skip
BINARY = (
    "ADD", "DIV", "EQUAL", "FLOOR_DIV", "FLOOR_MOD", "GREATER", "GREATER_EQUAL", "LESS",
    "LESS_EQUAL", "LOGICAL_AND", "LOGICAL_OR", "MAXIMUM", "MINIMUM", "MUL", "NOT_EQUAL", "PRELU",
    "SQUARED_DIFFERENCE", "SUB",
)  # fmt: skip
BY_ROWS = ("SOFTMAX", "LOG_SOFTMAX", "L2_NORMALIZATION")
REDUCERS = ("MEAN", "SUM", "REDUCE_ALL", "REDUCE_MAX", "REDUCE_MIN")
_COPIES = (
    "ASSIGN_VARIABLE", "CALL_ONCE", "IF", "READ_VARIABLE", "RESHAPE", "SHAPE", "SQUEEZE",
    "VAR_HANDLE", "WHILE",
)  # fmt: skip
"""These treat every type alike."""


def _levels(prefix: str, shape: Shape) -> dict[str, int]:
    """How often each loop of a nest over the shape runs, from the innermost."""
    return {
        f"{prefix}_{name}": math.prod(shape[: max(0, len(shape) - depth)])
        for depth, name in enumerate(_LEVELS)
    }


def types_of(node: Node) -> str:
    source, output = given(node, _DATA_INPUT.get(node.operator.name, 0)), node.outputs[0]
    return source.dtype if source.dtype == output.dtype else f"{source.dtype} to {output.dtype}"


def _each_alone(node: Node, counts: dict[str, int], *variants: str, more: str = "") -> Kernel:
    return Kernel(path(node, types_of(node), *variants), counts, "; ".join([*counts, more]))


def any_operator(node: Node) -> Kernel:
    source, output = given(node, _DATA_INPUT.get(node.operator.name, 0)), node.outputs[0]
    counts = _levels("output", output.shape) | _levels("input", source.shape)
    counts["rank"] = max(len(source.shape), len(output.shape))
    counts["all_inputs"] = sum(tensor.size for tensor in node.inputs if tensor)
    counts["parts"] = len(node.inputs)
    counts["dims"] = 1 + len(output.shape)
    counts["all_outputs"] = sum(tensor.size for tensor in node.outputs)
    kernel = _each_alone(node, counts, more="output_elements rank; input_elements rank")
    return replace(kernel, scratch_buffers=2)


def _rearranged(node: Node) -> Kernel:
    if given(node, 0).size != node.outputs[0].size:
        raise ValueError("TFLM works out this output's shape, and the stored one is another")
    return any_operator(node)


def _unary(node: Node) -> Kernel:
    output = node.outputs[0]
    quantization = given(node, 0).quantization
    variant = ""
    if node.operator.name == "HARD_SWISH" and quantization and quantization.scale < _FINE_SCALE:
        variant = "fine scale"
    elif node.operator.name == "QUANTIZE" and quantization and output.quantization:
        flips = {given(node, 0).dtype, output.dtype} == {"int8", "uint8"}
        shift = abs(quantization.zero_point - output.quantization.zero_point)
        is_alike = quantization.scale == output.quantization.scale and shift == 128
        variant = "same scale" if flips and is_alike else ""
    elif node.operator.name == "DEQUANTIZE" and quantization and len(set(quantization.scales)) > 1:
        variant = "per channel"  # TFLM has no such kernel: it takes the first scale for all.
    counts = {"elements": output.size, "rank": len(output.shape)}
    return Kernel(path(node, types_of(node), variant), counts, "elements; rank")


def _binary(node: Node) -> Kernel:
    first, second, shape = given(node, 0).shape, given(node, 1).shape, node.outputs[0].shape
    size, rank = math.prod(shape), len(shape)
    padded = [(1,) * (rank - len(each)) + each for each in (first, second)]
    is_alike = padded[0] == padded[1] and node.operator.name in _IGNORE_LEADING_ONES
    if first == second or is_alike:
        counts = {"elements": size, "rank": rank, "extended": int(first != second)}
        return Kernel(path(node, types_of(node)), counts, "elements:4; rank; extended")
    # Neighbouring axes that broadcast alike make one loop.
    axes = [((a < n, b < n), n) for a, b, n in zip(*padded, shape, strict=True) if n != 1]
    loops = [
        (fixed, math.prod(n for _, n in group))
        for fixed, group in itertools.groupby(axes, key=lambda axis: axis[0])
    ] or [((False, False), 1)]
    fixed, lengths = loops[-1][0], tuple(length for _, length in loops)
    counts = _levels("output", shape) | {
        "rank": rank,
        "loops": len(loops),
        "runs": math.prod(lengths[:-1]),
        "outer_runs": math.prod(lengths[:-2]) * (len(loops) > 1),
        "first_varies": 0 if fixed[0] else size,
        "second_varies": 0 if fixed[1] else size,
    }
    return _each_alone(node, counts, "broadcast", more="output_elements rank")


def _reduce(node: Node) -> Kernel:
    shape = given(node, 0).shape
    rank = len(shape)
    listed = [axis % max(rank, 1) for axis in numbers(node, 1)]
    axes = list(dict.fromkeys(listed)) or list(range(given(node, 1).size))
    counts = {
        "inputs": math.prod(shape),
        "outputs": node.outputs[0].size,
        "rank": rank,
        "axes": len(axes),
        "kept": max(0, rank - len(axes)),
        # For each element, each axis is looked for among those to reduce.
        "lookups": sum(axes.index(n) + 1 if n in axes else len(axes) for n in range(rank)),
        "carries": sum(math.prod(shape[:n]) for n in range(1, rank)),
        "lines": math.prod(shape[:2]) * math.prod(shape[3:]),
        "listed": given(node, 1).size,
    }
    is_spatial = rank == 4 and sorted(listed) == [1, 2] and node.operator.name == "MEAN"
    variants = ["spatial", "keeping dims" if node.options.get("keep_dims") else ""] * is_spatial
    nests = "inputs rank; inputs axes; inputs kept; inputs lookups; carries; outputs; lines"
    has_sums = node.operator.name in ("MEAN", "SUM") and given(node, 0).dtype != "float32"
    return Kernel(path(node, types_of(node), *variants), counts, nests, 2 + has_sums)


def _by_rows(node: Node) -> Kernel:
    *outer, depth = given(node, 0).shape
    counts = {"rows": math.prod(outer), "depth": depth}
    return Kernel(path(node, types_of(node)), counts, "rows depth:4,^16")


def _along_axis(node: Node) -> Kernel:
    name = node.operator.name
    whole = node.outputs[0] if name in ("CONCATENATION", "PACK") else None
    whole = whole or given(node, _DATA_INPUT.get(name, 0))
    axes = numbers(node, _AXIS_INPUT[name]) if name in _AXIS_INPUT else [node.options["axis"]]
    axes = [axis % len(whole.shape) for axis in axes] or [len(whole.shape) - 1]
    counts = {
        "elements": whole.size,
        "outputs": sum(tensor.size for tensor in node.outputs),
        "outer": math.prod(whole.shape[: min(axes)]),
        "slices": math.prod(whole.shape[: max(axes) + 1]),
        "parts": len(node.inputs if name in ("CONCATENATION", "PACK") else node.outputs),
        "rank": len(whole.shape),
    }
    if name == "GATHER":
        counts |= {"parts": given(node, 1).size, "dims": 1 + len(node.outputs[0].shape)}
    return _each_alone(node, counts, more="outer parts; parts rank")


def _pad(node: Node) -> Kernel:
    source, output = given(node, 0), node.outputs[0]
    counts = _levels("output", output.shape) | _levels("input", source.shape)
    counts["padding"] = output.size - source.size
    counts["padded_rows"] = counts["input_rows"] * (source.shape[-1:] != output.shape[-1:])
    return _each_alone(node, counts)


def _transpose(node: Node) -> Kernel:
    source, order = given(node, 0), numbers(node, 1)
    counts = _levels("output", node.outputs[0].shape) | _levels("input", source.shape)
    counts["rank"] = len(order)
    is_matrix = len(order) == 2 or (len(order) == 4 and order[:2] == [0, 1])
    variant = "last two axes" if is_matrix and source.dtype == "int8" else ""
    return _each_alone(node, counts, variant)


def _strided_slice(node: Node) -> Kernel:
    counts = _levels("output", node.outputs[0].shape)
    rank, shrunk = len(given(node, 0).shape), node.options.get("shrink_axis_mask", 0)
    lengths = iter(node.outputs[0].shape)
    walked = tuple(1 if shrunk >> axis & 1 else next(lengths, 1) for axis in range(rank))
    counts |= _levels("output", walked) | {"rank": rank}
    counts["strided"] = counts["output_elements"] * (numbers(node, 3)[-1:] != [1])
    return _each_alone(node, counts)


def _select(node: Node) -> Kernel:
    output = node.outputs[0]
    is_alike = all(tensor and tensor.shape == output.shape for tensor in node.inputs)
    counts = _levels("output", output.shape) | {"rank": len(output.shape)}
    return _each_alone(node, counts, "" if is_alike else "broadcast")


def _copy(node: Node) -> Kernel:
    name = node.operator.name
    moved = node.inputs[1:] if name == "ASSIGN_VARIABLE" else node.outputs
    counts = {"bytes": sum(bytes_of(tensor) for tensor in moved if tensor), "tensors": len(moved)}
    counts["rank"] = sum(len(tensor.shape) for tensor in moved if tensor)
    if name == "WHILE":
        return Kernel(name, counts, "rounds bytes; rounds tensors")
    return Kernel(name, counts, "bytes; tensors; rank")


DESCRIBERS: dict[str, Describer] = {
    **dict.fromkeys(UNARY, _unary),
    **dict.fromkeys(BINARY, _binary),
    **dict.fromkeys(REDUCERS, _reduce),
    **dict.fromkeys(_COPIES, _copy),
    **dict.fromkeys(BY_ROWS, _by_rows),
    **dict.fromkeys((*_AXIS_INPUT, "CONCATENATION", "PACK", "UNPACK", "GATHER"), _along_axis),
    **dict.fromkeys(("PAD", "PADV2"), _pad),
    **dict.fromkeys(("DEPTH_TO_SPACE", "SPACE_TO_DEPTH"), _rearranged),
    "TRANSPOSE": _transpose,
    "STRIDED_SLICE": _strided_slice,
    "SELECT_V2": _select,
}
