"""One Renode process, driven through its console.

Renode's socket terminal and GDB server listen on every interface. Its console and its
pseudo-terminal open no port, so we use nothing else.
"""

import contextlib
import os
import queue
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from harness.backends import process
from harness.backends.renode.install import environment, find_renode
from harness.core.errors import InputError, RigError

PATIENCE = 120.0
"""Seconds for one command. The first includes the start of .NET, on a machine that may be busy."""

_MACHINE = "board"
_PROMPT = re.compile(rf"(?:^|\n)\((?:monitor|{_MACHINE})\) \Z")
_VERSION = re.compile(r"Renode, version (\S+)")
_ERROR = re.compile(
    r"^(There was an error|No such command|Could not |Bad parameters|Fatal error)", re.MULTILINE
)


class RenodeConsole:
    """A machine built from `platform` and not yet started, with `uart` on the terminal `pty`.

    Every failure is a `RigError`. Commands and their answers go to `log`.
    """

    def __init__(self, platform: Path, uart: str, log: Path) -> None:
        program = find_renode()
        if not platform.is_file():
            raise InputError(
                f"there is no platform file {platform}", "Mend the board's `platform`."
            )
        self._log_path = log
        self._lock = threading.RLock()
        self._output: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        with contextlib.ExitStack() as stack:
            self._home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tflm-hil-")))
            self.pty = self._home / "uart"
            self._launch(program, stack)
            banner = _VERSION.search(self._answer("its start", PATIENCE))
            self.version = banner[1] if banner else "unknown"
            self._build_machine(platform, uart)
            self._resources = stack.pop_all()

    @property
    def pid(self) -> int:
        return self._child.pid

    def command(self, text: str, timeout: float = PATIENCE) -> str:
        """Run one line in the monitor, and return what it prints."""
        with self._lock:
            assert self._child.stdin is not None
            # If Renode has ended, the missing answer says how.
            with contextlib.suppress(OSError, ValueError):
                self._child.stdin.write(f"{text}\n".encode())
            _echo, _, answer = self._answer(f"`{text}`", timeout).partition("\n")
        if found := _ERROR.search(answer):
            said = answer[found.start() :].strip()
            raise RigError(f"Renode refused `{text}`: {said}", f"Its log is {self._log_path}")
        return answer.strip()

    def number(self, text: str) -> int:
        """Run a command that prints one number."""
        answer = self.command(text)
        try:
            return int(answer, 0)
        except ValueError:
            raise RigError(f"Renode answered `{text}` with {answer!r}") from None

    def write(self, address: int, data: bytes) -> None:
        """Put bytes straight into RAM or flash."""
        with self._lock:
            self.command(f"sysbus LoadBinary {self._stage(data)} {address:#x}")

    def read(self, address: int, count: int) -> bytes:
        listed = self.command(f"sysbus ReadBytes {address:#x} {count}")
        data = bytes(int(byte, 16) for byte in re.findall(r"0x([0-9A-Fa-f]{2})\b", listed))
        if len(data) != count:
            raise RigError(f"Renode gave {len(data)} of the {count} bytes at {address:#x}")
        return data

    def failure(self, wait: float = 0.0) -> str | None:
        """How Renode ended, or None if it still runs after `wait` seconds."""
        try:
            return f"Renode {process.describe_exit(self._child.wait(wait))}"
        except subprocess.TimeoutExpired:
            return None

    def close(self) -> None:
        """Safe to call twice, and from another thread to end a command."""
        process.stop(self._child)
        with self._lock:
            self._resources.close()

    def _launch(self, program: Path, stack: contextlib.ExitStack) -> None:
        try:
            self._log_path.parent.mkdir(parents=True, exist_ok=True)
            self._log = stack.enter_context(self._log_path.open("ab", buffering=0))
            # With its log on the console, Renode would write into the middle of its answers.
            self._child = process.spawn(
                [program, "--disable-gui", "--console", "--plain", "--hide-log"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                cwd=self._home,
                env=environment(program, self._home),
            )
        except OSError as error:
            raise RigError(f"cannot start {program}: {error}") from error
        assert self._child.stdin is not None
        stack.callback(self._child.stdin.close)
        stack.callback(process.stop, self._child)
        threading.Thread(target=self._listen, name="renode", daemon=True).start()

    def _build_machine(self, platform: Path, uart: str) -> None:
        self.command("logLevel 3")
        self.command(f'mach create "{_MACHINE}"')
        self.command(f'machine LoadPlatformDescription "{self._reachable(platform)}"')
        self.command(f'emulation CreateUartPtyTerminal "line" "{self.pty.name}"')
        self.command(f"connector Connect sysbus.{uart} line")

    def _reachable(self, platform: Path) -> Path:
        """The console drops all that is not ASCII, so a link stands in for such a folder."""
        platform = platform.absolute()
        if re.fullmatch(r"[\w ./+-]+", str(platform), re.ASCII):
            return platform
        (self._home / "platform").symlink_to(platform.parent)
        return Path("platform", platform.name)

    def _stage(self, data: bytes) -> str:
        try:
            (self._home / "data").write_bytes(data)
        except OSError as error:
            raise RigError(self.failure() or f"cannot hand data to Renode: {error}") from error
        return "@data"

    def _listen(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._output.put(chunk)
        self._output.put(b"")

    def _answer(self, to: str, timeout: float) -> str:
        """All that Renode prints before its next prompt."""
        deadline = time.monotonic() + timeout
        output = bytearray()
        while not _PROMPT.search(output[-16:].decode(errors="replace")):
            try:
                chunk = self._output.get(timeout=max(0.0, deadline - time.monotonic()))
            except queue.Empty:
                # A late answer would pass for that of the next command.
                process.stop(self._child)
                raise self._lost(f"Renode did not finish {to} in {timeout:g} s", output) from None
            if not chunk:
                self._output.put(chunk)
                process.stop(self._child, grace=5)
                raise self._lost(f"{self.failure()} during {to}", output)
            output += chunk.replace(b"\r", b"")
        self._record(output)
        return _PROMPT.sub("", output.decode(errors="replace"))

    def _record(self, output: bytearray) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._log.write(output)

    def _lost(self, cause: str, output: bytearray) -> RigError:
        self._record(output)
        printed = output.decode(errors="replace").strip()[:400]
        said = f": {printed}" if printed else ""
        return RigError(cause + said, f"Its log is {self._log_path}")
