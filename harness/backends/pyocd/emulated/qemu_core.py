"""A blank chip on QEMU, driven through its GDB stub."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from harness.backends.pyocd.emulated.core import XPSR
from harness.backends.pyocd.emulated.terminal import Terminal
from harness.backends.qemu import emulator
from harness.backends.rig import RigSettings
from harness.boards.kinds import PyocdBoard
from harness.core.errors import RigError

_GDB_XPSR = 25


class QemuCore:
    def __init__(self, board: PyocdBoard, settings: RigSettings) -> None:
        self.log = settings.log_dir / f"{board.name}.qemu.log"
        emulator.require()
        self.serial_number = uuid.uuid4().hex
        self._qemu = emulator.Qemu(str(board.machine), self.log)
        self._gdb = self._qemu.gdb
        self._breakpoint: int | None = None
        try:
            # The stub moves single registers only for a client that has asked for their names.
            self._gdb.request("qXfer:features:read:target.xml:0,400")
            self.emulator = emulator.version()
            self._terminal = Terminal(self._qemu.port)
        except BaseException:
            self._qemu.close()
            raise
        self.port = self._terminal.path

    def read(self, address: int, size: int) -> bytes:
        with self._paused():
            return self._gdb.read_memory(address, size)

    def write(self, address: int, data: bytes) -> None:
        with self._paused():
            self._gdb.write_memory(address, data)

    def register(self, number: int) -> int:
        with self._gdb.halted():
            reply = self._gdb.request(f"p{_gdb_number(number):x}")
        return int.from_bytes(bytes.fromhex(reply), "little")

    def set_register(self, number: int, value: int) -> None:
        self._command(f"P{_gdb_number(number):x}={value.to_bytes(4, 'little').hex()}")

    def halted(self) -> bool:
        return self._gdb.poll_stop(0.002)

    def halt(self) -> None:
        self._gdb.interrupt()

    def resume(self, until: int | None) -> None:
        if until != self._breakpoint:
            if self._breakpoint is not None:
                self._command(f"z1,{self._breakpoint:x},2")
            if until is not None:
                self._command(f"Z1,{until:x},2")
            self._breakpoint = until
        self._gdb.resume()

    def reset(self) -> None:
        self._gdb.interrupt()
        self._gdb.monitor("system_reset")

    def failure(self) -> str | None:
        return self._qemu.failure(wait=0.1)

    def close(self) -> None:
        self._qemu.close()
        self._terminal.close()

    @contextmanager
    def _paused(self) -> Iterator[None]:
        """A core that was running runs on, even after an access to where nothing is."""
        was_running = not self._gdb.poll_stop()
        self._gdb.interrupt()
        try:
            yield
        finally:
            if was_running:
                self._gdb.resume()

    def _command(self, packet: str) -> None:
        with self._gdb.halted():
            if (reply := self._gdb.request(packet)) != "OK":
                raise RigError(f"QEMU's GDB stub answered {packet} with {reply!r}")


def _gdb_number(number: int) -> int:
    return _GDB_XPSR if number == XPSR else number
