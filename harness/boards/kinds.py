"""The passive description of a board: one type for each backend, with the keys that it takes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from harness.boards.command import Command
from harness.boards.lab import LabChoice
from harness.boards.timing import NameOrPath
from harness.core import shipped
from harness.core.errors import InputError
from harness.core.fields import Count, FilePath, Fraction, Hertz, Keys, Text, lower
from harness.core.names import quote

_ANY_CASE = BeforeValidator(lower)
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")
# Emulators and pytest workers start in other folders.
_File: TypeAlias = Annotated[FilePath, AfterValidator(lambda path: path.absolute())]


class Board(Keys):
    """A board, real or emulated, and how to reach it. `Board(...)` gives its backend's type."""

    name: Text
    """Letters, digits and `._+-`. It names results, baselines and log files."""
    description: str = ""
    backend: Annotated[Literal["host", "qemu", "unicorn", "renode", "pyocd", "serial"], _ANY_CASE]
    optional: bool = False
    """Skip the board when it is absent: not plugged in, or its emulator not installed."""
    chip: Text | None = None
    """The port, by its folder in firmware/ports."""
    firmware: _File | None = None
    """The ELF to run, in place of the chip's prebuilt image."""
    clock: Hertz | None = None
    """The core's clock, such as 80 MHz. It turns cycles into milliseconds."""
    costs: _File | None = None
    """The table from `tflm-hil calibrate` that predicts TFLM's figures. By default the core's."""
    model_in: Annotated[Literal["ram", "flash"], _ANY_CASE] | None = None
    """Where models lie. By default in RAM, if they fit."""
    allowance: Fraction | None = None
    """How far a count may exceed the baseline's, such as 5%."""
    repeats: Annotated[int, Field(ge=1, le=1000)] | None = None
    """How often each case is measured on silicon."""

    def __new__(cls, **keys: Any) -> "Board":
        return super().__new__(KINDS.get(str(lower(keys.get("backend"))), cls))

    @classmethod
    def taken_keys(cls) -> set[str]:
        return set(cls.model_fields)

    @field_validator("name")
    @classmethod
    def _is_safe_as_a_file_name(cls, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise ValueError(
                f"{quote(name)} cannot name a board\n"
                "Use up to 64 letters, digits and `._+-`, starting with a letter or digit."
            )
        return name

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for keys in self._needs():
            if all(getattr(self, key) is None for key in keys):
                wanted = " or ".join(f"`{key}`" for key in keys)
                raise ValueError(
                    f"a {self.backend} board needs {wanted}\nAdd it, or extend a shipped board."
                )
        return self

    def _needs(self) -> list[tuple[str, ...]]:
        """Of each group of keys, one must be given."""
        return []

    @property
    def is_physical(self) -> bool:
        return False

    @property
    def has_image(self) -> bool:
        return self.firmware is not None or self.chip is not None

    @property
    def image(self) -> Path:
        """The ELF that the board runs."""
        if self.firmware is not None:
            return self.firmware
        if self.chip is None:
            raise InputError(
                f"the board {self.name} has no firmware image", "Give it `chip` or `firmware`."
            )
        return shipped.prebuilt_image(self.chip)


class HostBoard(Board):
    """Upstream TFLM on this computer. It has no firmware, and counts nothing."""

    @classmethod
    def taken_keys(cls) -> set[str]:
        return {"name", "description", "backend", "optional"}


class TimedBoard(Board):
    """An emulator that records what ran, so that a timing can price it."""

    machine: Text
    """QEMU's name for the machine."""
    timing: NameOrPath | None = None
    """The chip or core that the estimates price: a shipped one, or a YAML file."""

    def _needs(self) -> list[tuple[str, ...]]:
        return [("chip", "firmware")]


class QemuBoard(TimedBoard):
    """A machine of QEMU's."""


class UnicornBoard(TimedBoard):
    """One of QEMU's MPS2 machines, on Unicorn."""


class RenodeBoard(Board):
    """A chip's emulated twin on Renode."""

    platform: _File
    """Renode's platform file."""
    uart: Text
    """The UART's name in the platform file."""

    def _needs(self) -> list[tuple[str, ...]]:
        return [("chip", "firmware")]


class WiredBoard(Board):
    """A board with a serial port."""

    port: Text | None = None
    """The serial port's path, or a pyserial URL."""
    usb_serial: Text | None = None
    """Find the serial port by this USB serial number."""
    baud: Count = 115200
    """The rate at which the firmware starts."""
    max_baud: Count = 1_000_000
    """The highest rate to try after the greeting, if the firmware offers one."""
    boot_timeout: Annotated[float, Field(ge=0, le=3600)] = 30
    """Seconds to wait for the greeting while the board prints text."""
    dtr: bool = True
    """Whether DTR is asserted while the port is open."""
    rts: bool = True
    """Whether RTS is asserted while the port is open."""
    labgrid: LabChoice | None = None
    """Reserve a place of labgrid's, by `{place: NAME}` or `{tags: {KEY: VALUE}}`."""

    @model_validator(mode="after")
    def _is_at_one_place(self) -> Self:
        if self.labgrid and (self.port or self.usb_serial or not self.is_physical):
            raise ValueError(
                "a board with `labgrid` takes its serial port from its place\n"
                "Remove `port`, `usb_serial` and `emulator`, or set them to null."
            )
        return self

    @property
    def is_physical(self) -> bool:
        return True


class SerialBoard(WiredBoard):
    """A board that the user's own tools flash and reset."""

    unit: Annotated[Literal["cycles", "instructions"], _ANY_CASE] | None = None
    """What the board's counter counts."""
    flash_command: Command | None = None
    """Programs the board before each run, such as [west, flash]."""
    reset_command: Command | None = None
    """Resets the board before each run, and after a hang or a crash."""


class PyocdBoard(WiredBoard):
    """A board behind a debug probe."""

    target: Text
    """pyOCD's name for the chip."""
    probe: Text | None = None
    """The probe's unique id. Needed when more than one is plugged in."""
    pack: _File | None = None
    """A local CMSIS pack, for a target that pyOCD lacks."""
    frequency: Hertz | None = None
    """The debug clock."""
    transport: Annotated[Literal["uart", "rtt"], _ANY_CASE] = "uart"
    """How the runner is reached: by a serial port, or through the probe. With `rtt`, a board
    needs no `chip`."""
    connect: Annotated[Literal["halt", "under-reset"], _ANY_CASE] = "halt"
    """`under-reset` is for a chip whose last firmware sleeps, or takes the debug pins."""
    trust_target: bool = False
    """Vouch that erased words at the start of flash neither lock the chip nor keep it from
    booting. The generic port needs that for a family that it does not know."""
    emulator: Annotated[Literal["qemu", "renode"], _ANY_CASE] | None = None
    """Let pyOCD drive this emulator through the emulated probe. It needs that backend's keys."""
    machine: Text | None = None
    platform: _File | None = None
    uart: Text | None = None

    def _needs(self) -> list[tuple[str, ...]]:
        if not self.has_image and self.transport != "rtt":
            raise ValueError(
                "a pyocd board needs `chip` or `firmware`\n"
                "Add either, or `transport: rtt` for the generic port."
            )
        if self.emulator == "renode":
            return [("platform",), ("uart",)]
        return [("machine",)] if self.emulator else []

    @property
    def is_physical(self) -> bool:
        return self.emulator is None

    @property
    def is_generic(self) -> bool:
        """Whether its firmware is built on the generic port."""
        return self.chip is None and self.transport == "rtt"


KINDS: Mapping[str, type[Board]] = {
    "host": HostBoard,
    "qemu": QemuBoard,
    "unicorn": UnicornBoard,
    "renode": RenodeBoard,
    "pyocd": PyocdBoard,
    "serial": SerialBoard,
}
"""By the value of `backend`."""


def backends_taking(key: str) -> list[str]:
    return [name for name, kind in KINDS.items() if key in kind.taken_keys()]
