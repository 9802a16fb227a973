"""Find, for each layer of a quantized model, the layer of the float model that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from harness.cases.task import FloatModel
from harness.model.graph import Array, Graph, Operator, Tensor

_CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")


@dataclass(frozen=True, eq=False)
class LayerPairs:
    layers: Mapping[int, int]
    """From the place of a quantized model's operator to that of the float model's."""
    tensors: Mapping[int, int]
    """The same for tensors. A conversion's output has the tensor of its input."""
    likeness: Mapping[int, float]
    """For a layer with weights: their cosine similarity to the float ones."""


def dequantized(values: Array, tensor: Tensor) -> Array:
    """With one scale, or one for each slice."""
    if not (found := tensor.quantization) or "int" not in tensor.dtype:
        return values.astype(np.float64)
    axis = min(found.axis, values.ndim - 1)
    shape = [-1 if n == axis else 1 for n in range(values.ndim)]
    scales, zeros = (np.reshape(each, shape) for each in (found.scales, found.zero_points))
    return np.asarray((values.astype(np.float64) - zeros) * scales)


def weights_of(graph: Graph, operator: Operator) -> dict[int, Tensor]:
    """The quantized constants that it takes, by their place among its inputs."""
    taken = {n: graph.main.tensors[i] for n, i in enumerate(operator.inputs) if i >= 0}
    return {n: t for n, t in taken.items() if t.data is not None and t.quantization}


def pair_layers(
    graph: Graph, original: FloatModel, ours: Mapping[int, Array], theirs: Mapping[int, Array]
) -> LayerPairs:
    """`ours` and `theirs` have each model's tensors from one invoke.

    Converters rename tensors, add conversions and order branches as they like. So a layer goes by
    its operator and shape, then by its weights, then by where its inputs come from, then by name.
    """
    main, other = graph.main, original.graph.main
    tensors = {
        i: other.inputs[place] for i, place in zip(main.inputs, original.inputs, strict=True)
    }
    layers: dict[int, int] = {}
    likeness: dict[int, float] = {}
    free = {n: op for n, op in enumerate(other.operators) if op.outputs}
    for position, operator in enumerate(main.operators):
        if not operator.outputs:
            continue
        if operator.name in _CONVERSIONS:
            if operator.inputs[0] in tensors:
                tensors[operator.outputs[0]] = tensors[operator.inputs[0]]
            continue
        made, weights, ranked = operator.outputs[0], weights_of(graph, operator), []
        for place, candidate in free.items():
            kind = candidate.name, len(candidate.outputs), theirs[candidate.outputs[0]].shape
            if kind == (operator.name, len(operator.outputs), ours[made].shape):
                cosine = _cosine(weights, candidate, theirs)
                fed = sum(tensors.get(i) in candidate.inputs for i in operator.inputs)
                is_named = other.tensors[candidate.outputs[0]].name == main.tensors[made].name
                ranked.append((cosine > 0.95, fed, is_named, cosine, -place))
        if ranked:
            *_, cosine, place = max(ranked)
            layers[position] = -place
            tensors.update(zip(operator.outputs, free.pop(-place).outputs, strict=True))
            if weights:
                likeness[position] = cosine
    return LayerPairs(layers, tensors, likeness)


def _cosine(
    weights: Mapping[int, Tensor], candidate: Operator, theirs: Mapping[int, Array]
) -> float:
    """Of the largest constant. It is 0 where there is none to compare."""
    if not weights:
        return 0.0
    place, tensor = max(weights.items(), key=lambda item: item[1].size)
    other = theirs.get(candidate.inputs[place]) if place < len(candidate.inputs) else None
    if tensor.data is None or other is None or other.size != tensor.size:
        return 0.0
    a, b = dequantized(tensor.data, tensor).ravel(), other.astype(np.float64).ravel()
    length = float(np.linalg.norm(a) * np.linalg.norm(b))
    return float(a @ b) / length if length else float(not (a.any() or b.any()))
