"""What passes between the harness and the process in which Unicorn runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness.backends.unicorn.machines import Machine

LOCKED_UP = 70
"""The process's exit status after a fault within the fault handler."""


@dataclass(frozen=True)
class EmulatorConfig:
    """All that the emulator's process is told as it starts."""

    machine: Machine
    segments: Sequence[tuple[int, bytes]]
    """What memory holds after each reset."""
    instruction_ns: int
    hooks: tuple[bytes, Mapping[str, int]]
    recorder_settings: bytes
    sees_loads: bool


class Trap(NamedTuple):
    """The core as it was when an instruction faulted."""

    exception: int
    pc: int
    lr: int
    sp: int
    status: int
    address: int
    frame: bytes
    main_sp: int
    is_on_process_stack: bool
