"""A Cortex-M on Unicorn. Unicorn runs instructions; the MPU and exceptions are done here."""

import mmap
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import unicorn
from unicorn import arm_const

from harness.backends.unicorn import mpu
from harness.backends.unicorn.devices import BFAR, CFSR, HFSR, MMFAR, SYSTEM, VTOR, Devices
from harness.backends.unicorn.hooks import (
    PAGE_BYTES,
    REGISTERS,
    AddressSpan,
    Event,
    Hooks,
    address_of,
)
from harness.backends.unicorn.machines import MEMORY_BYTES, MIB
from harness.backends.unicorn.messages import EmulatorConfig, Trap

_SLICE = 1_000_000
"""Instructions between two turns of the harness."""
_ALL_BITS = 0xFFFF_FFFF
_READ_WRITE = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
_THUMB = 1 << 24
_HARD_FAULT, _SUPERVISOR_CALL = 3, 11
_FRAME = struct.Struct("<8I")
_STACKED = [*REGISTERS[:4], REGISTERS[12], REGISTERS[14]]

# Bits of CFSR and HFSR.
_NOT_EXECUTABLE, _PROTECTED, _STACKED_ON_PROTECTED = 1 << 0, 1 << 1 | 1 << 7, 1 << 4
_FETCH_ERROR, _BUS_ERROR, _STACKED_ON_NOTHING = 1 << 8, 1 << 9 | 1 << 15, 1 << 12
_UNDEFINED, _NOT_THUMB, _NO_COPROCESSOR = 1 << 16, 1 << 17, 1 << 19
_STACK_LIMIT, _UNALIGNED = 1 << 20, 1 << 24
_FORCED = 1 << 30
# By Unicorn's number of an exception. 7 is BKPT, and 2 is SVC.
_STATUS = {2: 0, 4: _UNALIGNED, 7: 0, 17: _NO_COPROCESSOR, 18: _NOT_THUMB, 19: _STACK_LIMIT}


class Lockup(Exception):
    """A fault within the fault handler."""


class EmulatedCpu:
    """`pause` is called now and then, and while the core sleeps. It is told which of the two."""

    def __init__(self, config: EmulatorConfig, pause: Callable[[bool], None]) -> None:
        self._config, self._pause = config, pause
        machine = self._machine = config.machine
        self._memories = {at: mmap.mmap(-1, MEMORY_BYTES) for at in (machine.code, machine.ram)}
        self.hooks = Hooks(*config.hooks, config.recorder_settings, self._spans(), self._on_event)
        shared = self._shared = self.hooks.shared
        self.devices = Devices(machine, lambda: shared.instructions * config.instruction_ns)
        self.records = bytearray()
        self.first_trap: Trap | None = None
        self._trap: Trap | None = None
        self._guards: tuple[mpu.Guard, ...] = ()
        self._engine: Any = None

    @property
    def pc(self) -> int:
        return self._register(arm_const.UC_ARM_REG_PC)

    def read(self, address: int, size: int) -> bytes:
        memory, at = self._locate(address, size)
        return memory[at : at + size]

    def write(self, address: int, data: bytes) -> None:
        memory, at = self._locate(address, len(data))
        memory[at : at + len(data)] = data

    def run(self) -> NoReturn:
        """From reset, until the process ends or the core locks up."""
        pc = self._reset()
        while True:
            self._trap = None
            try:
                self._engine.emu_start(pc, 0)
            except unicorn.UcError as error:
                self._fault(self._status_of(error))
            if self._trap:
                pc = self._take(self._trap)
            elif self.devices.wants_reset:
                self._pause(False)
                pc = self._reset()
            else:  # WFI. Only the UART can end it.
                while not self.devices.received:
                    self._pause(True)
                pc = self.pc | 1

    def _locate(self, address: int, size: int) -> tuple[mmap.mmap, int]:
        for addresses, base in self._machine.mirrors.items():
            if address in addresses and address % MEMORY_BYTES + size <= MEMORY_BYTES:
                return self._memories[base], address % MEMORY_BYTES
        raise LookupError(f"there is no memory for {size} bytes at {address:#010x}")

    def _spans(self) -> list[AddressSpan]:
        spans = []
        for where, base in self._machine.mirrors.items():
            perms = unicorn.UC_PROT_ALL if base == self._machine.code else _READ_WRITE
            host = address_of(self._memories[base])
            spans.append(AddressSpan(where[0], where[-1], base, MEMORY_BYTES - 1, perms, host))
        for where in (*self._machine.devices, SYSTEM):
            spans.append(AddressSpan(where[0], where[-1], where[0], _ALL_BITS, _READ_WRITE))
        return spans

    def _new_engine(self) -> Any:
        """Unicorn has no reset, and no way to enter a handler from wherever it has stopped."""
        self._engine = None
        engine: Any = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        core = self._machine.core.upper().replace("-", "_")
        engine.ctl_set_cpu_model(getattr(arm_const, f"UC_CPU_ARM_{core}"))
        engine.ctl_set_tcg_buffer_size(64 * MIB)
        engine.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        engine.ctl_exits_enabled(True)  # With none set, it stops at no address.
        for base, memory in self._memories.items():
            engine.mem_map_ptr(base, MEMORY_BYTES, unicorn.UC_PROT_ALL, address_of(memory))
        for where in (*self._machine.devices, SYSTEM):
            start = where.start
            engine.mmio_map(start, len(where), self._on_read, start, self._on_write, start)
        unmapped = unicorn.UC_HOOK_MEM_READ_UNMAPPED | unicorn.UC_HOOK_MEM_WRITE_UNMAPPED
        engine.hook_add(unmapped, self._on_bad_access)
        engine.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)
        self.hooks.attach(engine, self._config.sees_loads)
        self._engine = engine
        return engine

    def _reset(self) -> int:
        for address, data in self._config.segments:
            self.write(address, data)
        self.devices.reset()
        self._is_in_handler = False
        self._new_engine().reg_write(arm_const.UC_ARM_REG_SP, self._vector(0))
        self._apply_mpu()
        return self._vector(1)

    def _vector(self, number: int) -> int:
        return int.from_bytes(self.read(self.devices.system[VTOR] + 4 * number, 4), "little")

    def _register(self, number: int) -> int:
        value: int = self._engine.reg_read(number)
        return value

    def _apply_mpu(self) -> None:
        self._shared.awaits_barrier = False
        self._guards = self.devices.mpu.guards()
        self.hooks.set_guards(self._guards)
        self._engine.ctl(unicorn.UC_CTL_TLB_FLUSH, unicorn.UC_CTL_IO_WRITE)

    def _is_guarded(self, address: int, size: int = 1, is_write: bool = True) -> bool:
        return any(
            guard.first < address + size and address <= guard.last
            for guard in self._guards
            if is_write or not guard.is_readable
        )

    def _on_event(self, event: int, data: bytes) -> None:
        if event == Event.RECORD:
            self.records += data
        elif event == Event.BARRIER:
            self._apply_mpu()
        elif event == Event.UNALIGNED:
            self._fault(_UNALIGNED)
        elif event == Event.PROTECTED:
            self._fault(_PROTECTED, int.from_bytes(data, "little"))
        else:
            self._shared.pause_at = self._shared.instructions + _SLICE
            self._pause(False)

    def _on_read(self, engine: Any, offset: int, size: int, start: int) -> int:
        return self.devices.read(start + offset)

    def _on_write(self, engine: Any, offset: int, size: int, value: int, start: int) -> None:
        self.devices.write(address := start + offset, value)
        if address in mpu.REGISTERS:
            self._shared.awaits_barrier = True
        elif self.devices.wants_reset:
            engine.emu_stop()

    def _on_bad_access(
        self, engine: Any, access: int, nowhere: int, size: int, value: int, _: None
    ) -> bool:
        address = self._shared.page + nowhere % PAGE_BYTES
        is_guarded = self._is_guarded(address, is_write=access == unicorn.UC_MEM_WRITE_UNMAPPED)
        self._fault(_PROTECTED if is_guarded else _BUS_ERROR, address)
        return False

    def _on_exception(self, engine: Any, number: int, _: None) -> None:
        exception = _SUPERVISOR_CALL if number == 2 else _HARD_FAULT
        self._fault(_STATUS.get(number, _NOT_EXECUTABLE), exception=exception)

    def _status_of(self, error: Any) -> int:
        if error.errno == unicorn.UC_ERR_INSN_INVALID:
            return _UNDEFINED if self._register(arm_const.UC_ARM_REG_XPSR) & _THUMB else _NOT_THUMB
        if error.errno != unicorn.UC_ERR_EXCEPTION and not self._trap:
            raise error
        # No code is at the PC. The default map forbids it among devices, and from 0xA0000000 on.
        is_forbidden = self.pc >> 29 in (2, 5, 6, 7) or self._is_guarded(self.pc, is_write=False)
        return _NOT_EXECUTABLE if is_forbidden else _FETCH_ERROR

    def _fault(self, status: int, address: int = 0, exception: int = _HARD_FAULT) -> None:
        """Unicorn runs an IT block to its end before it stops, so the registers are kept now."""
        if self._trap:
            return
        stacked = [*map(self._register, _STACKED), self.pc]
        sp, main_sp = map(self._register, (arm_const.UC_ARM_REG_SP, arm_const.UC_ARM_REG_MSP))
        self._trap = Trap(
            exception,
            pc=stacked[-1],
            lr=stacked[-2],
            sp=sp,
            status=status,
            address=address,
            frame=_FRAME.pack(*stacked, self._register(arm_const.UC_ARM_REG_XPSR)),
            main_sp=main_sp,
            is_on_process_stack=bool(self._register(arm_const.UC_ARM_REG_CONTROL) & 2),
        )
        self._engine.emu_stop()

    def _take(self, trap: Trap) -> int:
        """Enter the handler, as the core would. It never returns: the runner's resets the board."""
        self.first_trap = self.first_trap or trap
        if self._is_in_handler:
            raise Lockup(f"Lockup: a fault within the fault handler, at pc {trap.pc:#010x}")
        self._is_in_handler = True
        status, sp = trap.status, (trap.sp - _FRAME.size) & -8 & _ALL_BITS
        if self._is_guarded(sp, _FRAME.size):
            status |= _STACKED_ON_PROTECTED
        elif not status & _STACK_LIMIT:
            try:
                self.write(sp, trap.frame)
            except LookupError:
                is_device = any(sp in where for where in self._machine.devices)
                status |= 0 if is_device else _STACKED_ON_NOTHING
        forced = _FORCED if trap.exception == _HARD_FAULT else 0
        self.devices.system |= {CFSR: status, HFSR: forced, MMFAR: trap.address, BFAR: trap.address}
        engine = self._new_engine()
        engine.reg_write(arm_const.UC_ARM_REG_SP, trap.main_sp if trap.is_on_process_stack else sp)
        engine.reg_write(arm_const.UC_ARM_REG_PSP, sp)
        engine.reg_write(arm_const.UC_ARM_REG_LR, 0xFFFF_FFF9 | trap.is_on_process_stack << 2)
        engine.reg_write(arm_const.UC_ARM_REG_IPSR, trap.exception)
        return self._vector(trap.exception)
