"""How many realistic faults do the shipped vectors catch?

python -m benchmarks.planted_faults [-k TEXT] [-b BOARD]

Each fault of planted_faults.yaml is planted alone in a scratch copy of the firmware, which is
built and run on an emulated board as a user's would be. Code that is the same for every core runs
as a native program, which builds much faster. A fault is caught when a vector of its operators
that passes on the sound firmware fails or crashes.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from harness.backends.device import Driver
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.case import Case
from harness.cases.load import CaseSource, load_cases
from harness.cases.trace import Arithmetic
from harness.checks.check import Checker
from harness.checks.evidence import Expectation
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.checks.result import Result
from harness.core.errors import HilError, RigError
from harness.core.shipped import FIRMWARE
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe
from tests.firmware.native import make, start_native
from tests.firmware.planted import PlantedFault, read_faults

TARGET = 0.95
NATIVE = "native"


class RememberingOracle(Oracle):
    def __init__(self, settings: RigSettings) -> None:
        super().__init__(settings)
        self._known: dict[str, Expectation] = {}

    def expect(self, case: Case, arithmetic: Arithmetic, layers: int = 0) -> Expectation:
        if case.name not in self._known:
            self._known[case.name] = super().expect(case, arithmetic, layers)
        return self._known[case.name]


@cache
def _shipped() -> Sequence[CaseSource]:
    return load_cases()


@cache
def _vectors(op: str) -> list[Case]:
    return [source.build() for source in _shipped() if source.name.startswith(f"{op.lower()}/")]


class Trial:
    """A scratch firmware tree, and what its vectors give while it is sound."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tree = shutil.copytree(FIRMWARE, folder / "firmware")
        self._settings = RigSettings(folder, estimates=False)
        self._oracle = RememberingOracle(self._settings)
        self._passing: dict[tuple[str, str], list[Case]] = {}

    def _start(self, name: str) -> Driver:
        # A fault often leaves a variable unused, which must not stop the build.
        if name == NATIVE:
            make(self._folder / NATIVE, "SANITIZE=", "WARN=-w", firmware=self._tree)
            return start_native(self._folder / NATIVE / "hil-native", self._folder)
        board = find_board(name)
        recipe = Recipe(str(board.chip), self._tree, options=("-w",))
        image = build_image(recipe, self._folder / "image.elf")
        return start(board.model_copy(update={"firmware": image}), self._settings)

    @contextmanager
    def _running(self, name: str) -> Iterator[Checker]:
        with closing(self._start(name)) as driver:
            yield Checker(driver, name, self._oracle, CheckOptions())

    def learn(self, board: str, ops: Sequence[str]) -> None:
        with self._running(board) as judge:
            for op in ops:
                results = [(case, judge.check(case)) for case in _vectors(op)]
                for _, result in results:
                    if result.status not in ("passed", "unsupported"):
                        raise HilError(f"{result.case} fails without a fault: {result.detail}")
                self._passing[board, op] = [case for case, result in results if result.passed]

    def first_catch(self, fault: PlantedFault) -> Result | None:
        path = self._tree / fault.file
        sound = path.read_text(encoding="utf-8")
        path.write_text(fault.planted_in(sound), encoding="utf-8")
        try:
            with self._running(fault.board) as judge:
                for case in (case for op in fault.ops for case in self._passing[fault.board, op]):
                    result = judge.check(case)
                    # A native program has no fault handler: its crash is the rig's end.
                    if result.status == "error" and fault.board != NATIVE:
                        raise RigError(f"{fault}: {result.detail}")
                    if result.status in ("failed", "crashed", "error"):
                        return result
            return None
        finally:
            path.write_text(sound, encoding="utf-8")


def survivors(faults: Sequence[PlantedFault], folder: Path) -> list[PlantedFault]:
    bench, left = Trial(folder), []
    for board in sorted({fault.board for fault in faults}):
        bench.learn(board, sorted({op for f in faults if f.board == board for op in f.ops}))
    for fault in faults:
        result = bench.first_catch(fault)
        verdict = f"{result.status} {result.case}" if result else "SURVIVED"
        print(f"{fault!s:<74}{fault.board:<10}{verdict}", flush=True)
        if result is None:
            left.append(fault)
    return left


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", metavar="TEXT", action="append", help="only faults with this text")
    parser.add_argument("-b", "--board", help="only the faults of this board")
    given = parser.parse_args()
    faults = [
        fault
        for fault in read_faults()
        if any(text in str(fault) for text in given.k or [""])
        and given.board in (None, fault.board)
    ]
    if not faults:
        parser.error("no fault has that text in its name")
    try:
        with tempfile.TemporaryDirectory(prefix="tflm-hil-") as folder:
            os.environ["TFLM_HIL_CACHE"] = str(Path(folder) / "cache")
            left = survivors(faults, Path(folder))
    except HilError as error:
        print(error, file=sys.stderr)
        return 2
    share = 1 - len(left) / len(faults)
    print(f"caught {len(faults) - len(left)} of {len(faults)}: {share:.1%} (target {TARGET:.0%})")
    for fault in left:
        print(f"survivor: {fault}")
    return 0 if share >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
