"""A board on Unicorn. It runs the image of the QEMU board of the same core, and counts alike."""

import importlib.metadata
from contextlib import suppress
from dataclasses import replace

from harness.backends.estimating_rig import EstimatingRig
from harness.backends.qemu.emulator import ICOUNT_SHIFT
from harness.backends.rig import RigSettings
from harness.backends.unicorn import objects
from harness.backends.unicorn.emulator import Unicorn, UnicornRecorder
from harness.backends.unicorn.machines import MACHINES, MEMORY_BYTES, Machine
from harness.backends.unicorn.messages import EmulatorConfig
from harness.boards.kinds import UnicornBoard
from harness.core.errors import InputError, RigError
from harness.core.names import quote, suggest
from harness.toolchain.elf import read_image
from harness.wire.messages import Fault
from harness.wire.port import Port


class UnicornRig(EstimatingRig):
    """Each `connect` starts a new process, so nothing that a crash did can linger."""

    direct_from = 64
    speed = 10e6

    def __init__(self, board: UnicornBoard, settings: RigSettings) -> None:
        if board.machine not in MACHINES:
            raise InputError(
                f"Unicorn has no machine {quote(board.machine)}", suggest(board.machine, MACHINES)
            )
        super().__init__(board, settings)
        machine = MACHINES[board.machine]
        if machine.core == "cortex-m3" and self._program.architecture == "v6-M":
            # Only this core faults on every unaligned access.
            machine = replace(machine, core="cortex-m0")
        self._segments = [(each.address, each.data) for each in read_image(board.image).segments]
        if not (self._program.is_arm and _fits(self._segments, machine)):
            raise InputError(
                f"{board.image} was not built for the machine {board.machine}",
                f"Link it with `tflm-hil build -b {board.name}`.",
            )
        self._machine = machine
        self.emulator = f"Unicorn {importlib.metadata.version('unicorn')}"
        self.log = self._log = settings.log_dir / f"{board.name}.unicorn.log"
        self._unicorn: Unicorn | None = None

    @property
    def process(self) -> Unicorn:
        if self._unicorn is None:
            raise RigError("Unicorn is not running")
        return self._unicorn

    def connect(self) -> Port:
        self.close()
        recorder = UnicornRecorder([])
        if self._records:
            try:
                recorder = self._start_estimator(UnicornRecorder)
            except RigError as error:
                self._go_without(f"{error.cause}. {error.hint}")
        config = EmulatorConfig(
            self._machine,
            [*self._segments, *filter(None, [self._slot])],
            1 << ICOUNT_SHIFT,
            objects.machine_code(str(objects.this_processor())),
            recorder.settings(),
            sees_loads=bool(self.estimator and self.estimator.target.flash),
        )
        unicorn = self._unicorn = Unicorn(config, recorder, self._log)
        return unicorn

    def failure(self) -> str | None:
        return unicorn.failure() if (unicorn := self._unicorn) else None

    def fault_at_boot(self) -> Fault | None:
        with suppress(RigError):
            if trap := self.process.ask(("first_trap",)):
                where = (trap.pc, trap.lr, trap.sp)
                return Fault(
                    0, trap.exception, *where, trap.status, 0, trap.address, stack_overflow=False
                )
        return None

    def is_locked_up(self) -> bool:
        return bool((unicorn := self._unicorn) and unicorn.is_locked_up())

    def program_counter(self) -> int | None:
        pc: int = self.process.ask(("pc",))
        return pc

    def close(self) -> None:
        unicorn, self._unicorn = self._unicorn, None
        if unicorn:
            unicorn.close()
        if self.estimator:
            self.estimator.close()

    def _write_ram(self, address: int, data: bytes) -> None:
        self.process.ask(("write", address, data))

    def _read_ram(self, address: int, size: int) -> bytes:
        data: bytes = self.process.ask(("read", address, size))
        return data


def _fits(segments: list[tuple[int, bytes]], machine: Machine) -> bool:
    """Whether one segment starts where the core boots, and each lies within a memory."""
    return any(start == machine.code for start, _ in segments) and all(
        any(0 <= start - base <= MEMORY_BYTES - len(data) for base in (machine.code, machine.ram))
        for start, data in segments
    )
