"""Small cases that tell what a firmware is like. Each runs once on a board."""

from collections.abc import Iterator
from itertools import islice

from harness.backends.device import Driver, Execution, Job
from harness.cases.trace import Arithmetic, traces
from harness.checks.compare.bugs import applicable
from harness.checks.observe.batch import Outcome
from harness.checks.observe.jobs import run_samples
from harness.core import cache
from harness.core.errors import Crashed, DeviceError, MemoryDamaged
from harness.model.graph import Array, Graph
from harness.model.writer import write_graph
from harness.reference.generate.stream import Stream
from harness.reference.ratios import RatioProbe
from harness.reference.registry import operators
from harness.reference.spec import Example, KnownBug

_CONTROL_DRAWS = 40
_CONTROL_RUNS = 4
_CONTROL_ELEMENTS = 32


class Probes:
    def __init__(self, driver: Driver) -> None:
        self.crashes = 0
        self._driver = driver
        self._ratios = RatioProbe(lambda example: self._answer(_job(example)), driver.info.rounding)
        self._controls: dict[tuple[str, str | None], bool] = {}
        self._is_shown: dict[str, bool] = {}

    def arithmetic(self, graph: Graph) -> Arithmetic:
        """That of this firmware, as far as the model depends on it."""
        return Arithmetic(self._driver.info.rounding, self._ratios.float32_in(graph))

    def runs_a_sound_case(self, graph: Graph, first: Outcome = None) -> bool | None:
        """Of this one operator and type. None where that would show nothing.

        TFLM has one error status for a broken model and for what it lacks, and may have no words.
        `first` is the outcome of `first_control` in a batch.
        """
        if (key := self._control_key(graph)) is None:
            return None
        if key not in self._controls:
            answers = (self._answer(job) is not None for job in _controls(*key))
            self._controls[key] = isinstance(first, Execution) or any(answers)
        return self._controls[key]

    def first_control(self, graph: Graph) -> Job | None:
        """The job that `runs_a_sound_case` would begin with."""
        key = self._control_key(graph)
        if key is None or key in self._controls:
            return None
        return cache.remembered(lambda: next(_controls(*key), None), "control", str(key))

    def _control_key(self, graph: Graph) -> tuple[str, str | None] | None:
        spec = operators().get(graph.op_names[0]) if len(graph.op_names) == 1 else None
        if spec is None or self._driver.info.engine != "tflm":
            return None
        dtype = graph.inputs[0].dtype if graph.inputs else None
        return spec.name, dtype if dtype in spec.dtypes else None

    def reproduced(self, graph: Graph) -> frozenset[str]:
        """The model's known bugs that have a reproducer, which shows them on this board."""
        pairs = [each for each in applicable(graph, self._driver.info) if each[0].reproducer]
        for bug, node in pairs:
            if bug.name not in self._is_shown:
                self._is_shown[bug.name] = self._reproduces(bug, node.operator.name)
        return frozenset(bug.name for bug, _ in pairs if self._is_shown[bug.name])

    def _answer(self, job: Job) -> Array | None:
        try:
            return self._driver.execute(job).invocations[0].outputs[0]
        except DeviceError as error:
            self.crashes += isinstance(error, Crashed | MemoryDamaged)
            return None

    def _reproduces(self, bug: KnownBug, op: str) -> bool:
        from harness.cases.vectors.operator import operator_case

        assert bug.reproducer
        case = operator_case(op, bug.name, bug.reproducer.keys)
        try:
            got = run_samples(self._driver, case, timed=False).invocations[0].outputs[0]
        except DeviceError as error:
            return isinstance(error, Crashed | MemoryDamaged) and "crash" in bug.symptoms
        values = next(traces(case, Arithmetic(self._driver.info.rounding)))
        right = values[case.graph.main.outputs[0]]
        return got.shape == right.shape and bool(bug.reproducer.shows(right, got))


def _controls(op: str, dtype: str | None) -> Iterator[Job]:
    spec, stream = operators()[op], Stream(f"control/{op}", 0)
    drawn = (spec.draw(stream, _CONTROL_ELEMENTS) for _ in range(_CONTROL_DRAWS))
    fitting = islice((k for k in drawn if dtype in (None, k.get("dtype"))), _CONTROL_RUNS)
    return (_job(spec.build(spec.params.model_validate(keys), stream)) for keys in fitting)


def _job(example: Example) -> Job:
    return Job(write_graph(example.graph), example.graph, example.samples, timed=False)
