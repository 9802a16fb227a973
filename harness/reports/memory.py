"""A profile's flash, RAM and arena, as a terminal shows them."""

import math

from rich.console import Console

from harness.checks.result import Result
from harness.checks.result_parts import Memory
from harness.reports.estimates import over
from harness.reports.terminal import say, table

_WIDTH = 40
_MOST_TENSORS = 8
_LONGEST_NAME = 60

Parts = dict[str, int | None]


def flash_parts(result: Result) -> Parts:
    memory = result.tflm or result.memory or Memory()
    return {
        "model": result.model_bytes,
        "kernels": memory.kernel_bytes,
        "interpreter": memory.interpreter_bytes,
    }


def ram_parts(result: Result) -> Parts:
    sizes, memory = result.tflm or result, result.tflm or result.memory or Memory()
    parts = {
        "arena": (sizes is result and result.smallest_arena_bytes) or sizes.arena_bytes,
        "stack": sizes.stack_bytes,
        "statics": memory.static_bytes,
    }
    is_model_in_ram = (sizes.ram_bytes or 0) > sum(filter(None, parts.values()))
    return parts | ({"model": result.model_bytes} if is_model_in_ram else {})


def fit_text(result: Result) -> str:
    """Such as `fits nrf52840: 8% of 1,024 KiB of flash, 10% of 256 KiB of RAM`."""
    if result.memory is None or (chip := result.memory.chip) is None:
        return ""
    sizes = result.tflm or result
    least_ram = max(result.memory.layer_bytes, default=0)
    shares = [
        f"{over(result) if total else 'at least '}{math.ceil(100 * (total or least) / size)}% of "
        f"{size // 1024:,} KiB of {kind}"
        for kind, total, least, size in (
            ("flash", sizes.flash_bytes, result.model_bytes or 0, chip.flash_bytes),
            ("RAM", sizes.ram_bytes, least_ram, chip.ram_bytes),
        )
    ]
    verdict = {True: "fits", False: "does not fit", None: "was not shown to fit"}[chip.fits]
    return f"{verdict} {chip.name}: {', '.join(shares)}"


def show_memory(console: Console, result: Result) -> None:
    if (memory := result.memory) is None:
        return
    if memory.layer_bytes:
        _show_arena(console, memory)
    console.print()
    sizes = result.tflm or result
    if result.smallest_arena_bytes is not None and not result.is_predicted:
        say(console, f"smallest arena: {result.smallest_arena_bytes:,} bytes")
    if sizes.stack_bytes is not None:
        say(console, f"peak stack:     {over(result)}{sizes.stack_bytes:,} bytes")
    say(console, f"flash:          {over(result)}{_sum(sizes.flash_bytes, flash_parts(result))}")
    say(console, f"RAM:            {over(result)}{_sum(sizes.ram_bytes, ram_parts(result))}")
    if memory.chip:
        colour = {True: "green", False: "red", None: "yellow"}[memory.chip.fits]
        say(console, f"the model {fit_text(result)}", f"bold {colour}")
    else:
        say(console, "The size of this board's chip is not known. Name a chip with --timing.")
    engine = "" if result.engine == "tflm" else " They are the built-in engine's, not TFLM's."
    engine = " They are predicted for TFLM." if result.is_predicted else engine
    say(console, f"These sizes leave out the test runner and your application.{engine}", "dim")


def _sum(total: int | None, parts: Parts) -> str:
    terms = " + ".join(f"{name} {size:,}" for name, size in parts.items() if size is not None)
    if total is not None:
        return f"{total:,} bytes = {terms}"
    missing = " and ".join(name for name, size in parts.items() if size is None)
    return f"{missing or 'the sum'} not measured" + (f"; {terms}" if terms else "")


def _show_arena(console: Console, memory: Memory) -> None:
    most = max(memory.layer_bytes)
    peak = memory.layer_bytes.index(most)
    rows = (
        (index, op, "#" * math.ceil(_WIDTH * size / max(1, most)), size)
        for index, (op, size) in enumerate(zip(memory.layer_ops, memory.layer_bytes, strict=True))
    )
    console.print()
    console.print(
        table(("layer", "operator", "tensors alive in the arena", "bytes"), rows, words=3)
    )
    say(console, f"\nat the peak, in layer {peak}:", "bold")
    tensors = [
        (short_name(t.name), t.type, f"{t.first} to {t.last}", t.size)
        for t in memory.at_peak[:_MOST_TENSORS]
    ]
    if rest := memory.at_peak[_MOST_TENSORS:]:
        tensors.append((f"({len(rest)} more)", "", "", sum(tensor.size for tensor in rest)))
    console.print(table(("tensor", "type", "layers", "bytes"), tensors, words=3))


def short_name(name: str) -> str:
    """The converter joins the names of all that it fused, and the first is the last to run."""
    first = name.partition(";")[0]
    return first if len(first) <= _LONGEST_NAME else f"...{first[3 - _LONGEST_NAME :]}"
