"""A chip's memory as a debugger sees it: with the debug registers that emulators leave out."""

import zlib

from harness.backends.pyocd.emulated.core import LR, PC, XPSR, Core
from harness.backends.pyocd.signature import UNIQUE_WORDS
from harness.core.errors import RigError

ROM_TABLE = 0xE00FF000

_PRIVATE_BUS = range(0xE0000000, 0xE0100000)
_VENDOR_SPACE = range(0xE0042000, ROM_TABLE)
_SCS, _FPB = 0xE000E000, 0xE0002000
_FP_CTRL, _FP_COMP0 = _FPB, _FPB + 8
_CPUID, _AIRCR = 0xE000ED00, 0xE000ED0C
_DHCSR, _DCRSR, _DCRDR, _DEMCR = 0xE000EDF0, 0xE000EDF4, 0xE000EDF8, 0xE000EDFC

_DBGKEY, _VECTKEY = 0xA05F, 0x05FA
_C_DEBUGEN, _C_HALT, _S_REGRDY, _S_HALT = 1 << 0, 1 << 1, 1 << 16, 1 << 17
_REGWNR, _REGSEL = 1 << 16, 0x7F
_SYSRESETREQ = 1 << 2
_VC_CORERESET = 1 << 0
_FP_ENABLE, _FP_ONE_COMPARATOR, _FP_REVISION_2 = 1 << 0, 1 << 4, 1 << 28
_BKPT = 0xBE
_BLANK_VECTORS = (0, 0xFFFFFFFE)


def _id_registers(base: int, component_class: int, part: int) -> dict[int, int]:
    """The id registers of a CoreSight component by Arm, one byte in each word."""
    pidr = (0xB << 16 | 0xB << 12 | part).to_bytes(4, "little")
    cidr = (0xB105000D | component_class << 12).to_bytes(4, "little")
    return {base + 0xFD0: 4} | {base + 0xFE0 + 4 * i: byte for i, byte in enumerate(pidr + cidr)}


# A ROM table with the system control space and a breakpoint unit. pyOCD tells a core by its CPUID.
_CORESIGHT = (
    {
        ROM_TABLE + 4 * i: (base - ROM_TABLE) & 0xFFFFF000 | 0b11
        for i, base in enumerate((_SCS, _FPB))
    }
    | _id_registers(ROM_TABLE, component_class=0x1, part=0x471)
    | _id_registers(_SCS, component_class=0xE, part=0x000)
    | _id_registers(_FPB, component_class=0xE, part=0x00E)
)


class DebugBus:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._words = dict(_CORESIGHT)
        self.is_running = False
        """The core counts as running until the debugger has seen it halted."""

    def read(self, address: int, size: int) -> bytes:
        if address in UNIQUE_WORDS and size == 4:
            # Each emulated chip is another, though its emulator gives all the same id, or none.
            return zlib.crc32(f"{self._core.serial_number} {address}".encode()).to_bytes(4)
        if address not in _PRIVATE_BUS or address in _VENDOR_SPACE:
            return self._core.read(address, size)
        words = range(address & ~3, address + size, 4)
        data = b"".join(self._read_word(at).to_bytes(4, "little") for at in words)
        return data[address & 3 :][:size]

    def write(self, address: int, data: bytes) -> None:
        if address not in _PRIVATE_BUS:
            self._core.write(address, data)
            return
        for at in range(0, len(data), 4):
            self._write_word(address + at, int.from_bytes(data[at : at + 4], "little"))

    def reset(self) -> None:
        self._core.reset()
        self.is_running = False
        if not self._words.get(_DEMCR, 0) & _VC_CORERESET:
            self._resume()

    def _read_word(self, address: int) -> int:
        if address == _CPUID:
            return int.from_bytes(self._core.read(address, 4), "little")
        if address == _DHCSR:
            self.is_running = not self._core.halted()
            halted = 0 if self.is_running else _S_HALT | _C_HALT
            return self._words.get(_DHCSR, 0) & _C_DEBUGEN | _S_REGRDY | halted
        if address == _FP_CTRL:
            return _FP_REVISION_2 | _FP_ONE_COMPARATOR | self._words.get(_FP_CTRL, 0) & _FP_ENABLE
        return self._words.get(address, 0)

    def _write_word(self, address: int, value: int) -> None:
        if address == _DHCSR:
            if value >> 16 == _DBGKEY:
                self._words[_DHCSR] = value
                self._run_control(halt=bool(value & _C_HALT))
        elif address == _DCRSR:
            self._move_register(value & _REGSEL, write=bool(value & _REGWNR))
        elif address == _AIRCR:
            if value >> 16 == _VECTKEY and value & _SYSRESETREQ:
                self.reset()
        elif address in (_DCRDR, _DEMCR, _FP_CTRL, _FP_COMP0):
            self._words[address] = value

    def _run_control(self, halt: bool) -> None:
        if halt:
            self._core.halt()
            self.is_running = False
        elif self._core.halted():
            self._resume()

    def _resume(self) -> None:
        # A blank chip locks up, which is harmless on silicon and ends QEMU. So it stays halted.
        if self._core.register(PC) in _BLANK_VECTORS:
            return
        self.is_running = True
        comparator = self._words.get(_FP_COMP0, 0)
        if comparator & self._words.get(_FP_CTRL, 0) & _FP_ENABLE:
            self._core.resume(comparator & ~_FP_ENABLE)
            return
        # A flash algorithm returns to a BKPT, which an emulator would take as a fault.
        link = self._core.register(LR)
        returns = link & 1 and self._is_bkpt(link - 1)
        self._core.resume(link - 1 if returns else None)

    def _is_bkpt(self, address: int) -> bool:
        try:
            return self._core.read(address, 2)[1] == _BKPT
        except RigError:  # LR is also a general register, and may point nowhere.
            return False

    def _move_register(self, number: int, write: bool) -> None:
        """Registers after xPSR read as zero: flashing needs none of them."""
        if not write:
            self._words[_DCRDR] = self._core.register(number) if number <= XPSR else 0
        elif number <= XPSR:
            self._core.set_register(number, self._words.get(_DCRDR, 0))
