"""Time the sweep's points on one path, many to a model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.backends.device import Driver, Execution, Invocation, Job
from harness.core.errors import DeviceError, RigError
from harness.costs.calibration.sweep import SweepPoint
from harness.costs.kernels import Kernel
from harness.costs.kernels.kernel import bytes_of
from harness.costs.predict import interpreter_kernel
from harness.model.graph import ABSENT, Graph, Operator, Subgraph, Tensor
from harness.model.writer import write_graph
from harness.reference.spec import Example

_MOST_BYTES = 256 * 1024
_GIVE_UP_AFTER = 3
"""Points that fail alone, on a path where none has run."""


@dataclass(frozen=True)
class Timed:
    kernel: Kernel
    cycles: int
    misses: Mapping[str, int] = field(default_factory=dict)
    stack: int = 0
    point: SweepPoint | None = None
    """None for the interpreter's share of a model."""


def job_of(example: Example) -> Job:
    tensors = example.graph.main.tensors
    work = sum(tensor.size for tensor in tensors) * 200
    return Job(write_graph(example.graph), example.graph, example.samples, work=work)


def time_points(driver: Driver, points: Sequence[SweepPoint]) -> list[Timed]:
    """Those that the engine refuses, or crashes on, are left out."""
    room = min(_MOST_BYTES, (driver.info.memory_bytes or 0) // 2)
    pending, timed, failures = list(_packs(points, room)), list[Timed](), 0
    while pending and (timed or failures < _GIVE_UP_AFTER):
        pack = pending.pop()
        example, layers = _side_by_side(pack)
        try:
            execution = driver.execute(job_of(example))
        except DeviceError:
            failures += len(pack) == 1
            pending += [pack[: len(pack) // 2], pack[len(pack) // 2 :]] if pack[1:] else []
        else:
            timed += _read(execution, pack, layers)
    return timed


def _packs(points: Sequence[SweepPoint], room: int) -> Iterator[Sequence[SweepPoint]]:
    pack, taken = list[SweepPoint](), 0
    for point in points:
        graph = point.example.graph
        size = sum(bytes_of(tensor) + 200 for tensor in graph.main.tensors)
        if len(graph.subgraphs) > 1 or "VAR_HANDLE" in graph.op_names:
            yield [point]
            continue
        if pack and taken + size > room:
            yield pack
            pack, taken = [], 0
        pack, taken = [*pack, point], taken + size
    if pack:
        yield pack


def _side_by_side(pack: Sequence[SweepPoint]) -> tuple[Example, list[int]]:
    """One model, and the place of each point's layer in it. Nothing reads the outputs."""
    if len(pack) == 1:
        return replace(pack[0].example, samples=pack[0].example.samples[:2]), [pack[0].layer]
    tensors, operators = list[Tensor](), list[Operator]()
    inputs, layers = list[int](), list[int]()

    def moved(indices: Sequence[int]) -> tuple[int, ...]:
        return tuple(ABSENT if index == ABSENT else index + len(tensors) for index in indices)

    for point in pack:
        main = point.example.graph.main
        layers.append(len(operators) + point.layer)
        inputs += moved(main.inputs)
        outputs = moved(main.outputs)
        operators += [
            replace(
                each,
                inputs=moved(each.inputs),
                outputs=moved(each.outputs),
                intermediates=moved(each.intermediates),
            )
            for each in main.operators
        ]
        tensors += main.tensors
    graph = Graph((Subgraph(tuple(tensors), tuple(operators), tuple(inputs), outputs),))
    sample = tuple(values for point in pack for values in point.example.samples[0])
    return Example(graph, (sample,)), layers


def _read(
    execution: Execution, pack: Sequence[SweepPoint], layers: Sequence[int]
) -> Iterator[Timed]:
    invocation, stack = execution.invocations[-1], execution.stack_bytes or 0
    whole, cycles = _cycles(invocation)
    estimate = invocation.estimate
    for point, layer in zip(pack, layers, strict=True):
        misses = estimate.layers[layer].misses if estimate else {}
        yield Timed(point.kernel, cycles[layer], misses, stack, point)
    misses = sum((cost.misses for cost in estimate.between), Counter[str]()) if estimate else {}
    yield Timed(interpreter_kernel(len(cycles)), whole - sum(cycles), misses)


def _cycles(invocation: Invocation) -> tuple[int, Sequence[int]]:
    """Of the invoke and of each layer. An estimate's are without its waits for flash."""
    if estimate := invocation.estimate:
        layers = zip(estimate.layer_cycles, estimate.layers, strict=True)
        return estimate.cycles - estimate.flash_cycles, [n - it.flash_cycles for n, it in layers]
    if invocation.count is None or not invocation.layer_counts:
        raise RigError("the board did not count the layers of a model")
    return invocation.count, invocation.layer_counts
