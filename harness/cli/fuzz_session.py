"""Fuzz a board one operator after another, and show and write what each search found."""

import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from harness.cases.vectors.operator import find_operator
from harness.checks import verdict
from harness.checks.finding import RigFailure
from harness.checks.result import Result
from harness.core.errors import RigError
from harness.core.shell import command_line
from harness.fuzz.files import finding_result, search_result, write_reproducer
from harness.fuzz.search import Search, SearchOutcome
from harness.reference.registry import with_registered
from harness.reference.spec import OpSpec
from harness.reports import terminal
from harness.reports.record import Run
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.finish import finish
from harness.runs.options import RunOptions
from harness.runs.selection import select
from harness.runs.sources import load_references
from harness.timing.coverage import Coverage

_DEFAULT_FOLDER = Path("findings")
_HEADINGS = ("operator", "types", "examples", "passed", "new", "known", "also unsupported")


class _Session:
    def __init__(
        self, session: BoardSession, context: RunContext, folder: Path, board_flags: Sequence[str]
    ) -> None:
        self.console = terminal.open_console()
        self.outcomes: list[SearchOutcome] = []
        self.results: list[Result] = []
        self._session = session
        self._context = context
        self._folder = folder
        self._board_flags = board_flags
        self._info = session.driver().info

    def offered(self) -> list[OpSpec]:
        present = self._info.operators
        return [
            spec for name, spec in with_registered().items() if present is None or name in present
        ]

    def search(self, spec: OpSpec, examples: int, seed: int) -> None:
        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
        errors = Console(stderr=True)
        bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
        task = bar.add_task(spec.name, total=examples)
        coverage = self._context.settings.coverage or Coverage()
        search = Search(
            spec, self._info, self._session.check, lambda: bar.advance(task), coverage.reached
        )
        try:
            with bar:
                search.run(examples, seed)
        finally:
            self._keep(search.outcome)
        if result := search_result(search.outcome, self._session.board.name, self._info.engine):
            self.results.append(result)
            for line in result.notes if result.passed else (result.detail,):
                terminal.say(self.console, f"{spec.name}: {line}", "yellow")

    def _keep(self, outcome: SearchOutcome) -> None:
        self.outcomes.append(outcome)
        for finding in outcome.findings.values():
            arithmetic = self._session.arithmetic(finding.case)
            path = write_reproducer(finding, self._context.oracle, arithmetic, self._folder)
            replay = command_line(["tflm-hil", "run", str(path), *self._board_flags])
            self.results.append(finding_result(finding, replay))
            terminal.show_result(self.console, Run((), (self._session.record,)), self.results[-1])

    def summarise(self, run: Run) -> int:
        rows = []
        for each in self.outcomes:
            known = sum(finding.is_known for finding in each.findings.values())
            counts = (each.ran, each.passed, len(each.findings) - known, known, each.unsupported)
            rows.append((each.op, " ".join(each.dtypes), *counts))
        self.console.print()
        self.console.print(terminal.table(_HEADINGS, rows, words=2))
        ran, new, known = (sum(int(row[column]) for row in rows) for column in (2, 4, 5))
        where = f"{self._session.board.name} ({self._session.record.engine_label})"
        words = f"{ran:,} examples on {where}, seed {run.seed}; bugs: {new} new, {known} known"
        code = run.exit_code
        ending = "" if code in (0, 1) else f"\n{run.reason}"
        terminal.say(self.console, f"\n{words}{ending}", "bold red" if code else "bold green")
        return code


def fuzz(ops: Sequence[str], board: str, examples: int, options: RunOptions) -> int:
    """Give the exit code. However the search ends, what it found until then is written."""
    firmware, seed = options.firmware, options.seed
    load_references(options.references)
    named = list({spec.name: spec for spec in map(find_operator, ops)}.values())
    (chosen,) = select(replace(options, boards=(board,))).boards
    flags = ["-b", board, *(["--firmware", str(firmware)] if firmware else [])]
    flags += ["--model-in", options.model_in] if options.model_in else []
    flags += [word for path in options.references for word in ("--reference", str(path))]
    with (
        closing(RunContext.open(options)) as context,
        # Counts play no part here, so silicon need not repeat a case.
        closing(BoardSession(chosen.model_copy(update={"repeats": 0}), context)) as on_board,
    ):
        # Only QEMU has coverage to give.
        coverage = context.settings.coverage or Coverage()
        context.settings = replace(context.settings, coverage=coverage)
        session = _Session(on_board, context, options.out or _DEFAULT_FOLDER, flags)
        partial = True
        try:
            for spec in named or session.offered():
                session.search(spec, examples, seed)
            partial = False
        except RigError as error:
            subject = verdict.Subject(chosen.name, on_board.record.engine, "fuzz")
            failure = verdict.result(subject, [RigFailure(str(error))])
            session.results.append(failure)
            terminal.show_result(session.console, Run((), (on_board.record,)), failure)
        finally:
            found = Run(tuple(session.results), (on_board.record,), seed, partial)
            run = finish(found, context, sys.exception()).run
        return session.summarise(run)
