"""Judge cases over a link that damages one frame and one transfer to RAM in 20.

python -m benchmarks.noisy_line [--cases N] [--seed N]

Up to 3,000 different cases are judged once on a clean link, and then again and again, in a new
order each time, on the noisy one. They go in batches of 64 through RAM. One group in 25 goes case
by case over the serial line instead, at a raised baud rate that turns bad on the way.
"""

import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.small_cases import check_all, small_cases
from harness.backends.rig import RigSettings
from harness.backends.runner.driver import RunnerDriver
from harness.backends.start import open_rig
from harness.boards.board import find_board
from harness.cases.case import Case
from harness.checks.check import Checker
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.checks.result import Result
from tests.backends.faulty_line import FAST_BAUD, FIRST_BAUD, NoisyRig, Saboteur

_ONE_IN = 20
_DIFFERENT_CASES = 3000
_GROUP = 64
_SERIAL_EVERY = 25


def verdict(result: Result) -> tuple[object, ...]:
    return result.status, result.case, result.detail, result.count, result.layers


def over_the_line(
    driver: RunnerDriver, rig: NoisyRig, judge: Checker, cases: Sequence[Case], bad_from: int
) -> Iterator[Result]:
    """The noise may spoil the trial of the higher rate, so that is tried until it holds."""
    assert driver.link.greeting.max_baud, "this image offers no other baud rate"
    while driver.link.client.line.baud != FAST_BAUD:
        rig.faster_bauds = [FAST_BAUD]
        driver.link.drop()
    with rig.without_ram():
        for number, case in enumerate(cases):
            if number == bad_from:
                rig.line.clean_to = FIRST_BAUD
            yield judge.check(case)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    board, draw = find_board("qemu-m4"), random.Random(arguments.seed)
    saboteur = Saboteur(_ONE_IN, arguments.seed)
    built = itertools.chain.from_iterable(map(small_cases, itertools.count()))
    cases = list(itertools.islice(built, min(arguments.cases, _DIFFERENT_CASES)))
    rounds = (draw.sample(range(len(cases)), len(cases)) for _ in itertools.count())
    order = list(itertools.islice(itertools.chain.from_iterable(rounds), arguments.cases))
    tally: Counter[str] = Counter()
    different = []

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Oracle(settings := RigSettings(Path(folder)))) as oracle,
    ):
        with closing(RunnerDriver(open_rig(board, settings), board.name, settings)) as driver:
            judge = Checker(driver, board.name, oracle, CheckOptions())
            groups = (cases[at : at + _GROUP] for at in range(0, len(cases), _GROUP))
            clean = [verdict(each) for group in groups for each in check_all(judge, group)]

        begun, rig = time.process_time(), NoisyRig(board, settings, saboteur)
        with closing(RunnerDriver(rig, board.name, settings)) as driver:
            judge = Checker(driver, board.name, oracle, CheckOptions())
            for number, at in enumerate(range(0, len(order), _GROUP)):
                picked = order[at : at + _GROUP]
                group = [cases[index] for index in picked]
                if number % _SERIAL_EVERY == 1:
                    results = list(over_the_line(driver, rig, judge, group, draw.randrange(_GROUP)))
                    tally["over the serial line"] += len(group)
                    tally["falls to the first baud rate"] += rig.line.baudrate == FIRST_BAUD
                else:
                    results = check_all(judge, group)
                tally.update(result.status for result in results)
                pairs = zip((clean[index] for index in picked), map(verdict, results), strict=True)
                different += [pair for pair in pairs if pair[0] != pair[1]]

    each = 1000 * (time.process_time() - begun) / len(order)
    print(f"{dict(tally)}; {each:.1f} ms of the host's CPU for each case")
    print(f"damaged {saboteur.done.total()} frames and transfers: {dict(saboteur.done)}")
    print(f"{len(different)} of {len(order)} cases differ in verdict, detail or counts")
    for pair in different[:5]:
        print(*pair, sep="\n")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main())
