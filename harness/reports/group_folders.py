"""A folder for each group of failures, which a vendor can use as it is."""

from pathlib import Path

from harness.checks.result import Result
from harness.core import atomic, overwrite, reading
from harness.core.safe_text import clean, folder_name
from harness.reports import text
from harness.reports.record import BoardRecord, FailureGroup, Run

FOLDER = "failures"


def write(run: Run, out: Path) -> None:
    """Each failed case has been written out. The smallest of each group stays, and gets a text."""
    boards = {board.name: board for board in run.boards}
    results = {(result.board, result.case): result for result in run.results if result.group}
    for group in run.groups:
        kept, *others = (out / FOLDER / group.board / folder_name(name) for name in group.cases)
        for folder in others:
            if not reading.was_read(folder / "case.yaml"):
                overwrite.remove_unless_read(folder)
        if kept.is_dir():
            words = _text(run, group, boards[group.board], results[group.board, group.cases[0]])
            atomic.write_text(kept / "README.txt", clean(words))


def _text(run: Run, group: FailureGroup, board: BoardRecord, result: Result) -> str:
    smallest, *others = group.cases
    identity = {
        "board": board.name,
        "emulator": board.emulator,
        "engine": board.engine_label,
        "rounding": board.rounding,
        "build id": board.build_id,
        "compiler": board.compiler,
        "tflm-hil": run.version,
    }
    lines = [
        group.cause,
        "",
        f"The smallest case is {smallest}:",
        *filter(None, (result.detail, text.source(result))),
        "",
        *(f"{key}: {value}" for key, value in identity.items() if value),
        "",
        "model.tflite is the model. inputN.npy, expectedN.npy and actualN.npy are NumPy arrays of",
        "each input, of what each output should be, and of what the board gave, if it gave any.",
        "To run it again: tflm-hil run case.yaml -b BOARD --firmware IMAGE.elf",
        *(["", "The other cases of this group:", *others] if others else []),
    ]
    return "\n".join([*lines, ""])
