"""The table of chips that `tflm-hil estimate` gives, in a terminal and as a page."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from rich.console import Console

from harness.core.overwrite import FileKind
from harness.estimate.chips import Budgets, ChipEstimate
from harness.estimate.summary import EstimateSummary
from harness.estimate.vela import NpuEstimate
from harness.reports import html
from harness.reports.estimates import milliseconds
from harness.reports.terminal import say, table
from harness.timing.error_range import range_text

PAGE = FileKind("a page of estimates", rb"(?i)<!doctype html>.*<title>tflm-hil: ")

_WIDTH = 100
_MOST_NAMED = 4
_NPU_HEADINGS = ("NPU", "model", "MHz", "ms", "SRAM KiB", "flash KiB", "layers on the CPU")
_NPU_BASIS = (
    "Arm's Vela gives these. They leave out the layers on the CPU, TFLM and the driver, and are "
    "not held against the budgets."
)


def show_chips(console: Console, summary: EstimateSummary) -> None:
    if not (models := summary.by_model):
        return
    if len(models) == 1:
        (chips,) = models.values()
        console.print(table(*_one_model(chips, summary.budgets), words=2))
        console.print()
    else:
        _show_side_by_side(console, models, summary.budgets)
    for line in _basis(summary):
        _wrapped(console, line)
    for model, chips in models.items():
        for line in _unknown(chips):
            _wrapped(console, f"{model}: {line}", "yellow")
        if hints := _hints(chips):
            say(console, f"\nhints for {model}:", "bold")
        for saving, text in hints:
            _wrapped(console, f"- {text}. That saves {saving}.")


def _show_side_by_side(
    console: Console, models: dict[str, list[ChipEstimate]], budgets: Budgets
) -> None:
    """A model's columns stay together, as only the first of them has its name."""
    tables = [table(*_side_by_side(models, budgets), words=2)]
    if not tables[0].fits(console.width):
        tables = [table(*_side_by_side({name: models[name]}, budgets), words=2) for name in models]
    for each in tables:
        console.print(each)
        console.print()


def show_npus(console: Console, npus: Sequence[NpuEstimate]) -> None:
    console.print()
    console.print(table(_NPU_HEADINGS, map(_npu_row, npus), words=2))
    console.print()
    for line in (_NPU_BASIS, *_npu_remarks(npus)):
        _wrapped(console, line)


def show_conclusions(console: Console, summary: EstimateSummary) -> None:
    console.print()
    for model, cause in summary.wrong_shapes.items():
        say(console, f"{model}: {cause}".replace("\n", "\n  "), "yellow")
    for model in summary.by_model:
        for sentence in summary.possible_bugs(model):
            say(console, sentence, "yellow")
    for code, sentence in summary.conclusions:
        say(console, sentence, "bold red" if code else "bold green")


def write_page(summary: EstimateSummary, file: BinaryIO) -> None:
    times = [each.ms for each in summary.estimates if each.ms]
    html.render(
        "estimate.html",
        file,
        summary=summary,
        axis=LogAxis([*times, *filter(None, [summary.budgets.max_ms])]),
        basis=list(_basis(summary)),
        npus=(_NPU_HEADINGS, [_npu_row(each) for each in summary.npus]),
        npu_remarks=[_NPU_BASIS, *_npu_remarks(summary.npus)],
        clock=_clock,
        time=_time,
        spread=range_text,
        kib=_kib,
        at_least=_at_least,
        verdict=lambda each: _verdict(each, summary.budgets),
        unknown=_unknown,
        hints=_hints,
    )


def _wrapped(console: Console, text: str, style: str = "") -> None:
    indent = "  " if text.startswith("- ") else ""
    width = min(_WIDTH, console.width)
    lines = textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False)
    say(console, lines, style)


def _one_model(chips: list[ChipEstimate], budgets: Budgets) -> tuple[list[str], list[list[str]]]:
    last = "meets budgets" if budgets else "fits"
    headings = ["chip", "core", "MHz", "ms", "range", "arena", "RAM KiB", "flash KiB", last]
    return headings, [
        [
            *_chip(each),
            _time(each),
            range_text(each.range),
            _at_least(each, f"{each.arena_bytes:,}"),
            _of(each, each.ram_bytes, each.chip_ram_bytes),
            _of(each, each.flash_bytes, each.chip_flash_bytes),
            _verdict(each, budgets),
        ]
        for each in chips
    ]


def _side_by_side(
    models: dict[str, list[ChipEstimate]], budgets: Budgets
) -> tuple[list[str], list[list[str]]]:
    last = "meets budgets" if budgets else "fits"
    headings = ["chip", "core", "MHz"]
    for model in models:
        headings += [f"{model}, ms", "RAM, flash KiB", last]
    rows = []
    for chips in zip(*models.values(), strict=True):
        rows.append(_chip(chips[0]))
        for each in chips:
            sizes = _at_least(each, f"{_kib(each.ram_bytes)}, {_kib(each.flash_bytes)}")
            rows[-1] += [
                f"{_time(each)} ({range_text(each.range)})",
                sizes,
                _verdict(each, budgets),
            ]
    return headings, rows


def _chip(each: ChipEstimate) -> list[str]:
    return [each.timing, each.core.removeprefix("Cortex-"), _clock(each.clock_hz)]


def _clock(hertz: int | None) -> str:
    return f"{hertz / 1e6:g}" if hertz else ""


def _at_least(each: ChipEstimate, figure: str) -> str:
    return f"over {figure}" if each.unknown else figure


def _time(each: ChipEstimate) -> str:
    return _at_least(each, f"{each.cycles:,} cycles" if each.ms is None else milliseconds(each.ms))


def _kib(size: int) -> str:
    return f"{-(-size // 1024):,}"


def _of(each: ChipEstimate, needed: int, there: int | None) -> str:
    return _at_least(each, _kib(needed)) + (f" of {there // 1024:,}" if there else "")


def _verdict(each: ChipEstimate, budgets: Budgets) -> str:
    if each.refused:
        return "no: refused"
    if each.is_ruled_out:
        return f"no: {', '.join(dict.fromkeys((*each.over_budget, *each.too_little)))}"
    if each.unknown:
        return "unchecked"
    if budgets.max_ms and each.ms and each.range:
        return "yes" if each.ms * (1 + each.range.above) <= budgets.max_ms else "narrowly"
    return "yes" if each.fits or budgets else ""


def _basis(summary: EstimateSummary) -> Iterator[str]:
    libraries = " and ".join(dict.fromkeys(each.library for each in summary.estimates))
    yield f"Predicted for {libraries}. RAM and flash leave out your application."
    reasons: dict[str, dict[str, None]] = {}
    for chips in summary.by_model.values():
        for each in chips:
            if each.range and each.range.why and "±" not in range_text(each.range):
                reasons.setdefault(each.range.why, {})[each.timing] = None
    for why, names in reasons.items():
        yield f"The range is wider where {why}: {', '.join(names)}."
    if any(_verdict(each, summary.budgets) == "narrowly" for each in summary.estimates):
        yield "Narrowly: the prediction is within the time, and the top of its range is not."


def _unknown(chips: Sequence[ChipEstimate]) -> list[str]:
    found = list(dict.fromkeys(what for each in chips if not each.refused for what in each.unknown))
    more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
    line = (
        f"the cost table lacks {', '.join(found[:_MOST_NAMED])}{more}, so the figures are lower "
        "bounds. `tflm-hil run` says whether TFLM can run the model"
    )
    return list(
        dict.fromkeys(filter(None, (*(each.refused for each in chips), line if found else "")))
    )


def _hints(chips: Sequence[ChipEstimate]) -> list[tuple[str, str]]:
    """What each saves, over the chips on which it is worth following, and its text."""
    shares: dict[tuple[str, str], list[float]] = {}
    for each in chips:
        for hint in each.hints:
            what, share = hint.saving(each.cycles, each.arena_bytes)
            shares.setdefault((what, hint.text), []).append(share)
    lines = []
    for (what, text), found in sorted(
        shares.items(), key=lambda it: (it[0][0] != "time", -sum(it[1]))
    ):
        span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(found), max(found))))
        some = f" on {len(found)} of the chips" if len(found) < len(chips) else ""
        lines.append((f"{span} of the {what}{some}", text))
    return lines


def _npu_row(each: NpuEstimate) -> list[str]:
    sizes = (_kib(size) if size is not None else "" for size in (each.sram_bytes, each.flash_bytes))
    on_cpu = "" if each.error and not each.cpu_layers else str(len(each.cpu_layers))
    time = "" if each.ms is None else milliseconds(each.ms)
    return [each.npu, each.model, _clock(each.clock_hz), time, *sizes, on_cpu]


def _npu_remarks(npus: Sequence[NpuEstimate]) -> Iterator[str]:
    remarks: dict[tuple[str, str], list[str]] = {}
    for each in npus:
        lines = [each.error] if each.error else []
        for (op, reason), count in Counter((it.op, it.reason) for it in each.cpu_layers).items():
            names = [it.name for it in each.cpu_layers if (it.op, it.reason) == (op, reason)]
            named = ", ".join(dict.fromkeys(filter(None, names[:_MOST_NAMED])))
            which = f"{count} {op}" + (f" ({named})" if named else "")
            lines.append(f"{which} on the CPU" + (f": {reason}" if reason else ""))
        for line in lines:
            remarks.setdefault((each.model, line), []).append(each.npu)
    for (model, line), names in remarks.items():
        where = "" if len(names) == len({each.npu for each in npus}) else f" on {', '.join(names)}"
        yield f"- {model}{where}: {line}"


class LogAxis:
    """From one power of ten to another, with room for every value."""

    def __init__(self, values: Sequence[float]) -> None:
        self._low = math.floor(math.log10(min(values, default=1) / 1.5))
        self._high = math.ceil(math.log10(max(values, default=1) * 1.5))

    @property
    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self._low, self._high + 1)]

    def at(self, value: float) -> float:
        """In percent."""
        share = (math.log10(max(value, 1e-12)) - self._low) / (self._high - self._low)
        return round(100 * min(max(share, 0), 1), 2)
