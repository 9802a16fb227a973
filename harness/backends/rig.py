"""The seam between the runner's client and whatever powers a board."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.backends.device import Unit
from harness.wire.port import Port


@dataclass(frozen=True)
class Settings:
    """Choices for one run, the same for every board."""

    log_dir: Path
    """Where emulator logs and wire traces go, in files named after the board."""
    allow_erase: bool = False
    serial_only: bool = False
    trace_wire: bool = False


class Rig(ABC):
    """An emulator, a probe or a bare serial port. Every failure is a `RigError`."""

    image: Path | None = None
    """The ELF that must be running; its build id is checked against the greeting."""
    unit: Unit | None = None
    emulator: str = ""
    """Name and version."""
    counter: Literal["as-is", "qemu-ticks"] = "as-is"
    """Whether the firmware's counts are timer ticks under QEMU's `-icount`."""
    speed: float = 20e6
    """Instructions a second, at the least, for deadlines."""
    write_ram: Callable[[int, bytes], None] | None = None
    """A way round the serial line, given an address."""
    write_flash: Callable[[int, bytes], None] | None = None
    """Program the model slot. This may reset the board, so `connect` is called after it."""

    @abstractmethod
    def connect(self) -> Port:
        """Bring the firmware up from reset, and open its line.

        It is called again after a crash, a hang or a lost link, and closes the earlier port.
        """

    def failure(self) -> str | None:
        """Why the rig itself is down, such as an emulator that was killed. None if it is up."""
        return None

    @abstractmethod
    def close(self) -> None:
        """Release everything. Safe to call twice."""
