"""The tables of which a comparison is made, in a terminal and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

from rich.console import Console

from harness.checks.result import Result
from harness.reports import html
from harness.reports.record import Run
from harness.reports.terminal import say, table

_LEVELS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Block:
    """A titled table, with lines below it."""

    title: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    words: int = 1
    """How many columns on the left are words, not figures."""
    lines: Sequence[str] = ()
    bars: Sequence[tuple[float, float]] = ()
    """For the page: two figures of each row, to be drawn."""
    trends: Sequence[Sequence[float | None]] = ()
    """The figures of each row over the runs."""

    def heights(self, row: int) -> list[float | None]:
        """Of a trend: from 0 for its least figure to 1 for its largest."""
        values = self.trends[row]
        held = [value for value in values if value is not None] or [0]
        low, span = min(held), max(held) - min(held)
        return [v if v is None else (v - low) / span if span else 0.5 for v in values]


@dataclass(frozen=True)
class BoardComparison:
    sides: Sequence[str]
    blocks: Sequence[Block]


def board_label(run: Run, results: Sequence[Result]) -> str:
    board, engine = results[0].board, run.engine_label(results[0])
    unit = next((result.unit for result in results if result.unit), "nothing")
    return f"{board} ({engine}), counting {unit}{', a partial run' if run.partial else ''}"


def show(console: Console, boards: Sequence[BoardComparison], cautions: Sequence[str]) -> None:
    for line in cautions:
        say(console, line, "yellow")
    for board in boards:
        say(console, "\n".join(board.sides), "bold")
        for block in board.blocks:
            say(console, f"\n{block.title}", "bold")
            headings, rows = block.headings, block.rows
            if block.trends:
                headings = (*headings, "")
                rows = [(*row, _sparkline(block.heights(n))) for n, row in enumerate(rows)]
            if rows:
                console.print(table(headings, rows, block.words))
            for line in block.lines:
                say(console, line)
        console.print()


def _sparkline(heights: Sequence[float | None]) -> str:
    return "".join(" " if h is None else _LEVELS[round(h * (len(_LEVELS) - 1))] for h in heights)


def write(boards: Sequence[BoardComparison], cautions: Sequence[str], file: BinaryIO) -> None:
    html.render("comparison.html", file, boards=boards, cautions=cautions)
