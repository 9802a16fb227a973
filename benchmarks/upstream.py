"""Compare the NumPy reference with upstream TFLM on seeded random cases, by operator and type.

python -m benchmarks.upstream [OP...] [-b BOARD] [--firmware ELF] [--cases N] [--seed N]
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.vectors.operator import find_operator
from harness.checks.check import Checker
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.checks.result import Result
from harness.core.errors import HilError
from harness.fuzz.search import element_budget
from harness.reference.registry import operators
from tests.reference.random_cases import CORE_OPERATORS, results, verdict

CORE_CASES, OTHER_CASES = 2000, 500
_COLUMNS = ("equal", "known", "unsupported", "different")
_SHOWN = 3
_GIVE_UP_AFTER = 50


def _tally(drawn: Iterator[tuple[dict[str, Any], Result]]) -> tuple[Counter[str], list[str]]:
    tally: Counter[str] = Counter()
    shown: list[str] = []
    for keys, result in drawn:
        tally[verdict(result)] += 1
        if verdict(result) == "different" and len(shown) < _SHOWN:
            shown.append(f"    {result.case} {json.dumps(keys)}\n    {result.detail}")
        if tally["unsupported"] == tally.total() == _GIVE_UP_AFTER:
            break
    return tally, shown


def _compare(given: argparse.Namespace, settings: RigSettings) -> bool:
    specs = [find_operator(name) for name in given.ops or operators()]
    specs = [spec for spec in specs if spec.in_tflm or given.ops]
    board = find_board(given.board)
    if given.firmware:
        board = board.model_copy(update={"firmware": given.firmware})
    total: Counter[str] = Counter()
    with closing(start(board, settings)) as driver, closing(Oracle(settings)) as oracle:
        info, judge = driver.info, Checker(driver, board.name, oracle, CheckOptions())
        print(f"{board.name}: {info.engine} {info.version}, {info.rounding} rounding")
        print(f"{'operator':<30}{'type':<9}" + "".join(f"{name:>12}" for name in _COLUMNS))
        for spec in specs:
            cases = given.cases or (CORE_CASES if spec.name in CORE_OPERATORS else OTHER_CASES)
            for dtype in spec.dtypes:
                drawn = results(judge, info, spec, dtype, element_budget(info), given.seed)
                tally, shown = _tally(islice(drawn, cases))
                counts = "".join(f"{tally[name]:>12}" for name in _COLUMNS)
                print(f"{spec.name:<30}{dtype:<9}{counts}", *shown, sep="\n", flush=True)
                total += tally
    print(f"{'all':<39}" + "".join(f"{total[name]:>12}" for name in _COLUMNS))
    return total["equal"] > 0 and total["different"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", metavar="OP", help="none: every operator")
    parser.add_argument("-b", "--board", default="host")
    parser.add_argument("--firmware", type=Path, metavar="ELF")
    parser.add_argument(
        "--cases",
        type=int,
        help=f"for each type; none: {CORE_CASES} of a core operator, {OTHER_CASES} of another",
    )
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="tflm-hil-") as logs:
            return 0 if _compare(given, RigSettings(Path(logs))) else 1
    except HilError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
