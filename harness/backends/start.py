"""Turn a `Board` into a running `Driver`. A backend's libraries load only for its boards."""

import shutil

from harness.backends.board import Board
from harness.backends.device import Driver
from harness.backends.rig import Rig, Settings
from harness.core.errors import RigError


def start(board: Board, settings: Settings, *, wait: float | None = None) -> Driver:
    """Start a board. A physical one stays locked until the driver is closed.

    `wait` is how many seconds to wait for that lock; by default TFLM_HIL_LOCK_WAIT, or 60.
    """
    if reason := missing(board):
        raise RigError(reason)
    if board.backend == "host":
        from harness.backends.host import HostDriver

        return HostDriver(settings)

    from harness.backends.wired import WiredDriver

    rig = open_rig(board, settings, wait)
    try:
        return WiredDriver(rig, board.name, settings, board.model_in)
    except BaseException:
        rig.close()
        raise


def open_rig(board: Board, settings: Settings, wait: float | None = None) -> Rig:
    if board.backend == "qemu":
        from harness.backends.qemu import QemuRig

        return QemuRig(board, settings)
    if board.backend == "renode":
        from harness.backends.renode import RenodeRig

        return RenodeRig(board, settings)
    if board.backend == "pyocd":
        from harness.backends.pyocd import PyocdRig

        return PyocdRig(board, settings, wait)

    from harness.backends.serial import SerialRig

    return SerialRig(board, settings, wait)


def missing(board: Board) -> str | None:
    """What software this machine lacks for the board, with the mend. It touches no hardware."""
    if board.backend == "host":
        from harness.backends.host import why_absent

        return why_absent()
    emulator = board.emulator or board.backend
    if emulator == "qemu" and shutil.which("qemu-system-arm") is None:
        return (
            "qemu-system-arm is not on PATH. "
            "Install it with `apt install qemu-system-arm` or `brew install qemu`."
        )
    return None
