"""One invoke of the five core operators: our kernels against TFLM's, both inside TFLM.

python -m benchmarks.kernel_counts [-b BOARD] [--tflm DIR --tflm-lib FILE]

The library can also come from TFLM_ROOT and TFLM_LIB. It prints a table of instructions and one of
estimated cycles. The column "copy" is the limit: our EXPAND_DIMS of as many bytes as the output.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import Board, find_board
from harness.cases.case import Case
from harness.cases.vectors.operator import operator_case
from harness.checks.check import Checker
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.checks.result import Result
from harness.core.errors import HilError, InputError
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe
from harness.toolchain.tflm.plan import plan_tflm

TARGETS = {("qemu-m4", "estimated cycles"): (7.0, 3.0), ("qemu-m55", "instructions"): (12.0, 1.0)}
"""The least geometric mean of the ratios, and the least ratio of a row."""


@dataclass(frozen=True)
class KernelCase:
    op: str
    dtype: str
    shape: tuple[int, ...]
    keys: dict[str, Any]

    def case(self, name: str) -> Case:
        keys = {"dtype": self.dtype, "shape": list(self.shape), **self.keys}
        return operator_case(self.op, name, keys)

    def __str__(self) -> str:
        words = ", ".join(k if v is True else f"{k} {v}" for k, v in self.keys.items())
        return f"{self.op:<17}{self.dtype:<9}{'x'.join(map(str, self.shape)):<12}{words:<35}"


_HALF_PIXEL, _CORNERS = {"half_pixel_centers": True}, {"align_corners": True}
ROWS = (
    KernelCase("SPACE_TO_DEPTH", "int8", (1, 32, 32, 3), {"block_size": 2}),
    KernelCase("SPACE_TO_DEPTH", "int8", (1, 16, 16, 16), {"block_size": 2}),
    KernelCase("SPACE_TO_DEPTH", "float32", (1, 16, 16, 8), {"block_size": 2}),
    KernelCase("DEPTH_TO_SPACE", "int8", (1, 16, 16, 27), {"block_size": 3}),
    KernelCase("DEPTH_TO_SPACE", "int8", (1, 16, 16, 32), {"block_size": 2}),
    KernelCase("DEPTH_TO_SPACE", "float32", (1, 8, 8, 32), {"block_size": 2}),
    KernelCase("RESIZE_BILINEAR", "int8", (1, 12, 12, 32), {"size": [24, 24], **_HALF_PIXEL}),
    KernelCase("RESIZE_BILINEAR", "int8", (1, 48, 48, 3), {"size": [32, 32]}),
    KernelCase("RESIZE_BILINEAR", "float32", (1, 8, 8, 16), {"size": [15, 15], **_CORNERS}),
    KernelCase("EXPAND_DIMS", "int8", (1, 198, 32), {"axis": -3}),
    KernelCase("EXPAND_DIMS", "float32", (1, 49, 40), {"axis": 3}),
    KernelCase("SPLIT_V", "int8", (1, 15, 1, 64), {"sizes": [32, 32], "axis": 3}),
    KernelCase("SPLIT_V", "int8", (1, 16, 16, 24), {"sizes": [5, 19], "axis": 3}),
    KernelCase("SPLIT_V", "float32", (1, 64, 48), {"sizes": [16, 16, 16], "axis": 2}),
)


def plain_copy(case: Case) -> Case:
    size = sum(tensor.size * np.dtype(tensor.dtype).itemsize for tensor in case.graph.outputs)
    return KernelCase("EXPAND_DIMS", "int8", (size,), {"axis": 0}).case(f"{size}-bytes")


def measure(board: Board, image: Path | None, cases: Sequence[Case], logs: Path) -> list[Result]:
    """Only a case whose output equals the reference's earns a count."""
    settings = RigSettings(logs)
    built = board.model_copy(update={"firmware": image})
    with closing(start(built, settings)) as driver, closing(Oracle(settings)) as oracle:
        judge = Checker(driver, board.name, oracle, CheckOptions())
        results = [judge.check(case) for case in cases]
    for result in results:
        if not result.passed or result.count is None:
            raise HilError(f"{result.case} has no count on {result.engine}: {result.detail}")
    return results


def columns(given: argparse.Namespace, folder: Path) -> list[list[Result]]:
    """TFLM's results, ours, and those of the plain copies."""
    board = find_board(given.board)
    if board.chip is None:
        raise InputError(f"{board.name} counts nothing", "Name a Cortex-M board.")
    if not given.tflm:
        raise InputError("there is no TFLM to compare with", "Give --tflm and --tflm-lib.")
    recipe, libraries = Recipe(board.chip), [Path(given.tflm_lib)] if given.tflm_lib else []

    def image(name: str, tuned: bool) -> Path:
        wanted = {row.op for row in ROWS}
        plan = plan_tflm(recipe, Path(given.tflm), libraries, operators=wanted, tuned=tuned)
        return build_image(plan.recipe, folder / name)

    cases = [row.case(f"row-{number}") for number, row in enumerate(ROWS)]
    theirs, ours = image("tflm.elf", tuned=False), image("tuned.elf", tuned=True)
    return [
        measure(board, theirs, cases, folder),
        measure(board, ours, cases, folder),
        measure(board, ours, [plain_copy(case) for case in cases], folder),
    ]


def report(board: str, unit: str, figures: Sequence[Sequence[int]]) -> bool:
    print(f"\n{f'{board}, {unit}':<73}{'TFLM':>10}{'ours':>10}{'copy':>8}{'ratio':>8}")
    ratios = []
    for row, theirs, ours, copy in zip(ROWS, *figures, strict=True):
        ratios.append(theirs / ours)
        print(f"{row}{theirs:>10,}{ours:>10,}{copy:>8,}{ratios[-1]:>8.2f}")
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    wanted_mean, wanted_least = TARGETS.get((board, unit), (1.0, 1.0))
    print(f"geometric mean {mean:.2f} (target {wanted_mean}), least {least:.2f} ({wanted_least})")
    return mean >= wanted_mean and least >= wanted_least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-b", "--board", default="qemu-m4")
    parser.add_argument("--tflm", metavar="DIR", default=os.environ.get("TFLM_ROOT"))
    parser.add_argument("--tflm-lib", metavar="FILE", default=os.environ.get("TFLM_LIB"))
    given = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="tflm-hil-") as folder:
            results = columns(given, Path(folder))
    except HilError as error:
        print(error, file=sys.stderr)
        return 2
    counts = [[result.count or 0 for result in column] for column in results]
    cycles = [[result.estimated_cycles or 0 for result in column] for column in results]
    is_met = report(given.board, "instructions", counts)
    if all(map(all, cycles)):
        is_met &= report(given.board, "estimated cycles", cycles)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
