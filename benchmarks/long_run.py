"""Does a long run leak, or slow down? Times 5,000 and 50,000 cases of the real command on qemu-m4.

python -m benchmarks.long_run [FEWER_CASES]
"""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness.reports.terminal import open_console, table

_SHAPES = [[1, height, width, 2] for height in range(1, 6) for width in range(1, 6)]
_SIZES = [[height, width] for height in range(1, 6) for width in range(1, 5)]
_CASES_IN_A_SWEEP = len(_SHAPES) * len(_SIZES)


@dataclass(frozen=True)
class Measured:
    passed: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    descriptors: tuple[int, int]
    """The most that were open in the second tenth of the run, and in the last half."""
    started: int
    left: int


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(cases: int, folder: Path) -> Measured:
    sweeps = [
        {"name": f"sweep{number}", "sweep": {"shape": _SHAPES, "size": _SIZES}}
        for number in range(cases // _CASES_IN_A_SWEEP)
    ]
    (folder / "cases.yaml").write_text(json.dumps({"op": "RESIZE_BILINEAR", "cases": sweeps}))
    command = [sys.executable, "-m", "harness", "run", "cases.yaml", "-b", "qemu-m4", "--out", "."]
    start, cpu = time.monotonic(), _cpu_seconds()
    run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    children: set[psutil.Process] = set()
    descriptors, peak = [], 0
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            now = run.children(recursive=True)
            children.update(now)
            descriptors.append(run.num_fds())
            peak = max(peak, sum(process.memory_info().rss for process in (run, *now)))
        time.sleep(0.25)
    seconds, tenth = time.monotonic() - start, len(descriptors) // 10
    results = json.loads((folder / "results.json").read_text())["results"]
    return Measured(
        sum(result["status"] == "passed" for result in results),
        seconds,
        _cpu_seconds() - cpu,
        peak / 1e6,
        (max(descriptors[tenth : 2 * tenth + 1]), max(descriptors[5 * tenth :])),
        len(children),
        sum(child.is_running() for child in children),
    )


def main() -> None:
    fewer = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    with tempfile.TemporaryDirectory() as folder:
        # A machine's speed drifts, so a short run stands on each side of the long one.
        runs = [measure(cases, Path(folder)) for cases in (fewer, 10 * fewer, fewer)]
    before, long, after = runs
    headings = ("passed", "s", "CPU s", "peak MB with QEMU", "descriptors", "children", "left")
    rows = [
        (
            run.passed,
            f"{run.seconds:.0f}",
            f"{run.cpu_seconds:.0f}",
            f"{run.peak_megabytes:.0f}",
            "{} early, {} late".format(*run.descriptors),
            run.started,
            run.left,
        )
        for run in runs
    ]
    open_console().print(table(headings, rows, words=0))
    print(
        f"ten times the cases: {2 * long.seconds / (before.seconds + after.seconds):.2f} times "
        f"the time, {2 * long.cpu_seconds / (before.cpu_seconds + after.cpu_seconds):.2f} times "
        "the CPU"
    )


if __name__ == "__main__":
    main()
