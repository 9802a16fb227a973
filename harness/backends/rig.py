"""The seam between the runner's client and whatever powers a board."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from harness.backends.device import Unit
from harness.core.errors import RigError
from harness.wire.messages import Fault, Greeting
from harness.wire.port import Port

if TYPE_CHECKING:
    from harness.backends.estimator import Estimator
    from harness.timing.coverage import Coverage


@dataclass(frozen=True)
class RigSettings:
    """Choices for one run, the same for every board."""

    log_dir: Path
    """Where emulator logs and wire traces go, in files named after the board."""
    allow_erase: bool = False
    serial_only: bool = False
    trace_wire: bool = False
    coverage: "Coverage | None" = None
    """Is told what code ran on each board on QEMU or Unicorn."""
    estimates: bool = True
    """Without them, and without `coverage`, QEMU runs with no plugin."""


class Rig(ABC):
    """An emulator, a probe or a bare serial port. Every failure is a `RigError`."""

    image: Path | None = None
    """The ELF that must be running; its build id is checked against the greeting."""
    unit: Unit | None = None
    emulator: str = ""
    """Name and version."""
    counter: Literal["as-is", "qemu-ticks"] = "as-is"
    """Whether the firmware's counts are timer ticks under QEMU's `-icount`."""
    counter_hz: int | None = None
    """The rate of those ticks, for firmware that does not know it."""
    clock_hz: int | None = None
    """The core's clock, likewise."""
    faster_bauds: list[int] | None = None
    """The rates still worth trying after a greeting."""
    speed: float = 20e6
    """Instructions a second, at the least, for deadlines."""
    patience: float = 5.0
    """Seconds to wait for a greeting or a reply."""
    boot_timeout: float = 0.0
    """Seconds to wait for a greeting while the board prints text."""
    may_drop_bursts: bool = False
    """Whether a bridge or a driver of unknown make lies between us and the runner."""
    least_deadline: float | None = None
    """Seconds that the engine gets on top of what its work needs. None: as many as `patience`."""
    log: Path | None = None
    """The emulator's or probe's own log, for messages."""
    when_silent: str = ""
    """Advice for when the board does not greet."""
    write_ram: Callable[[int, bytes], None] | None = None
    """A way round the serial line, given an address."""
    read_ram: Callable[[int, int], bytes] | None = None
    """The way back, given an address and a size. It must work while the firmware hangs."""
    direct_from: int = 4096
    """The size from which a transfer goes round the serial line."""
    write_flash: Callable[[int, bytes], None] | None = None
    """Program the model slot. This may reset the board, so `connect` is called after it."""
    estimator: "Estimator | None" = None
    """Each `connect` may replace it."""
    no_estimates: str = ""
    """Why an invoke may come without an estimate, on a rig that should give one."""
    needs_estimates: bool = False
    """Whether the user asked for them, by a timing or a clock."""

    @abstractmethod
    def connect(self) -> Port:
        """Bring the firmware up from reset, and open its line.

        It is called again after a crash, a hang or a lost link, and closes the earlier port.
        """

    def notes(self, greeting: Greeting) -> tuple[str, ...]:
        """What a reader of this board's results should know."""
        return ()

    def failure(self) -> str | None:
        """Why the rig itself is down, such as an emulator that was killed. None if it is up."""
        return None

    def fault_at_boot(self) -> Fault | None:
        """What keeps the firmware from greeting, where a debugger can catch it."""
        return None

    def cause_of_silence(self) -> RigError | None:
        """What keeps a board from sending anything at all, where that can be found out."""
        return None

    def is_locked_up(self) -> bool:
        """Whether the failure is that the core faulted within its fault handler."""
        return False

    def program_counter(self) -> int | None:
        """Where a firmware that hangs is, if the rig can tell."""
        return None

    @abstractmethod
    def close(self) -> None:
        """Release everything. Safe to call twice."""
