"""One board through a run: started when first needed, given its cases, and released."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from harness.backends.device import Driver
from harness.backends.start import start
from harness.boards.board import Board
from harness.cases.case import Case
from harness.cases.trace import Arithmetic
from harness.checks import verdict
from harness.checks.finding import RigFailure
from harness.checks.observe.batch import Batch
from harness.checks.observe.spread import Spread
from harness.checks.result import Result
from harness.core.errors import BoardAbsent, RigError
from harness.reports.record import BoardRecord
from harness.runs.context import RunContext

if TYPE_CHECKING:
    from harness.checks.check import Checker

_ERRORS_BEFORE_DOWN = 3


class BoardSession:
    """With several `emulators`, a large data set is spread over so many."""

    def __init__(
        self, board: Board, context: RunContext, named: bool = True, emulators: int = 1
    ) -> None:
        self.board = board
        self.record = BoardRecord(board.name, board.backend, named and not board.optional)
        self.down: RigError | None = None
        self.is_named = named
        self._context = context
        self._running: tuple[Driver, Checker] | None = None
        self._errors = 0
        self._emulators = emulators
        self._spread: Spread | None = None

    @property
    def may_share(self) -> bool:
        """Whether other emulators may take some of this started board's work.

        A library's fault may build up over many invokes, and fewer on each could hide it.
        """
        has_no_library = self.record.engine == "builtin" or self.board.backend == "host"
        return has_no_library or bool(self._context.options.jobs)

    def driver(self) -> Driver:
        """Raises `RigError` if the board is down. That is found out once."""
        return self._started()[0]

    def arithmetic(self, case: Case) -> Arithmetic:
        """For a case that has run, this is known even after the board has gone down."""
        return (self._running or self._started())[1].observer.probes.arithmetic(case.graph)

    def _started(self) -> "tuple[Driver, Checker]":
        if self.down is None and self._running is None:
            try:
                self._running = self._start()
            except RigError as error:
                self.down = error
                self._context.keep_files |= not isinstance(error, BoardAbsent)
                is_absent = self.record.engine is None and isinstance(error, BoardAbsent)
                if self.board.optional and is_absent:
                    self.record = replace(self.record, skipped=str(error))
        if self.down is not None:
            raise RigError(self.down.cause, self.down.hint)
        assert self._running is not None
        return self._running

    def _start(self) -> "tuple[Driver, Checker]":
        context = self._context
        driver = start(self.board, context.settings, wait=context.lock_wait)
        from harness.checks.check import Checker

        info = driver.info
        self.record = replace(
            self.record,
            engine=info.engine,
            engine_version=info.version,
            kernels=info.kernels,
            rounding=info.rounding,
            build_id=info.build_id,
            compiler=info.compiler,
            emulator=info.emulator,
            notes=info.notes,
        )
        options = replace(context.checks, board=self.board, is_named=self.is_named)
        entries = context.baseline.boards.get(self.board.name, {}) if context.baseline else None
        if self._emulators > 1 and self.may_share:
            another = partial(start, self.board, context.settings)
            self._spread = Spread(another, self._emulators, info)
        name = self.board.name
        return driver, Checker(driver, name, context.oracle, options, entries, self._spread)

    def batch(self, cases: Sequence[Case]) -> Batch:
        """Run the small ones in one exchange, for `check`."""
        try:
            return self._started()[1].observer.batch(cases)
        except RigError:
            return Batch()

    def check(self, case: Case, batch: Batch | None = None) -> Result:
        try:
            checker = self._started()[1]
        except RigError:
            return self.not_run(case.name, case.graph.op_names)
        result = checker.check(case, batch)
        self._errors = self._errors + 1 if result.status == "error" else 0
        self._context.keep_files |= self._errors > 0
        if self._errors == _ERRORS_BEFORE_DOWN:
            cause = f"the board was given up after {self._errors} rig failures in a row"
            self.down = RigError(f"{cause}; the last: {result.detail}")
        return result

    def not_run(self, case: str, ops: tuple[str, ...] = ()) -> Result:
        """The result of a case on this board when it is down."""
        subject = verdict.Subject(self.board.name, self.record.engine, case, ops)
        return verdict.result(subject, [RigFailure(str(self.down))])

    def close(self) -> None:
        """Release the board. It starts again if it is needed again."""
        running, self._running = self._running, None
        if self._spread:
            self._spread.close()
        if running is not None:
            with contextlib.suppress(RigError):
                running[0].close()
