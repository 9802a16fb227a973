"""Make a model static: store its real shapes, and fold shape arithmetic into constants."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from harness.core.errors import InputError
from harness.model import memory_plan
from harness.model.cut import without_unused_tensors
from harness.model.graph import Array, Graph, Node, Operator, Subgraph, Tensor
from harness.model.reader import read_graph
from harness.model.rewrite import MOST_JOINED, inline_composites, joined_in_groups
from harness.model.writer import write_graph
from harness.reference import shapes
from harness.reference.interpreter import Interpreter
from harness.reference.spec import Invalid, NotCovered

UNROLL = (
    "For a Keras LSTM, GRU or SimpleRNN, set unroll=True and convert with a fixed batch size. "
    "With tf_keras in place of Keras 3, an LSTM of a fixed batch size becomes one operator."
)
FIXED_SIZE = (
    "Give the result a fixed size: slice with constant bounds, or multiply by a mask such as "
    "tf.cast(tf.range(length) < n, x.dtype)."
)


@dataclass(frozen=True)
class Frozen:
    model: bytes
    changes: tuple[str, ...]
    """Each describes one kind of change for the user."""


def freeze(graph: Graph, samples: Sequence[Sequence[Array]]) -> Frozen:
    """The frozen model gives the original's outputs on `samples`, bit for bit.

    Raises `InputError` for what cannot be made static.
    """
    tally: Counter[str] = Counter()
    graph = inline_composites(graph, tally)
    _refuse_what_varies(graph)
    try:
        original = Interpreter(graph)
        expected = [original.invoke(inputs) for inputs in samples]
    except NotCovered as gap:
        raise InputError(
            f"its shapes cannot be worked out: {gap.cause}",
            "Convert it with a fixed batch size, or say what an operator does with --reference.",
        ) from None
    except (Invalid, IndexError, ValueError) as error:
        raise InputError(
            f"it does not run on inputs of {', '.join(map(str, graph.inputs))}: {error}",
            "If a dimension is open, give its length with --input-shape.",
        ) from None
    _refuse_what_was_seen_to_vary(graph, original)

    subgraphs = tuple(_static(graph, n, original, tally) for n in range(len(graph.subgraphs)))
    metadata = dict(graph.metadata)
    tally["offline memory plans dropped"] += bool(metadata.pop(memory_plan.METADATA, None))
    model = write_graph(Graph(subgraphs, graph.signature, metadata))
    _verify(read_graph(model), samples, expected)
    changes = [f"{what}: {count}" for what, count in tally.items() if count]
    changes += ["compressed constants unpacked"] * graph.is_compressed
    changes += ["weights brought inside the flatbuffer"] * graph.has_outside_weights
    return Frozen(model, tuple(changes))


def _refuse_what_varies(graph: Graph) -> None:
    for at, causes in shapes.shaped_by_values(graph).items():
        raise InputError(
            f"the shape of {shapes.name_of(graph, at)} depends on "
            f"{shapes.cause_of(graph, at[0], causes)}",
            UNROLL if at[0] else FIXED_SIZE,
        )


def _refuse_what_was_seen_to_vary(graph: Graph, run: Interpreter) -> None:
    for at, real in run.shapes.items():
        if len(real) > 1:
            raise InputError(
                f"{shapes.name_of(graph, at)} changes from {list(real[0])} to {list(real[1])}",
                UNROLL if at[0] else FIXED_SIZE,
            )
    for (number, index), (op, role) in run.late_constants.items():
        if causes := shapes.dependence(graph.subgraphs[number])[index]:
            raise InputError(
                f"the {role} of {op} depends on {shapes.cause_of(graph, number, causes)}",
                UNROLL if number else FIXED_SIZE,
            )
    called = {
        n for number in run.values for op in graph.subgraphs[number].operators for n in op.callees
    }
    for number in sorted(called - run.values.keys()):
        if any(tensor.is_dynamic for tensor in graph.subgraphs[number].tensors):
            raise InputError(
                f"subgraph {number} has open dimensions, and no random input made it run",
                "Convert the model with a fixed batch size.",
            )


def _static(graph: Graph, number: int, run: Interpreter, tally: Counter[str]) -> Subgraph:
    subgraph = graph.subgraphs[number]
    if number not in run.values:
        return subgraph
    values = run.values[number]
    tensors = [
        replace(
            tensor, shape=values[index].shape if index in values else tensor.shape, signature=None
        )
        for index, tensor in enumerate(subgraph.tensors)
    ]
    tally["stored shapes corrected"] += sum(
        old.shape != new.shape for old, new in zip(subgraph.tensors, tensors, strict=True)
    )
    depends, folded, kept = shapes.dependence(subgraph), set[int](), list[Operator]()
    for node in subgraph.nodes:
        op = node.operator
        is_fixed = op.outputs and not any(depends[i] or i in subgraph.outputs for i in op.outputs)
        if is_fixed and _is_worth_folding(node, folded):
            folded.update(op.outputs)
            for index in op.outputs:
                tensors[index] = replace(tensors[index], data=values[index])
            is_half = _takes_float16(node)
            tally["float16 weights widened" if is_half else "operators folded into constants"] += 1
        elif op.name == "SPACE_TO_BATCH_ND" and values[op.inputs[2]].any():
            kept += _padded_beforehand(op, tensors, values)
            tally["paddings moved from SPACE_TO_BATCH_ND into PAD"] += 1
        elif op.name == "CONCATENATION" and len(op.inputs) > MOST_JOINED:
            kept += joined_in_groups(op, tensors)
            tally[f"concatenations split into groups of {MOST_JOINED}"] += 1
        else:
            kept.append(op)
    return without_unused_tensors(replace(subgraph, tensors=tuple(tensors), operators=tuple(kept)))


def _takes_float16(node: Node) -> bool:
    return any(tensor and tensor.dtype == "float16" for tensor in node.inputs)


def _is_worth_folding(node: Node, folded: set[int]) -> bool:
    """Weights are kept narrow on purpose, so an operator that widens them stays if TFLM has it."""
    return (
        node.operator.name == "SHAPE"
        or all(map(shapes.is_index, node.outputs))
        or _takes_float16(node)
        or not folded.isdisjoint(node.operator.inputs)
    )


def _padded_beforehand(
    op: Operator, tensors: list[Tensor], values: Mapping[int, Array]
) -> list[Operator]:
    """TFLM's SPACE_TO_BATCH_ND pads with whatever the arena held. This appends to `tensors`."""
    source, margins = tensors[op.inputs[0]], values[op.inputs[2]].reshape(-1, 2)
    widths = np.zeros((len(source.shape), 2), np.int32)
    widths[1 : 1 + len(margins)] = margins
    shape = tuple((source.shape + widths.sum(axis=1)).tolist())
    paddings, padded, none = range(len(tensors), len(tensors) + 3)
    tensors += [
        Tensor("int32", widths.shape, data=widths),
        Tensor(source.dtype, shape, source.quantization),
        Tensor("int32", margins.shape, data=np.zeros(margins.shape, np.int32)),
    ]
    return [
        Operator("PAD", (op.inputs[0], paddings), (padded,), {}, "PadOptions"),
        replace(op, inputs=(padded, op.inputs[1], none)),
    ]


def _verify(
    frozen: Graph, samples: Sequence[Sequence[Array]], expected: Sequence[Sequence[Array]]
) -> None:
    interpreter = Interpreter(frozen)
    for inputs, wanted in zip(samples, expected, strict=True):
        for place, (a, b) in enumerate(zip(interpreter.invoke(inputs), wanted, strict=True)):
            if (a.dtype, a.shape, a.tobytes()) != (b.dtype, b.shape, b.tobytes()):
                raise InputError(
                    f"output {place} of the frozen model differs from the original's",
                    "Convert the model with a fixed batch size.",
                )
