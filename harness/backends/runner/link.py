"""The connection to a rig's firmware: its greeting, its log, and transfers by the best road."""

import contextlib
import time
import zlib
from typing import TextIO

from harness.backends.rig import Rig, RigSettings
from harness.backends.runner.faults import describe_fault
from harness.core.errors import BoardAbsent, RigError
from harness.toolchain.elf import read_image
from harness.wire.bursts import longest_burst
from harness.wire.client import Client
from harness.wire.errors import LinkError, NoGreeting, OtherProtocol, Silence
from harness.wire.line import Line
from harness.wire.messages import Faulted, Greeting
from harness.wire.protocol import IN_SLOT

CHECKSUM_COST = 30
"""Instructions for each byte, at the most."""


class Link:
    """Connects when the client is first needed, and again after `drop`."""

    def __init__(self, rig: Rig, name: str, settings: RigSettings) -> None:
        self.rig = rig
        self.image = read_image(rig.image) if rig.image else None
        self.model_in_ram: bytes | None = None
        """The model that was sent last, unless something may have overwritten it."""
        self.is_closed = False
        self._name = name
        self._settings = settings
        self._log = settings.log_dir / f"{name}.wire.log"
        self._trace: TextIO | None = None
        self._client: Client | None = None
        self._burst: int | None = None
        self._has_tried_bursts = False
        self._build_id = self.image.build_id if self.image else b""

    @property
    def client(self) -> Client:
        if self._client is None:
            self._client = self._connect()
        return self._client

    @property
    def greeting(self) -> Greeting:
        return self.client.greeting

    @property
    def notes(self) -> tuple[str, ...]:
        slow = f"the line drops what exceeds {self._burst} bytes, so frames are shorter, and slower"
        return (*self.rig.notes(self.greeting), *([slow] if self._burst else []))

    def drop(self) -> None:
        if self._client:
            self._keep_unframed(self._client.line)
        self._client = self.model_in_ram = None

    def close(self) -> None:
        self.is_closed = True
        self.rig.close()
        if self._trace:
            self._trace.close()

    def write(self, location: int, data: bytes, *, is_checked_later: bool = False) -> None:
        if self.rig.write_ram and self._goes_direct(location, len(data)):
            self.rig.write_ram(self.greeting.pool_address + location, data)
            if not is_checked_later:
                self._check(location, data)
        else:
            self.client.write(location, data)

    def send_model(self, location: int, model: bytes) -> None:
        """To RAM, unless it is there. Loading it checks its CRC."""
        if self.model_in_ram != model:
            self.model_in_ram = None
            self.write(location, model, is_checked_later=True)
            self.model_in_ram = model

    def read(self, location: int, size: int, *, is_checked_later: bool = False) -> bytes:
        if self.rig.read_ram and self._goes_direct(location, size):
            data = self.rig.read_ram(self.greeting.pool_address + location, size)
            if not is_checked_later:
                self._check(location, data, size)
            return data
        return self.client.read(location, size)

    def holds(self, location: int, data: bytes, size: int | None = None) -> bool:
        size = len(data) if size is None else size
        seconds = self.rig.patience + CHECKSUM_COST * size / self.rig.speed
        return self.client.checksum(location, size, seconds) == zlib.crc32(data)

    def note(self, text: str) -> None:
        """Keep trouble in the log, whether or not the wire is traced."""
        with contextlib.suppress(OSError), self._open_log() as log:
            log.write(f"{time.monotonic():.4f} ! {text}\n")

    def failed(self, cause: str, *advice: str, kind: type[RigError] = RigError) -> RigError:
        """An error that says where the logs are."""
        self.note(cause)
        logs = f"{self._log} and {self.rig.log}" if self.rig.log else self._log
        more = "" if self._settings.trace_wire else "; -v traces every frame"
        return kind(cause, " ".join(filter(None, [*advice, f"See {logs}{more}."])))

    def not_started(self, cause: str, *advice: str, is_silent: bool = True) -> RigError:
        """A real board that is silent may be switched off. An emulated one is always on."""
        if not self.is_closed and (fault := self.rig.fault_at_boot()):
            cause, advice = (
                f"the firmware crashes as it starts: {describe_fault(fault, self.image)}",
                (),
            )
        is_absent = is_silent and not self.rig.emulator
        return self.failed(cause, *advice, kind=BoardAbsent if is_absent else RigError)

    @property
    def has_direct_access(self) -> bool:
        """Whether the device's RAM is reached round the serial line."""
        return bool(self.rig.write_ram and self.rig.read_ram) and not self._settings.serial_only

    def _goes_direct(self, location: int, size: int) -> bool:
        if self._settings.serial_only or location & IN_SLOT:
            return False
        return size >= self.rig.direct_from

    def _check(self, location: int, data: bytes, size: int | None = None) -> None:
        if not self.holds(location, data, size):
            raise LinkError("a transfer round the serial line failed the firmware's checksum")

    def _open_log(self) -> TextIO:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        return self._log.open("a", buffering=1, encoding="utf-8")

    def _connect(self) -> Client:
        if self._settings.trace_wire and not self._trace:
            try:
                self._trace = self._open_log()
            except OSError as error:
                raise RigError(f"cannot write the trace {self._log}: {error.strerror}") from error
        self._refuse_if_closed()
        port = self.rig.connect()
        self._refuse_if_closed()
        try:
            client = self._greet(Line(port, self._trace))
        except OtherProtocol as error:
            raise self.failed(error.cause, self._how_to_renew()) from error
        except NoGreeting as error:
            is_silent = isinstance(error, Silence)
            if is_silent and (found := self.rig.cause_of_silence()):
                raise self.failed(found.cause, found.hint) from error
            cause = self.rig.failure() or error.cause
            advice = error.hint, self.rig.when_silent * is_silent
            raise self.not_started(cause, *advice, is_silent=is_silent) from error
        except Faulted as error:
            fault = f"{describe_fault(error.fault, self.image)}\n{error.log}".strip()
            cause = f"the firmware crashes as it starts: {fault}"
            raise self.failed(cause) from error
        self._check_build(client.greeting)
        return client

    def _greet(self, line: Line) -> Client:
        rig = self.rig
        try:
            if rig.may_drop_bursts and not self._has_tried_bursts:
                self._burst = longest_burst(line, rig.patience, rig.boot_timeout)
                self._has_tried_bursts = True
            line.burst = self._burst
            return Client(line, rig.patience, rig.faster_bauds, rig.boot_timeout)
        except NoGreeting:
            self._keep_unframed(line)
            raise

    def _keep_unframed(self, line: Line) -> None:
        if line.unframed:
            lines = (repr(each.removesuffix(b"\r")) for each in bytes(line.unframed).split(b"\n"))
            self.note("\n  ".join(["the board sent:", *(each[2:-1] for each in lines)]))

    def _how_to_renew(self) -> str:
        image = self.image.path if self.image else "image.elf"
        flash = "" if self.rig.emulator else f" Then: tflm-hil flash -b {self._name}."
        return (
            f"Link it again: tflm-hil build -b {self._name} --tflm DIR -o {image}, or renew the "
            f"runner in your own project with tflm-hil init.{flash}"
        )

    def _refuse_if_closed(self) -> None:
        """Another thread may close us while the rig starts, and what it started must end too."""
        if self.is_closed:
            self.close()
            raise RigError("the board was closed")

    def _check_build(self, greeting: Greeting) -> None:
        if self._build_id and greeting.build_id != self._build_id:
            source = self.image.path if self.image else "as at the start of the run"
            raise self.failed(
                f"another build is running: wanted build id {self._build_id.hex()} ({source}), "
                f"but {greeting.build_id.hex() or 'none'} came "
                f"({greeting.engine} on {greeting.chip})",
                "Flash that image, or name the one that is running with --firmware.",
            )
        self._build_id = greeting.build_id
