"""`tflm-hil compare`"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="A.json B.json...", help="The results.json of each run, in order."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write comparison.html here.")
    ] = None,
) -> None:
    """Set two runs side by side, or show more as a trend: verdicts, accuracy, memory and time.

    Cases are paired by name. Versions of one model may have different names.
    """
    import string

    from harness.core import atomic, overwrite
    from harness.core.errors import InputError
    from harness.reports import blocks, comparison, results_json
    from harness.reports.terminal import open_console, say
    from harness.reports.trend import not_in_every_run, trend

    if len(files) < 2:
        raise InputError("one run is nothing to compare", "Give two results files, or more.")
    console, runs = open_console(), [*map(results_json.read, files)]
    if len(runs) == 2:
        boards, cautions = comparison.compare(*runs), list(comparison.left_out(*runs))
    else:
        letters = string.ascii_uppercase
        names = letters[: len(runs)] if len(runs) <= len(letters) else range(1, len(runs) + 1)
        boards = trend(runs, [*map(str, names)])
        cautions = [f"{name} is {file}" for name, file in zip(names, files, strict=True)]
        cautions += not_in_every_run(runs)
    blocks.show(console, boards, cautions)
    if out:
        page = out / "comparison.html"
        overwrite.check(page, overwrite.FileKind("a comparison", rb"<!doctype html>.*>tflm-hil"))
        with atomic.replacing(page) as file:
            blocks.write(boards, cautions, file)
        say(console, f"the page is {page}")
