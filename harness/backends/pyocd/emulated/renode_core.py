"""A blank chip on Renode, driven through its console: its GDB server listens on every interface."""

import struct
import uuid

from harness.backends.pyocd.emulated.core import PC, SP, XPSR
from harness.backends.renode.console import RenodeConsole
from harness.backends.renode.rig import QUANTUM
from harness.backends.rig import RigSettings
from harness.boards.kinds import PyocdBoard

_SPIN = b"\x00\xbf\xfd\xe7"
"""A NOP and a branch back to it. Renode takes a branch to itself for sleep, and never wakes."""
_CPUID, _BY_ARM = 0xE000ED00, 0x410F0000
_PARTS = {"cortex-m0": 0xC20, "cortex-m0+": 0xC60, "cortex-m3": 0xC23, "cortex-m4": 0xC24}
"""Renode's own CPUID is that of a Cortex-M7, whatever the core."""
_THUMB = 1 << 24
_SHORT_QUANTUM = 0.0001
"""Seconds. A pause waits for the end of a quantum, which the core spends in that loop."""


class RenodeCore:
    """A breakpoint is an endless loop, in which the core is found and paused."""

    def __init__(self, board: PyocdBoard, settings: RigSettings) -> None:
        assert board.platform is not None and board.uart is not None
        self.log = settings.log_dir / f"{board.name}.renode.log"
        self.serial_number = uuid.uuid4().hex
        self._console = RenodeConsole(board.platform, board.uart, self.log)
        self.emulator = f"Renode {self._console.version}"
        self.port = str(self._console.pty)
        self._is_running = False
        self._breakpoint: tuple[int, bytes] | None = None

    def read(self, address: int, size: int) -> bytes:
        if address == _CPUID and (
            part := _PARTS.get(self._console.command("cpu Model").rstrip("f"))
        ):
            return (_BY_ARM | part << 4).to_bytes(4, "little")
        if size == 4:  # Device registers take no byte accesses.
            return self._console.number(f"sysbus ReadDoubleWord {address:#x}").to_bytes(4, "little")
        return self._console.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        if len(data) == 4:
            word = int.from_bytes(data, "little")
            self._console.command(f"sysbus WriteDoubleWord {address:#x} {word:#x}")
        else:
            self._console.write(address, data)

    def register(self, number: int) -> int:
        return _THUMB if number == XPSR else self._console.number(f"cpu GetRegister {number}")

    def set_register(self, number: int, value: int) -> None:
        if number == PC:
            self._console.command(f"cpu PC {value | 1:#x}")
        elif number != XPSR:
            self._console.command(f"cpu SetRegister {number} {value:#x}")

    def halted(self) -> bool:
        if self._breakpoint and self._is_in_loop("cpu GetRegister 15"):
            if self._is_in_loop("pause; cpu GetRegister 15"):
                self._leave_loop()
            else:  # An interrupt came in between.
                self._console.command("start")
        return not self._is_running

    def halt(self) -> None:
        if self._is_running:
            self._console.command("pause")
        if self._breakpoint:
            self._console.write(*self._breakpoint)
        self._is_running, self._breakpoint = False, None

    def resume(self, until: int | None) -> None:
        if until is not None:
            self._breakpoint = (until, self.read(until, len(_SPIN)))
            self._console.write(until, _SPIN)
        quantum = QUANTUM if until is None else _SHORT_QUANTUM
        self._console.command(f'emulation SetGlobalQuantum "{quantum}"; cpu IsHalted false; start')
        self._is_running = True

    def reset(self) -> None:
        self.halt()
        self._console.command("machine Reset")
        # Renode would fetch these only when started, over whatever the debugger had set by then.
        stack, entry = struct.unpack("<II", self.read(0, 8))
        self.set_register(SP, stack)
        self.set_register(PC, entry)

    def failure(self) -> str | None:
        return self._console.failure()

    def close(self) -> None:
        self._console.close()

    def _is_in_loop(self, read_pc: str) -> bool:
        assert self._breakpoint is not None
        return int(self._console.command(read_pc).split()[-1], 16) - self._breakpoint[0] in (0, 2)

    def _leave_loop(self) -> None:
        assert self._breakpoint is not None
        self._is_running = False
        self.set_register(PC, self._breakpoint[0])
        self.halt()
