"""Run many cases on several boards, side by side."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.boards.board import Board
from harness.cases.case import Case
from harness.cases.load import CaseSource
from harness.checks.result import Result
from harness.core.errors import InputError, RigError
from harness.reports.record import Run
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.queue import CaseBuilder, CaseQueue
from harness.runs.replay import with_replay
from harness.runs.selection import Selection
from harness.runs.sources import left_out

_SECONDS_TO_STOP = 5
_MOST_INVALID = 10
_MOST_WORKERS_UNASKED = 4
"""The workers share one Python interpreter, which more of them would only wait for."""
_SECONDS_ALONE = 1.0
"""A run that is over by then starts no second emulator, unless asked to."""


class Suite:
    """However `run` ends, `outcome` gives what was found until then."""

    def __init__(
        self,
        selection: Selection,
        paths: Sequence[Path],
        sources: Sequence[CaseSource],
        context: RunContext,
    ) -> None:
        boards, asked = selection.boards, context.options.jobs
        self._sessions = []
        for board in boards:
            workers = _workers(board, asked, len(boards))
            sessions = range(min(workers, len(sources)))
            each = workers // len(sessions)
            self._sessions.append(
                [BoardSession(board, context, selection.named, each) for _ in sessions]
            )
        self._left_out = selection.left_out
        self._sources = sources
        self._paths = paths or selection.vectors
        self._builder = CaseBuilder(sources, len(boards))
        self._context = context
        self._results: dict[int, Result] = {}
        self._invalid: dict[int, InputError] = {}
        self._first_place = {board.name: n * len(sources) for n, board in enumerate(boards)}
        self._with_replay = partial(
            with_replay, paths=paths, options=context.options, selection=selection
        )
        self._on_result: Callable[[Result], None] = lambda result: None
        self._stop = threading.Event()
        self._trouble: list[BaseException] = []

    def run(
        self,
        on_result: Callable[[Result], None] = lambda result: None,
        on_samples: Callable[[str, int, int], None] = lambda board, done, total: None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """The first two are called from the boards' threads, and `meanwhile` as those start.

        Invalid cases are raised at the end.
        """

        def go_on(board: str, done: int, total: int) -> None:
            if self._stop.is_set():
                raise RigError("the run was stopped")
            on_samples(board, done, total)

        self._on_result = on_result
        self._context.checks = replace(self._context.checks, on_samples=go_on)
        boards = [partial(self._run_board, sessions) for sessions in self._sessions]
        threads = [threading.Thread(target=self._guarded, args=(b,), daemon=True) for b in boards]
        try:
            for thread in threads:
                thread.start()
            meanwhile()
            for thread in threads:
                while thread.is_alive() and not self._stop.is_set():
                    thread.join(0.2)
        finally:
            self._stop.set()
            for sessions in self._sessions:
                for session in sessions:
                    session.close()
            for thread in threads:
                if thread.is_alive():
                    thread.join(_SECONDS_TO_STOP / len(threads))
        if self._trouble:
            raise self._trouble[0]
        if errors := [self._invalid[index] for index in sorted(self._invalid)]:
            *others, last = errors[:_MOST_INVALID]
            raise InputError("\n".join([*map(str, others), last.cause]), last.hint)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            if not self._stop.is_set():
                self._trouble.append(error)
                self._stop.set()

    def _run_board(self, sessions: Sequence[BoardSession]) -> None:
        """The first session says whether the board is there. The others only help.

        What a session that is given up leaves undone goes to those that are still healthy.
        """
        first = sessions[0]
        with contextlib.suppress(RigError):
            first.driver()
        if first.record.skipped:
            return
        healthy = [] if first.down else sessions if first.may_share else [first]
        while healthy and (left := self._left(first)) and not self._stop.is_set():
            self._share(healthy, CaseQueue(self._sources, left, len(healthy)))
            healthy = [session for session in healthy if not session.down]
        for index in self._left(first):
            self._enter(index, first.not_run(self._sources[index].name))
        first.close()

    def _left(self, session: BoardSession) -> list[int]:
        start = self._first_place[session.board.name]
        places = range(len(self._sources))
        return [i for i in places if start + i not in self._results and i not in self._invalid]

    def _share(self, sessions: Sequence[BoardSession], queue: CaseQueue) -> None:
        done = threading.Event()

        def help_with(session: BoardSession) -> None:
            done.wait(0 if self._context.options.jobs else _SECONDS_ALONE)
            if queue and not self._stop.is_set():
                with contextlib.closing(session), contextlib.suppress(RigError):
                    session.driver()
                    self._work(session, queue)

        helpers = [
            threading.Thread(target=self._guarded, args=(partial(help_with, each),), daemon=True)
            for each in sessions[1:]
        ]
        for thread in helpers:
            thread.start()
        try:
            self._work(sessions[0], queue)
        finally:
            done.set()
        for thread in helpers:
            thread.join()

    def _work(self, session: BoardSession, queue: CaseQueue) -> None:
        for cases in self._turns(queue):
            batch = session.batch([case for case in cases.values() if case])
            for index, case in cases.items():
                if self._stop.is_set() or session.down:
                    return
                try:
                    self._enter(index, session.check(case or self._sources[index].build(), batch))
                except InputError as error:
                    self._invalid[index] = error

    def _enter(self, index: int, result: Result) -> None:
        # Stopping pulls the board from under its case, so that case says nothing.
        if not self._stop.is_set():
            self._results[self._first_place[result.board] + index] = self._with_replay(result)
            self._on_result(result)

    def _turns(self, queue: CaseQueue) -> Iterator[dict[int, Case | None]]:
        """Vectors are built while the board runs those before them."""

        def prepare() -> dict[int, Case | None]:
            return {i: self._builder.small(i) for i in queue.take()}

        with ThreadPoolExecutor(1) as ahead:
            cases = prepare()
            while cases and not self._stop.is_set():
                following = ahead.submit(prepare).result if len(cases) > 1 else prepare
                yield cases
                cases = following()

    def outcome(self) -> Run:
        results = tuple(result for _, result in sorted(self._results.copy().items()))
        records = tuple(first.record for first, *_ in self._sessions)
        is_partial = any(not it.record.skipped and self._left(it) for it, *_ in self._sessions)
        options, baseline = self._context.options, self._context.baseline
        is_whole = not (is_partial or self._invalid) and options.select is None
        absent = baseline.gone(results) if baseline and is_whole else ()
        # A baseline may also hold the checks of Python tests, which only pytest runs.
        gone = tuple((board, case) for board, case in absent if ".py::" not in case)
        notes = left_out(self._paths, self._sources) if options.select is None else ()
        return Run(
            results,
            records,
            options.seed,
            is_partial,
            gone,
            notes=notes,
            skipped_boards=self._left_out,
        )


def _workers(board: Board, asked: int | None, boards: int) -> int:
    if board.is_physical:
        return 1
    if asked or board.backend not in ("host", "qemu", "unicorn"):
        return asked or 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min((cores or 1) // boards, _MOST_WORKERS_UNASKED))
