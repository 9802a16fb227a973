"""Three runs or more, as a trend of each figure."""

from collections.abc import Iterator, Sequence

from harness.checks.result import Result
from harness.reports.blocks import Block, BoardComparison, board_label
from harness.reports.comparison import FEW
from harness.reports.pairing import board_pairs, case_pairs, is_network
from harness.reports.record import Run
from harness.reports.versions import best_measure, change, rows_with_trends


def _boards(runs: Sequence[Run]) -> list[list[str]]:
    """For each board of the last run that all the others have too, its name in each run."""
    *earlier, last = runs
    partners = [{b: a for a, b in board_pairs(run, last)} for run in earlier]
    return [
        [*(partner[board] for partner in partners), board]
        for board in dict.fromkeys(result.board for result in last.results)
        if all(board in partner for partner in partners)
    ]


def not_in_every_run(runs: Sequence[Run]) -> list[str]:
    """One line, or none if every board is compared."""
    compared = {pair for names in _boards(runs) for pair in enumerate(names)}
    present = {(n, result.board) for n, run in enumerate(runs) for result in run.results}
    others = sorted({name for _, name in present - compared})
    return [f"not in every run, and not compared: {', '.join(others)}"] if others else []


def trend(runs: Sequence[Run], names: Sequence[str]) -> list[BoardComparison]:
    """The cases are those of the last run."""
    found = []
    for boards in _boards(runs):
        sides = [
            [result for result in run.results if result.board == board]
            for run, board in zip(runs, boards, strict=True)
        ]
        *earlier, now = sides
        paired = [{b.case: a for a, b in case_pairs(side, now) if b} for side in earlier]
        series = [[*(each.get(result.case) for each in paired), result] for result in now]
        labels = zip(names, runs, sides, strict=True)
        titles = [f"{name}: {board_label(run, results)}" for name, run, results in labels]
        found.append(BoardComparison(titles, list(_blocks(series, sides, names))))
    return found


def _blocks(
    series: Sequence[Sequence[Result | None]],
    sides: Sequence[Sequence[Result]],
    names: Sequence[str],
) -> Iterator[Block]:
    headings = ("", *names, "first to last")
    vectors = []
    for results in series:
        last = results[-1]
        assert last
        # Shipped vectors of several operators have no data of a user's.
        if not (is_network(last) and (len(series) <= FEW or last.outputs or last.is_model)):
            vectors.append(results)
            continue
        rows, lines = zip(*rows_with_trends(results), strict=True)
        yield Block(last.case, headings, rows, trends=lines)
    if vectors:
        yield _vectors(vectors, sides, headings)


def _vectors(
    series: Sequence[Sequence[Result | None]],
    sides: Sequence[Sequence[Result]],
    headings: Sequence[str],
) -> Block:
    statuses = dict.fromkeys(result.status for side in sides for result in side)
    counts = [[sum(r.status == status for r in side) for side in sides] for status in statuses]
    rows: list[Sequence[object]] = [(s, *n, None) for s, n in zip(statuses, counts, strict=True)]
    lines: list[Sequence[float | None]] = [*counts]
    counted = [[r for r in each if r and r.count] for each in series]
    counted = [each for each in counted if len(each) == len(sides)]
    if counted and (metric := best_measure(counted)):
        totals = [sum(metric.of(r) or 0 for r in column) for column in zip(*counted, strict=True)]
        label = f"{metric.heading(counted[0][-1])} of the {len(counted):,} cases that all counted"
        rows.append((label, *map(metric.number, totals), change(metric, totals[0], totals[-1])))
        lines.append(totals)
    return Block("vectors", headings, rows, trends=lines)
