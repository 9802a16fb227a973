"""One QEMU process, with its serial line and its GDB stub on sockets that have no name."""

import contextlib
import functools
import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.backends.process import describe_exit, spawn, stop
from harness.backends.qemu.gdb import GdbClient
from harness.core import cache
from harness.core.errors import BoardAbsent, InputError, RigError
from harness.core.names import quote, suggest
from harness.toolchain.arch.base import InstructionSet
from harness.toolchain.arch.cortex_m import CORTEX_M

ICOUNT_SHIFT = 7
"""Each instruction takes 2**7 ns: over two ticks of any timer used, so rounding is exact."""

_WRITE_SECONDS = 30.0
_LARGEST_SCRIPT = 1 << 20


def why_absent(arch: InstructionSet = CORTEX_M) -> str | None:
    """Why QEMU cannot be used here, with the fix."""
    if sys.platform == "win32":
        return "the QEMU boards need Unix sockets, so on Windows they run only in WSL"
    if shutil.which(arch.qemu_program) is None:
        install = (
            "brew install qemu"
            if sys.platform == "darwin"
            else f"sudo apt install {arch.qemu_package}"
        )
        return f"{arch.qemu_program} is not installed, or not on PATH; run: {install}"
    return None


@functools.cache
def version(arch: InstructionSet = CORTEX_M) -> str:
    """Such as "QEMU 7.2.22"."""

    def ask() -> str:
        return subprocess.run(
            [arch.qemu_program, "--version"], capture_output=True, text=True
        ).stdout

    # A script or a launcher of that name may start another QEMU tomorrow.
    file = Path(shutil.which(arch.qemu_program) or "").resolve()
    is_qemu = file.name == arch.qemu_program and file.stat().st_size > _LARGEST_SCRIPT
    banner = cache.remembered(ask, "qemu", str(cache.file_state(str(file)))) if is_qemu else ask()
    match = re.search(r"version (\S+)", banner)
    return f"QEMU {match[1]}" if match else "QEMU"


def require(arch: InstructionSet = CORTEX_M) -> None:
    if reason := why_absent(arch):
        raise BoardAbsent(reason)


def _check_machine(machine: str, arch: InstructionSet) -> None:
    name = machine.partition(",")[0]  # Its properties may follow.
    if (known := _machines(arch.qemu_program)) and name not in known:
        raise InputError(f"{version(arch)} has no machine {quote(name)}", suggest(name, known))


@functools.cache
def _machines(program: str) -> list[str]:
    listed = subprocess.run([program, "-machine", "help"], capture_output=True, text=True).stdout
    return [line.split()[0] for line in listed.splitlines()[1:] if line.strip()]


class SocketPort:
    """A `Port` on a connected socket. pyserial has no URL for a Unix one."""

    def __init__(self, connection: socket.socket) -> None:
        self.timeout: float | None = None
        self._socket = connection
        self._received = b""

    @property
    def in_waiting(self) -> int:
        return len(self._received)

    def read(self, size: int = 1, /) -> bytes:
        if not self._received:
            self._socket.settimeout(self.timeout)
            try:
                self._received = self._socket.recv(1 << 16)
            except (TimeoutError, BlockingIOError):
                return b""
            if not self._received:
                raise ConnectionResetError("the other end has closed it")
        data, self._received = self._received[:size], self._received[size:]
        return data

    def write(self, data: bytes, /) -> int:
        self._socket.settimeout(_WRITE_SECONDS)
        self._socket.sendall(data)
        return len(data)

    def close(self) -> None:
        self._socket.close()


class Qemu:
    """Starts `machine` halted; `gdb.resume()` lets it run. `port` lasts across resets.

    The process inherits the descriptors in `files`, and `environment` adds to its own.
    """

    def __init__(
        self,
        machine: str,
        log: Path,
        arguments: Sequence[str | Path] = (),
        arch: InstructionSet = CORTEX_M,
        files: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._log = log
        serial, their_serial = socket.socketpair()
        stub, their_stub = socket.socketpair()
        self._sockets = (serial, stub)
        self.port = SocketPort(serial)
        self.gdb = GdbClient(stub)
        command = [
            *(arch.qemu_program, "-machine", machine, "-nodefaults", "-display", "none", "-S"),
            *("-icount", f"shift={ICOUNT_SHIFT},sleep=off"),
            # The multiplexer buffers input, which is faster. No byte is its escape character.
            *("-chardev", f"socket,id=uart,fd={their_serial.fileno()},mux=on", "-echr", "256"),
            *("-serial", "chardev:uart"),
            *("-chardev", f"socket,id=stub,fd={their_stub.fileno()}", "-gdb", "chardev:stub"),
            *arch.qemu_arguments,
            *arguments,
        ]
        try:
            with their_serial, their_stub:
                log.parent.mkdir(parents=True, exist_ok=True)
                with log.open("ab") as output:
                    self._log_start = output.tell()
                    self._child = spawn(
                        command,
                        stdout=output,
                        stderr=output,
                        pass_fds=(their_serial.fileno(), their_stub.fileno(), *files),
                        env={**os.environ, **(environment or {})},
                    )
        except OSError as error:
            serial.close()
            stub.close()
            raise RigError(f"cannot start {arch.qemu_program}: {error}") from error
        try:
            self.gdb.request("?")
        except RigError as error:
            reason = self.failure(wait=5.0) or error.cause
            self.close()
            _check_machine(machine, arch)
            raise RigError(reason, f"Its log is {log}.") from error

    @property
    def pid(self) -> int:
        return self._child.pid

    def failure(self, wait: float = 0.0) -> str | None:
        """How QEMU ended, with its last words. None if it still runs after `wait` seconds."""
        try:
            code = self._child.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        lines: list[str] = []
        with contextlib.suppress(OSError), self._log.open("rb") as log:
            log.seek(self._log_start)
            lines = log.read(4096).decode(errors="replace").splitlines()
        words = next((line for line in lines if line and "warning:" not in line), "")
        return f"QEMU {describe_exit(code)}" + (f": {words}" if words else "")

    def close(self) -> None:
        stop(self._child)
        for connection in self._sockets:
            connection.close()
