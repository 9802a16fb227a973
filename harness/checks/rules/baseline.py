"""Is anything worse than in the baseline?"""

import collections
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from harness.backends.device import DeviceInfo, Unit
from harness.checks.baseline_entry import BaselineEntry, why_incomparable
from harness.checks.finding import (
    CannotRun,
    Compared,
    Failure,
    Finding,
    Note,
    Predicted,
    Regressed,
    Unchecked,
)
from harness.checks.metrics import GATED, PREDICTED, Metric, layer_figures
from harness.checks.result import Figures

_SHOWN_LAYERS = 5
_DEFAULT_ALLOWANCE: Mapping[Unit | None, float] = {None: 0.01, "instructions": 0.01, "cycles": 0.03}
"""Cycles move with alignment, caches and flash prefetch, even when the work does not."""
_FLOAT_NOISE = 1e-6
SEVERITY: Mapping[str | None, int] = {"missing-refusal": 1, "wrong-value": 2, "crash": 3}


def beside(figures: Figures, entry: BaselineEntry | None, allowance: float | None) -> Figures:
    """With the allowance that holds, and the baseline's counts."""
    allowance = _DEFAULT_ALLOWANCE[figures.unit] if allowance is None else allowance
    held = {metric.name: entry.value(metric) for metric in GATED} if entry else {}
    figures = replace(figures, baseline={k: v for k, v in held.items() if v is not None})
    if entry is None or entry.count is None or why_incomparable(entry, figures):
        return replace(figures, allowance=allowance)
    layers = figures.layers
    if _has_same_layers(figures, entry):
        pairs = zip(layers, entry.layers, strict=True)
        layers = tuple(replace(layer, baseline_count=count) for layer, (_, count) in pairs)
    return replace(figures, allowance=allowance, baseline_count=entry.count, layers=layers)


def accepted(
    findings: Sequence[Finding], entry: BaselineEntry | None, model_digest: str
) -> list[Finding]:
    """With the entry as the excuse of a failure that it holds. `check` sees to a worse one."""

    def judged(each: Finding) -> Finding:
        if not (entry and isinstance(each, Failure) and each.symptom in entry.accepted):
            return each
        if each.excuse:
            return each
        if entry.model_digest != model_digest:
            remark = "the model has changed since the baseline accepted its failure"
            return replace(each, remarks=(*each.remarks, remark))
        return replace(each, excuse="this failure is accepted in the baseline", remarks=())

    return list(map(judged, findings))


def check(
    entry: BaselineEntry | None,
    figures: Figures,
    findings: Sequence[Finding],
    info: DeviceInfo,
    model_digest: str,
) -> Iterator[Finding]:
    failures = [each for each in findings if isinstance(each, Failure) and each.symptom]
    on_board = [each for each in failures if not isinstance(each, Predicted)]
    if entry is None:
        yield from () if on_board else [Compared("", "new")]
        return
    if entry.symptom and not failures:
        yield Compared("", "cured")
    elif entry.symptom:
        yield from (Regressed(words) for each in failures if (words := _worse(entry, each)))
    excused = [each for each in on_board if each.excuse or isinstance(each, CannotRun)]
    if entry.was_right and excused:
        now = "known" if excused[0].excuse else "unsupported"
        yield Regressed(f"it passed in the baseline, and is now {now}")
    if not entry.was_right:
        yield from _worse_figures(entry, figures, info, is_complete=False)
    elif on_board:
        return
    elif reason := why_incomparable(entry, figures):
        yield Compared("", "refused")
        yield Note(f"not compared with the baseline: {reason}; save a baseline of this set-up")
    else:
        if entry.model_digest not in ("", model_digest):
            yield Note("the model has changed since the baseline")
        if entry.engine not in (None, info.engine):
            yield Note(f"the baseline is of the {entry.engine} engine")
        yield from _worse_figures(entry, figures, info, is_complete=True)
        is_faster = (figures.count or 0) < (entry.count or 0) * (1 - (figures.allowance or 0))
        yield Compared("", "faster" if is_faster else "same")


def _worse(entry: BaselineEntry, failure: Failure) -> str:
    error = math.inf if failure.max_error is None else failure.max_error
    has_counted = bool(entry.accepted) and (entry.symptom == "wrong-value" or entry.wrong_values)
    if SEVERITY.get(failure.symptom, 0) > SEVERITY.get(entry.symptom, 0):
        worse = f"its symptom was {entry.symptom}, and is now {failure.symptom}"
    elif failure.symptom != "wrong-value":
        return ""
    elif entry.max_error is not None and error > entry.max_error:
        worse = f"its largest error was {entry.max_error:.10g}, and is now {error:.10g}"
    elif has_counted and failure.wrong_values > entry.wrong_values:
        worse = f"{entry.wrong_values:,} values were wrong, and now {failure.wrong_values:,} are"
    else:
        return ""
    return f"the known failure is worse than in the baseline: {worse}"


def _worse_figures(
    entry: BaselineEntry, figures: Figures, info: DeviceInfo, is_complete: bool
) -> Iterator[Finding]:
    """An entry gates what it holds. A case with wrong values has only some of its figures."""
    if figures.test_set not in ("", entry.test_set) and (is_complete or entry.test_set):
        yield Unchecked(
            "the baseline was not saved with this test set, so it cannot tell whether the model "
            "does worse; use --save-baseline with a model that is good"
        )
    lines, named, gaps = [], set(), collections.defaultdict(list)
    for metric in GATED:
        was, now = entry.value(metric), metric.of(figures)
        if was is None or (now is None and not is_complete):
            continue
        if now is None or (gap := _other_timing(metric, entry, figures)):
            what = "figures predicted for TFLM" if metric in PREDICTED else metric.unit
            gaps[_why_none(metric, figures) if now is None else gap].append(what)
            continue
        allowance = (figures.allowance or 0) if metric.gate == "allowance" else _FLOAT_NOISE
        margin = abs(was) * allowance * (-1 if metric.higher_is_better else 1)
        if not metric.is_worse(now, was + margin):
            continue
        words = f"{metric.words(now, figures)}, {'up' if now > was else 'down'}"
        if metric.gate == "exact":
            lines.append(f"{words} from the baseline's {metric.number(was)}")
            continue
        growth = f"{(now - was) / max(was, 1):.1%} from the baseline's {metric.number(was)}"
        lines.append(f"{words} {growth}; {100 * allowance:g}% is allowed")
        if metric.per_layer and metric.per_layer not in named:
            lines += _grown(figures, entry, metric.per_layer)
            named.add(metric.per_layer)
    for why, units in gaps.items():
        what = " and ".join(dict.fromkeys(units))
        yield Unchecked(f"the baseline's {what} were not compared: {why}")
    if lines and info.build_id and entry.build_id != info.build_id:
        lines.append(_other_image(entry, info.build_id))
    if lines:
        yield Regressed("\n".join(lines))


def _why_none(metric: Metric, figures: Figures) -> str:
    if metric in PREDICTED and figures.tflm and figures.tflm.unknown:
        return f"the cost table lacks {figures.tflm.unknown[0]}"
    return "this run has none"


def _other_timing(metric: Metric, entry: BaselineEntry, figures: Figures) -> str:
    """The timing's core chooses the cost table, so predicted sizes depend on it too."""
    if not (metric.name.endswith("_cycles") or metric in PREDICTED):
        return ""
    if entry.timing != figures.timing:
        return f"it was saved with {f'--timing {entry.timing}' if entry.timing else 'no --timing'}"
    if entry.timing_clock_hz not in (None, figures.timing_clock_hz):
        return f"it was saved with --clock {entry.timing_clock_hz}"  # which decides the wait states
    return ""


def _other_image(entry: BaselineEntry, build_id: str) -> str:
    if entry.build_id:
        what = f"is newer than the baseline: build {build_id[:8]}, was {entry.build_id[:8]}"
    else:
        what = "may be newer than the baseline, which is too old to hold a build id"
    return f"the image {what}. If that is the cause, as after an upgrade, use --save-baseline"


def _has_same_layers(figures: Figures, entry: BaselineEntry) -> bool:
    return [layer.op for layer in figures.layers] == [op for op, _ in entry.layers]


def _grown(figures: Figures, entry: BaselineEntry, figure: str) -> list[str]:
    """By layer; by operator if the model no longer has the same layers."""
    held = [n for _, n in entry.layers] if figure == "count" else entry.per_layer.get(figure, ())
    by_layer = _has_same_layers(figures, entry)

    def totals(ops: Sequence[str], values: Sequence[int]) -> collections.Counter[str]:
        sums: collections.Counter[str] = collections.Counter()
        for index, (op, value) in enumerate(zip(ops, values, strict=False)):
            sums[f"layer {index}, {op}" if by_layer else f"all {op} layers"] += value
        return sums

    was = totals([op for op, _ in entry.layers], held)
    now = totals([x.op for x in figures.layers], layer_figures(figures, figure))
    unit = "" if figure == "count" else f" {figure.replace('_', ' ')}"
    grown = (now - was).most_common(_SHOWN_LAYERS) if held else ()
    return [f"  {name}: {was[name]:,} to {now[name]:,}{unit}" for name, _ in grown]
