"""Run the sweep on a board."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.backends.device import DeviceInfo, Driver
from harness.backends.estimator import timing_of
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import Board
from harness.boards.kinds import TimedBoard
from harness.core.errors import DeviceError, InputError
from harness.costs import stalls
from harness.costs.calibration.memory import MemoryUse, measure_memory
from harness.costs.calibration.shapes import DRAWS
from harness.costs.calibration.sweep import SweepPoint, sweep
from harness.costs.calibration.timed import Timed, time_points
from harness.timing.program import read_program

_MOST_FOR_MEMORY = 20
_FLASHES: Sequence[dict[str, object]] = (
    {},
    {
        "code_cache": {"size": stalls.CODE_CACHE_BYTES},
        "data_cache": {"size": stalls.DATA_CACHE_BYTES},
    },
)


@dataclass(frozen=True)
class PathReadings:
    timed: Sequence[Sequence[Timed]]
    """On each flash: without caches, then with. Silicon has only its own."""
    memory: Sequence[MemoryUse]


@dataclass(frozen=True)
class Bench:
    """A started board. An emulated one runs twice, with a flash that has caches and without."""

    board: Board
    drivers: Sequence[Driver]
    loader: Driver
    """For models that are only loaded, which is faster where nothing is recorded."""
    core: str
    """Whose prices an emulator's instructions get."""

    @property
    def info(self) -> DeviceInfo:
        return self.drivers[0].info

    def measure(self, operator: str) -> dict[str, PathReadings]:
        """By path. One that the engine cannot run is left out."""
        readings = {}
        for path, points in sweep(operator).items():
            timed: list[list[Timed]] = []
            for number, driver in enumerate(self.drivers):
                timed.append(time_points(driver, points[number :: len(self.drivers)]))
            ran = [each.point for share in timed for each in share if each.point]
            if memory := self._memory(ran):
                readings[path] = PathReadings(timed, memory)
        return readings

    def _memory(self, points: Sequence[SweepPoint]) -> list[MemoryUse]:
        """For a simple operator, a few layers that need the same are taken to speak for all."""
        by_size = sorted(points, key=_size)
        uses: list[MemoryUse] = []
        for point in list(dict.fromkeys([*by_size[-1:], *by_size[:1], *points]))[:_MOST_FOR_MEMORY]:
            with contextlib.suppress(DeviceError):
                uses.append(measure_memory(self.loader, point))
            needs = {(each.persistent, each.scratch) for each in uses}
            is_simple = point.node.operator.name not in DRAWS
            if len(uses) == (2 if is_simple else 8) and len(needs) == 1 and not uses[0].scratch:
                break
        return uses


def _size(point: SweepPoint) -> tuple[int, int]:
    """A kernel may keep a copy of its output's shape, or something for each element."""
    rank = max((len(tensor.shape) for tensor in point.node.outputs), default=0)
    return rank, sum(point.kernel.counts.values())


@contextlib.contextmanager
def open_bench(board: Board, settings: RigSettings) -> Iterator[Bench]:
    core = ""
    if isinstance(board, TimedBoard) and (target := timing_of(board, read_program(board.image))):
        core = target.timing.core
    with contextlib.ExitStack() as stack:

        def started(board: Board, settings: RigSettings) -> Driver:
            return stack.enter_context(contextlib.closing(start(board, settings)))

        loader = started(board, replace(settings, estimates=False))
        if not core and loader.info.unit != "cycles":
            raise InputError(
                f"{board.name} gives no cycles, so there is nothing to calibrate",
                "Use a board that counts cycles, or an emulated Cortex-M such as -b qemu-m4.",
            )
        flashes = range(len(_FLASHES) if core else 0)
        drivers = [
            started(_with_flash(board, core, n, settings.log_dir), settings) for n in flashes
        ]
        yield Bench(board, drivers or [loader], loader, core)


def _with_flash(board: Board, core: str, number: int, folder: Path) -> Board:
    access = {"wait_states": 1, "line": stalls.LINE_BYTES, **_FLASHES[number]}
    file = folder / f"flash-{number}.yaml"
    file.write_text(json.dumps({"core": core, "clock": "100 MHz", "flash_access": access}), "utf-8")
    keys = {"name": f"{board.name}.{number}", "timing": str(file), "clock": None}
    return board.model_copy(update=keys)
