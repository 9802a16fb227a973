"""Word the command that runs one failed case again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.boards.board import Board
from harness.boards.kinds import TimedBoard
from harness.checks.result import Result
from harness.core.shell import command_line
from harness.runs.options import FLAGS, RunOptions
from harness.runs.selection import Selection


def with_replay(
    result: Result, paths: Sequence[Path], options: RunOptions, selection: Selection
) -> Result:
    if result.status not in ("failed", "crashed"):
        return result
    boards = {board.name: board for board in selection.boards}
    spellings = dict(zip(boards, dict.fromkeys(options.boards), strict=False))
    words = ["tflm-hil", "run", *map(str, paths), "-b", spellings.get(result.board, result.board)]
    for name, typed in options.typed.items():
        if FLAGS[name].replayed and _is_needed(name, boards[result.board], result):
            words += typed
    return replace(result, replay=command_line([*words, "-k", result.case]))


def _is_needed(option: str, board: Board, result: Result) -> bool:
    """A run on this board alone would refuse a flag that was meant for the others."""
    if option in ("baseline", "allowance"):
        return result.change == "regressed"
    if option == "timing":
        return isinstance(board, TimedBoard)
    return board.backend != "host" or option not in ("firmware", "clock", "model_in", "serial_only")
