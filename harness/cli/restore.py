"""`tflm-hil restore`"""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options as opt
from harness.core.errors import InputError


def command(
    board: opt.BoardName,
    backup: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BACKUP]",
            help="One of this chip's. Default: the latest, if the chip has a unique id.",
        ),
    ] = None,
) -> None:
    """Put back what a board's flash held before it was first flashed, and verify it."""
    from harness.backends.pyocd.restore import restore
    from harness.boards.board import find_board
    from harness.boards.kinds import PyocdBoard

    chosen = find_board(board)
    if not chosen.is_physical:
        raise InputError(
            f"{chosen.name} has no backups: it is no real chip, and starts blank each time",
            "Name the real board that you flashed.",
        )
    if not isinstance(chosen, PyocdBoard):
        raise InputError(
            f"{chosen.name} has no backups: only a chip behind a probe of pyOCD's is saved",
            "Put its firmware back with the tool that flashes it.",
        )
    done = restore(chosen, backup)
    did = f"restored {done.file}" if done.file else "erased what was blank before"
    print(f"{chosen.name}: {did}; read back {done.verified_bytes:,} bytes of {done.chip}")
    for what in (*done.not_undone, "the contents of RAM, and the wear of the flash"):
        print(f"not undone: {what}")
    for file in done.other_files:
        print(f"another backup: {file}")
