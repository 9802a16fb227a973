"""The shipped timing that is most like a board that names none."""

from harness.boards.board import Board
from harness.boards.kinds import PyocdBoard
from harness.boards.timing import timing_names
from harness.toolchain.recipe import Recipe, chips, read_port


def core_of(board: Board) -> str:
    """Such as `cortex-m4`. Empty if the board does not tell."""
    if board.chip in chips():
        return read_port(Recipe(board.chip)).cpu
    if not isinstance(board, PyocdBoard):
        return ""
    from harness.backends.pyocd.targets import describe_target

    cpu = next(iter(describe_target(board).cpus), None)
    return cpu.name if cpu else ""


def timing_like(board: Board) -> str:
    """Its chip, or else its bare core. Empty if neither is shipped."""
    chip = board.chip or (board.target.lower() if isinstance(board, PyocdBoard) else "")
    named = (name for name in timing_names() if chip.startswith(name))
    return next(named, "") or (core if (core := core_of(board)) in timing_names() else "")
