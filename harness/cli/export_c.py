"""`tflm-hil export --for c`: check each model, and write the sources only if all pass."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.backends.device import DeviceInfo
from harness.backends.timings import core_of
from harness.boards.board import Board
from harness.boards.kinds import TimedBoard
from harness.boards.timing import find_timing
from harness.cases.case import Case
from harness.cases.load import CaseSource
from harness.cases.samples import batches
from harness.cases.trace import Arithmetic
from harness.checks.compare.bugs import is_replaced
from harness.checks.observe.arena import smallest_arena
from harness.core import atomic, overwrite
from harness.core.errors import InputError
from harness.costs.table import CostTable, read_table, table_for
from harness.estimate.refusals import wrong_value_bugs
from harness.export import self_test
from harness.export.arena import measured_arena, predicted_arena
from harness.export.sources import SOURCE, ArenaSize, c_sources, file_names
from harness.reports.record import Run
from harness.reports.terminal import open_console, say, show_run
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.finish import finish
from harness.runs.options import RunOptions
from harness.runs.selection import select
from harness.runs.sources import find_cases
from harness.toolchain.tflm.methods import METHODS


def export(paths: Sequence[Path], options: RunOptions, out: Path, single_rounding: bool) -> int:
    """Returns the exit code."""
    if not paths:
        raise InputError("--for c needs a model", "Name a .tflite, a C array or vector YAML.")
    selection, sources = select(options), find_cases(paths, options)
    cases = [self_test.with_candidates(_in_flash(each.build()), options.seed) for each in sources]
    _check_files(sources, out)
    console, files, lines = open_console(), dict[str, str](), list[str]()
    with contextlib.ExitStack() as stack:
        context = stack.enter_context(contextlib.closing(RunContext.open(options, None, selection)))
        sessions = [
            stack.enter_context(contextlib.closing(BoardSession(board, context, selection.named)))
            for board in selection.boards
        ]
        results = tuple(session.check(case) for session in sessions for case in cases)
        found = Run(results, tuple(session.record for session in sessions), options.seed)
        run = finish(found, context).run
        # A known bug lets a run pass, and would fail the self-test.
        passed = {result.case for result in results if result.passed}
        passed -= {result.case for result in results if result.status == "known"}
        if run.exit_code or any(case.must_refuse or case.name not in passed for case in cases):
            show_run(console, run, False)
            say(console, "nothing was exported, as only a model that passes is", "bold red")
            return run.exit_code or 1
        for case in cases:
            own = [r for r in results if r.case == case.name and r.passed]
            ran = [s for s in sessions if s.board.name in {result.board for result in own}]
            images = [s for s in ran if s.record.engine == "tflm" and s.board.backend != "host"]
            for session in images:
                check_kernels(case, session.driver().info)
            arithmetic = _arithmetic(case, images, single_rounding)
            tolerance = context.checks.tolerance(case)
            tried = self_test.candidates(case, context.oracle, arithmetic, tolerance)
            samples = self_test.worth_storing(tried, case)
            is_named = selection.named or options.timing
            arena = _arena(case, images, selection.boards if is_named else ())
            files |= (made := c_sources(case, samples, arena))
            helium = f" ({arena.helium_bytes:,} with Helium)" if arena.helium_bytes else ""
            lines += [
                f"{case.name} passed on {', '.join(result.board for result in own)}",
                f"  wrote {', '.join(made)} in {out}",
                f"  arena: {arena.bytes:,} bytes{helium}. {arena.origin}",
                f"  self-test: {len(samples)} {'random' if case.is_random else 'given'} "
                f"sample{'s' * (len(samples) > 1)}",
                *(f"  note: {note}" for note in dict.fromkeys(n for r in own for n in r.notes)),
            ]
            is_on_host_alone = all(s.board.backend == "host" for s in ran)
            if is_on_host_alone and (bugs := wrong_value_bugs(case.graph, None)):
                lines.append(
                    "  note: the host has no CMSIS-NN, which may give wrong values by the known "
                    f"bug {' or '.join(bugs)}. Check that with -b unicorn-m4"
                )
            if self_test.is_weak(tried):
                lines.append(
                    "  note: the self-test's outputs are saturated or never change, so it may miss "
                    "a wrong kernel. Give real samples with --input"
                )
    for name, text in files.items():
        atomic.write_text(out / name, text)
    say(console, "\n".join(lines))
    return 0


def _in_flash(case: Case) -> Case:
    """The exported array is const and aligned, whatever the user's was."""
    notes = tuple(note for note in case.notes if note not in case.graph.array_notes)
    return replace(case, graph=replace(case.graph, is_in_ram=False), notes=notes)


def check_kernels(case: Case, info: DeviceInfo) -> None:
    """A pass and an arena hold only for the kernels that the exported resolver names."""
    if names := [op for op in case.graph.op_names if op in METHODS and is_replaced(op, info)]:
        raise InputError(
            f"{case.name}: the image has other kernels for {', '.join(names)} than TFLM's own, "
            "which the exported resolver takes",
            "Export with an image that is built without --tuned, and replaces no kernel.",
        )


def _check_files(sources: Sequence[CaseSource], out: Path) -> None:
    owners: dict[str, str] = {}
    for source in sources:
        for name in file_names(source.name):
            if (owner := owners.setdefault(name, source.name)) != source.name:
                raise InputError(
                    f"{owner} and {source.name} would both be written as {name}",
                    "Rename one file, or list both in vector YAML with names of their own.",
                )
            overwrite.check(out / name, SOURCE)


def _arithmetic(case: Case, images: Sequence[BoardSession], single_rounding: bool) -> Arithmetic:
    if not images:
        return Arithmetic("single" if single_rounding else "double")
    arithmetic = images[0].arithmetic(case)
    if single_rounding and arithmetic.rounding != "single":
        raise InputError("--single-rounding contradicts how this image rounds", "Leave it out.")
    return arithmetic


def _arena(case: Case, images: Sequence[BoardSession], boards: Sequence[Board]) -> ArenaSize:
    if not images:
        return predicted_arena(case, [*filter(None, map(_table, boards))])
    first = replace(case, samples=next(batches(case)).samples[:1])
    size = max(smallest_arena(session.driver(), first) for session in images)
    return measured_arena(size, [session.board.name for session in images])


def _table(board: Board) -> CostTable | None:
    if costs := getattr(board, "costs", None):
        return read_table(costs)
    if isinstance(board, TimedBoard) and board.timing:
        return table_for(find_timing(board.timing).core)
    return table_for(core_of(board))
