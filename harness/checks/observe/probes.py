"""Small cases that tell what a firmware is like. Each runs once on a board."""

from itertools import islice

from harness.backends.device import Driver, Job
from harness.cases.trace import Arithmetic, traces
from harness.checks.compare.bugs import applicable
from harness.checks.observe.jobs import run_samples
from harness.core.errors import Crashed, DeviceError, MemoryDamaged
from harness.model.graph import Array, Graph
from harness.model.writer import write_graph
from harness.reference.generate.stream import Stream
from harness.reference.ratios import RatioProbe
from harness.reference.registry import operators
from harness.reference.spec import Example, KnownBug, OpSpec

_CONTROL_DRAWS = 40
_CONTROL_RUNS = 4
_CONTROL_ELEMENTS = 32


class Probes:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._ratios = RatioProbe(self._answer, driver.info.rounding)
        self._controls: dict[tuple[str, str | None], bool] = {}
        self._is_shown: dict[str, bool] = {}

    def arithmetic(self, graph: Graph) -> Arithmetic:
        """That of this firmware, as far as the model depends on it."""
        return Arithmetic(self._driver.info.rounding, self._ratios.float32_in(graph))

    def runs_a_sound_case(self, graph: Graph) -> bool | None:
        """Of this one operator and type. None where that would show nothing.

        TFLM has one error status for a broken model and for what it lacks, and may have no words.
        """
        spec = operators().get(graph.op_names[0]) if len(graph.op_names) == 1 else None
        if spec is None or self._driver.info.engine != "tflm":
            return None
        dtype = graph.inputs[0].dtype if graph.inputs else None
        key = (spec.name, dtype if dtype in spec.dtypes else None)
        if key not in self._controls:
            self._controls[key] = self._control(spec, key[1])
        return self._controls[key]

    def reproduced(self, graph: Graph) -> frozenset[str]:
        """The model's known bugs that have a reproducer, which shows them on this board."""
        pairs = [each for each in applicable(graph, self._driver.info) if each[0].reproducer]
        for bug, node in pairs:
            if bug.name not in self._is_shown:
                self._is_shown[bug.name] = self._reproduces(bug, node.operator.name)
        return frozenset(bug.name for bug, _ in pairs if self._is_shown[bug.name])

    def _answer(self, example: Example) -> Array | None:
        job = Job(write_graph(example.graph), example.graph, example.samples, timed=False)
        try:
            return self._driver.execute(job).invocations[0].outputs[0]
        except DeviceError:
            return None

    def _control(self, spec: OpSpec, dtype: str | None) -> bool:
        stream = Stream(f"control/{spec.name}", 0)
        drawn = (spec.draw(stream, _CONTROL_ELEMENTS) for _ in range(_CONTROL_DRAWS))
        fitting = islice((k for k in drawn if dtype in (None, k.get("dtype"))), _CONTROL_RUNS)
        examples = (spec.build(spec.params.model_validate(keys), stream) for keys in fitting)
        return any(self._answer(example) is not None for example in examples)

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
