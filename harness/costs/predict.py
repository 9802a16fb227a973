"""What a model takes with TFLM, by a cost table."""

import math
from dataclasses import dataclass

from harness.core.errors import InputError
from harness.costs.arena import ArenaPlan, LayerMemory, aligned, plan_arena, tensor_offsets
from harness.costs.kernels import Kernel, kernel_of
from harness.costs.loops import rounds_of
from harness.costs.stalls import stall_cycles
from harness.costs.table import INTERPRETER, CostTable, PathCost
from harness.costs.terms import CONSTANT, Terms
from harness.model.graph import Graph, Node
from harness.timing.error_range import ErrorRange, error_range
from harness.timing.target import TimingTarget

_LEAST_ERROR = 0.03
"""A model's own values take other branches than the sweep's."""
_STALL_ERROR = 0.3


@dataclass(frozen=True)
class LayerCost:
    index: int
    op: str
    path: str
    cycles: int | None
    """With its subgraphs and its waits for flash. None if the table cannot tell."""
    flash_cycles: int


@dataclass(frozen=True)
class Prediction:
    """With anything `unknown`, each figure is only a lower bound."""

    cycles: int
    flash_cycles: int
    """The part of `cycles` that is spent waiting for flash."""
    error: float
    """How far `cycles` may be from an estimate on an image of the table's library."""
    layers: tuple[LayerCost, ...]
    unknown: tuple[str, ...]
    arena: ArenaPlan
    stack_bytes: int
    static_bytes: int
    kernel_bytes: int
    interpreter_bytes: int
    model_bytes: int

    @property
    def arena_bytes(self) -> int:
        return self.arena.bytes

    @property
    def ram_bytes(self) -> int:
        return self.arena.bytes + self.stack_bytes + self.static_bytes

    @property
    def flash_bytes(self) -> int:
        return self.model_bytes + self.kernel_bytes + self.interpreter_bytes


@dataclass(frozen=True)
class _Time:
    core: float = 0
    stalls: float = 0
    error_cycles: float = 0
    stack: int = 0
    unknown: tuple[str, ...] = ()

    @property
    def cycles(self) -> int:
        return round(self.core) + round(self.stalls)

    def then(self, other: "_Time", times: int = 1) -> "_Time":
        return _Time(
            self.core + times * other.core,
            self.stalls + times * other.stalls,
            self.error_cycles + times * other.error_cycles,
            max(self.stack, other.stack),
            self.unknown + other.unknown,
        )


def interpreter_kernel(layers: int) -> Kernel:
    return Kernel(INTERPRETER, {"layers": layers}, "layers")


def _layer_memory(kernel: Kernel, cost: PathCost | None) -> LayerMemory:
    if cost is None:
        return LayerMemory()
    values = Terms(kernel.counts)
    persistent = math.ceil(values.total(cost.persistent))
    sizes = (aligned(math.ceil(values[term] * factor)) for term, factor in cost.scratch.items())
    scratch = tuple(filter(None, sizes))
    requests = max(len(scratch), kernel.scratch_buffers) if cost.scratch else 0
    prepared = persistent - math.ceil(cost.persistent.get(CONSTANT, 0))
    return LayerMemory(persistent, prepared, scratch, requests)


class Predictor:
    """Keep one for a model: it works out only once what several tables and chips share."""

    def __init__(self, graph: Graph, model_bytes: int) -> None:
        self._graph, self._model_bytes = graph, model_bytes
        self._kernels = [[kernel_of(node) for node in each.nodes] for each in graph.subgraphs]
        self._values = [[Terms(kernel.counts) for kernel in each] for each in self._kernels]
        self._arenas: dict[CostTable, ArenaPlan] = {}

    def predict(self, table: CostTable, target: "TimingTarget | None" = None) -> Prediction:
        """One invoke after the first. Without `target`, flash has no wait states."""
        try:
            whole, times = self._subgraph(0, table, target, ())
            arena = self._arena(table)
        except KeyError as error:
            raise InputError(
                f"the cost table has the unknown loop count {error}",
                "Make it again with tflm-hil calibrate.",
            ) from None
        layers = zip(self._graph.main.operators, self._kernels[0], times, strict=True)
        names = set(self._graph.op_names)
        always = [code for code in table.code if not code.operators]
        linked = [code for code in table.code if not names.isdisjoint(code.operators)]
        unknown = list(dict.fromkeys(whole.unknown))
        if not always:
            unknown.append("the size of the code, which the table's image did not show")
        if target and table.core not in ("", target.timing.core):
            unknown.append(f"the time on a {target.core.name}, as the table is for a {table.core}")
        return Prediction(
            cycles=whole.cycles,
            flash_cycles=round(whole.stalls),
            error=whole.error_cycles / max(whole.cycles, 1),
            layers=tuple(
                LayerCost(n, op.name, it.path, None if t.unknown else t.cycles, round(t.stalls))
                for n, (op, it, t) in enumerate(layers)
            ),
            unknown=tuple(unknown),
            arena=arena,
            stack_bytes=whole.stack,
            static_bytes=sum(code.ram for code in (*always, *linked)),
            kernel_bytes=sum(code.flash for code in linked),
            interpreter_bytes=sum(code.flash for code in always),
            model_bytes=self._model_bytes,
        )

    def offsets(self, table: CostTable | None) -> dict[int, int]:
        """Of the main subgraph's tensors in the arena. Without a table, no kernel has scratch."""
        return tensor_offsets(self._graph, self._memory(table))

    def _memory(self, table: CostTable | None) -> list[list[LayerMemory]]:
        paths = table.paths if table else {}
        return [[_layer_memory(it, paths.get(it.path)) for it in each] for each in self._kernels]

    def _arena(self, table: CostTable) -> ArenaPlan:
        if table not in self._arenas:
            self._arenas[table] = plan_arena(self._graph, self._memory(table), table.arena_base)
        return self._arenas[table]

    def _subgraph(
        self, number: int, table: CostTable, target: "TimingTarget | None", callers: tuple[int, ...]
    ) -> tuple[_Time, list[_Time]]:
        """The time of the whole, and that of each layer."""
        if number in callers or not 0 <= number < len(self._kernels):
            return _Time(unknown=(f"subgraph {number}, which calls itself or is missing",)), []
        places = range(len(self._kernels[number]))
        layers = [self._layer(number, place, table, target, callers) for place in places]
        kernel = interpreter_kernel(len(layers))
        whole = _own_time(kernel, Terms(kernel.counts), table, target)
        for layer in layers:
            whole = whole.then(layer)
        return whole, layers

    def _layer(
        self,
        number: int,
        place: int,
        table: CostTable,
        target: "TimingTarget | None",
        callers: tuple[int, ...],
    ) -> _Time:
        node, kernel = self._graph.subgraphs[number].nodes[place], self._kernels[number][place]
        values, name = self._values[number][place], node.operator.name
        where = f"layer {place}" + (f" of subgraph {number}" if number else "")
        if why := _why_unknown(kernel, table, target):
            return _Time(unknown=(f"{where} ({why})",))
        called = [
            self._subgraph(callee, table, target, (*callers, number))[0]
            for callee in node.operator.callees
        ]
        inner = _Time()
        if name == "WHILE":
            if (rounds := rounds_of(self._graph, node)) is None:
                return _Time(unknown=(f"{where} (WHILE, whose rounds depend on the data)",))
            values["rounds"] = rounds
            inner = inner.then(called[0], rounds + 1).then(called[1], rounds)
        elif name == "IF" and called:
            inner = max(called, key=lambda branch: branch.cycles)
        for each in called:  # What does not add to the time still needs its stack and its kernels.
            inner = inner.then(each, 0)
        own = _own_time(kernel, values, table, target)
        return own.then(inner).then(_Time(stack=own.stack + inner.stack))


def node_cycles(node: Node, table: CostTable, target: "TimingTarget | None") -> int | None:
    """Of a layer that runs no subgraph, and need be in no model."""
    kernel = kernel_of(node)
    if node.operator.callees or _why_unknown(kernel, table, target):
        return None
    return _own_time(kernel, Terms(kernel.counts), table, target).cycles


def _why_unknown(kernel: Kernel, table: CostTable, target: "TimingTarget | None") -> str | None:
    if kernel.path not in table.paths:
        return kernel.path
    lacks_fpu = target is not None and "float_add" not in target.core.prices
    if table.has_fpu and lacks_fpu and "float32" in kernel.path:
        return f"{kernel.path}, without an FPU"
    return None


def _own_time(
    kernel: Kernel, values: Terms, table: CostTable, target: "TimingTarget | None"
) -> _Time:
    if (cost := table.paths.get(kernel.path)) is None:
        return _Time(unknown=(f"the {kernel.path}",))
    core = values.total(cost.cycles)
    stalls = stall_cycles(kernel, values, cost, target) if target else 0
    error_cycles = core * max(cost.error, _LEAST_ERROR) + stalls * _STALL_ERROR
    return _Time(core, stalls, error_cycles, cost.stack)


def range_of(
    prediction: Prediction, table: CostTable, target: TimingTarget | None
) -> ErrorRange | None:
    """A table from silicon owes nothing to a timing."""
    if table.measured_on:
        return ErrorRange(round(prediction.error, 2), round(prediction.error, 2))
    if target is None:
        return None
    return error_range(target, prediction.cycles, prediction.flash_cycles, prediction.error)


def ram_of(prediction: Prediction, graph: Graph) -> int:
    return prediction.ram_bytes + prediction.model_bytes * graph.is_in_ram
