"""Wording that the reports share."""

from collections.abc import Iterator, Mapping

from harness.checks.result import STATUSES, Result, Status
from harness.core.safe_text import clean, one_line
from harness.reports.quality_text import quality_lines
from harness.reports.record import FailureGroup, Run

_MOST_LISTED = 10


def count(result: Result) -> str:
    """Such as `1,234 cycles (1,230 to 1,240), 0.019 ms`."""
    if result.count is None:
        return ""
    text = f"{result.count:,} {result.unit}"
    if result.count_range:
        text += " ({:,} to {:,})".format(*result.count_range)
    return text if result.milliseconds is None else f"{text}, {result.milliseconds:.4g} ms"


def status(result: Result) -> str:
    return "unchecked" if result.status == "passed" and result.warnings else result.status


def source(result: Result) -> str:
    whose = ", for the quantized model" if result.against else ""
    return f"expected values from {result.expected_from}{whose}" if result.expected_from else ""


def _change(result: Result) -> str:
    if result.count is None or not result.baseline_count:
        return ""
    return f"{result.count / result.baseline_count - 1:+.1%}"


def tally(counts: Mapping[Status, int]) -> str:
    return ", ".join(f"{counts[s]:,} {s}" for s in STATUSES if counts.get(s)) or "nothing ran"


def note_lines(result: Result) -> list[str]:
    notes = [f"note: {note}" for note in result.notes]
    return notes + [f"warning: {warning}" for warning in result.warnings]


def explanation(result: Result) -> str:
    """The detail, the notes and the way to run it again."""
    lines = [result.detail, *quality_lines(result), *note_lines(result)]
    lines.append(result.replay and f"replay: {result.replay}")
    return clean("\n".join(line for line in lines if line))


def problems(run: Run, each: bool = False) -> Iterator[tuple[Result, int]]:
    """The smallest failure of each group, or `each`, and rigs' failures; with how many more."""
    smallest = {(group.board, group.cases[0]): len(group.cases) - 1 for group in run.groups}
    errors: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        if result.status == "error":
            errors.setdefault((result.board, result.detail), []).append(result)
        elif result.status in ("failed", "crashed") and (each or not result.group):
            yield result, 0
        elif (key := (result.board, result.case)) in smallest:
            yield result, smallest[key]
    yield from ((alike[0], len(alike) - 1) for alike in errors.values())


def group_line(group: FailureGroup) -> str:
    smallest = f"{len(group.cases):,} cases, the smallest " if group.cases[1:] else ""
    return f"{group.cause}; on {group.board}: {smallest}{group.cases[0]}"


def remarks(run: Run, notes: bool = True) -> Iterator[tuple[str, list[str]]]:
    """Short titled lists: the notes on results that did not fail, and changes to the baseline."""
    noted: dict[str, list[Result]] = {}
    for result in run.results if notes else ():
        for note in result.notes if result.status not in ("failed", "crashed") else ():
            noted.setdefault(note, []).append(result)

    def changed(kind: str) -> list[str]:
        return [f"{r.case} on {r.board} {_change(r)}" for r in run.results if r.change == kind]

    lists = {
        "models": [
            f"{r.case} on {r.board}: {line}"
            for r in (run.results if notes else ())
            for line in quality_lines(r)
            if r.status not in ("failed", "crashed") and not line.startswith(" ")
        ],
        "notes": [f"{first_of(alike)}: {note}" for note, alike in noted.items()],
        "run again after a restart": [f"{r.case} on {r.board}" for r in run.results if r.retries],
        "faster than the baseline": changed("faster"),
        "cured since the baseline": changed("cured"),
        "new, so not gated": changed("new"),
        "gone since the baseline": [f"{case} on {board}" for board, case in run.gone],
    }
    for title, lines in lists.items():
        shown = [f"  {one_line(line).rstrip()}" for line in lines[:_MOST_LISTED]]
        if len(lines) > _MOST_LISTED:
            shown.append(f"  and {len(lines) - _MOST_LISTED:,} more")
        if shown:
            yield f"{title} ({len(lines):,}):", shown


def against_baseline(run: Run) -> list[str]:
    """One line, or none if no baseline was compared."""
    changes = [result.change for result in run.results] + ["gone"] * len(run.gone)
    kinds = ("regressed", "refused", "cured", "faster", "same", "new", "gone")
    counts = [f"{changes.count(kind):,} {kind}" for kind in kinds if kind in changes]
    return [f"against the baseline: {', '.join(counts)}"] if counts else []


def first_of(alike: list[Result]) -> str:
    more = f" and {len(alike) - 1:,} more" if len(alike) > 1 else ""
    return f"{alike[0].case} on {alike[0].board}{more}"


def cautions(run: Run) -> list[str]:
    """What every report must say beside the verdict: missing boards, boards' notes, warnings."""
    lines = [*map(str, run.skipped_boards), *(f"note: {note}" for note in run.notes)]
    for board in run.boards:
        lines += [f"note: {board.name}: {note}" for note in board.notes]
        if bugs := ", ".join(board.absent_bugs):
            lines.append(f"known bugs that {board.name} no longer has, or never had: {bugs}")
    return [*lines, *(f"warning: {warning}" for warning in run.warnings)]
