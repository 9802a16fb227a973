"""The time of whole commands with their defaults, as ratios against another checkout.

python -m benchmarks.against_release CHECKOUT [--rounds N]

CHECKOUT holds the release to compare with. Both sides run its vectors and take turns. In each
round this checkout runs with an empty cache, and then with what that run has cached. Each time is
the median of the rounds. The last row is `throughput`, against the relink loop.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness.reports.terminal import open_console, table

_HERE = Path(__file__).resolve().parent.parent
_AS_SHIPPED = ("--no-strict", "--no-fail-on-warning")
"""To this checkout, another's vectors are a user's own. Every check still runs."""
_HEADS = ("run", "time", "other, s", "first run, s", "ratio", "later runs, s", "ratio")


class Seconds(NamedTuple):
    wall: float
    cpu: float


def _python(checkout: Path, cache: str, *arguments: str | Path) -> str:
    variables = {
        "PYTHONPATH": str(checkout),
        "PYTHONDONTWRITEBYTECODE": "",
        "TFLM_HIL_CACHE": cache,
    }
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.check_output(command, cwd=checkout, env=os.environ | variables, text=True)


def timed(checkout: Path, cache: str, *arguments: str | Path) -> Seconds:
    before, begun = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    flags = _AS_SHIPPED if checkout == _HERE else ()
    _python(checkout, cache, "harness", "run", *arguments, *flags)
    wall, after = time.perf_counter() - begun, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Seconds(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def _commands(old: Path, clock: str, arguments: tuple[str | Path, ...]) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        return [getattr(timed(each, cache, *arguments), clock) for each in (old, _HERE, _HERE)]


def _small_cases() -> list[float]:
    """Seconds for a thousand cases: relinked, streamed, and streamed again."""
    with tempfile.TemporaryDirectory() as cache:
        tables = [_python(_HERE, cache, "benchmarks.throughput") for _ in range(2)]
    first, later = ([1000 / float(row.split()[-2]) for row in t.splitlines()[1:]] for t in tables)
    return [(first[1] + later[1]) / 2, first[0], later[0]]


def _row(name: str, clock: str, rounds: list[list[float]]) -> list[str]:
    other, first, later = map(statistics.median, zip(*rounds, strict=True))
    figures = other, first, other / first, later, other / later
    return [name, clock, *(f"{figure:.2f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    old = given.checkout.resolve()
    vectors, model = old / "vectors", old / "examples" / "models" / "upscaler.tflite"
    kws = _HERE.parent / "shared" / "models" / "kws.tflite"
    runs: list[tuple[str, str, int, tuple[str | Path, ...]]] = [
        ("one small model", "wall", 5, (model,)),
        ("its vectors on host", "cpu", 1, (vectors, "-b", "host")),
        ("its vectors on qemu-m4", "cpu", 1, (vectors, "-b", "qemu-m4")),
        ("300 samples of kws", "wall", 1, (kws, "-b", "qemu-m4", "--samples", "300")),
    ]
    rows = [
        _row(name, clock, [_commands(old, clock, arguments) for _ in range(times * given.rounds)])
        for name, clock, times, arguments in runs
    ]
    rows.append(_row("1,000 small cases", "wall", [_small_cases()]))
    open_console().print(table(_HEADS, rows, words=2))


if __name__ == "__main__":
    main()
