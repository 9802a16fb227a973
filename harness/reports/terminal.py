"""A run as a terminal shows it."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from harness.checks.result import STATUSES, Result
from harness.checks.result_parts import TflmFigures
from harness.core.safe_text import clean, one_line
from harness.reports import estimates, text
from harness.reports.litert_plot import litert_rows
from harness.reports.noise_plot import noise_rows
from harness.reports.record import Run
from harness.reports.terminal_table import TerminalTable

_MOST_PROBLEMS = 20
_MOST_MODELS = 50
_COLOURS = {"passed": "green", "unchecked": "yellow", "known": "yellow", "unsupported": "yellow"}


def open_console() -> Console:
    """Piped output is plain, and its tables are not folded to a terminal's width."""
    console = Console(highlight=False)
    return console if console.is_terminal else Console(highlight=False, width=240)


def table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], words: int = 1
) -> TerminalTable:
    """The first `words` columns are set left, the others right. No cell is read as markup."""
    cells = [[*map(_cell, row), *[""] * (len(headings) - len(row))] for row in rows]
    return TerminalTable([one_line(heading) for heading in headings], cells, words)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))


def say(console: Console, message: str, style: str = "", indent: int = 0) -> None:
    lines = (" " * indent + line for line in clean(message).split("\n"))
    console.print(Text("\n".join(lines), style), soft_wrap=True)


def show_result(console: Console, run: Run, result: Result, alike: int = 0) -> None:
    engine, status = run.engine_label(result), text.status(result)
    more = f" and {alike:,} more" if alike else ""
    title = f"{status.upper()} {result.case}{more} on {result.board} ({engine})"
    say(console, one_line(title), f"bold {_COLOURS.get(status, 'red')}")
    for line in _figures(result):
        say(console, line, indent=2)
    if explanation := text.explanation(result):
        say(console, explanation, indent=2)
    for headings, rows in (noise_rows(result.against), litert_rows(result.litert)):
        if rows:
            console.print(table(headings, rows, words=len(headings)))


def _figures(result: Result) -> list[str]:
    """TFLM's come first."""
    arena = result.smallest_arena_bytes or result.arena_bytes
    facts = [text.count(result), arena and not result.is_predicted and f"arena {arena:,} bytes"]
    facts.append(result.expected_from and f"expected values from {result.expected_from}")
    ran = (
        "; ".join(fact for fact in facts if fact)
        if result.status == "passed" or result.count
        else ""
    )
    if result.is_predicted:
        return [*estimates.prediction(result), *([f"built-in engine: {ran}"] if ran else [])]
    return list(filter(None, (ran, estimates.estimate(result))))


def _models(results: Sequence[Result]) -> TerminalTable:
    def row(result: Result, it: TflmFigures) -> tuple[object, ...]:
        ms = None if it.ms is None else estimates.milliseconds(it.ms)
        source = f"{it.source}, at least" if it.unknown else it.source
        sizes = it.arena_bytes, it.ram_bytes, it.flash_bytes
        return result.case, result.status, it.timing or result.board, source, it.cycles, ms, *sizes

    headings = ("model", "status", "on", "with TFLM", "cycles", "ms", "arena", "RAM", "flash")
    return table(headings, (row(each, each.tflm) for each in results if each.tflm), words=4)


def show_run(console: Console, run: Run, verbose: bool = False, has_error: bool = False) -> None:
    """With `has_error`, the caller prints the error that is the run's `reason`."""
    few = len({result.case for result in run.results}) <= 3
    problems = list(text.problems(run, each=verbose or few))
    if verbose or few:
        for result in run.results:
            if result.status in _COLOURS:
                show_result(console, run, result)
    for result, alike in problems if verbose else problems[:_MOST_PROBLEMS]:
        show_result(console, run, result, alike)
    if len(problems) > _MOST_PROBLEMS and not verbose:
        say(console, f"and {len(problems) - _MOST_PROBLEMS:,} more; -v or --out shows them all")
    if run.groups and not few:
        say(console, f"\nfailures by cause ({len(run.groups):,}):", "bold")
        say(console, "\n".join(one_line(text.group_line(each)) for each in run.groups), indent=2)
    for title, lines in text.remarks(run, notes=not (verbose or few)):
        say(console, title, "bold")
        say(console, "\n".join(lines))
    models = [result for result in run.results if result.tflm]
    if len({result.case for result in models}) > 1:
        console.print()
        console.print(_models(models if verbose else models[:_MOST_MODELS]))
        if len(models) > _MOST_MODELS and not verbose:
            say(console, f"and {len(models) - _MOST_MODELS:,} more; -v shows them all")
    console.print()
    console.print(_summary(run))
    for line in text.against_baseline(run):
        say(console, line)
    for line in text.cautions(run):
        say(console, line, "yellow")
    reason = f"{text.tally(run.tally())}, but there was an error" if has_error else run.reason
    reason = f"PARTIAL RUN: {text.tally(run.tally())}" if run.partial else reason
    say(console, f"\n{reason}", "bold red" if run.exit_code else "bold green")
    if run.tally()["unsupported"] and not (verbose or few):
        say(console, "-v says why each unsupported case is so", "dim")


def _summary(run: Run) -> TerminalTable:
    total = run.tally()
    shown = [s for s in reversed(STATUSES) if total[s] or s in ("passed", "failed")]
    tallies = [(board, run.tally(board.name)) for board in run.boards if not board.skipped]
    rows = [(b.name, b.engine_label, *(tally[s] for s in shown)) for b, tally in tallies]
    return table(("board", "engine", *shown), rows, words=2)
