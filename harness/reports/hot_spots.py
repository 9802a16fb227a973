"""Where an invoke's time goes, by layer and by function, as a terminal shows it."""

from rich.console import Console

from harness.checks.result import Layer, Result
from harness.checks.result_parts import TflmFigures
from harness.reports import estimates, text
from harness.reports.terminal import say, table

_MOST_FUNCTIONS = 12


def show_time(console: Console, result: Result) -> None:
    cells = _predicted_cells if result.is_predicted else _layer_cells
    rows = [cells(result, layer) for layer in result.layers]
    shown = [name for name in rows[0] if any(row[name] is not None for row in rows)] if rows else []
    console.print(
        table(shown, ([row[name] for name in shown] for row in rows), words=2 + ("name" in shown))
    )
    if result.tflm and result.is_predicted:
        _show_prediction(console, result, result.tflm)
        _show_functions(console, result, "function of the built-in engine, not of TFLM")
        return
    _show_functions(console, result, "function")
    say(console, f"\none invoke:     {text.count(result) or 'not counted'}")
    if result.estimated_cycles is not None:
        say(console, f"time:           {estimates.estimate(result)}")
        if lost := _share(result.estimated_flash_cycles, result.estimated_cycles):
            say(console, f"lost to flash:  {lost}")
        say(console, estimates.basis(result) + _advice(result.timing_clock_hz), "dim")


def _show_functions(console: Console, result: Result, heading: str) -> None:
    if not result.functions:
        return
    total = sum(function.estimated_cycles for function in result.functions) or 1
    spent = [(function.name, function.estimated_cycles) for function in result.functions]
    if len(spent) > _MOST_FUNCTIONS:
        spent, rest = spent[: _MOST_FUNCTIONS - 1], spent[_MOST_FUNCTIONS - 1 :]
        spent.append((f"({len(rest)} more)", sum(cycles for _, cycles in rest)))
    functions = ((name, cycles, f"{cycles / total:.1%}") for name, cycles in spent)
    console.print()
    console.print(table((heading, "est. cycles", "share"), functions))


def _advice(clock_hz: int | None) -> str:
    return "" if clock_hz else " For a chip's milliseconds, add --timing CHIP."


def _show_prediction(console: Console, result: Result, it: TflmFigures) -> None:
    say(console, f"\ntime:           {estimates.prediction(result)[0]}")
    if it.layer_flash_cycles:
        say(console, f"lost to flash:  {_share(sum(it.layer_flash_cycles), it.cycles)}")
    for hint in it.hints:
        say(console, f"hint:           {hint.words(it.cycles or 1, it.arena_bytes or 1)}")
    own = "For TFLM's time by function, link your TFLM and add --firmware."
    say(console, f"The cost table is of {it.library}. {own}{_advice(it.clock_hz)}", "dim")


def _predicted_cells(result: Result, layer: Layer) -> dict[str, object]:
    it = result.tflm
    assert it
    cycles = it.layer_cycles[layer.index]
    lost = it.layer_flash_cycles[layer.index] if it.layer_flash_cycles and cycles else None
    return {
        "layer": layer.index,
        "operator": layer.op,
        "name": layer.name or None,
        "TFLM cycles": "unknown" if cycles is None else cycles,
        "ms": f"{1000 * cycles / it.clock_hz:.3f}" if cycles and it.clock_hz else None,
        "share": _share(cycles, it.cycles),
        "MACs": layer.macs or None,
        "cycles/MAC": f"{cycles / layer.macs:.2f}" if cycles and layer.macs else None,
        "lost to flash": _share(lost, cycles),
        f"built-in engine's {result.unit}": layer.count,
    }


def _layer_cells(result: Result, layer: Layer) -> dict[str, object]:
    cycles, clock = layer.estimated_cycles, result.timing_clock_hz
    cost, total = (
        (layer.count, result.count) if cycles is None else (cycles, result.estimated_cycles)
    )
    if cycles is None:
        clock = result.clock_hz if result.unit == "cycles" else None
    return {
        "layer": layer.index,
        "operator": layer.op,
        "name": layer.name or None,
        result.unit or "count": layer.count,
        "est. cycles": cycles,
        "ms" if cycles is None else "est. ms": f"{1000 * cost / clock:.3f}" if clock else None,
        "share": _share(cost, total),
        "MACs": layer.macs or None,
        "per MAC" if cycles is None else "cycles/MAC": (
            f"{cost / layer.macs:.2f}" if layer.macs else None
        ),
        "lost to flash": _share(layer.estimated_flash_cycles, cycles),
    }


def _share(part: int | None, whole: int | None) -> str | None:
    return None if part is None else f"{part / (whole or 1):.1%}"
