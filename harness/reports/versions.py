"""Two versions of one model side by side: accuracy, drift, size, memory and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from harness.checks.dataset.drift import DriftSum, describe_drift
from harness.checks.dataset.kept import unpack
from harness.checks.metrics import BY_NAME, METRICS, Metric
from harness.checks.result import Result
from harness.checks.result_parts import Drift, KeptOutput, KeptOutputs

SAME_WITHIN = 1.02
_TIMES = ("milliseconds", "estimated_ms", "estimated_cycles", "count")
"""The best measure first."""


@dataclass(frozen=True)
class Remark:
    """A cell that says whether B is better or worse than A."""

    text: str
    tone: Literal["better", "worse", ""] = ""

    def __str__(self) -> str:
        return self.text


def speed(a: float | None, b: float | None) -> Remark | None:
    """Of B, given the two costs."""
    if not a or not b:
        return None
    if a == b:
        return Remark("same")
    if max(a, b) < SAME_WITHIN * min(a, b):
        return Remark(f"{round(b - a, 6):+,} ({b / a - 1:+.2%})", "worse" if b > a else "better")
    if b > a:
        return Remark(f"{b / a:.2f} times slower", "worse")
    return Remark(f"{a / b:.2f} times faster", "better")


def change(metric: Metric, a: float | None, b: float | None) -> Remark | None:
    if a is None or b is None:
        return None
    if metric.name in _TIMES:
        return speed(a, b)
    if a == b:
        return Remark("same")
    words = f"{round(b - a, 6):+,}" + (f" ({b / a - 1:+.1%})" if a else "")
    tone: Literal["worse", "better"] = "worse" if metric.is_worse(b, a) else "better"
    return Remark(f"{100 * (b - a):+.2f} points" if metric.is_share else words, tone)


def best_measure(cases: Sequence[Sequence[Result]]) -> Metric | None:
    """Of time, which each of these cases has in every run."""
    for metric in (BY_NAME[name] for name in _TIMES):
        if cases and all(
            all(map(metric.of, each)) and metric.is_comparable(each) for each in cases
        ):
            return metric
    return None


def rows_with_trends(
    results: Sequence[Result | None],
) -> Iterator[tuple[tuple[object, ...], Sequence[float | None]]]:
    """What is measured, each version's figure, and the change from the first to the last.

    Each row comes with its figures, where they can be compared. One that none has is left out.
    """
    yield ("verdict", *(each.status if each else "absent" for each in results), None), ()
    for metric in (metric for metric in METRICS if metric.label):
        values = [metric.of(each) if each else None for each in results]
        held = [each for each in results if each and metric.of(each) is not None]
        if not held:
            continue
        remark = change(metric, metric.of(held[0]), values[-1]) if len(held) > 1 else None
        is_alike = metric.is_comparable(held)
        if remark and not is_alike:
            remark = Remark("not comparable")
        elif remark and metric.gate == "exact" and _has_other_data(held[0], held[-1]):
            remark = Remark(f"{remark}, on other data")
        heading = " and ".join(dict.fromkeys(map(metric.heading, held)))
        cells = (None if value is None else metric.number(value) for value in values)
        yield (heading, *cells, remark), values if is_alike else ()


def _has_other_data(a: Result, b: Result) -> bool:
    if a.test_set and b.test_set:
        return a.test_set != b.test_set
    return bool(a.outputs and b.outputs and a.outputs.data_digest != b.outputs.data_digest)


def drift_lines(a: Result, b: Result) -> list[str]:
    """How far B's outputs lie from A's, or why that is not known."""
    if a.outputs is None or b.outputs is None:
        return ["no output drift: a run kept no outputs, as its model did not run or it is too old"]
    if a.outputs.data_digest != b.outputs.data_digest:
        return ["no output drift: the runs had other inputs. Give both the same --input"]
    pairs = _output_pairs(a.outputs, b.outputs)
    if pairs is None:
        return ["no output drift: the outputs differ in number or size"]
    lines = [describe_drift(_drift(place, *pair)) for place, pair in enumerate(pairs)]
    chosen = unpack(a.outputs.decisions), unpack(b.outputs.decisions)
    if chosen[0].size == chosen[1].size > 0:
        changed = np.count_nonzero(chosen[0] != chosen[1])
        lines.append(f"decisions: {changed:,} of {chosen[0].size:,} changed")
    return lines


def _output_pairs(a: KeptOutputs, b: KeptOutputs) -> list[tuple[KeptOutput, KeptOutput]] | None:
    """By name where both have the same names, as each conversion has its own order."""
    named = {output.name: output for output in b.outputs}
    if len(a.outputs) != len(b.outputs):
        return None
    has_names = len(named) == len(b.outputs) and set(named) == {each.name for each in a.outputs}
    partners = [named[each.name] for each in a.outputs] if has_names else b.outputs
    pairs = list(zip(a.outputs, partners, strict=True))
    return pairs if all(one.size == other.size for one, other in pairs) else None


def _drift(place: int, a: KeptOutput, b: KeptOutput) -> Drift:
    one, other = unpack(a.values), unpack(b.values)
    drift = DriftSum(f"output {place}" + (f" ({a.name})" if a.name else ""), b.step or a.step)
    for start in range(0, min(one.size, other.size), max(1, a.size)):
        x, y = one[start : start + a.size], other[start : start + a.size]
        drift.add(x, y, not np.array_equal(x, y, equal_nan=True))
    part = f", its first {one.size:,} values" if one.size < a.size else ""
    return replace(drift.result(), output=drift.output + part)
