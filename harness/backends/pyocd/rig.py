"""A board that pyOCD programs and resets, and that answers on a serial port or over RTT."""

import sys
from contextlib import ExitStack, suppress

from harness.backends.labgrid.place import place_of
from harness.backends.lock import hold
from harness.backends.pyocd import probes
from harness.backends.pyocd.chip import Chip
from harness.backends.pyocd.emulated.core import Core
from harness.backends.pyocd.emulated.probe import EmulatedProbe
from harness.backends.pyocd.flash import Block
from harness.backends.pyocd.generic import image as generic
from harness.backends.pyocd.generic.ram_check import check_ram
from harness.backends.pyocd.rtt import RttLine, check_transport, choose_transport
from harness.backends.pyocd.targets import check_target
from harness.backends.rig import Rig, RigSettings
from harness.backends.serial.find import Address, find_port
from harness.backends.serial.line import SerialLine, open_line, reopen_line
from harness.boards.kinds import PyocdBoard
from harness.core.errors import InputError, RigError
from harness.toolchain.elf import read_image
from harness.wire.messages import Greeting
from harness.wire.port import Port

_MICROBIT_HZ = 16_000_000


class PyocdRig(Rig):
    speed = 2e6

    def __init__(self, board: PyocdBoard, settings: RigSettings, wait: float | None = None) -> None:
        check_target(board)
        self.image = board.image if board.has_image else generic.generic_image(board)
        self._image = read_image(self.image)
        self._is_rtt = board.transport == "rtt"
        check_transport(self._image, self._is_rtt)
        self.unit = "cycles"
        self.write_flash = self._write_slot
        self.read_ram = self._read_ram
        self.when_silent = "Check that the firmware was built for this board"
        if self._is_rtt:
            self.write_ram, self.direct_from = self._write_ram, 1024
            self.when_silent += "."
        else:
            self.direct_from = sys.maxsize  # The probe reads RAM only to look into a hang.
            self.when_silent += f", and talks at {board.baud} baud."
        self.programmed_bytes = 0
        """How much has been written to flash. What was already there is not written again."""
        self._board = board
        self._line_settings = (board.baud, board.dtr, board.rts)
        self._settings = settings
        self._firmware = [(each.address, each.data) for each in self._image.segments]
        self._core: Core | None = None
        self._chip: Chip | None = None
        self._is_flashed = False
        self._unsaved = ""
        self._address: Address | None = None
        self._line: SerialLine | RttLine | None = None
        self._closed = False
        self._attach(wait)

    def connect(self) -> Port:
        if self.failure() and not self._closed:
            self._release()
            self._attach()
        self.open_port()
        chip = self.flash()
        if self._line:
            self._line.close()
        choose_transport(chip, self._image, self._is_rtt)
        if self._address:
            chip.run()
            self._line = reopen_line(self._address, *self._line_settings)
        else:
            self._line = RttLine(chip, self._image, self.patience)
        return self._line

    def open_port(self) -> Address | None:
        """Before the chip is touched, so that a wrong or busy port costs nobody their firmware."""
        if self._line is None and self._address:
            self._line = open_line(self._address, *self._line_settings)
        return self._address

    def identify(self) -> Chip:
        """The chip, once it has shown itself to be the board's. Nothing is erased."""
        if self._closed:
            raise RigError(f"{self._board.name} has been closed")
        if self._chip is None:
            probe = probes.find_probe(self._probe_id, self._board.target)
            self._chip = Chip(probe, self._board, self._settings.allow_erase)
            self._unsaved = self._unsaved or self._chip.unsaved
            self.emulator = self._chip.emulator
            self.may_drop_bursts = not (self._is_rtt or self.emulator)
            self.unit = "instructions" if self.emulator else "cycles"
            if self.emulator.upper().startswith("QEMU"):
                self.counter = "qemu-ticks"
                self.counter_hz = _MICROBIT_HZ if self._board.machine == "microbit" else None
        return self._chip

    def flash(self) -> Chip:
        """The chip, halted at reset, with the firmware in its flash."""
        if self._chip and self._is_flashed:
            # If this fails the probe may have been unplugged, and a new session fixes that.
            with suppress(RigError):
                self._chip.halt_at_reset()
                return self._chip
            self._drop_chip()
        chip = self.identify()
        try:
            check_ram(chip, self._image)
            self._program(chip, self._firmware, keep=[])
            if chip.stop_watchdog():
                self._drop_chip()
                chip = self.identify()
                chip.halt_at_reset()
                if chip.stop_watchdog():
                    raise RigError(
                        "a watchdog that the last firmware started outlasts every reset",
                        "The runner is flashed. Unplug the board once, and run again.",
                    )
        except BaseException:
            self._drop_chip()
            raise
        self._is_flashed = True
        return chip

    def notes(self, greeting: Greeting) -> tuple[str, ...]:
        notes = [note for note in (self._unsaved, self._place.note if self._place else "") if note]
        if self._chip and not self._chip.identity:
            notes.append(
                f"could not check that the chip is a {self._board.target}: it has no known id"
            )
        if greeting.chip == generic.CHIP and not greeting.core_hz:
            waits = self._chip.wait_states if self._chip else 0
            clock = "its reset clock" + f", with {waits} wait states of flash" * bool(waits)
            notes.append(f"the chip runs on {clock}; wait states differ at full speed")
        if self._chip and self._chip.backups and (saved := self._chip.backups.latest):
            notes.append(f"what was on the chip is in {saved}; give that to `tflm-hil restore`")
        return tuple(notes)

    def failure(self) -> str | None:
        return self._core.failure() if self._core else None

    def program_counter(self) -> int | None:
        return self._chip.program_counter() if self._chip else None

    def close(self) -> None:
        self._closed = True
        self._release()

    def _release(self) -> None:
        if self._line:
            self._line.close()
        if self._chip and self._is_flashed and self._is_rtt:
            # Whoever comes next may have only the serial port.
            with suppress(RigError):
                self._chip.halt_at_reset()
                choose_transport(self._chip, self._image, rtt=False)
        self._drop_chip()
        self._held.close()

    def _attach(self, wait: float | None = None) -> None:
        """Find the probe and the port, and lock them."""
        board = self._board
        with ExitStack() as held:
            wanted, port = self._emulate(held) or (board.probe, board.port)
            self._place = held.enter_context(place_of(board, wait))
            if self._place:
                wanted = self._place.probe()
                port = None if self._is_rtt else self._place.serial_port().name
            probe = probes.find_probe(wanted, board.target)
            self._probe_id = wanted or probe.unique_id
            self.probe = f"{probe.unique_id}  {probe.description}"
            identities = [probes.identity(probe)]
            if not self._is_rtt:
                if probes.is_remote(probe) and not port and not board.usb_serial:
                    raise InputError(
                        f"{board.name} has a remote probe and no serial port",
                        "Give `port:` a URL, such as rfc2217://HOST:PORT, or set `transport: rtt`.",
                    )
                self._address = find_port(port, board.usb_serial or probe.unique_id)
                identities.append(self._address.identity)
            if not self._core:
                held.enter_context(hold(board.name, identities, wait))
            self._held = held.pop_all()

    def _emulate(self, held: ExitStack) -> tuple[str, str] | None:
        """Start the board's emulator, if it has one, and give its probe id and serial port."""
        if self._board.emulator == "qemu":
            from harness.backends.pyocd.emulated.qemu_core import QemuCore

            self._core = QemuCore(self._board, self._settings)
        elif self._board.emulator == "renode":
            from harness.backends.pyocd.emulated.renode_core import RenodeCore

            self._core = RenodeCore(self._board, self._settings)
        else:
            return None
        held.callback(self._core.close)
        self.log = self._core.log
        return held.enter_context(EmulatedProbe(self._core).plugged_in()), self._core.port

    def _read_ram(self, address: int, size: int) -> bytes:
        return self._open_chip().read(address, size)

    def _write_ram(self, address: int, data: bytes) -> None:
        self._open_chip().write(address, data)

    def _open_chip(self) -> Chip:
        if not self._chip:
            raise RigError(f"the probe of {self._board.name} is not open")
        return self._chip

    def _write_slot(self, address: int, model: bytes) -> None:
        self._program(self.flash(), [(address, model)], keep=self._firmware)

    def _program(self, chip: Chip, blocks: list[Block], keep: list[Block]) -> None:
        if chip.program(blocks, keep):
            self.programmed_bytes += sum(len(data) for _, data in blocks)

    def _drop_chip(self) -> None:
        chip, self._chip, self._is_flashed = self._chip, None, False
        if chip:
            chip.close()
