"""Gather results from test reports, and close the session with them.

Results are attached to the reports, so they reach an xdist controller without a shared disk.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pytest
from pydantic import TypeAdapter

from harness.checks.result import STATUSES, Result
from harness.core.safe_text import clean
from harness.plugin.setup import Setup
from harness.reports import text
from harness.reports.record import BoardRecord, Run
from harness.reports.results_json import as_json
from harness.runs.context import RunContext
from harness.runs.finish import finish
from harness.runs.verdict import PytestOutcome

_ATTRIBUTE = "tflm_hil"


@dataclass(frozen=True)
class _Attachment:
    record: BoardRecord | None
    results: tuple[Result, ...]
    warnings: tuple[str, ...]


_ATTACHMENT = TypeAdapter(_Attachment)


def attach(
    report: pytest.TestReport,
    record: BoardRecord | None,
    results: Sequence[Result],
    warnings: Sequence[str],
) -> None:
    setattr(report, _ATTRIBUTE, as_json(_Attachment(record, tuple(results), tuple(warnings))))


class ResultCollector:
    def __init__(self, setup: Setup, context: RunContext) -> None:
        self.ended_by: BaseException | None = None
        self._setup = setup
        self._context = context
        self._records: dict[str, BoardRecord] = {}
        self._results: dict[tuple[str, str], Result] = {}
        self._warnings: list[str] = []
        self._decided_on: set[str] = set()
        self._had_no_board = False
        """A test was for other boards than this run's."""
        self._lines: list[str] = []
        self._errors: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, _ATTRIBUTE):
            return
        attached = _ATTACHMENT.validate_python(json.loads(getattr(report, _ATTRIBUTE)))
        self._warnings += attached.warnings
        if attached.record is None:
            self._had_no_board = True
            return
        board = attached.record.name
        if attached.record.engine or attached.record.skipped or board not in self._records:
            self._records[board] = attached.record
        for result in attached.results:
            self._enter(result, is_final=report.passed or report.failed or report.skipped)
        has_run = any(result.count for result in attached.results)
        if has_run or report.failed or (report.passed and report.when == "call"):
            self._decided_on.add(board)

    def _enter(self, result: Result, is_final: bool) -> None:
        """Two tests may check cases of one name, and a plugin may run a failed test again."""
        key = result.board, result.case
        if is_final:
            self._results[key] = min(result, self._results.get(key, result), key=_urgency)
        elif not result.passed:
            self._warnings.append(
                f"{result.case} on {result.board}: a rerun replaced the status {result.status}"
            )

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.config.getoption("collectonly"):
            return
        tests = PytestOutcome(int(session.exitstatus), frozenset(self._decided_on))
        ending = finish(self._found(session), self._context, self.ended_by, tests)
        run, self._errors = ending.run, [f"error: {error}" for error in ending.errors]
        self._lines = [
            f"{board.name} ({board.engine_label}): {text.tally(run.tally(board.name))}"
            for board in run.boards
            if run.tally(board.name)
        ]
        self._lines += map(text.group_line, run.groups)
        self._lines += [line for title, lines in text.remarks(run) for line in (title, *lines)]
        self._lines += [*text.against_baseline(run), *text.cautions(run), *ending.written]
        if run.exit_code != session.exitstatus:
            self._errors.append(f"FAILED: {run.reason}")
            session.exitstatus = run.exit_code

    def _found(self, session: pytest.Session) -> Run:
        config, selection = session.config, self._setup.selection
        stopped = session.shouldstop or session.shouldfail
        partial = bool(stopped) or session.exitstatus == pytest.ExitCode.INTERRUPTED
        is_whole = not (partial or _is_filtered(config))
        records = dict(self._records)
        is_asked = config.getoption("hil_board") or config.getoption("hil_matrix")
        if (is_whole and is_asked) or (self._had_no_board and not records):
            for board in selection.boards:
                if not board.optional:
                    records.setdefault(board.name, BoardRecord(board.name, board.backend, True))
        order = [board.name for board in selection.boards]
        keys = sorted(self._results, key=lambda key: (order.index(key[0]), key[1]))
        results, baseline = tuple(self._results[key] for key in keys), self._context.baseline
        return Run(
            results,
            tuple(records[name] for name in order if name in records),
            self._setup.options.seed,
            partial,
            baseline.gone(results) if baseline and is_whole else (),
            skipped_boards=selection.left_out,
            warnings=tuple(self._warnings),
        )

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines or self._errors:
            terminalreporter.section("tflm-hil")
        for line in (*self._lines, *self._errors):
            terminalreporter.line(clean(line), red=line in self._errors)


def _urgency(result: Result) -> tuple[int, bool]:
    return STATUSES.index(result.status), result.passed


def _is_filtered(config: pytest.Config) -> bool:
    options = ("keyword", "markexpr", "lf", "deselect", "stepwise")
    return any(config.getoption(name, None) for name in options) or any(
        "::" in argument for argument in config.args
    )
