"""Wording for an estimate, which is always called one and always comes with its error."""

from harness.checks.result import Result
from harness.checks.result_parts import TflmFigures
from harness.timing.error_range import range_text


def estimate(result: Result) -> str:
    """Such as `estimated 1,234 cycles, 0.01028 ms on stm32l4r5 at 120 MHz (±9%)`."""
    if result.estimated_cycles is None:
        return ""
    time = _time(
        result.estimated_cycles, result.estimated_ms, result.timing, result.timing_clock_hz
    )
    return f"estimated {time} ({range_text(result.estimate_range, with_reason=True)})"


def prediction(result: Result) -> list[str]:
    """TFLM's time and sizes, where they come from a cost table."""
    if (it := result.tflm) is None or not result.is_predicted:
        return []
    time = _time(it.cycles or 0, it.ms, it.timing, it.clock_hz)
    sizes = f"arena {it.arena_bytes:,}, RAM {it.ram_bytes:,}, flash {it.flash_bytes:,} bytes"
    if it.unknown:
        more = f" and {len(it.unknown) - 1:,} more" if it.unknown[1:] else ""
        lacking = f"without {it.unknown[0]}{more}, which the cost table lacks"
        return [f"predicted for TFLM: over {time}, {lacking}", f"at least {sizes}"]
    return [f"predicted for TFLM: {time} ({range_text(it.range, with_reason=True)})", sizes]


def over(result: Result) -> str:
    """It goes before a predicted figure that is only a lower bound."""
    return "over " if result.tflm and result.tflm.unknown else ""


def brief_time(it: TflmFigures) -> str:
    return f"{it.cycles:,} cycles" if it.ms is None else f"{milliseconds(it.ms)} ms"


def _time(cycles: int, ms: float | None, timing: str, clock_hz: int | None) -> str:
    text = f"{cycles:,} cycles" + ("" if ms is None else f", {milliseconds(ms)} ms")
    return f"{text} on {timing}" + (f" at {clock_hz / 1e6:g} MHz" if clock_hz else "")


def milliseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def basis(result: Result) -> str:
    """What the range means, and what was assumed of memory."""
    if result.estimate_range is None:
        error = f"No error has been measured for the {result.timing_core}: it is not validated."
    else:
        error = f"The range reaches every published measurement of a {result.timing_core}."
    if result.estimated_flash_cycles is None:
        return f"{error} Memory has no wait states here."
    return f"{error} Code and model lie in flash, and RAM has no wait states."
