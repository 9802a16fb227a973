"""Results for the reports to show."""

from dataclasses import replace

from harness.checks.result import Layer, Picture, Result
from harness.checks.result_parts import ChipFit, Memory, TflmFigures
from harness.reports.files import REPORTS, write_report
from harness.reports.record import BoardRecord
from harness.runs.verdict import decide

NASTY = "=1+1 </script><img src=x> [red]x[/red] | \x1b[2J\x00\u202e"
BOARDS = (BoardRecord("m4", "qemu", engine="builtin"), BoardRecord("m7", "qemu", engine="tflm"))
LAYERS = (Layer(0, "ADD", 30), Layer(1, "MUL", 70))
GOOD = Result(
    "m4",
    "builtin",
    "net",
    ("ADD", "MUL"),
    "passed",
    expected_from="numpy",
    count=100,
    unit="instructions",
    arena_bytes=64,
    layers=LAYERS,
)
BAD = Result("m7", "tflm", NASTY, (NASTY,), "failed", NASTY, picture=Picture("x", ("09", "00")))
LOWER_BOUND = replace(
    GOOD,
    tflm=TflmFigures(
        "predicted", 900, None, 64, 2048, 4096, unknown=("MUL",), layer_cycles=(900, None)
    ),
    memory=Memory(chip=ChipFit("tiny", 8192, 8192, None)),
)


def write_reports(run, folder):
    """Decide the run, and write every report. Returns the run as written."""
    run = decide(run)
    for name in REPORTS:
        write_report(run, folder / name)
    return run
