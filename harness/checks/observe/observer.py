"""Turn cases into evidence. It decides what to run, and nothing else."""

import contextlib
import itertools
import zlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.backends.device import Driver, Execution, Job, layer_outputs
from harness.backends.host.driver import HostDriver
from harness.cases.case import Case, Sample
from harness.cases.feedback import STEPS
from harness.cases.model import model_case
from harness.cases.samples import batches
from harness.checks.compare.layers import first_wrong_layer
from harness.checks.compare.outputs import differences
from harness.checks.evidence import (
    FIRST_FILL,
    FIRST_SAMPLES,
    SECOND_FILL,
    Evidence,
    Expectation,
    Measurements,
    Purpose,
    outputs_of,
)
from harness.checks.observe.arena import need_beyond, smallest_arena
from harness.checks.observe.batch import Batch, JobName, Outcome, Outcomes, run_batch, suits_a_batch
from harness.checks.observe.jobs import jobs_of, run_samples, work
from harness.checks.observe.oracle import Oracle, may_leave_unwritten
from harness.checks.observe.probes import Probes
from harness.checks.observe.spread import Spread
from harness.checks.observe.stream import run_in_parts
from harness.checks.options import CheckOptions
from harness.checks.rules import reset
from harness.core import limits
from harness.core.errors import DeviceError, InputError, NoExpectedValues, Unsupported
from harness.model.graph import Array
from harness.toolchain.footprint import Footprint, footprint

_DEFAULT_REPEATS = 5
_RESET_STEPS = 8
_RESET_JOB = {"timed": False, "resets": frozenset([_RESET_STEPS])}


class Observer:
    """For one running board. Its methods raise what the device does."""

    def __init__(
        self, driver: Driver, oracle: Oracle, options: CheckOptions, spread: Spread | None = None
    ) -> None:
        self.driver = driver
        self.probes = Probes(driver)
        self.stopped_in: Case | None = None
        """The samples that were running, if the device has just raised an error."""
        self._oracle = oracle
        self._options = options
        self._spread = spread

    def batch(self, cases: Sequence[Case]) -> Batch:
        suited = (case for case in cases if suits_a_batch(case, self.driver.info))
        return run_batch(self.driver, {case: self._foreseen_jobs(case) for case in suited})

    def _foreseen_jobs(self, case: Case) -> dict[JobName, list[Job]]:
        jobs: dict[JobName, list[Job]] = {"first": jobs_of(case, fill=FIRST_FILL)}
        if case.must_refuse:
            control = self.probes.first_control(case.graph)
            return jobs | {"control": [control]} if control else jobs
        has_layers = _has_layers(case) and self._options.every_layer is not False
        if has_layers or self._options.twice is not False:
            how = self._second_job(case, has_layers)
            jobs["second"] = [replace(job, **how) for job in jobs["first"]]
        if reset.applies(case.graph, self.driver.info):
            jobs["reset"] = jobs_of(_reset_steps(case, 2), **_RESET_JOB)
        return jobs

    def take_retries(self) -> list[str]:
        return self.driver.take_retries() + (self._spread.take_retries() if self._spread else [])

    def run(self, case: Case, outcome: Outcome = None, **how: Any) -> Execution:
        """`outcome` is that of the same job in a batch."""
        self.stopped_in = case
        if isinstance(outcome, DeviceError):
            raise outcome
        execution = outcome or run_samples(self.driver, case, **how)
        self.stopped_in = None
        return execution

    def expectation(self, case: Case) -> Expectation:
        return self._oracle.expect(case, self.probes.arithmetic(case.graph))

    def load_error(self, case: Case) -> DeviceError | None:
        """What the engine says when it is only asked to load the model."""
        try:
            self.driver.execute(Job(case.model, case.graph, (), work=work(case.graph)))
        except DeviceError as error:
            return error
        return None

    def samples(self, case: Case, batched: Outcomes) -> Iterator[Evidence]:
        done = 0
        with contextlib.closing(self._parts(case, batched)) as parts:
            for part, ran in parts:
                try:
                    yield self.evidence(part, "samples", max(0, FIRST_SAMPLES - done), ran)
                except DeviceError as error:
                    last = done + len(part.samples) - 1
                    when = (
                        f"in one of samples {done} to {last}"
                        if last > done
                        else f"in sample {done}"
                    )
                    raise _later(error, when) if done else error from None
                done += len(part.samples)

    def _parts(self, case: Case, batched: Outcomes) -> Generator[tuple[Case, Outcomes], None, None]:
        if self._spread and not batched and self._spread.pays_for(case):
            yield from self._spread.parts(case)
        else:
            parts = [self._start(case)] if case.keep_state else batches(case)
            yield from ((part, batched) for part in parts)

    def _start(self, case: Case) -> Case:
        """What can be run again of a sequence. For the user who asks, all that memory holds."""
        first = next(batches(case))
        if not (self._options.every_layer or self._options.twice):
            return first
        size = max(1, sum(tensor.size for tensor in case.graph.inputs))
        most = min(limits.SAMPLES.most, limits.CASE_DATA.most // size)
        return replace(case, samples=tuple(case.samples[: max(most, len(first.samples))]))

    def stream(self, case: Case, start: Evidence, compared: int) -> Iterator[Evidence]:
        """The samples of a sequence after its `start`. Only the first `compared` expect values."""
        source, seen, done = start.expected.source, len(start.case.samples), 0
        if not case.keep_state or seen == len(case.samples):
            return
        right = self._oracle.stream(case, start.arithmetic, source)
        right = itertools.islice(right, seen, compared) if compared > seen else iter(())
        try:
            for part, ran in run_in_parts(self.driver, case, fill=FIRST_FILL):
                skipped, done = max(0, seen - done), done + len(part.samples)
                if done > seen:
                    part = replace(part, samples=part.samples[skipped:])
                    expected = Expectation(
                        source, tuple(itertools.islice(right, len(part.samples)))
                    )
                    ran = replace(ran, invocations=ran.invocations[skipped:])
                    yield Evidence(part, expected, ran, "stream", start.tolerance, start.arithmetic)
        except DeviceError as error:
            self.stopped_in = replace(case, samples=case.samples[: max(seen, done) + seen])
            raise _later(error, f"after {max(seen, done):,} samples of the sequence") from None

    def sequence(self, case: Case) -> Evidence | None:
        """For a model with state, unless its samples have run as a sequence, or never are one."""
        has_state = case.graph.is_stateful or case.feedback
        has_run = case.keep_state and len(case.samples) >= (STEPS if case.is_random else 2)
        if not has_state or has_run or case.resets_state or not case.data_digest:
            return None
        given = case.samples[:STEPS]
        if case.is_random:
            seed = zlib.crc32(case.data_digest.encode())
            given = model_case(case.model, seed=seed, samples=STEPS, name=case.name).samples
        numbered = zip(range(1, STEPS + 1), itertools.cycle(given), strict=False)
        steps = tuple(Sample(s.inputs, name=f"invoke {n} of {STEPS}") for n, s in numbered)
        try:
            return self.evidence(replace(case, samples=steps, keep_state=True), "sequence", STEPS)
        except NoExpectedValues:
            raise
        except DeviceError as error:
            raise _later(error, f"in a sequence of {STEPS} invokes") from None

    def with_reset(self, case: Case, outcome: Outcome = None) -> Evidence | Unsupported:
        """A few invokes, a reset, and the same again. The reference says what stays unwritten."""
        twice = _reset_steps(case, 2)
        try:
            ran = self.run(twice, outcome, **_RESET_JOB)
        except Unsupported as error:
            return error
        except DeviceError as error:
            raise _later(error, "in a sequence with a reset") from None
        expected = Expectation("numpy", ())
        if may_leave_unwritten(case.graph):
            with contextlib.suppress(InputError, NoExpectedValues):
                arithmetic = self.probes.arithmetic(case.graph)
                expected = self._oracle.compute(_reset_steps(case, 1), arithmetic)
        return Evidence(twice, expected, ran, "sequence")

    def evidence(
        self, case: Case, purpose: Purpose, first: int, batched: Outcomes | None = None
    ) -> Evidence:
        """The `first` so many samples run again. All do if any is wrong, or if the user asks."""
        options, count = self._options, len(case.samples)
        layers, again = (
            min(count, first if choice is None else count * choice)
            for choice in (options.every_layer if _has_layers(case) else False, options.twice)
        )
        arithmetic, tolerance = self.probes.arithmetic(case.graph), options.tolerance(case)
        expected = self._oracle.expect(case, arithmetic, layers)
        outcome, second_outcome = ((batched or {}).get(name) for name in ("first", "second"))
        ran = self.run(case, outcome, fill=FIRST_FILL, timed=purpose == "samples")
        seen = Evidence(case, self._independent(expected), ran, purpose, tolerance, arithmetic)
        reference = expected if expected.source != "file" and layers else None
        if is_wrong := bool(differences(case, tolerance, expected, outputs_of(ran))):
            if _has_layers(case) and layers < count:
                layers, reference, second_outcome = count, None, None
            again = count * (options.twice is not False)
        if reference is None and (layers or (is_wrong and expected.source == "file")):
            reference = self._reference(_first(case, layers or count), seen)
        layers *= reference is not None
        found: dict[str, Any] = {"reference": reference}
        try:
            if layers or again:
                some = _first(case, max(layers, again))
                how = self._second_job(case, bool(layers))
                # A fence would turn the wrong values of a known bug into another symptom.
                how["fenced"] &= not is_wrong
                second = self.run(some, second_outcome, **how)
                found["second"] = second if again else None
                if reference and layers:
                    found["layers"] = self._layers(_first(case, layers), reference, second)
        except DeviceError as error:
            found["error"] = error
        seen = replace(seen, **found)
        if is_wrong or _differs_later(seen):
            return replace(seen, reproduced=self.probes.reproduced(case.graph))
        return seen

    def _second_job(self, case: Case, has_layers: bool) -> dict[str, Any]:
        """The device checksums each layer. Floats seldom match to the bit, so they are fetched."""
        tensors, shown = case.graph.main.tensors, layer_outputs(case.graph) if has_layers else ()
        info = self.driver.info
        # A stray read that changes no value is the library's fault, and not that of a model.
        # CMSIS-NN's Helium loops load a vector ahead by design.
        may_stray = (case.is_own and case.data_digest) or (
            info.has_helium and "cmsis-nn" in info.kernels
        )
        return {
            "fill": FIRST_FILL if self._options.twice is False else SECOND_FILL,
            "timed": False,
            "fenced": self._options.twice is not False and not may_stray,
            "checksums": has_layers,
            "trace": frozenset(
                index for index in shown if tensors[index].dtype.startswith("float")
            ),
        }

    def _layers(
        self, case: Case, reference: Expectation, second: Execution
    ) -> list[Mapping[int, Array]]:
        """A layer whose checksum is right has the reference's values. The others are fetched."""
        shown = {i for i in layer_outputs(case.graph) if case.graph.main.tensors[i].size}
        layers, differing = [], set()
        for right, run in zip(
            reference.samples[: len(case.samples)], second.invocations, strict=False
        ):
            seen = dict(run.tensors)
            for index in shown - seen.keys():
                if run.checksums.get(index) == zlib.crc32(right.tensors[index].tobytes()):
                    seen[index] = right.tensors[index]
                else:
                    differing.add(index)
            layers.append(seen)
        if differing:
            how = self._second_job(case, False) | {"trace": frozenset(differing), "fenced": False}
            for seen, run in zip(layers, self.run(case, None, **how).invocations, strict=True):
                seen.update(run.tensors)
        return list(layers)

    def _reference(self, case: Case, seen: Evidence) -> Expectation | None:
        try:
            return self._independent(self._oracle.compute(case, seen.arithmetic, len(case.samples)))
        except (InputError, NoExpectedValues):
            return None

    def _independent(self, expectation: Expectation) -> Expectation:
        if expectation.source == "host-tflm" and isinstance(self.driver, HostDriver):
            raise NoExpectedValues(
                f"the host would be compared with itself: {expectation.note}",
                "Run it on another board, or give --expect.",
            )
        return expectation

    def repeats(self, slowest: Evidence) -> Evidence | None:
        """A warm-up on the slowest sample, and then its timed invokes."""
        board, unit = self._options.board, self.driver.info.unit
        times = board.repeats if board else None
        times = _DEFAULT_REPEATS * (unit == "cycles") if times is None else times
        if not times or not unit:
            return None
        counts = [invocation.count or 0 for invocation in slowest.first.invocations]
        case, expected, number = slowest.case, slowest.expected, counts.index(max(counts))
        again = replace(case, samples=(case.samples[number],) * (times + 1), keep_state=True)
        # With state, each repeat rightly gives other values.
        has_state = case.graph.is_stateful or case.feedback
        same = () if has_state else (expected.samples[number],) * (times + 1)
        ran, how = self.run(again), (slowest.tolerance, slowest.arithmetic)
        return Evidence(again, replace(expected, samples=same), ran, "repeats", *how)

    def measurements(
        self, case: Case, slowest: Execution, repeats: Execution | None
    ) -> Measurements:
        """`case` has the samples of `slowest`. A budget's arena is tried, not trusted."""
        if slowest.arena_bytes is None:
            return Measurements(slowest, repeats)
        notes, parts, smallest = [], None, None
        try:
            parts = self.footprint(case)
        except Unsupported as error:
            if case.max_flash or case.max_ram:
                notes.append(f"no flash or RAM size: {error.cause}")
        budgets = [case.max_arena] if case.max_arena else []
        if case.max_ram and parts and slowest.stack_bytes:
            room = case.max_ram - parts.static_bytes - slowest.stack_bytes
            budgets += [room] if room >= slowest.arena_bytes else []
        if self._options.profile:
            try:
                smallest = smallest_arena(self.driver, case)
            except Unsupported as error:
                notes.append(f"no smallest arena: {error}")
        elif budgets:
            smallest = need_beyond(self.driver, case, slowest, min(budgets))
        return Measurements(slowest, repeats, parts, smallest, tuple(notes))

    def footprint(self, case: Case) -> Footprint:
        info = self.driver.info
        if info.image is None:
            raise Unsupported("this board names no firmware image")
        own = frozenset(each.removeprefix("own:") for each in info.kernels if each[:4] == "own:")
        return footprint(info.image, info.build_id, frozenset(case.graph.op_names), own)


def _differs_later(seen: Evidence) -> bool:
    """With the second fill, or in a layer."""
    again = outputs_of(seen.second) if seen.second else ()
    is_other = differences(seen.case, seen.tolerance, seen.expected, again)
    return bool(is_other or (seen.layers and first_wrong_layer(seen)))


def _has_layers(case: Case) -> bool:
    return len(case.graph.main.operators) > 1


def _reset_steps(case: Case, times: int) -> Case:
    steps = tuple(itertools.islice(itertools.cycle(case.samples), _RESET_STEPS))
    return replace(case, samples=steps * times, keep_state=True)


def _first(case: Case, count: int) -> Case:
    return case if count == len(case.samples) else replace(case, samples=case.samples[:count])


def _later(error: DeviceError, when: str) -> DeviceError:
    """Earlier samples ran, so the board does not lack anything."""
    kind = DeviceError if isinstance(error, Unsupported) else type(error)
    return kind(f"{when}: {error.cause}", error.hint)
