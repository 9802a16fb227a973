"""Put `--timing` and `--clock` on the boards of a run."""

from collections.abc import Sequence

from harness.boards.board import Board
from harness.boards.kinds import TimedBoard
from harness.core.errors import InputError


def with_timing(boards: Sequence[Board], timing: str | None, clock: int | None) -> list[Board]:
    """A timing that is unknown, or cannot run a board's image, is refused at once."""
    backends = {board.backend for board in boards}
    if timing and not any(isinstance(board, TimedBoard) for board in boards):
        raise InputError(
            "--timing prices what ran on QEMU or Unicorn, and this run has no such board",
            "Add one, such as -b qemu-m4. Silicon counts its own cycles.",
        )
    if clock and backends == {"host"}:
        raise InputError("the host board has no clock", "Name another, such as -b qemu-m4.")
    return [_timed(board, timing, clock) for board in boards]


def _timed(board: Board, timing: str | None, clock: int | None) -> Board:
    if clock and board.backend != "host":
        board = board.model_copy(update={"clock": clock})
    if isinstance(board, TimedBoard) and (timing := timing or board.timing):
        from harness.backends.estimator import timing_of
        from harness.boards.timing import located
        from harness.timing.program import read_program

        board = board.model_copy(update={"timing": located(timing)})
        timing_of(board, read_program(board.image))
    return board
