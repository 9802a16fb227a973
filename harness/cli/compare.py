"""`tflm-hil compare`"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    a: Annotated[Path, typer.Argument(metavar="A.json", help="The results.json of one run.")],
    b: Annotated[Path, typer.Argument(metavar="B.json", help="That of another.")],
) -> None:
    """Set two runs side by side: verdicts, counts and arena for each case and layer."""
    from harness.reports import results_json
    from harness.reports.comparison import show_comparison
    from harness.reports.terminal import open_console

    show_comparison(open_console(), results_json.read(a), results_json.read(b))
