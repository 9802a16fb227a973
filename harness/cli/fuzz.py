"""`tflm-hil fuzz`"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    board: Annotated[str, typer.Option("--board", "-b", metavar="NAME|FILE", help="The board.")],
    ops: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OP]...", help="None: every operator that the board has."),
    ] = None,
    firmware: Annotated[
        Path | None, typer.Option(metavar="ELF", help="In place of the board's own image.")
    ] = None,
    examples: Annotated[int, typer.Option(min=1, metavar="N", help="For each operator.")] = 200,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed repeats a search.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="For reproducers and reports. None: reproducers go to ./findings."
        ),
    ] = None,
    allow_erase: Annotated[
        bool, typer.Option("--allow-erase", help="Erase the whole chip if it is locked.")
    ] = False,
) -> None:
    """Run random valid cases on a board, and shrink each failure to a small reproducer."""
    from harness.cli.fuzz_session import fuzz

    raise typer.Exit(fuzz(ops or [], board, firmware, examples, seed, out, allow_erase))
