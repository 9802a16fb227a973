"""A row for each model: how well it does and what it takes, each beside the baseline's."""

from collections.abc import Callable, Sequence

from harness.checks.metrics import BY_NAME, OF_TASK
from harness.checks.result import Result
from harness.reports import estimates, text

_HEADINGS = ("model", "board", "status", "metric", "time", "arena", "flash", "on TFLM")


def model_rows(results: Sequence[Result]) -> list[list[list[str]]]:
    """The headings, then the rows. A cell has lines, and a column without any is left out."""
    rows = [_row(result) for result in results]
    kept = [place for place in range(len(_HEADINGS)) if any(row[place] for row in rows)]
    return [[row[place] for place in kept] for row in ([[each] for each in _HEADINGS], *rows)]


def _row(result: Result) -> list[list[str]]:
    return [
        [result.case],
        [result.board],
        [text.status(result)],
        _metrics(result),
        _time(result),
        _size(result, "arena_bytes"),
        _size(result, "flash_bytes"),
        _on_tflm(result),
    ]


def _metrics(result: Result) -> list[str]:
    lines = []
    for metric in (BY_NAME[name] for name in (*OF_TASK, "clipped")):
        if (now := metric.of(result)) is not None:
            was = result.baseline.get(metric.name)
            beside = "" if was is None else f", was {metric.brief(was)}"
            beside = ", same" if was == now else beside
            lines.append(f"{metric.brief(now)} {metric.unit}{beside}")
    return lines


def _beside(result: Result, name: str, words: Callable[[float], str], source: str) -> list[str]:
    now, was = BY_NAME[name].of(result), result.baseline.get(name)
    if now is None:
        return []
    beside = f"was {words(was)}, {now / was - 1:+z.1%}" if was else ""
    return list(filter(None, (words(now), source, "same" if was == now else beside)))


def _engine(result: Result) -> str:
    return "built-in engine" if result.engine == "builtin" else ""


def _predicted(result: Result, words: str, name: str, of_image: str, ran: list[str]) -> list[str]:
    """The image's figure is gated too, so it follows where the baseline holds it."""
    lines = [estimates.over(result) + words, "predicted for TFLM"]
    now, was = BY_NAME[name].of(result), result.baseline.get(name)
    if now and was:
        lines.append("same" if now == was else f"{now / was - 1:+z.1%} against the baseline")
    return lines + ([", ".join(ran)] if of_image in result.baseline else [])


def _time(result: Result) -> list[str]:
    is_estimate = result.unit != "cycles" and result.estimated_cycles is not None
    name = "estimated_cycles" if is_estimate else "count"
    now, ms = BY_NAME[name].of(result), result.estimated_ms if is_estimate else result.milliseconds

    def words(value: float) -> str:
        if now and ms:
            return f"{estimates.milliseconds(ms * value / now)} ms"
        return f"{value:,.0f} {'cycles' if is_estimate else result.unit}"

    source = [f"estimated for {result.timing}" * is_estimate, _engine(result)]
    ran = _beside(result, name, words, ", ".join(filter(None, source)))
    if (it := result.tflm) is None or not result.is_predicted:
        return ran
    time = f"{estimates.brief_time(it)} on {it.timing}"
    return _predicted(result, time, "predicted_cycles", name, ran)


def _size(result: Result, name: str) -> list[str]:
    def words(size: float) -> str:
        return f"{size / 1024:,.1f} KiB"

    ran = _beside(result, name, words, _engine(result))
    if not result.is_predicted:
        return ran
    return _predicted(result, words(getattr(result.tflm, name)), f"predicted_{name}", name, ran)


def _on_tflm(result: Result) -> list[str]:
    """What it would do differently from the built-in engine."""
    if result.engine != "builtin":
        return []
    sure = [f"meets the known bug {name}" for name in result.faults]
    return sure + [f"may meet {name}" for name in result.possible_bugs if name not in result.faults]
