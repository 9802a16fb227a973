"""Findings and the user's options become a status. Nothing else writes one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self, TypeVar

from harness.cases.case import Case
from harness.checks.finding import (
    AbsentBug,
    CannotRun,
    Compared,
    Crash,
    Detail,
    Diagnosis,
    Failure,
    Finding,
    Mismatch,
    Note,
    PossibleBug,
    Predicted,
    Regressed,
    Retry,
    RigFailure,
    Unchecked,
    Unmeasured,
)
from harness.checks.options import CheckOptions
from harness.checks.result import Figures, Result, Status
from harness.checks.rules.baseline import SEVERITY
from harness.checks.traits import traits
from harness.model.schema import item_bytes

F = TypeVar("F", bound=Finding)
_FIGURES = [field.name for field in fields(Figures)]
_PRECEDENCE: tuple[Status, ...] = ("failed", "crashed", "error", "unsupported", "known")
"""A rig that fails later does not hide wrong values."""


@dataclass(frozen=True)
class Subject:
    """What a verdict is about."""

    board: str
    engine: str | None
    case: str
    ops: tuple[str, ...] = ()
    model_digest: str = ""
    is_own: bool = False
    traits: tuple[str, ...] = ()
    input_bytes: int = 0

    @classmethod
    def of(cls, case: Case, board: str, engine: str) -> Self:
        digest = hashlib.sha256(case.model).hexdigest()[:16]
        size = sum(tensor.size * item_bytes(tensor.dtype) for tensor in case.graph.inputs)
        ops = case.graph.op_names
        return cls(board, engine, case.name, ops, digest, case.is_own, traits(case), size)


def status(findings: Sequence[Finding], is_own: bool, options: CheckOptions) -> Status:
    found = {_status(each, is_own, options) for each in findings}
    return next((each for each in _PRECEDENCE if each in found), "passed")


def _status(finding: Finding, is_own: bool, options: CheckOptions) -> Status:
    if not isinstance(finding, Failure):
        return "error" if isinstance(finding, RigFailure) else "passed"
    if finding.excuse and not options.no_known:
        return "known"
    if isinstance(finding, CannotRun) and not finding.excuse:
        is_owed = is_own and (options.is_named or not finding.only_builtin)
        return (
            "failed" if (is_owed if options.strict is None else options.strict) else "unsupported"
        )
    return "crashed" if isinstance(finding, Crash) else "failed"


def leading(findings: Sequence[Finding], options: CheckOptions) -> Failure | None:
    """The failure that most needs explaining."""

    def urgency(each: Failure) -> tuple[bool, int]:
        return not each.excuse or options.no_known, SEVERITY.get(each.symptom, 0)

    return max(
        (each for each in _all(findings, Failure) if each.symptom), key=urgency, default=None
    )


def result(
    subject: Subject,
    findings: Sequence[Finding],
    figures: Figures | None = None,
    options: CheckOptions | None = None,
    diagnosis: Diagnosis | None = None,
    is_loosened: bool = False,
) -> Result:
    figures, options = figures or Figures(), options or CheckOptions()
    diagnosis, lead = diagnosis or Diagnosis(), leading(findings, options)
    verdict, failures = status(findings, subject.is_own, options), _all(findings, Failure)
    lines = [each.text for each in _all(findings, Regressed)]
    for each in (each for each in failures if not isinstance(each, Regressed)):
        is_known = _status(each, subject.is_own, options) == "known"
        lines += [each.excuse * is_known, each.text, diagnosis.text * (each is lead), *each.remarks]
        if each.excuse and not is_known:
            lines.append(f"this is listed as known: {each.excuse}")
    lines += [each.text for each in findings if isinstance(each, RigFailure)]
    lines = lines or [each.text for each in _all(findings, Detail)]
    # What kept a case from being measured has been said.
    is_cut_short = verdict in ("failed", "crashed", "error") and figures.arena_bytes is None
    findings = [each for each in findings if not (is_cut_short and isinstance(each, Unmeasured))]
    notes, retries = [each.text for each in _all(findings, Note)], _all(findings, Retry)
    if retries:
        causes = "; ".join(dict.fromkeys(each.text for each in retries))
        notes.append(f"it ran only after the board was restarted: {causes}")
    listed = (bug.name for each in failures if _is_tied(each) for bug in each.bugs)
    worst = lead.differences if isinstance(lead, Mismatch) else ()
    changes = [each.change for each in _all(findings, Compared)]
    wrong = leading([each for each in failures if each.symptom == "wrong-value"], options)
    return Result(
        subject.board,
        subject.engine,
        subject.case,
        subject.ops,
        verdict,
        "\n".join(filter(None, lines)),
        model_digest=subject.model_digest,
        traits=subject.traits,
        input_bytes=subject.input_bytes,
        notes=tuple(dict.fromkeys(notes)),
        warnings=tuple(dict.fromkeys(each.text for each in _all(findings, Unchecked))),
        unmeasured=tuple(each.limit for each in _all(findings, Unmeasured)),
        is_loosened=is_loosened,
        symptom=lead.symptom if lead and verdict != "unsupported" else None,
        symptoms=tuple(dict.fromkeys(each.symptom for each in failures if each.symptom)),
        max_error=wrong.max_error if wrong else None,
        wrong_values=wrong.wrong_values if wrong else 0,
        faults=tuple(dict.fromkeys([*listed, *diagnosis.bugs])),
        absent_bugs=tuple(each.name for each in _all(findings, AbsentBug) if each.name),
        possible_bugs=tuple(name for each in _all(findings, PossibleBug) for name in each.names),
        picture=max(worst, key=lambda each: each.largest).picture() if worst else None,
        ops_at_fault=diagnosis.ops if lead or not failures else (),
        change="regressed" if _all(findings, Regressed) else next(iter(changes), None),
        retries=len(retries),
        **{name: getattr(figures, name) for name in _FIGURES},
    )


def expected_by_a_test(found: Result) -> Result:
    """A bad result in a test that did not fail, as under xfail, is a known one."""
    if found.status not in ("failed", "crashed", "error") and found.change != "refused":
        return found
    detail = f"{found.status}, which the test expects: {found.detail}"
    return replace(found, status="known", change=None, detail=detail)


def _is_tied(failure: Failure) -> bool:
    """Whether its bugs are known to be its cause, without a trial."""
    return failure.is_listed or isinstance(failure, CannotRun | Predicted)


def _all(findings: Sequence[Finding], kind: type[F]) -> list[F]:
    return [each for each in findings if isinstance(each, kind)]
