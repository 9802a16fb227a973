"""The plugin proper: it holds the boards, runs cases on them, and gives verdicts pytest's words."""

import itertools
import math
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from harness.cases.load import CaseSource, check_unique
from harness.checks.result import Result
from harness.checks.verdict import expected_by_a_test
from harness.core.errors import BuiltinLacks, HilError, RigError, Unsupported
from harness.core.safe_text import clean
from harness.core.signals import TERMINATING
from harness.plugin import outcomes
from harness.plugin.ahead import Lookahead
from harness.plugin.collection import VectorFinder
from harness.plugin.items import CaseItem, board_of
from harness.plugin.results import ResultCollector, attach
from harness.plugin.setup import Setup, as_usage_error, drop_earlier_reports
from harness.reports import group_folders
from harness.runs.baseline import Baseline, baseline_for
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.device import Device, NotPassed
from harness.runs.replay import with_replay
from harness.runs.sources import find_cases, for_one_model, load_references

_BASELINE_KEY = "tflm_hil_baseline"
_COVERAGE_KEY = "tflm_hil_coverage"
_RESULTS = pytest.StashKey[list[Result]]()


class HilSession:
    def __init__(self, config: pytest.Config, looks_like_vectors: Callable[[Path], bool]) -> None:
        self._config = config
        self._lookahead = Lookahead()
        self._sources: dict[str, CaseSource] = {}
        self._worker: dict[str, Any] | None = getattr(config, "workerinput", None)
        with as_usage_error():
            if self._worker is None and not config.getoption("collectonly"):
                drop_earlier_reports(config)
            setup = self._setup = Setup.of(config)
            load_references(setup.options.references)
            self._context = self._open_context()
        config.add_cleanup(self._close)
        boards, named = setup.selection.boards, setup.selection.named
        self._sessions = {board.name: BoardSession(board, self._context, named) for board in boards}
        self.collector = ResultCollector(setup, self._context)
        if self._worker is None:
            config.pluginmanager.register(self.collector)
            self._catch_signals()
        config.pluginmanager.register(VectorFinder(config, setup.vectors, self, looks_like_vectors))

    def _open_context(self) -> RunContext:
        options = self._setup.options
        if self._worker is None:
            baseline = baseline_for(options.baseline, self._setup.selection, options.save_baseline)
            return RunContext.open(options, baseline, self._setup.selection)
        sent = self._worker.get(_BASELINE_KEY)
        # A worker may have no disk in common with the controller, so it keeps its own logs.
        context = RunContext.open(replace(options, out=None), sent and Baseline.from_text(sent))
        context.lock_wait = math.inf
        if options.out and options.out.is_dir():
            context.checks = replace(context.checks, failures=options.out / group_folders.FOLDER)
        return context

    def _catch_signals(self) -> None:
        """They end a session as Ctrl-C does, so that no earlier run's reports stay in place."""

        def terminate(number: int, _: FrameType | None) -> None:
            self.collector.ended_by = SystemExit(128 + number)
            raise KeyboardInterrupt

        for number in TERMINATING if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, terminate)
                self._config.add_cleanup(partial(_restore, number))

    def _close(self) -> None:
        for session in self._sessions.values():
            session.close()
        self._context.close()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self._context.earlier_cases.clear()  # A worker may read them, which is not seen here.
        node.workerinput[_BASELINE_KEY] = self._context.baseline and self._context.baseline.text()

    def pytest_sessionfinish(self) -> None:
        coverage, path = self._context.settings.coverage, self._setup.options.coverage_file
        output = getattr(self._config, "workeroutput", None)
        if coverage and path and output is not None:
            output[_COVERAGE_KEY] = coverage.lcov(path)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if coverage := self._context.settings.coverage:
            lost = ("", ["the coverage lacks what ran in a worker that crashed"])
            coverage.join(*getattr(node, "workeroutput", {}).get(_COVERAGE_KEY, lost))

    def pytest_report_header(self) -> list[str]:
        return [f"tflm-hil boards: {', '.join(self._sessions)}"]

    def sources(self, path: Path) -> Sequence[CaseSource]:
        found = find_cases([path], self._setup.options)
        # pytest may collect one file more than once.
        self._sources = {n: s for n, s in self._sources.items() if s.source != found[0].source}
        check_unique(found, self._sources)
        return found

    def boards_for(self, node: pytest.Item | pytest.Collector) -> list[str]:
        markers = list(node.iter_markers("hil_boards"))
        return [name for name in self._sessions if all(name in marker.args for marker in markers)]

    def check(self, item: CaseItem) -> Result:
        self.device(item, item.board)
        result = self._lookahead.check(item, self._sessions[item.board])
        item.stash[_RESULTS].append(result)
        return result

    def device(self, item: pytest.Item, board: str) -> Device:
        """Raises `RigError` if the board is down, or skips the test if it is optional."""
        session = self._sessions[board]
        for other in self._sessions.values():
            if other is not session and other.board.is_physical and session.board.is_physical:
                other.close()  # Two entries of a matrix may be one board with two images.
        results = item.stash[_RESULTS] = []
        name = item.source.name if isinstance(item, CaseItem) else _case_name(item, board)
        try:
            session.driver()
        except RigError:
            if session.record.skipped:
                pytest.skip(clean(f"{board} is optional, and is down: {session.record.skipped}"))
            results.append(session.not_run(name))
            raise
        names = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
        return Device(session, self._setup.options.seed, lambda: next(names), results.append)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        if board_of(item) is None:
            # The collector cannot see such a test, so a skip there would go unnoticed.
            return (yield)
        try:
            return (yield)
        except Unsupported as error:
            strict, named = self._setup.options.strict, self._setup.selection.named
            if (named or not isinstance(error, BuiltinLacks)) if strict is None else strict:
                raise
            pytest.skip(clean(f"unsupported: {error}"))
        except NotPassed as verdict:
            if verdict.result.status == "unsupported":
                pytest.skip(clean(f"unsupported: {verdict.result.detail}"))
            if verdict.result.status == "known":
                pytest.xfail(clean(verdict.result.detail))
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        known = (*self._sessions, *self._setup.selection.in_matrix)
        warnings = outcomes.unknown_boards(item, known) if call.when == "setup" else []
        if call.when == "setup" and not self._sources:
            warnings += map(outcomes.unused, for_one_model(self._setup.options))
        if (board := board_of(item)) is None:
            if warnings or "hil_board" in getattr(item, "fixturenames", ()):
                attach(report, None, (), warnings)
            return report
        results = self._results_for(item, report)
        warnings += outcomes.hidden_checks(item, call, report, results)
        record = self._sessions[board].record
        seen = results if report.failed else [*map(expected_by_a_test, results)]
        attach(report, record, seen, warnings)
        error = call.excinfo.value if call.excinfo and report.failed else None
        if isinstance(error, HilError | NotPassed) and (
            isinstance(item, CaseItem) or call.when == "setup"
        ):
            replays = [f"replay: {result.replay}" for result in results if result.replay]
            report.longrepr = clean("\n".join([str(error), *replays]))
        if isinstance(error, RigError) or (
            isinstance(error, NotPassed) and error.result.status == "error"
        ):
            report.tflm_hil_rig_fault = True  # type: ignore[attr-defined]
        if call.when == "call" and report.skipped and isinstance(report.longrepr, tuple):
            path, line, _ = item.reportinfo()
            report.longrepr = (str(path), (line or 0) + 1, report.longrepr[2])
        return report

    def _results_for(self, item: pytest.Item, report: pytest.TestReport) -> list[Result]:
        """A vector's case runs in set-up, and its result goes with the report that tells of it."""
        held = item.stash.get(_RESULTS, [])
        if report.when == "setup" and report.passed:
            return []
        results, setup = held.copy(), self._setup
        held.clear()
        if isinstance(item, CaseItem):
            return [with_replay(r, [item.path], setup.options, setup.selection) for r in results]
        return results

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("error", "E", "ERROR") if hasattr(report, "tflm_hil_rig_fault") else None

    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        """Workers take turns on a physical board."""
        board = board_of(item)
        if self._worker is not None and board and board != board_of(nextitem):
            session = self._sessions[board]
            if session.board.is_physical:
                session.close()


def _restore(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)


def _case_name(item: pytest.Item, board: str) -> str:
    """The test's id without its board, so that boards line up in a report."""
    base, bracket, parameters = item.nodeid.partition("[")
    rest = f"-{parameters.removesuffix(']')}-".replace(f"-{board}-", "-", 1)[1:-1]
    return f"{base}[{rest}]" if bracket and rest else base
