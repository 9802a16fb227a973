"""Settle what a case should give: from the user's files, the reference, or upstream on the host."""

import functools
import itertools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.backends.device import Driver, Invocation, layer_outputs
from harness.backends.host import driver as host
from harness.backends.rig import RigSettings
from harness.cases.case import Case, Sample
from harness.cases.trace import Arithmetic, traces
from harness.checks.compare.diff import compare
from harness.checks.evidence import FIRST_FILL, SECOND_FILL, Expectation, ExpectedTensors
from harness.checks.observe.jobs import run_samples
from harness.checks.result import Source
from harness.core import cache
from harness.core.errors import DeviceError, InputError, NoExpectedValues
from harness.model.graph import Array, Graph
from harness.reference.registry import operators
from harness.reference.spec import Invalid, NotCovered, Rounding

_FILLS = (FIRST_FILL, SECOND_FILL, 0)
"""A negative number, a positive one and zero, lest a clamp hide that a value depends on them."""


class Oracle:
    """Boards may share one. It starts upstream on the host when that is first needed."""

    def __init__(self, settings: RigSettings) -> None:
        self._settings = settings
        self._upstream: Driver | None = None
        self._lock = threading.Lock()

    def expect(self, case: Case, arithmetic: Arithmetic, layers: int = 0) -> Expectation:
        """The user's own values where the case has them; otherwise as `compute`."""
        given = [sample.expected for sample in case.samples if sample.expected is not None]
        if given and len(given) == len(case.samples):
            return Expectation("file", tuple(ExpectedTensors(outputs, {}) for outputs in given))
        return self.compute(case, arithmetic, layers)

    def compute(self, case: Case, arithmetic: Arithmetic, layers: int = 0) -> Expectation:
        """Raises `NoExpectedValues` if neither source can run the model.

        The first `layers` samples keep every tensor, not only those that a tolerance depends on.
        """
        source: Source = "numpy"
        notes = []
        try:
            runs = _reference_runs(case, arithmetic, layers)
        except Invalid as error:
            raise InputError(
                f"{case.source or 'case'}: {case.name} is not a valid model: {error.cause}",
                error.hint or "Fix the case, or mark it `expect: refused`.",
            ) from None
        except NotCovered as gap:
            source, runs = "host-tflm", self._from_upstream(case, arithmetic.rounding, gap)
            notes.append(f"expected values are from upstream TFLM on the host, as {gap.cause}")
        per_sample = tuple(_defined(case, *each) for each in zip(*runs, strict=True))
        if _has_no_defined_output(case, per_sample):
            raise NoExpectedValues("there are no expected values: TFLM never writes the outputs")
        if any(index in each.unwritten for each in per_sample for index in case.graph.main.outputs):
            notes.append("values that TFLM leaves to the arena's contents were not compared")
        return Expectation(source, per_sample, "; ".join(notes))

    def stream(
        self, case: Case, arithmetic: Arithmetic, source: Source
    ) -> Iterator[ExpectedTensors]:
        """Each sample of a sequence, as it is needed. Upstream on the host gives none."""
        if source == "file":
            yield from (ExpectedTensors(sample.expected or (), {}) for sample in case.samples)
        elif source == "numpy":
            runs = (_from_reference(case, arithmetic, 0, byte) for byte in _fills(case))
            try:
                yield from (_defined(case, *each) for each in zip(*runs, strict=True))
            except (Invalid, NotCovered) as error:
                raise NoExpectedValues(f"the reference stops in the sequence: {error}") from None

    def _from_upstream(
        self, case: Case, rounding: Rounding, gap: NotCovered
    ) -> list[tuple[ExpectedTensors, ...]]:
        def no_source(reason: str) -> NoExpectedValues:
            return NoExpectedValues(
                f"there are no expected values: {gap.cause}, and {reason}",
                "Give your own with --expect, or add a reference with harness.register_reference.",
            )

        if reason := host.why_absent():
            raise no_source(reason)
        if rounding == "single" and any(t.quantization for t in case.graph.main.tensors):
            raise no_source("upstream on the host lacks this firmware's single rounding")
        with self._lock:
            self._upstream = self._upstream or host.HostDriver(self._settings)
            try:
                # In a trace no tensors share memory, so what is not written holds the fill.
                shown = layer_outputs(case.graph)
                runs = [run_samples(self._upstream, case, trace=shown, fill=b) for b in _FILLS]
            except DeviceError as error:
                raise no_source(f"upstream on the host cannot run it: {error.cause}") from None
        traced = functools.partial(_traced, case)
        return [tuple(map(traced, case.samples, run.invocations)) for run in runs]

    def close(self) -> None:
        if self._upstream is not None:
            self._upstream.close()


def may_leave_unwritten(graph: Graph) -> bool:
    """A custom operator may. Only a known operator's reference says where."""
    return any(
        spec is None or spec.leaves_unwritten for spec in map(operators().get, graph.op_names)
    )


def _reference_runs(
    case: Case, arithmetic: Arithmetic, layers: int
) -> list[tuple[ExpectedTensors, ...]]:
    """One for each fill. Those of vectors are cached; nothing is kept of a user's model or data."""

    def compute() -> list[tuple[ExpectedTensors, ...]]:
        return [tuple(_from_reference(case, arithmetic, layers, fill)) for fill in _fills(case)]

    if case.data_digest or case.feedback or not case.source:
        return compute()
    inputs = [values for sample in case.samples for values in sample.inputs]
    how = case.keep_state, layers, arithmetic.rounding, sorted(arithmetic.float32_ratios)
    described = repr((how, [(values.dtype.str, values.shape) for values in inputs]))
    data = (values.tobytes() for values in inputs)
    return cache.remembered(compute, "expected", described, case.model, *data)


def _fills(case: Case) -> Sequence[int]:
    specs = map(operators().get, case.graph.op_names)
    return _FILLS if any(spec and spec.leaves_unwritten for spec in specs) else _FILLS[:1]


def _defined(case: Case, *runs: ExpectedTensors) -> ExpectedTensors:
    """From runs of a sample with other bytes in the arena. What changes with them is no result."""
    if len(runs) == 1:
        return runs[0]
    first, *others = (
        {**run.tensors, **dict(zip(case.graph.main.outputs, run.outputs, strict=True))}
        for run in runs
    )
    unwritten: dict[int, Array] = {}
    for other, index in itertools.product(others, first):
        if (changed := compare("", first[index], other[index])) and changed.wrong is not None:
            unwritten[index] = changed.wrong | unwritten.get(index, False)
    return replace(runs[0], unwritten=unwritten)


def _has_no_defined_output(case: Case, per_sample: Sequence[ExpectedTensors]) -> bool:
    return all(
        index in each.unwritten and each.unwritten[index].all()
        for index in case.graph.main.outputs
        for each in per_sample
    )


def _traced(case: Case, sample: Sample, run: Invocation) -> ExpectedTensors:
    fed = dict(zip(case.graph.main.inputs, sample.inputs, strict=True))
    return ExpectedTensors(run.outputs, {**fed, **run.tensors})


def _from_reference(
    case: Case, arithmetic: Arithmetic, layers: int, byte: int
) -> Iterator[ExpectedTensors]:
    main = case.graph.main
    makers = (op for op in main.operators if not set(op.outputs).isdisjoint(main.outputs))
    last = [index for operator in makers for index in operator.inputs]
    return (
        ExpectedTensors(
            tuple(values[i] for i in main.outputs),
            values if number < layers else {i: values[i] for i in last if i in values},
        )
        for number, values in enumerate(traces(case, arithmetic, fill=byte))
    )
