"""The road of a case on one board: observe it, apply the rules, and give the verdict."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harness.backends.batching import CrashInBatch
from harness.backends.device import Driver
from harness.cases.case import Case
from harness.cases.samples import DataSet
from harness.checks import preflight, verdict
from harness.checks.baseline_entry import BaselineEntry
from harness.checks.compare.bugs import first_to_meet
from harness.checks.dataset.drift import describe_drift
from harness.checks.dataset.totals import Totals
from harness.checks.diagnose.litert import against_litert
from harness.checks.evidence import FIRST_FILL, Evidence
from harness.checks.finding import (
    CannotRun,
    Crash,
    Detail,
    Diagnosis,
    Failure,
    Finding,
    Mismatch,
    Note,
    Predicted,
    Retry,
    RigFailure,
    Unchecked,
)
from harness.checks.measure import figures as measure
from harness.checks.measure.memory import named_chip, profiled
from harness.checks.measure.tflm import of_image, predicted
from harness.checks.observe.batch import Batch, Outcomes
from harness.checks.observe.observer import Observer
from harness.checks.observe.oracle import Oracle
from harness.checks.observe.spread import Spread
from harness.checks.options import CheckOptions
from harness.checks.result import Figures, Result
from harness.checks.result_parts import TflmFigures
from harness.checks.rules import (
    baseline,
    errors,
    fit,
    flat,
    known,
    limits,
    model,
    notes,
    reset,
    task,
    tflm,
    values,
)
from harness.core.errors import DeviceError, NoExpectedValues, Refused, RigError, Unsupported


@dataclass
class _Found:
    """What is known of a case so far. Of wrong values it keeps the worst, so memory stays flat."""

    findings: list[Finding]
    figures: dict[str, Any]
    mismatch: Mismatch | None = None
    predicted: dict[str, Predicted] = field(default_factory=dict)
    flatness: list[str | None] = field(default_factory=list)
    largest_error: float = 0.0
    stopped_in: Case | None = None

    @property
    def all(self) -> list[Finding]:
        return [*filter(None, [self.mismatch]), *self.findings, *self.predicted.values()]


def _has(findings: Sequence[Finding], *kinds: type[Finding]) -> bool:
    return any(isinstance(each, kinds) for each in findings)


def _severity(failure: Failure) -> tuple[bool, bool, bool, float]:
    is_the_files = isinstance(failure, Mismatch) and failure.only_file_differs
    is_late = isinstance(failure, Mismatch) and failure.evidence.purpose == "stream"
    return not failure.excuse, not is_late, not is_the_files, failure.max_error or float("inf")


def _has_gone_wrong(finding: Finding) -> bool:
    """Wrong stored shapes are a plain failure, since nothing is run."""
    if isinstance(finding, CannotRun):
        return finding.has_dynamic_shapes
    is_wrong = type(finding) is Failure and finding.symptom == "wrong-value"
    return is_wrong or isinstance(finding, Mismatch | Crash | RigFailure)


def _unexplained(error: RigError) -> Finding:
    if not isinstance(error, CrashInBatch):
        return Retry(f"a batch of cases failed: {error.cause}")
    return Unchecked(
        "the batch of cases that ends with this one crashed, and none of them does alone, so look "
        f"for a kernel that depends on what ran before: {error.cause}"
    )


class Checker:
    """For one running board. `entries` are those of its baseline, if the run has one."""

    def __init__(
        self,
        driver: Driver,
        board: str,
        oracle: Oracle,
        options: CheckOptions,
        entries: Mapping[str, BaselineEntry] | None = None,
        spread: Spread | None = None,
    ) -> None:
        self.observer = Observer(driver, oracle, options, spread)
        self._driver = driver
        self._board = board
        self._options = options
        self._entries = entries

    def check(self, case: Case, batch: Batch | None = None) -> Result:
        """Raises `InputError` if the case itself is invalid. All else is in the result."""
        info, options = self._driver.info, self._options
        subject = verdict.Subject.of(case, self._board, info.engine)
        found = self._in_batch(case, batch) if batch else self._examine(case, {})
        findings = found.all
        if not _has(findings, Failure, RigFailure):
            findings += known.absent(case, info, self._board)
        figures, findings = self._with_budgets(case, Figures(**found.figures), findings)
        if self._entries is not None and not _has(findings, RigFailure):
            entry = self._entries.get(case.name)
            figures = baseline.beside(figures, entry, self._allowance(case))
            findings = baseline.accepted(findings, entry, subject.model_digest)
            findings += list(baseline.check(entry, figures, findings, info, subject.model_digest))
        diagnosis = self._diagnosis(case, findings, found)
        findings += map(Retry, self.observer.take_retries())
        is_loosened = bool(options.tolerance(case))
        return verdict.result(subject, findings, figures, options, diagnosis, is_loosened)

    def _with_budgets(
        self, case: Case, figures: Figures, found: Sequence[Finding]
    ) -> tuple[Figures, list[Finding]]:
        """Adds TFLM's figures and the profile, and holds all to the chip and the case's limits."""
        board, findings = self._options.board, list(found)
        if figures.is_model and not case.must_refuse:
            figures = replace(figures, tflm=self._tflm(case, figures, findings))
            if chip := board and named_chip(board):
                findings += fit.check(chip, figures)
        findings += [*limits.check(case, figures), *task.check(case, figures)]
        if self._options.profile and board:
            memory = profiled(figures, case.graph, board, self._driver.info.image)
            figures = replace(figures, memory=memory)
            if not _has(findings, Failure, RigFailure):
                findings += fit.in_profile(memory.chip)
        return figures, findings

    def _allowance(self, case: Case) -> float | None:
        board = self._options.board
        given = case.allowance, board.allowance if board else None, self._options.allowance
        return next((each for each in given if each is not None), None)

    def _diagnosis(self, case: Case, findings: Sequence[Finding], found: _Found) -> Diagnosis:
        """A case that fails is written out too."""
        options = self._options
        if not (failure := verdict.leading(findings, options)):
            return Diagnosis()
        from harness.checks.diagnose.diagnosis import diagnose
        from harness.checks.diagnose.reproducer import write_failure

        folder = options.reproducers and options.reproducers / self._board
        diagnosis = diagnose(self.observer, case, failure, folder, found.largest_error)
        if options.failures and self._fails(case, findings):
            folder = options.failures / self._board
            write_failure(self.observer, case, failure, folder, found.stopped_in)
        return diagnosis

    def _tflm(self, case: Case, figures: Figures, found: Sequence[Finding]) -> TflmFigures | None:
        """A prediction needs no run, but says nothing of a model that goes wrong."""
        info, board = self._driver.info, self._options.board
        if info.engine == "tflm":
            return of_image(figures)
        if board is None or any(map(_has_gone_wrong, found)):
            return None
        return predicted(case, info, board, with_hints=self._options.profile)

    def _in_batch(self, case: Case, batch: Batch) -> _Found:
        is_member = case in batch.outcomes
        batched = batch.outcomes.pop(case, {})
        crashes = self.observer.probes.crashes
        found = self._examine(case, batched)
        if (
            any(batched.values())
            and self._driver.info.batch_shares_memory
            and self._fails(case, found.all)
        ):
            found = self._examine(case, {})
            if not self._fails(case, found.all):
                warning = (
                    "it failed in a batch of cases, and not alone: "
                    "either its kernel is not repeatable, or an earlier case damaged memory"
                )
                found.findings.append(Unchecked(warning))
        if is_member and batch.failure:
            has_crashed = any(
                isinstance(x, Failure) and x.symptom == "crash" for x in found.findings
            )
            # Alone, a case with wrong values has no fences, so its stray read does not fault.
            if has_crashed or found.mismatch or self.observer.probes.crashes > crashes:
                batch.failure = None
            elif not batch.outcomes:
                found.findings.append(_unexplained(batch.failure))
        return found

    def _fails(self, case: Case, findings: Sequence[Finding]) -> bool:
        status = verdict.status(findings, case.is_own, self._options)
        return status in ("failed", "crashed", "error")

    def _examine(self, case: Case, batched: Outcomes) -> _Found:
        found = _Found([*map(Note, case.notes)], measure.of_case(case))
        self.observer.stopped_in = None
        try:
            try:
                (self._refusal if case.must_refuse else self._values)(case, batched, found)
            except DeviceError as error:
                found.stopped_in = self.observer.stopped_in
                self._add(case, self._failure(error, found.stopped_in or case), found)
        except RigError as error:
            found.findings.append(RigFailure(str(error)))
        if self._options.profile and "memory" not in found.figures:
            with contextlib.suppress(Unsupported):
                found.figures |= measure.sizes(case, self.observer.footprint(case))
        return found

    def _failure(self, error: DeviceError, part: Case) -> Failure:
        """A bug explains no crash that comes before the first sample that meets it."""
        info = self._driver.info
        failure = errors.check(error, part, info)
        if failure.symptom == "crash" and failure.bugs:
            before = min(first_to_meet(bug, part, info) or 0 for bug in failure.bugs)
            try:
                if before:
                    self.observer.run(replace(part, samples=part.samples[:before]), fill=FIRST_FILL)
            except DeviceError:
                return replace(failure, bugs=())
        return failure

    def _add(self, case: Case, finding: Finding, found: _Found) -> None:
        if isinstance(finding, Failure):
            finding = known.excused(finding, case, self._driver.info, self._board)
        if isinstance(finding, Mismatch):
            found.mismatch = max(found.mismatch or finding, finding, key=_severity)
        elif isinstance(finding, Predicted):
            name = finding.bugs[0].name
            found.predicted[name] = max(found.predicted.get(name, finding), finding, key=_severity)
        elif isinstance(finding, Failure) or all(x.text != finding.text for x in found.findings):
            found.findings.append(finding)

    def _refusal(self, case: Case, batched: Outcomes, found: _Found) -> None:
        info, error, control = self._driver.info, None, None
        if preflight.missing_operators(case.graph, info):
            raise Unsupported("\n".join(preflight.obstacles(case.graph, info, self._board)))
        try:
            self.observer.run(case, batched.get("first"), timed=False)
        except (Refused, Unsupported) as refusal:
            error = refusal
            control = self.observer.probes.runs_a_sound_case(case.graph, batched.get("control"))
        self._add(case, errors.refusal(error, control, case, info), found)

    def _values(self, case: Case, batched: Outcomes, found: _Found) -> None:
        info = self._driver.info
        found.findings += map(Unchecked, model.require_runnable(case, info, self._board))
        first, totals = self._samples(case, batched, found)
        if found.mismatch is None or found.mismatch.excuse:
            self._sequence(case, found)
        if found.mismatch is None and reset.applies(case.graph, info):
            for failure in reset.check(self.observer.with_reset(case, batched.get("reset"))):
                self._add(case, failure, found)
        usual = None
        if case.with_default_seed and flat.is_flat(case, found.flatness):
            other = case.with_default_seed()
            usual = replace(first, case=other, expected=self.observer.expectation(other), layers=())
        found.findings += flat.check(case, found.flatness, usual)
        has_failed = found.mismatch or _has(found.findings, Failure)
        for refusal in tflm.refusals(case, info) if tflm.is_held_to_tflm(case, info) else ():
            self._add(case, refusal, found)
        if info.engine == "builtin" and not case.is_shipped:
            found.findings += tflm.possible(first, frozenset(found.predicted))
        if has_failed:
            return
        assert totals.slowest
        if repeats := self.observer.repeats(totals.slowest):
            for each in values.check(repeats):
                self._add(case, each, found)
        if found.mismatch is None:
            timed = repeats.first if repeats else None
            seen = self.observer.measurements(totals.slowest.case, totals.peak(), timed)
            found.figures |= measure.measured(case, info, seen)
            found.findings += [*measure.gaps(info, seen), Detail(seen.slowest.log)]

    def _samples(self, case: Case, batched: Outcomes, found: _Found) -> tuple[Evidence, Totals]:
        """Gives the evidence of the first samples, and the totals of all."""
        options, first = self._options, None
        totals = Totals(case, options.save_outputs and options.save_outputs / self._board)
        for evidence in self.observer.samples(case, batched):
            if first is None:
                first, found.figures["expected_from"] = evidence, evidence.expected.source
                found.findings += [*notes.comparison(case, first, options), *flat.tolerance(first)]
                found.findings += notes.placement(case, first, self._driver.info)
            wrong = self._compare(case, evidence, found)
            totals.add(evidence, wrong.differences if wrong else ())
            options.on_samples(self._board, totals.samples, len(case.samples))
        assert first
        self._stream(case, first, totals, found)
        found.largest_error = totals.largest_error
        found.figures |= totals.figures()
        found.findings += [
            *totals.close(),
            *(flat.mostly_flat(first) if "" in found.flatness else ()),
        ]
        if found.mismatch and (drift := found.figures["drift"]):
            lines = [found.mismatch.text, *map(describe_drift, drift)]
            found.mismatch = replace(found.mismatch, text="\n".join(lines))
        if "litert" in options.against:
            found.figures["litert"] = against_litert(self._driver, case, totals.outputs.samples())
        return first, totals

    def _stream(self, case: Case, start: Evidence, totals: Totals, found: _Found) -> None:
        """The rest of a long sequence."""
        is_known = bool(found.mismatch and found.mismatch.is_listed)
        compared, findings = notes.stream(case, start, self._options, is_known)
        found.findings += findings
        for evidence in self.observer.stream(case, start, compared):
            wrong = self._compare(case, evidence, found) if evidence.expected.samples else None
            totals.add(evidence, wrong.differences if wrong else ())
            self._options.on_samples(self._board, totals.samples, len(case.samples))
        info, is_long = self._driver.info, case.keep_state and compared > len(start.case.samples)
        if is_long and not found.mismatch and tflm.is_held_to_tflm(case, info):
            assert isinstance(case.samples, DataSet)
            whole = replace(case, samples=replace(case.samples, length=compared))
            for each in tflm.wrong_values(replace(start, case=whole), info):
                self._add(case, each, found)

    def _sequence(self, case: Case, found: _Found) -> None:
        try:
            evidence = self.observer.sequence(case)
        except NoExpectedValues as error:
            words = f"the model's state was not checked over a sequence: {error.cause}"
            found.findings.append(Unchecked(f"{words}. Give --sequence or --no-sequence"))
            return
        if evidence and not self._compare(case, evidence, found):
            steps = len(evidence.case.samples)
            found.findings.append(
                Note(f"it has state, and is right over a sequence of {steps} invokes too")
            )

    def _compare(self, case: Case, evidence: Evidence, found: _Found) -> Mismatch | None:
        """Apply the rules that need values. Gives what is wrong in these."""
        info, findings = self._driver.info, list(values.check(evidence))
        wrong = next((each for each in findings if isinstance(each, Mismatch)), None)
        if isinstance(error := evidence.error, Unsupported):
            findings.append(Unchecked(f"no run with the second fill and the layers: {error.cause}"))
        elif error:
            again = type(error)(
                f"when it ran again, with the second fill: {error.cause}", error.hint
            )
            findings.append(errors.check(again, evidence.case, info))
        if not wrong and evidence.purpose != "stream" and tflm.is_held_to_tflm(case, info):
            findings += tflm.wrong_values(evidence, info)
        for each in findings:
            self._add(case, each, found)
        if "" not in found.flatness:
            found.flatness.append(flat.flatness(evidence))
        return wrong
