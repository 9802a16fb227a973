"""Two runs side by side. Of many cases, only what changed."""

import collections
import statistics
from collections.abc import Iterator, Sequence

from harness.checks.baseline_entry import why_incomparable
from harness.checks.result import Result
from harness.reports.blocks import Block, BoardComparison, board_label
from harness.reports.pairing import Pair, board_pairs, case_pairs, is_network
from harness.reports.record import Run
from harness.reports.versions import (
    SAME_WITHIN,
    Remark,
    best_measure,
    drift_lines,
    rows_with_trends,
    speed,
)

FEW = 10
"""Up to so many cases are all listed. Of more, so many of each kind of change."""
_BAD = ("failed", "crashed", "error")


def left_out(a: Run, b: Run) -> Iterator[str]:
    for side, run, paired in zip("AB", (a, b), zip(*board_pairs(a, b), strict=True), strict=True):
        if alone := sorted({result.board for result in run.results} - set(paired)):
            yield f"only in {side}, and not compared: {', '.join(alone)}"


def compare(a: Run, b: Run) -> list[BoardComparison]:
    boards = []
    for first, second in board_pairs(a, b):
        left = [result for result in a.results if result.board == first]
        right = [result for result in b.results if result.board == second]
        sides = f"A: {board_label(a, left)}", f"B: {board_label(b, right)}"
        boards.append(BoardComparison(sides, list(_blocks(case_pairs(left, right)))))
    return boards


def _blocks(pairs: Sequence[Pair]) -> Iterator[Block]:
    both = [(a, b) for a, b in pairs if a and b]
    counted = [(a, b) for a, b in both if a.count is not None and b.count is not None]
    remarks = collections.Counter(filter(None, (_remark(a, b) for a, b in counted)))
    lines = [f"{remark} ({cases:,} of the cases)" for remark, cases in remarks.items()]
    if len(pairs) <= FEW:
        yield _cases("cases", pairs, lines)
    else:
        yield from _changes(pairs, counted, lines)
    for a, b in both:
        # Shipped vectors of several operators have no data of a user's.
        if is_network(a) and is_network(b) and (len(pairs) <= FEW or a.outputs or b.outputs):
            names = (a.case, b.case) if a.case != b.case else ("A", "B")
            rows = [row for row, _ in rows_with_trends((a, b))]
            yield Block(_name(a, b), ("", *names, "change"), rows, lines=drift_lines(a, b))
            if len(a.layers) > 1 and _has_same_layers(a, b) and not why_incomparable(a, b):
                yield _layers(a, b)
    if layered := [
        (a, b) for a, b in counted if a.layers and b.layers and not why_incomparable(a, b)
    ]:
        yield _operators(layered)


def _name(a: Result, b: Result) -> str:
    return a.case if a.case == b.case else f"{a.case} and {b.case}"


def _remark(a: Result, b: Result) -> str:
    if reason := why_incomparable(a, b):
        return f"counts refused: {reason}"
    return "the model differs between the runs" if a.model_digest != b.model_digest else ""


def _has_same_layers(a: Result, b: Result) -> bool:
    return [layer.op for layer in a.layers] == [layer.op for layer in b.layers]


def _cases(title: str, pairs: Sequence[Pair], lines: Sequence[str] = ()) -> Block:
    rows = []
    for pair in pairs:
        a, b = pair
        costs: tuple[object, ...] = (None,) * 4
        if a and b and (metric := best_measure([(a, b)])):
            was, now = metric.of(a) or 0, metric.of(b) or 0
            costs = (metric.heading(b), metric.number(was), metric.number(now), speed(was, now))
        statuses = (result.status if result else "absent" for result in pair)
        rows.append(
            (
                " and ".join(dict.fromkeys(result.case for result in pair if result)),
                *(Remark(status, "worse" if status in _BAD else "") for status in statuses),
                *costs,
                *(result and result.arena_bytes for result in pair),
            )
        )
    headings = ("case", "A", "B", "measure", "in A", "in B", "B is", "arena A", "arena B")
    return Block(title, headings, rows, words=4, lines=lines)


def _changes(
    pairs: Sequence[Pair], counted: Sequence[tuple[Result, Result]], lines: list[str]
) -> Iterator[Block]:
    moves: dict[tuple[str, ...], list[str]] = {}
    for pair in pairs:
        name = next(result.case for result in pair if result)
        moves.setdefault(tuple(each.status if each else "absent" for each in pair), []).append(name)
    same = sum(len(names) for (was, now), names in moves.items() if was == now)
    rows = [
        (was, Remark(now, "worse" if now in _BAD else ""), ", ".join(names[:3]), len(names))
        for (was, now), names in moves.items()
        if was != now
    ]
    lines = [f"{same:,} of {len(pairs):,} verdicts are the same", *lines]
    yield Block("verdicts that changed", ("A", "B", "such as", "cases"), rows, 3, lines)
    if not (metric := best_measure(counted)):
        return
    ratios = {(a, b): (metric.of(b) or 1) / (metric.of(a) or 1) for a, b in counted}
    ranked = sorted(ratios, key=ratios.__getitem__)
    slower, faster = (
        [p for p in ranked[::-1] if ratios[p] > 1],
        [p for p in ranked if ratios[p] < 1],
    )
    mean = statistics.geometric_mean(ratios.values())
    overall = speed(1, mean) if max(mean, 1 / mean) >= SAME_WITHIN else f"{mean - 1:+.2%}"
    headline = (
        f"in {metric.heading(counted[0][1])}: {len(faster):,} cases are faster in B, "
        f"{len(slower):,} slower and {len(ratios) - len(faster) - len(slower):,} the same"
    )
    yield Block(headline, lines=[f"geometric mean: {overall}"] if slower or faster else [])
    for title, changed in (("slowed most", slower), ("gained most", faster)):
        if changed:
            yield _cases(title, changed[:FEW])


def _layer_figure(pairs: Sequence[tuple[Result, Result]]) -> tuple[str, str]:
    """The attribute of the best measure that layers have on both sides, and its name."""
    is_priced = all(
        x.estimated_cycles is not None for pair in pairs for r in pair for x in r.layers
    )
    return (
        ("estimated_cycles", "estimated cycles") if is_priced else ("count", f"{pairs[0][0].unit}")
    )


def _costs(
    title: str,
    head: Sequence[str],
    rows: Sequence[tuple[Sequence[object], int, int]],
    lines: Sequence[str] = (),
) -> Block:
    cells = [
        (*names, a or None, b or None, f"{a / b:.2f}" if a and b else None, speed(a, b))
        for names, a, b in rows
    ]
    bars = [(a, b) for _, a, b in rows]
    return Block(title, (*head, "A", "B", "A/B", "B is"), cells, len(head), lines, bars)


def _layers(a: Result, b: Result) -> Block:
    figure, name = _layer_figure([(a, b)])
    pairs = zip(a.layers, b.layers, strict=True)
    rows = [((x.index, x.op), getattr(x, figure), getattr(y, figure)) for x, y in pairs]
    return _costs(f"layers of {_name(a, b)}, in {name}", ("layer", "operator"), rows)


def _operators(pairs: Sequence[tuple[Result, Result]]) -> Block:
    figure, name = _layer_figure(pairs)
    before: collections.Counter[str] = collections.Counter()
    after: collections.Counter[str] = collections.Counter()
    for pair in pairs:
        for total, result in zip((before, after), pair, strict=True):
            for layer in result.layers:
                total[layer.op] += getattr(layer, figure)
    ops = [op for op, _ in (before | after).most_common()]
    if len(pairs) > FEW:
        changed = [op for op in ops if before[op] != after[op]]
        rows = [((op,), before[op], after[op]) for op in changed[: 2 * FEW]]
        if not changed:
            return Block(f"no operator changed, in {name}")
        more = f"{len(changed):,} of {len(ops):,} operators changed"
        return _costs(
            f"the costliest operators that changed, in {name}", ("operator",), rows, [more]
        )
    ratios = {op: after[op] / before[op] for op in sorted(before) if before[op] and after[op]}
    slower = [f"{op} ({ratio:.2f} times)" for op, ratio in ratios.items() if ratio >= SAME_WITHIN]
    idle = [op for op, ratio in ratios.items() if 1 / SAME_WITHIN < ratio < SAME_WITHIN]
    lines = [f"slower in B: {', '.join(slower)}"] if slower else []
    lines.append(f"gained nothing in B (under 2%): {', '.join(idle) or 'none'}")
    rows = [((op,), before[op], after[op]) for op in ops]
    return _costs(f"operators, in {name}", ("operator",), rows, lines)
