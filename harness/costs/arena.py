"""The smallest arena in which TFLM loads and runs a model, on a 32-bit core.

Tensors and scratch buffers share its start, and what lasts is taken from its end. While a model
loads, the start holds the planner's own lists, which can need more than the tensors do.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from harness.costs.kernels.kernel import bytes_of
from harness.model import memory_plan
from harness.model.graph import Graph, Node, Tensor

ALIGNMENT = 16

# The sizes of TFLM's records.
_EVAL_TENSOR = 12
_FULL_TENSOR = 32
_QUANTIZATION = 16
_SUBGRAPH = 8
_VARIABLE = 24
_SCRATCH_REQUEST = 12
_SPARE_REQUESTS = 12
_LIFETIME = 24
_PLANNER_ENTRY = 40

_FETCH_TENSORS_ONCE = ("FULLY_CONNECTED", "UNIDIRECTIONAL_SEQUENCE_LSTM")


@dataclass(frozen=True)
class LayerMemory:
    persistent: int = 0
    prepared: int = 0
    """The part of that which is not taken until the layer is prepared."""
    scratch: tuple[int, ...] = ()
    requests: int = 0
    """How many scratch buffers it may ask for."""


@dataclass(frozen=True)
class PeakBuffer:
    name: str
    tensor: int | None
    """Its index in the main subgraph. None for scratch memory, and in another subgraph."""
    bytes: int


@dataclass(frozen=True)
class ArenaPlan:
    bytes: int
    peak_layer: int
    """The layer of the main subgraph during which the most is alive."""
    at_peak: tuple[PeakBuffer, ...]
    """The largest first."""


@dataclass
class _Buffer:
    label: PeakBuffer
    first: int = -1
    last: int = -1
    offset: int = -1

    @property
    def size(self) -> int:
        return aligned(self.label.bytes)


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


def plan_arena(graph: Graph, layers: Sequence[Sequence[LayerMemory]], base: int) -> ArenaPlan:
    """`layers` has a list for each subgraph. `base` is the interpreter's own share."""
    flat = [layer for subgraph in layers for layer in subgraph]
    persistent = base + graph_bytes(graph) + sum(layer.persistent for layer in flat)
    buffers, starts = _lifetimes(graph, layers)
    shared = _place(buffers)
    if any(len(layer.scratch) > 1 for layer in flat):
        # The table cannot tell one buffer from several, and either may pack worse.
        joined = [[replace(it, scratch=(sum(it.scratch),)) for it in each] for each in layers]
        shared = max(shared, _place(_lifetimes(graph, joined)[0]))
    has_calls = any(node.operator.callees for node in graph.nodes)
    running = shared + _FULL_TENSOR * has_calls + persistent

    requests = sum(layer.requests for layer in flat)
    listed = _SCRATCH_REQUEST * (requests + _SPARE_REQUESTS)
    tensors = sum(len(subgraph.tensors) for subgraph in graph.subgraphs)
    planned = requests + len(buffers) - sum(len(layer.scratch) for layer in flat)
    lists = aligned(listed + 4 * len(graph.subgraphs) + _LIFETIME * (tensors + requests))
    loaded = persistent - _interface_bytes(graph)
    needs = [running, lists + aligned(_PLANNER_ENTRY * planned) + aligned(loaded)]
    for node, layer in zip(reversed(graph.nodes), reversed(flat), strict=True):
        needs.append(aligned(listed + _preparing_bytes(node)) + aligned(loaded))
        loaded -= layer.prepared
    return ArenaPlan(aligned(max(needs)), *_peak(buffers, starts))


def tensor_offsets(graph: Graph, layers: Sequence[Sequence[LayerMemory]]) -> dict[int, int]:
    """Where each tensor of the main subgraph lies."""
    buffers, _ = _lifetimes(graph, layers)
    _place(buffers)
    return {it.label.tensor: it.offset for it in buffers if it.label.tensor is not None}


def graph_bytes(graph: Graph) -> int:
    """What lasts in the arena, whatever the kernels are."""
    tensors = [tensor for subgraph in graph.subgraphs for tensor in subgraph.tensors]
    state = sum(aligned(bytes_of(tensor)) for tensor in tensors if tensor.is_variable)
    records = _SUBGRAPH * len(graph.subgraphs) + _EVAL_TENSOR * len(tensors)
    return records + state + _variable_bytes(graph) + _interface_bytes(graph)


def _full_tensor_bytes(tensor: Tensor) -> int:
    scales = len(tensor.quantization.scales) if tensor.quantization else 0
    return _FULL_TENSOR + (_QUANTIZATION + 4 * scales if scales else 0)


def _interface_bytes(graph: Graph) -> int:
    inputs, outputs = (sum(map(_full_tensor_bytes, it)) for it in (graph.inputs, graph.outputs))
    pointers = aligned(4 * len(graph.inputs))
    return pointers + aligned(inputs + 4 * len(graph.outputs)) + outputs


def _preparing_bytes(node: Node) -> int:
    """Most kernels fetch their tensors twice, and none is given back before the layer's end."""
    times = 1 if node.operator.name in _FETCH_TENSORS_ONCE else 2
    tensors = [tensor for tensor in (*node.inputs, *node.outputs) if tensor]
    sizes = [_full_tensor_bytes(tensor) for tensor in tensors]
    # A depthwise layer without a bias takes more than its own tensors account for.
    lacks_bias = node.operator.name == "DEPTHWISE_CONV_2D" and len(node.inputs) < 3
    return times * sum(sizes) + lacks_bias * max(sizes, default=0)


def _variable_bytes(graph: Graph) -> int:
    sizes: dict[object, int] = {}
    for number, subgraph in enumerate(graph.subgraphs):
        names: dict[int, object] = {}
        for node in subgraph.nodes:
            operator = node.operator
            if operator.name == "VAR_HANDLE":
                name = (node.options.get("container"), node.options.get("shared_name"))
                names |= dict.fromkeys(operator.outputs, name)
                sizes.setdefault(name, 0)
            elif operator.name == "ASSIGN_VARIABLE" and node.inputs[1:] and node.inputs[1]:
                key = names.get(operator.inputs[0], (number, operator.inputs[0]))
                sizes[key] = max(sizes.get(key, 0), aligned(bytes_of(node.inputs[1])))
    return 2 * ALIGNMENT + aligned(_VARIABLE * len(sizes)) + sum(sizes.values()) if sizes else 0


def _tensor_buffers(graph: Graph) -> Iterator[tuple[tuple[int, int], _Buffer]]:
    offsets = iter(memory_plan.offsets(graph))
    for number, subgraph in enumerate(graph.subgraphs):
        handles = {n for op in subgraph.operators if op.name == "VAR_HANDLE" for n in op.outputs}
        for index, tensor in enumerate(subgraph.tensors):
            offset, size = next(offsets, -1), bytes_of(tensor)
            is_planned = offset >= 0 if tensor.is_variable else tensor.data is None
            if is_planned and size > 0 and index not in handles:
                name = tensor.name or f"tensor {index}"
                label = PeakBuffer(name, None if number else index, size)
                yield (number, index), _Buffer(label, offset=offset)


def _lifetimes(
    graph: Graph, layers: Sequence[Sequence[LayerMemory]]
) -> tuple[list[_Buffer], list[int]]:
    """The buffers, and the time at which each layer of the main subgraph starts."""
    tensors = dict(_tensor_buffers(graph))
    scratch: dict[tuple[int, int, int], _Buffer] = {}
    starts: list[int] = []
    now = 0

    def touch(number: int, indices: Sequence[int], creates: bool) -> None:
        for buffer in filter(None, (tensors.get((number, index)) for index in indices)):
            buffer.first = now if creates and buffer.first < 0 else buffer.first
            buffer.last = now

    def walk(number: int, callers: tuple[int, ...]) -> None:
        nonlocal now
        subgraph = graph.subgraphs[number]
        touch(number, subgraph.inputs, creates=True)
        for place, operator in enumerate(subgraph.operators):
            start = now = now + 1
            starts.extend([] if callers else [start])
            touch(number, operator.outputs, creates=True)
            for callee in operator.callees:
                if 0 < callee < len(graph.subgraphs) and callee not in (*callers, number):
                    now += 1
                    walk(callee, (*callers, number))
            touch(number, (*operator.inputs, *operator.outputs), creates=False)
            for part, size in enumerate(layers[number][place].scratch):
                label = PeakBuffer(f"scratch of {operator.name}", None, size)
                scratch.setdefault((number, place, part), _Buffer(label, start)).last = now
        touch(number, subgraph.outputs, creates=True)

    walk(0, ())
    return [*tensors.values(), *(scratch[key] for key in sorted(scratch))], starts


def _place(buffers: Sequence[_Buffer]) -> int:
    """Gives the end of the last. The largest goes first, into the first gap that fits it."""
    placed = [buffer for buffer in buffers if buffer.offset >= 0]
    spans = [(it.offset, it.offset + it.size, it.first, it.last) for it in placed]
    free = [buffer for buffer in reversed(buffers) if buffer.offset < 0]
    for buffer in sorted(free, key=lambda buffer: -buffer.size):
        offset, size, first, last = 0, buffer.size, buffer.first, buffer.last
        for start, end, _, _ in sorted(it for it in spans if it[2] <= last and first <= it[3]):
            if start - offset >= size:
                break
            offset = max(offset, end)
        buffer.offset = offset
        spans.append((offset, offset + size, first, last))
    return max((end for _, end, _, _ in spans), default=0)


def _peak(buffers: Sequence[_Buffer], starts: Sequence[int]) -> tuple[int, tuple[PeakBuffer, ...]]:
    changes = [0] * (max((buffer.last for buffer in buffers), default=0) + 3)
    for buffer in buffers:
        changes[max(buffer.first, 0)] += buffer.size
        changes[buffer.last + 1] -= buffer.size
    alive = list(itertools.accumulate(changes))
    time = alive.index(max(alive[1:]), 1)
    labels = [buffer.label for buffer in buffers if buffer.first <= time <= buffer.last]
    layer = max(0, sum(start <= time for start in starts) - 1)
    return layer, tuple(sorted(labels, key=lambda label: -label.bytes))
