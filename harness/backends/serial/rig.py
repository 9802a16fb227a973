"""A board that is reached by its serial line, and flashed and reset by the user's own tools."""

import time
from contextlib import ExitStack

from harness.backends.labgrid.place import place_of
from harness.backends.lock import hold
from harness.backends.rig import Rig, RigSettings
from harness.backends.serial.find import Address, find_port, usb_identity
from harness.backends.serial.line import USB_SECONDS, SerialLine, open_line, reopen_line
from harness.backends.serial.reset_lines import diagnose_reset_lines
from harness.backends.serial.tool import ToolRunner
from harness.boards.kinds import SerialBoard
from harness.core.errors import RigError
from harness.wire.messages import Greeting
from harness.wire.port import Port


class SerialRig(Rig):
    speed = 2e6
    may_drop_bursts = True

    def __init__(
        self, board: SerialBoard, settings: RigSettings, wait: float | None = None
    ) -> None:
        self.image = board.firmware
        self.unit = board.unit
        self.when_silent = f"Check that it runs the runner, at {board.baud} baud."
        log = settings.log_dir / f"{board.name}.commands.log"
        self.log = log if board.flash_command or board.reset_command else None
        self._board = board
        self._line: SerialLine | None = None
        with ExitStack() as held:
            place = self._place = held.enter_context(place_of(board, wait))
            if not board.reset_command and not (place and place.can_reset):
                self.when_silent += " Without a `reset_command` it cannot be reset from here: "
                self.when_silent += "press its reset button."
            self._address = place.serial_port() if place else self._find_unless_flashed()
            image = board.image if board.has_image else None
            self._tools = ToolRunner(log, image, place.name if place else None)
            held.enter_context(hold(board.name, [self._identity()], wait))
            # Before anyone reads the image, since a tool such as `west flash` builds it anew.
            if board.flash_command:
                self._tools.run("flash_command", board.flash_command, self._address)
            self._held = held.pop_all()

    def connect(self) -> Port:
        board = self._board
        if self._line:
            self._line.close()  # the reset command may need the port
        if board.reset_command:
            self._tools.run("reset_command", board.reset_command, self._address)
        elif self._place:
            self._place.reset()
        if self._place:
            self._address = self._place.serial_port()
        self._address = self._address or self._await_port()
        may_have_vanished = self._line or board.flash_command or board.reset_command or self._place
        opened = reopen_line if may_have_vanished else open_line
        self._line = opened(self._address, board.baud, board.dtr, board.rts)
        return self._line

    def notes(self, greeting: Greeting) -> tuple[str, ...]:
        unsaved = "`flash_command` replaced the board's firmware, and nothing of it was saved"
        notes = [self._place.note] if self._place else []
        return (*notes, unsaved) if self._board.flash_command else tuple(notes)

    def cause_of_silence(self) -> RigError | None:
        board = self._board
        return diagnose_reset_lines(self._line, board.dtr, board.rts) if self._line else None

    def close(self) -> None:
        self._tools.stop()
        if self._line:
            self._line.close()
        self._held.close()

    def _find_unless_flashed(self) -> Address | None:
        """A board that is blank, or in its bootloader, may have no port yet."""
        try:
            return find_port(self._board.port, self._board.usb_serial)
        except RigError:
            if self._board.flash_command and self._board.usb_serial:
                return None
            raise

    def _identity(self) -> str:
        address, usb_serial = self._address, self._board.usb_serial
        return address.identity if address else usb_identity(usb_serial or "")

    def _await_port(self) -> Address:
        deadline = time.monotonic() + USB_SECONDS
        while time.monotonic() < deadline:
            if address := self._find_unless_flashed():
                return address
            time.sleep(0.2)
        return find_port(self._board.port, self._board.usb_serial)
