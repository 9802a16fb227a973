"""A pseudo-terminal in front of a socket, so that it opens as a real board's port does."""

import contextlib
import os
import select
import socket
import threading

_POLL = 0.05


class Terminal:
    """Carries bytes both ways until closed. What nobody reads is dropped, as on a wire."""

    def __init__(self, line: socket.socket) -> None:
        import tty  # Unix only

        self._line = line
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.path = os.ttyname(self._theirs)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._carry, name="terminal", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _carry(self) -> None:
        line = self._line.fileno()
        with contextlib.suppress(OSError):
            while not self._closed.is_set():
                ready = select.select([self._ours, line], [], [], _POLL)[0]
                if self._ours in ready:
                    self._line.sendall(os.read(self._ours, 1 << 16))
                if line in ready:
                    if not (data := self._line.recv(1 << 16)):
                        break
                    while data and select.select([], [self._ours], [], 1.0)[1]:
                        data = data[os.write(self._ours, data) :]
        os.close(self._ours)
        os.close(self._theirs)
