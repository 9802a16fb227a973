"""Renode's serial line. The machine runs only while somebody uses it."""

import contextlib
import threading

import serial

from harness.backends.renode.console import PATIENCE, RenodeConsole
from harness.core.errors import RigError

_IDLE_SECONDS = 0.5
"""A client that waits for a reply reads far more often than this."""


class RenodeLine:
    """A `Port`. Even a sleeping core costs Renode a tenth of a processor, so this pauses it."""

    def __init__(self, console: RenodeConsole) -> None:
        try:
            self._port = serial.Serial(str(console.pty), write_timeout=PATIENCE)
        except OSError as error:
            raise RigError(console.failure() or f"cannot open Renode's line: {error}") from error
        self._console = console
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._is_running = self._was_used = False
        threading.Thread(target=self._pause_when_idle, name="renode-idle", daemon=True).start()

    @property
    def timeout(self) -> float | None:
        return self._port.timeout

    @timeout.setter
    def timeout(self, seconds: float | None) -> None:
        self._port.timeout = seconds

    @property
    def in_waiting(self) -> int:
        with self._lock:
            self._wake()
            return self._port.in_waiting

    def read(self, size: int = 1, /) -> bytes:
        with self._lock:
            self._wake()
            return self._port.read(size)

    def write(self, data: bytes, /) -> int | None:
        with self._lock:
            self._wake()
            return self._port.write(data)

    def pause(self) -> None:
        """Hold the machine still until the line is next used."""
        with self._lock:
            self._pause()

    def close(self) -> None:
        """Safe to call twice, and from another thread."""
        self._closed.set()
        with self._lock:
            self._port.close()

    def _wake(self) -> None:
        if self._closed.is_set():
            raise OSError("the line is closed")
        self._was_used = True
        if not self._is_running:
            self._console.command("start")
            self._is_running = True

    def _pause(self) -> None:
        if self._is_running and not self._closed.is_set():
            self._is_running = False
            self._console.command("pause")

    def _pause_when_idle(self) -> None:
        while not self._closed.wait(_IDLE_SECONDS):
            # If Renode has died, the next user of the line will hear of it.
            with self._lock, contextlib.suppress(RigError):
                if not self._was_used:
                    self._pause()
                self._was_used = False
