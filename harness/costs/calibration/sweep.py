"""The layers that are measured: for each kernel path of an operator, enough shapes to fit it."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from harness.core.errors import HilError
from harness.costs.calibration import shapes
from harness.costs.kernels import Kernel, kernel_of
from harness.costs.loops import rounds_of
from harness.costs.terms import candidates
from harness.model.builder import Builder
from harness.model.graph import Graph, Node, Subgraph, Tensor
from harness.reference.generate.alter import Alter, alter
from harness.reference.generate.stream import Stream
from harness.reference.registry import operators
from harness.reference.spec import Example, OpSpec

_WORK = 150_000
_ELEMENTS = 2000
_HELD_OUT_EVERY = 5
# The fuzzer's draws go to extremes, which take other branches than a model's values do.
_EXTREME_KEYS = (
    "values", "other_values", "weights", "scale", "zero_point", "other_scale", "other_zero_point",
    "output_scale", "output_zero_point", "alpha_scale", "alpha_zero_point", "weight_scale",
    "overflow", "cycles_max",
)  # fmt: skip
_TYPE_KEYS = ("dtype", "output_dtype")
_MIDDLES: dict[object, int] = {"int8": 0, "uint8": 128}
_NEED_POSITIVE = ("LOG", "SQRT", "RSQRT")


@dataclass(frozen=True, eq=False)
class SweepPoint:
    """A small model, of which one layer is measured."""

    example: Example
    layer: int
    kernel: Kernel
    is_held_out: bool = False

    @property
    def node(self) -> Node:
        return self.example.graph.main.nodes[self.layer]


def swept_operators() -> list[str]:
    """WHILE comes last, since what its body takes must be known by then."""
    names = [name for name, spec in operators().items() if spec.in_tflm]
    return sorted(names, key=lambda name: name == "WHILE")


def sweep(name: str) -> dict[str, list[SweepPoint]]:
    """By path. The same on every machine. Every fifth is kept to check the fit."""
    spec, stream = operators()[name], Stream(name, 0)
    found: dict[str, list[SweepPoint]] = defaultdict(list)
    is_heavy = name in shapes.DRAWS
    for number in range(1500 if is_heavy else 60 * len(spec.dtypes)):
        try:
            example = _example(spec, stream)
        except (HilError, ValueError):
            continue  # Some keys make sense only with those that were left out.
        layer = [operator.name for operator in example.graph.main.operators].index(name)
        kernel = kernel_of(node := example.graph.main.nodes[layer])
        if name == "WHILE":
            rounds = rounds_of(example.graph, node) or 0
            kernel = replace(kernel, counts={**kernel.counts, "rounds": rounds})
        if len(found[kernel.path]) < _wanted(kernel):
            found[kernel.path].append(SweepPoint(example, layer, kernel))
        is_full = all(len(each) == _wanted(each[0].kernel) for each in found.values())
        if is_full and number > 10 * len(spec.dtypes):
            break
    return {path: _with_held_out(points) for path, points in found.items()}


def _with_held_out(points: list[SweepPoint]) -> list[SweepPoint]:
    held = range(2, len(points), _HELD_OUT_EVERY)
    return [replace(point, is_held_out=place in held) for place, point in enumerate(points)]


def _wanted(kernel: Kernel) -> int:
    terms = len(candidates(kernel.nests))
    if terms < 60:
        return 8 if terms < 6 else 14 if terms < 12 else 20 if terms < 25 else 40
    is_common = not any(word in kernel.path for word in ("int4", "int16", "float32", "computed"))
    return 130 if is_common else 60


def _example(spec: OpSpec, stream: Stream) -> Example:
    if spec.name in ("IF", "WHILE"):
        return _control_flow(spec.name, stream)
    if spec.name in shapes.DRAWS:
        keys = shapes.DRAWS[spec.name](stream, shapes.spread(stream, _WORK / 12, _WORK))
    else:
        keys = _keys(spec, stream, shapes.spread(stream, _ELEMENTS / 10, _ELEMENTS))
    example = spec.build(spec.params.model_validate(keys), stream)
    is_int8 = (keys.get("dtype"), keys.get("weight_dtype")) == ("int8", "int8")
    if spec.name == "FULLY_CONNECTED" and is_int8 and stream.integer(0, 9) == 0:
        return alter(example, Alter(input=1, input_constant=False))
    if spec.name in _NEED_POSITIVE:
        tensor, values = example.graph.inputs[0], example.samples[0][0]
        least = tensor.quantization.zero_point + 1 if tensor.quantization else 0.01
        positive = np.maximum(np.abs(values), least).astype(values.dtype)
        return replace(example, samples=((positive,),))
    return example


def _keys(spec: OpSpec, stream: Stream, elements: int) -> shapes.Keys:
    if spec.name in shapes.SHAPES:
        types = {key: it for key, it in spec.draw(stream, 16).items() if key in _TYPE_KEYS}
        pair = (types["dtype"], types.get("output_dtype"))
        if spec.name == "QUANTIZE" and set(pair) == set(_MIDDLES) and stream.integer(0, 1):
            types |= {"scale": 0.5, "zero_point": _MIDDLES[pair[0]]}
            types |= {"output_scale": 0.5, "output_zero_point": _MIDDLES[pair[1]]}
        return types | shapes.SHAPES[spec.name](stream, elements // 2)
    # Most of the fuzzer's shapes are too small to show what an element costs.
    draws = [spec.draw(stream, elements) for _ in range(3)]
    drawn = max(draws, key=lambda keys: math.prod(keys["shape"]))
    return {key: value for key, value in drawn.items() if key not in _EXTREME_KEYS}


def _control_flow(name: str, stream: Stream) -> Example:
    """Subgraphs that hand their tensors on untouched."""
    carried = [Tensor("int8", (shapes.spread(stream, 1, 500),))] * stream.integer(1, 4)
    values = tuple(np.zeros(tensor.shape, np.int8) for tensor in carried)
    counter, main = Tensor("int32", ()), Builder()
    inputs = [main.input(tensor) for tensor in carried]
    if name == "IF":
        taken = [main.constant(np.array([True])), *inputs]
        branches = {"then_subgraph_index": 1, "else_subgraph_index": 2}
        made = main.operator(name, taken, carried, "IfOptions", **branches)
        places = tuple(range(len(carried)))
        branch = Subgraph(tuple(carried), (), places, places)
        return Example(Graph((main.subgraph(made), branch, branch)), (values,))
    taken = [main.constant(np.array(0, np.int32)), *inputs]
    parts = {"cond_subgraph_index": 1, "body_subgraph_index": 2}
    made = main.operator(name, taken, [counter, *carried], "WhileOptions", **parts)
    condition, body = Builder(), Builder()
    tested, *_ = [condition.input(tensor) for tensor in (counter, *carried)]
    limit = condition.constant(np.array(shapes.spread(stream, 1, 12), np.int32))
    goes_on = condition.operator("LESS", [tested, limit], [Tensor("bool", ())])
    count, *rest = [body.input(tensor) for tensor in (counter, *carried)]
    step = body.constant(np.array(1, np.int32))
    counted = body.operator("ADD", [count, step], [counter], "AddOptions")
    subgraphs = (main.subgraph(made), condition.subgraph(goes_on), body.subgraph([*counted, *rest]))
    return Example(Graph(subgraphs), (values,))
