"""Find where a model depends on shapes or constants that exist only at run time.

TFLM plans all memory from the shapes in the file, and never changes them.
"""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from harness.core.errors import HilError
from harness.model import schema
from harness.model.graph import ABSENT, Array, Graph, Node, Shape, Subgraph, Tensor
from harness.reference.interpreter import Interpreter, TensorId
from harness.reference.registry import operators
from harness.reference.spec import NotCovered


@dataclass(frozen=True)
class Survey:
    """What the reference met while it ran some samples."""

    wrong_shapes: dict[TensorId, list[Shape]]
    """The real shapes of tensors whose stored shape misleads TFLM, the earliest first."""
    late_constants: dict[TensorId, tuple[str, str]]


def survey(graph: Graph, samples: Iterable[Sequence[Array]]) -> Survey:
    """Run the samples. What the reference cannot compute gives zeros, if no shape can follow."""
    try:
        interpreter = Interpreter(graph, stand_in=_zeros)
    except NotCovered:
        return Survey({}, {})
    # What was found before any trouble holds, and may be its cause.
    with contextlib.suppress(HilError, IndexError, ValueError):
        for inputs in samples:
            interpreter.trace(inputs)
            if any(_misleads(graph, at, real) for at, real in interpreter.shapes.items()):
                break
    wrong = {at: real for at, real in interpreter.shapes.items() if _misleads(graph, at, real)}
    return Survey(wrong, interpreter.late_constants)


def _zeros(node: Node) -> list[Array]:
    for tensor in node.outputs:
        is_plain = tensor.dtype in schema.NUMPY_TYPES and -1 not in (tensor.signature or ())[1:]
        if not is_plain or is_index(tensor) or tensor.dtype == "bool":
            raise NotCovered(f"what follows may depend on {tensor}")
    return [np.zeros(tensor.shape, tensor.dtype) for tensor in node.outputs]


def is_index(tensor: Tensor) -> bool:
    return tensor.dtype in ("int32", "int64") and tensor.quantization is None


def differ_in_rank_only(stored: Shape, real: Shape) -> bool:
    """Older converters add or leave out axes of length 1, which changes no element's place."""
    lengths = [[length for length in shape if length != 1] for shape in (stored, real)]
    return len(stored) != len(real) and lengths[0] == lengths[1]


def _misleads(graph: Graph, at: TensorId, real: Sequence[Shape]) -> bool:
    subgraph = graph.subgraphs[at[0]]
    stored = subgraph.tensors[at[1]].shape
    if all(shape == stored or differ_in_rank_only(stored, shape) for shape in real):
        return False
    position = writer(subgraph, at[1])
    spec = None if position is None else operators().get(subgraph.operators[position].name)
    return len(real) > 1 or not (spec and spec.resizes_output)


def writer(subgraph: Subgraph, index: int) -> int | None:
    """The position of the operator that writes a tensor."""
    return next((n for n, op in enumerate(subgraph.operators) if index in op.outputs), None)


def name_of(graph: Graph, at: TensorId) -> str:
    """Describe a tensor, as in `tensor 13 'conv/x' (from operator 1, PAD)`."""
    subgraph = graph.subgraphs[at[0]]
    name, position = subgraph.tensors[at[1]].name, writer(subgraph, at[1])
    words = f"tensor {at[1]}" + (f" {name[:60]!r}" if name else "")
    within = f" of subgraph {at[0]}" if at[0] else ""
    if position is None:
        return words + within
    return f"{words} (from operator {position}{within}, {subgraph.operators[position].name})"


def name_of_input(graph: Graph, place: int) -> str:
    name = (graph.signature and graph.signature.inputs[place]) or graph.inputs[place].name
    return f"input {place}" + (f" {name[:60]!r}" if name else "")


def dependence(subgraph: Subgraph) -> dict[int, frozenset[int | None]]:
    """For each tensor, the places of the inputs whose values it depends on. None is state.

    SHAPE looks at no value. So a tensor with an empty set is the same in every invoke.
    """
    found: dict[int, frozenset[int | None]] = {
        index: frozenset([] if tensor.data is not None and not tensor.is_variable else [None])
        for index, tensor in enumerate(subgraph.tensors)
    }
    found |= {index: frozenset([place]) for place, index in enumerate(subgraph.inputs)}
    for op in subgraph.operators:
        taken = [found[index] for index in op.inputs if index != ABSENT and op.name != "SHAPE"]
        hidden = [None] if op.callees or op.is_custom or not op.inputs else []
        found |= dict.fromkeys(op.outputs, frozenset(hidden).union(*taken))
    return found


def shaped_by_values(graph: Graph) -> dict[TensorId, frozenset[int | None]]:
    """The tensors whose shapes follow from computed values, with the `dependence` of those.

    The converter marks one with more open dimensions than any input of its operator has.
    """

    def open_dimensions(tensor: Tensor) -> int:
        return (tensor.signature or ()).count(-1)

    found = {}
    for number, subgraph in enumerate(graph.subgraphs):
        depends = dependence(subgraph)
        for op in subgraph.operators:
            taken = {index: subgraph.tensors[index] for index in op.inputs if index != ABSENT}
            causes = frozenset().union(*(depends[i] for i, t in taken.items() if is_index(t)))
            before = max(map(open_dimensions, taken.values()), default=0)
            for index in op.outputs if causes and not op.callees else ():
                if open_dimensions(subgraph.tensors[index]) > before:
                    found[number, index] = causes
    return found


def cause_of(graph: Graph, subgraph: int, causes: frozenset[int | None]) -> str:
    """Describe a set from `dependence` that is not empty."""
    if subgraph:
        return "values that change inside a loop or branch"
    places = sorted(place for place in causes if place is not None)
    names = " and ".join(name_of_input(graph, place) for place in places)
    return f"the value of {names}" if names else "values that are computed at run time"
