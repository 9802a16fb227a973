"""Which boards a run is on. The command and the pytest plugin choose alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.backends.start import missing, stand_in
from harness.boards.board import Board, find_board
from harness.boards.matrix import Matrix, load_matrix
from harness.core.errors import InputError, RigError
from harness.core.reading import require
from harness.reports.record import SkippedBoard
from harness.runs.options import FLAGS, RunOptions
from harness.runs.timing import with_timing


@dataclass(frozen=True)
class Selection:
    boards: tuple[Board, ...]
    named: bool
    """Whether the user chose the boards."""
    vectors: tuple[Path, ...] = ()
    baseline: Path | None = None
    left_out: tuple[SkippedBoard, ...] = ()
    """The default boards that this machine lacks."""
    in_matrix: tuple[str, ...] = ()
    """The names of the matrix's boards, chosen or not."""
    passed_over: tuple[Board, ...] = ()
    """Those that the user's -b left out. What only they could check is not owed."""


def select(options: RunOptions) -> Selection:
    """With a matrix, names pick among its boards first."""
    names, firmware, model_in = options.boards, options.firmware, options.model_in
    matrix = load_matrix(options.matrix) if options.matrix else Matrix(())
    listed = {board.name: board for board in matrix.boards}
    boards = [listed.get(name) or find_board(name) for name in dict.fromkeys(names)]
    boards = boards or list(matrix.boards)
    named, left_out = bool(boards) or firmware is not None, list[SkippedBoard]()
    if not boards:
        boards, left_out = _defaults(with_host=firmware is None)
    _refuse_twins(boards)
    if firmware is not None:
        boards = with_firmware(boards, firmware)
    if model_in is not None:
        boards = [_changed(board, model_in=model_in) for board in boards]
    boards = with_timing(boards, options.timing, options.clock)
    others = tuple(board for name, board in listed.items() if names and name not in names)
    _refuse_idle_flags(options, [*boards, *others], matrix)
    return Selection(
        tuple(boards),
        named,
        matrix.vectors,
        matrix.baseline,
        tuple(left_out),
        tuple(listed),
        others,
    )


def _defaults(with_host: bool) -> tuple[list[Board], list[SkippedBoard]]:
    boards, left_out = [], []
    for board in map(find_board, ["host", "qemu-m4"] if with_host else ["qemu-m4"]):
        if not (reason := missing(board)):
            boards.append(board)
            continue
        if other := stand_in(board):
            boards.append(other)
            reason = f"there is no QEMU here, so {other.name} runs the same image in its place"
        elif board.backend == "host":
            reason = f"TFLM itself did not run, and what is said of it is predicted: {reason}"
        left_out.append(SkippedBoard(board.name, reason))
    if not boards:
        raise RigError("\n".join(map(str, left_out)))
    return boards, left_out


def _refuse_idle_flags(options: RunOptions, boards: Sequence[Board], matrix: Matrix) -> None:
    """Whoever gave one believes that it does something."""
    backends = {board.backend for board in boards}
    needs = {
        "allowance": (options.baseline or matrix.baseline, "a baseline", "Add --baseline."),
        "accept_failures": (options.save_baseline, "a baseline to save", "Add --save-baseline."),
        "model_in": (backends - {"host"}, "a board with firmware", "Add one, such as -b qemu-m4."),
        "serial_only": (backends - {"host"}, "a board with a serial line", "Leave it out."),
        "allow_erase": ("pyocd" in backends, "a board that pyOCD flashes", "Leave it out."),
    }
    for name, (is_there, what, hint) in needs.items():
        if getattr(options, name) != getattr(RunOptions, name) and not is_there:
            raise InputError(f"{FLAGS[name].name} needs {what}, and this run has none", hint)


def _refuse_twins(boards: Sequence[Board]) -> None:
    names = [board.name.lower() for board in boards]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two boards are named {name}", "Give each its own `name`.")


def _changed(board: Board, **changes: object) -> Board:
    return board if board.backend == "host" else board.model_copy(update=changes)


def with_firmware(boards: Sequence[Board], firmware: Path) -> list[Board]:
    require(firmware)
    chips = {board.chip for board in boards if board.backend != "host"}
    if not chips:
        raise InputError("the host board runs no firmware", "Name another, such as -b qemu-m4.")
    if len(chips - {None}) > 1:
        raise InputError(
            "one firmware image cannot serve boards with different chips",
            "Name one board, or give each its `firmware` in a matrix.",
        )
    return [_changed(board, firmware=firmware) for board in boards]
