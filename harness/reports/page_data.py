"""What the script of the HTML page is told of one result."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from harness.checks.dataset.accuracy import percentage
from harness.checks.metrics import BY_NAME
from harness.checks.result import Figures, Result
from harness.checks.result_parts import DesktopRun, TflmFigures
from harness.core.safe_text import clean, one_line
from harness.quality.against import AgainstFloat
from harness.reports import estimates, memory, text
from harness.reports.litert_plot import litert_bars
from harness.reports.quality_text import against_lines, expected_name, litert_line
from harness.timing.error_range import range_text

_MOST_TENSORS = 12


def page_data(result: Result) -> dict[str, object]:
    ran = text.count(result), estimates.estimate(result)
    fields: dict[str, object] = {
        "board": result.board,
        "case": one_line(result.case),
        "ops": [one_line(op) for op in result.ops],
        "status": result.status,
        "text": text.explanation(result),
        "source": text.source(result),
        "count": result.count,
        "cost": "; ".join(estimates.prediction(result) or filter(None, ran)),
        "baseline": result.baseline_count,
        "change": result.change,
        "arena": memory.ram_parts(result)["arena"],
        "stack": (result.tflm or result).stack_bytes,
        "place": result.model_in,
        "picture": result.picture and asdict(result.picture),
        "warned": bool(result.warnings) or None,
        "retries": result.retries or None,
    }
    has_profile = result.memory and result.memory.layer_bytes
    has_task = result.accuracy or result.regression or result.detection or result.against
    if len(result.layers) > 1 or has_task or result.litert or has_profile:
        fields |= _of_a_model(result)
    kept = {key: value for key, value in fields.items() if value not in (None, "", [])}
    if result.ops_at_fault is not None:
        kept["at_fault"] = [one_line(op) for op in result.ops_at_fault]
    return kept | ({"tiles": list(_tiles(result))} if "notes" in fields else {})


def _of_a_model(result: Result) -> dict[str, object]:
    accuracy = result.accuracy
    return {
        "notes": clean("\n".join(text.note_lines(result))),
        "unit": result.unit,
        "estimated_cycles": result.estimated_cycles,
        "layers": [asdict(layer) | {"op": one_line(layer.op)} for layer in result.layers],
        "predicted": _predicted(result.tflm) if result.tflm and result.is_predicted else None,
        "functions": [(one_line(each.name), each.estimated_cycles) for each in result.functions],
        "stacks": [
            (each.estimated_cycles, *map(one_line, each.frames)) for each in result.call_stacks
        ],
        "accuracy": accuracy
        and {"classes": list(map(one_line, accuracy.classes)), "confusion": accuracy.confusion},
        "against": result.against and _against(result.against),
        "regression": result.regression and result.regression.points,
        "detection": _detection(result),
        "litert": _litert(result.litert) if result.litert else None,
        "memory": _memory(result),
    }


def _predicted(it: TflmFigures) -> dict[str, object]:
    return {
        "cycles": it.cycles,
        "layers": it.layer_cycles,
        "flash": it.layer_flash_cycles,
        "hints": [one_line(each.words(it.cycles or 1, it.arena_bytes or 1)) for each in it.hints],
    }


def _tiles(result: Result) -> Iterator[tuple[str, str, str]]:
    """The headline figures: a label, the figure and a remark."""
    if accuracy := result.accuracy:
        shares = {"accuracy on the device": accuracy.device}
        if accuracy.agreement < 1:
            shares[f"accuracy of {expected_name(result)}"] = accuracy.expected
            shares["they agree"] = accuracy.agreement
        if result.against and result.against.accuracy is not None:
            shares["accuracy of the float model"] = result.against.accuracy
        for label, share in shares.items():
            count = round(share * accuracy.samples)
            yield label, percentage(count, accuracy.samples), f"{count:,} of {accuracy.samples:,}"
    of_float = Figures()
    if result.against:
        of_float = Figures(regression=result.against.regression, detection=result.against.detection)
    for name in ("mae", "rmse", "largest_error", "missed", "false_accepts_per_hour", "clipped"):
        metric = BY_NAME[name]
        if (value := metric.of(result)) is not None:
            other = metric.of(of_float)
            remark = "" if other is None else f"float model: {metric.brief(other)}"
            yield metric.unit.removeprefix("of the "), metric.brief(value), remark
    if (it := result.tflm) and result.is_predicted:
        over = estimates.over(result)
        basis = one_line(f"{it.timing}, {range_text(it.range)}")
        yield "predicted for TFLM", over + estimates.brief_time(it), basis
        for label, size in (("its flash", it.flash_bytes), ("its RAM", it.ram_bytes)):
            yield label, f"{over}{(size or 0) / 1024:,.1f} KiB", f"{size:,} bytes"
        if result.count is not None:
            yield "built-in engine", f"{result.count:,}", result.unit or ""
        return
    if result.count is not None:
        timed = result.milliseconds
        yield result.unit or "", f"{result.count:,}", f"{timed:.4g} ms" if timed else "one invoke"
    if result.estimated_cycles is not None:
        basis = one_line(f"{result.timing}, {range_text(result.estimate_range)}")
        if result.estimated_ms is None:
            yield "estimated cycles", f"{result.estimated_cycles:,}", basis
        else:
            yield "estimated time", f"{estimates.milliseconds(result.estimated_ms)} ms", basis
    for label, size in (("flash", result.flash_bytes), ("RAM", result.ram_bytes)):
        if size is not None:
            yield label, f"{size / 1024:,.1f} KiB", f"{size:,} bytes"


def _against(against: AgainstFloat) -> dict[str, object]:
    return {
        "lines": [one_line(line) for line in against_lines(against)],
        "worst_layer": against.worst_layer,
        "layers": [asdict(layer) | {"op": one_line(layer.op)} for layer in against.layers],
    }


def _detection(result: Result) -> dict[str, object] | None:
    if not (found := result.detection):
        return None
    both = filter(None, (found, result.against.detection if result.against else None))
    curves = [list(map(asdict, each.curve)) for each in both]
    return {"events": found.events, "threshold": found.threshold, "curves": curves}


def _litert(runs: Sequence[DesktopRun]) -> dict[str, object]:
    return {
        "summaries": [one_line(litert_line(run)) for run in runs],
        "kinds": [f"{run.kernels} kernels" for run in runs if run.layers],
        "rows": [(index, one_line(op), *bars) for index, op, bars in litert_bars(runs)],
    }


def _memory(result: Result) -> dict[str, object] | None:
    if (known := result.memory) is None and result.arena_bytes is None:
        return None
    fits = known.chip.fits if known and known.chip else None
    return {
        "over": estimates.over(result),
        "flash": (result.tflm or result).flash_bytes,
        "flash_parts": list(memory.flash_parts(result).items()),
        "ram": (result.tflm or result).ram_bytes,
        "ram_parts": list(memory.ram_parts(result).items()),
        "fit": one_line(memory.fit_text(result)),
        "fit_kind": {True: "passed", False: "failed", None: "warned"}[fits],
        "layers": list(zip(map(one_line, known.layer_ops), known.layer_bytes, strict=True))
        if known
        else [],
        "at_peak": [
            (one_line(memory.short_name(each.name)), each.type, each.first, each.last, each.size)
            for each in (known.at_peak[:_MOST_TENSORS] if known else ())
        ],
    }
