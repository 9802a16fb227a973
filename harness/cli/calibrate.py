"""`tflm-hil calibrate`"""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from harness.cli import options as opt
from harness.runs.options import RunOptions


@opt.with_options("firmware", "timing", "allow_erase")
def command(
    options: RunOptions,
    board: opt.BoardName,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the table.")
    ],
) -> None:
    """Measure each kernel of a board's image, and write a cost table that predicts any model."""
    from dataclasses import replace
    from functools import partial

    from rich.console import Console
    from rich.progress import track

    from harness.backends.rig import RigSettings
    from harness.core import atomic, overwrite
    from harness.costs.calibration.calibrate import calibrate
    from harness.costs.calibration.measure import open_bench
    from harness.costs.table import KIND, table_text
    from harness.runs.selection import select

    (chosen,) = select(replace(options, boards=(board,))).boards
    overwrite.check(output, KIND)
    atomic.check_writable(output.parent)
    console = Console(stderr=True)
    bar = partial(track, description=chosen.name, console=console, disable=not console.is_terminal)
    # The folder stays after a failure, since the error may name a log in it.
    logs = Path(tempfile.mkdtemp(prefix="tflm-hil-"))
    settings = RigSettings(logs, allow_erase=options.allow_erase)
    with open_bench(chosen, settings) as bench:
        if bench.info.engine != "tflm":
            print("warning: the built-in engine is not TFLM; give an image of it with --firmware")
        table = calibrate(bench, track=bar)
    atomic.write_text(output, table_text(table))
    shutil.rmtree(logs, ignore_errors=True)
    cycles = f"estimated for a {table.core}" if table.core else f"measured on {table.measured_on}"
    operators = {path.split()[0] for path in table.paths}
    print(f"{output}: {len(table.paths) - 1} kernel paths of {len(operators) - 1} operators")
    print(f"  library   {table.library}")
    print(f"  build     {'; '.join(filter(None, (table.compiler, table.flags)))}")
    print(f"  cycles    {cycles}")
    print(f"  error     {table.error:.1%} of the cycles of the layers that were not fitted")
    if not table.code:
        print("warning: the image does not show its code, so this table cannot check budgets")
