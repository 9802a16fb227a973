"""Unicorn in a process of its own, so that no firmware can take the harness down."""

import contextlib
import pickle
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

from harness.backends.process import describe_exit, spawn, stop
from harness.backends.recorder import Recorder
from harness.backends.unicorn.messages import LOCKED_UP, EmulatorConfig
from harness.core.errors import RigError

_REPLY_SECONDS = 60.0
"""It answers within a million instructions, but may have to start on a busy machine first."""


class UnicornRecorder(Recorder):
    """Its records come with the emulator's replies."""

    written = b""

    def _take(self) -> bytes:
        data, self.written = self.written, b""
        return data

    def close(self) -> None:
        pass


class Unicorn:
    """It is also the `Port` of the machine's UART. The core runs while that is read."""

    def __init__(self, config: EmulatorConfig, recorder: UnicornRecorder, log: Path) -> None:
        self.timeout: float | None = None
        self._recorder, self._log = recorder, log
        self._unsent = self._received = b""
        self._is_asleep = False
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("ab") as errors:
                self._log_start = errors.tell()
                self._child = spawn(
                    [sys.executable, "-P", "-m", "harness.backends.unicorn.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                )
        except OSError as error:
            raise RigError(f"cannot start Unicorn: {error}") from error
        threading.Thread(target=self._listen, name="unicorn", daemon=True).start()
        try:
            self.ask(config)
        except RigError as error:
            self.close()
            raise RigError(error.cause, f"Its log is {log}.") from error

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def in_waiting(self) -> int:
        return len(self._received)

    def read(self, size: int = 1, /) -> bytes:
        deadline = time.monotonic() + (self.timeout or 0)
        while not self._received:
            if self._is_asleep and not self._unsent and self._child.poll() is None:
                time.sleep(max(deadline - time.monotonic(), 0))
                break
            data, self._unsent = self._unsent, b""
            try:
                reply = self.ask(("run", data, self._recorder.settings()))
            except RigError as error:
                raise ConnectionResetError(error.cause) from error
            self._received, records, self._is_asleep = reply
            self._recorder.written += records
            if time.monotonic() >= deadline:
                break
        data, self._received = self._received[:size], self._received[size:]
        return data

    def write(self, data: bytes, /) -> int:
        self._unsent += data
        return len(data)

    def ask(self, request: object) -> Any:
        """Send one of the requests that worker.py serves, and give its reply."""
        assert self._child.stdin
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            reply = self._replies.get(timeout=_REPLY_SECONDS)
        except (OSError, ValueError) as error:
            reply = EOFError(error)
        except BaseException as error:
            stop(self._child)  # A reply that is left unread would pass for the next one.
            if isinstance(error, queue.Empty):
                raise RigError(f"Unicorn did not answer within {_REPLY_SECONDS:g} s") from None
            raise
        if isinstance(reply, EOFError):
            stop(self._child, grace=5.0)
            raise RigError(self.failure() or "Unicorn has ended")
        if isinstance(reply, LookupError):
            raise RigError(str(reply))
        return reply

    def failure(self) -> str | None:
        """How the process ended, with the last line of its log. None if it still runs."""
        if (code := self._child.poll()) is None:
            return None
        words: list[str] = []
        with contextlib.suppress(OSError), self._log.open("rb") as log:
            log.seek(self._log_start)
            words = log.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([f"Unicorn {describe_exit(code)}", *words])

    def is_locked_up(self) -> bool:
        return self._child.poll() == LOCKED_UP

    def close(self) -> None:
        stop(self._child)
        assert self._child.stdin
        with contextlib.suppress(OSError):
            self._child.stdin.close()

    def _listen(self) -> None:
        assert self._child.stdout
        with self._child.stdout as replies, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(EOFError())
