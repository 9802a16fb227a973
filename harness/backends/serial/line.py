"""Open a serial port or a pyserial URL, and even out how they differ."""

import errno
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from harness.backends.serial.find import SEGGER, Address, describe, find_again, usb_ports
from harness.core.errors import BoardAbsent, InputError, RigError

PERMISSION_HINT = (
    "Join the group that owns the port, as in `sudo usermod -aG dialout $USER`, and log in again."
)
USB_SECONDS = 10.0
"""How long a port may take to appear after the board was reset or flashed."""

_POLL = 0.05
_JLINK_PACKET = 64


class SerialLine:
    """A `Port` whose timeout is its own: over RFC 2217, pyserial renegotiates at each change."""

    def __init__(self, port: serial.Serial, address: Address) -> None:
        self.timeout: float | None = None
        # Nobody can tell what is behind a URL.
        self._may_be_jlink = address.usb_vendor == SEGGER or "://" in address.name
        self._is_closed = False
        self._port = port
        self._socket: socket.socket | None = None
        if address.name.lower().startswith("socket://"):
            self._socket = vars(port)["_socket"]
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @property
    def baudrate(self) -> int | None:
        """None behind socket://, where the server sets it."""
        return None if self._socket else self._port.baudrate

    @baudrate.setter
    def baudrate(self, rate: int) -> None:
        with self._while_open():
            self._port.baudrate = rate

    @property
    def in_waiting(self) -> int:
        with self._while_open():
            waiting = self._port.in_waiting
        if waiting and self._socket:
            # pyserial says 1 for a socket, however much there is.
            return len(self._socket.recv(65536, socket.MSG_PEEK)) or waiting
        return waiting

    def read(self, size: int = 1, /) -> bytes:
        deadline = None if self.timeout is None else time.monotonic() + self.timeout
        with self._while_open():
            data = self._port.read(size)
            while len(data) < size and (deadline is None or time.monotonic() < deadline):
                data += self._port.read(size - len(data))
        return data

    def write(self, data: bytes, /) -> int | None:
        # Some J-Link ports lose what exceeds one USB packet, so let each drain before the next.
        piece = _JLINK_PACKET if self._may_be_jlink else len(data) or 1
        with self._while_open():
            for start in range(0, len(data), piece):
                if start:
                    time.sleep(piece * 10 / self._port.baudrate)
                self._port.write(data[start : start + piece])
        return len(data)

    def set_lines(self, dtr: bool, rts: bool) -> bool:
        """Set DTR and RTS, and say whether the port has them."""
        with suppress(OSError, ValueError), self._while_open():
            self._port.dtr, self._port.rts = dtr, rts
            return not self._socket
        return False

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            self._port.close()

    @contextmanager
    def _while_open(self) -> Iterator[None]:
        """pyserial trips over its own emptied fields when another thread closes the port."""
        try:
            yield
        except (AttributeError, TypeError, ValueError) as error:
            if not self._is_closed:
                raise
            raise OSError("the port has been closed") from error


def open_line(address: Address, baud: int, dtr: bool = True, rts: bool = True) -> SerialLine:
    """Open the port for this process alone.

    By default DTR and RTS stay asserted, as the system leaves them on opening. Moving one before
    the other resets boards that wire them to the reset pin, and a J-Link's port needs DTR.
    """
    try:
        port = serial.serial_for_url(address.name, baud, timeout=_POLL, do_not_open=True)
        if "://" not in address.name:
            port.exclusive = True
            port.write_timeout = 30
        port.dtr, port.rts = dtr, rts
        port.open()
    except ValueError as error:
        raise InputError(
            f"cannot use serial port {address.name} at {baud} baud: {error}",
            "Give a device, or a URL such as socket://HOST:PORT or rfc2217://HOST:PORT.",
        ) from None
    except OSError as error:
        raise _explain(address, error) from None
    return SerialLine(port, address)


def reopen_line(address: Address, baud: int, dtr: bool, rts: bool) -> SerialLine:
    """Open a port that was there before. After a reset, USB takes seconds to bring it back."""
    deadline = time.monotonic() + USB_SECONDS
    while True:
        try:
            return open_line(find_again(address), baud, dtr, rts)
        except RigError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.2)


def _explain(address: Address, error: OSError) -> RigError:
    if "://" in address.name:
        return BoardAbsent(
            f"cannot reach {address.name}: {error.__context__ or error}",
            "Check the URL, and that the serial server there runs and has no other client.",
        )
    # On Windows pyserial keeps only the text, and a port in use is "access denied".
    windows = str(error) if os.name == "nt" else ""
    if error.errno == errno.ENOENT or "FileNotFoundError" in windows:
        return BoardAbsent(
            f"serial port {address.name} does not exist; {describe(usb_ports())}",
            "Plug the board in. `usb_serial:` finds a port whose name changes.",
        )
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in windows:
        return RigError(
            f"serial port {address} is busy: another program has it open",
            "Close the terminal or monitor that uses it.",
        )
    if error.errno in (errno.EACCES, errno.EPERM):
        return RigError(f"no permission to open serial port {address}", PERMISSION_HINT)
    return RigError(
        f"cannot open {address} as a serial port: {error}",
        "`tflm-hil doctor` lists the ports that are there.",
    )
