"""The steps, in the order in which a rig can fail."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from harness.backends.pyocd.generic.image import generic_image
from harness.backends.pyocd.rig import PyocdRig
from harness.backends.rig import RigSettings
from harness.backends.runner.driver import RunnerDriver
from harness.backends.start import missing, open_rig
from harness.boards.board import Board
from harness.boards.kinds import PyocdBoard
from harness.core.errors import HilError, RigError
from harness.runs.doctor import first_case, measure
from harness.toolchain.elf import read_image

_OPENS = {"pyocd": "probe", "serial": "port"}


@dataclass(frozen=True)
class Step:
    name: str
    found: str = ""
    error: HilError | None = None


def walk(board: Board, settings: RigSettings) -> Iterator[Step]:
    """Each step as soon as it is over. One that failed is the last."""
    with ExitStack() as held:
        for name, check in _Checks(board, settings, held).checks():
            try:
                step = Step(name, check())
            except HilError as error:
                yield Step(name, error=error)
                return
            yield step


class _Checks:
    """Each check leaves what the next ones need."""

    def __init__(self, board: Board, settings: RigSettings, held: ExitStack) -> None:
        self._board, self._settings, self._held = board, settings, held
        self._has_own_firmware = board.firmware is not None

    def checks(self) -> Iterator[tuple[str, Callable[[], str]]]:
        board = self._board
        if board.backend != "serial":
            yield "image", self._image
        yield _OPENS.get(board.backend, "emulator"), self._open
        if isinstance(rig := self._rig, PyocdRig):
            if isinstance(board, PyocdBoard) and board.transport == "uart":
                yield "port", lambda: str(rig.open_port())
            yield "identity", lambda: self._identify(rig)
            yield "flash", lambda: self._flash(rig)
        yield "greeting", self._greet
        yield "line", lambda: measure.check_line(self._driver.link)
        yield "counter", self._count
        yield "case", self._run_case
        if board.backend in _OPENS:
            yield "estimate", self._estimate

    def _image(self) -> str:
        board = self._board
        if isinstance(board, PyocdBoard) and not board.has_image:
            self._board = board = board.model_copy(update={"firmware": generic_image(board)})
        return f"{board.image}, {read_image(board.image).flash_bytes:,} bytes"

    def _open(self) -> str:
        if reason := missing(self._board):
            raise RigError(reason)
        self._rig = rig = open_rig(self._board, self._settings)
        self._held.callback(rig.close)
        return rig.probe if isinstance(rig, PyocdRig) else rig.emulator or "found"

    def _identify(self, rig: PyocdRig) -> str:
        return rig.identify().identity or "not checked beyond the core: this target has no known id"

    def _flash(self, rig: PyocdRig) -> str:
        rig.flash()
        if not rig.programmed_bytes:
            return "read back, and already holds the image"
        return f"programmed and read back {rig.programmed_bytes:,} bytes"

    def _greet(self) -> str:
        self._driver = RunnerDriver(self._rig, self._board.name, self._settings, "ram")
        self._held.callback(self._driver.close)
        info = self._driver.info
        engine = f"{info.engine} {info.version}".strip()
        found = f"{engine}, build {info.build_id or 'unknown'}, {info.memory_bytes:,} bytes of RAM"
        return "; ".join([found, *info.notes])

    def _count(self) -> str:
        found, self._hertz = measure.check_counter(self._driver.link, self._driver.info.clock_hz)
        return found

    def _run_case(self) -> str:
        self._result = first_case.run_case(self._driver, self._board, self._settings)
        return first_case.describe_case(self._result)

    def _estimate(self) -> str:
        if self._has_own_firmware:
            return "none: QEMU would not run the same code as this firmware"
        return first_case.compare_estimate(self._board, self._result, self._hertz, self._settings)
