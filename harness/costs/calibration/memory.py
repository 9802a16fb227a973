"""Tell a layer's persistent bytes from its scratch memory, by the arena of three small models."""

from dataclasses import dataclass, replace

from harness.backends.device import Driver
from harness.costs.arena import aligned, graph_bytes
from harness.costs.calibration.sweep import SweepPoint
from harness.costs.calibration.timed import job_of
from harness.costs.kernels.kernel import bytes_of
from harness.model.graph import Graph, Subgraph, Tensor
from harness.reference.spec import Example

_COPIES = 4
"""The arena grows by blocks of 16 bytes, so four more of a layer tell its share to a word."""


@dataclass(frozen=True)
class MemoryUse:
    point: SweepPoint
    persistent: int
    scratch: int
    base: int | None
    """What the arena holds besides, if the model has only this layer."""


def measure_memory(driver: Driver, point: SweepPoint) -> MemoryUse:
    """Raises `DeviceError` if the engine does not load one of the models."""
    graph = point.example.graph

    def used(variant: Graph) -> int:
        return driver.execute(replace(job_of(Example(variant, ())), timed=False)).arena_used or 0

    plain = used(_variant(point, idle_bytes=1))
    # An input that nothing reads is alive only at the start. A large one hides all scratch memory.
    hiding = _variant(point, aligned(plain))
    hidden = used(hiding)
    repeated = _variant(point, aligned(plain), _COPIES)
    added = used(repeated) - hidden - (graph_bytes(repeated) - graph_bytes(hiding))
    persistent = max(0, added) // _COPIES
    if len(graph.nodes) > 1 or len(graph.subgraphs) > 1:
        return MemoryUse(point, persistent, 0, None)
    inputs, outputs = (
        sum(aligned(bytes_of(tensor)) for tensor in tensors if not tensor.is_variable)
        for tensors in (graph.inputs, graph.outputs)
    )
    persistent_total = hidden - aligned(plain) - inputs
    scratch = max(0, plain - persistent_total - inputs - outputs)
    return MemoryUse(
        point, persistent, scratch, persistent_total - persistent - graph_bytes(hiding)
    )


def _variant(point: SweepPoint, idle_bytes: int, copies: int = 0) -> Graph:
    graph = point.example.graph
    main, layer = graph.main, point.node.operator
    tensors, operators = [*main.tensors, Tensor("int8", (idle_bytes,))], list(main.operators)
    for _ in range(copies):
        outputs = range(len(tensors), len(tensors) + len(layer.outputs))
        operators.insert(point.layer, replace(layer, outputs=tuple(outputs)))
        tensors += point.node.outputs
    inputs = (*main.inputs, len(main.tensors))
    changed = Subgraph(tuple(tensors), tuple(operators), inputs, main.outputs)
    return Graph((changed, *graph.subgraphs[1:]))
