"""TFLM's figures for a model: those of a TFLM image, or else a cost table's."""

import functools
from pathlib import Path

from harness.backends.device import DeviceInfo
from harness.backends.estimator import timing_of
from harness.backends.timings import timing_like
from harness.boards.board import Board
from harness.boards.kinds import TimedBoard
from harness.boards.timing import find_timing
from harness.cases.case import Case
from harness.checks.result import Figures
from harness.checks.result_parts import TflmFigures
from harness.costs.predict import Predictor, ram_of, range_of
from harness.costs.table import read_table, table_for
from harness.estimate.hint import Hint
from harness.timing.program import read_program
from harness.timing.target import TimingTarget, timing_target

_read_table = functools.lru_cache(8)(read_table)


def of_image(figures: Figures) -> TflmFigures | None:
    """`figures` are those of a TFLM image."""
    if figures.arena_bytes is None:
        return None
    is_silicon, memory = figures.unit == "cycles", figures.memory
    return TflmFigures(
        "measured" if is_silicon else "estimated",
        cycles=figures.count if is_silicon else figures.estimated_cycles,
        ms=figures.milliseconds if is_silicon else figures.estimated_ms,
        arena_bytes=figures.smallest_arena_bytes or figures.arena_bytes,
        ram_bytes=figures.ram_bytes,
        flash_bytes=figures.flash_bytes,
        timing=figures.timing,
        clock_hz=figures.clock_hz if is_silicon else figures.timing_clock_hz,
        range=figures.estimate_range,
        stack_bytes=figures.stack_bytes,
        static_bytes=memory.static_bytes if memory else None,
        kernel_bytes=memory.kernel_bytes if memory else None,
        interpreter_bytes=memory.interpreter_bytes if memory else None,
    )


def predicted(case: Case, info: DeviceInfo, board: Board, with_hints: bool) -> TflmFigures | None:
    """None on a core that has no table."""
    target = _target(board, info.image, info.clock_hz)
    core = target.timing.core if target else ""
    table = _read_table(board.costs) if board.costs else table_for(core)
    if table is None:
        return None
    it = Predictor(case.graph, len(case.model)).predict(table, target)
    hints: tuple[Hint, ...] = ()
    if with_hints:
        from harness.estimate.hints import Hints

        hints = Hints(case.graph).on(it, table, target)
    clock_hz = target.clock_hz if target else info.clock_hz or board.clock
    return TflmFigures(
        "predicted",
        cycles=it.cycles,
        ms=1000 * it.cycles / clock_hz if clock_hz else None,
        arena_bytes=it.arena_bytes,
        ram_bytes=ram_of(it, case.graph),
        flash_bytes=it.flash_bytes,
        timing=table.measured_on or (target.name if target else board.name),
        clock_hz=clock_hz,
        range=range_of(it, table, target),
        stack_bytes=it.stack_bytes,
        static_bytes=it.static_bytes,
        kernel_bytes=it.kernel_bytes,
        interpreter_bytes=it.interpreter_bytes,
        library=table.library,
        unknown=it.unknown,
        layer_cycles=tuple(layer.cycles for layer in it.layers),
        layer_flash_cycles=tuple(layer.flash_cycles for layer in it.layers if it.flash_cycles),
        hints=hints,
    )


def _target(board: Board, image: Path | None, clock_hz: int | None) -> TimingTarget | None:
    if isinstance(board, TimedBoard):
        return timing_of(board, read_program(image or board.image))
    if not (name := timing_like(board)):
        return None
    chip, clock_hz = find_timing(name), clock_hz or board.clock
    is_overclocked = clock_hz and chip.clock and clock_hz > chip.clock
    return timing_target(chip.core if is_overclocked else name, clock_hz)
