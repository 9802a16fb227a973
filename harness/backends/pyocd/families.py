"""What each family of chips needs so that it boots an image, and stays open to the probe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness.backends.pyocd.flash import Block
from harness.backends.pyocd.targets import TargetInfo
from harness.core.errors import InputError
from harness.toolchain.generic import FSEC

NRF52_APPROTECT = 0x1000_1208
"""The word of the UICR that turns access protection on."""

_APPROTECT_OPEN = (b"", b"\xff", b"\x5a")
_FSEC_MASK, _FSEC_OPEN = 0x03, 0x02
_LPC_CRP = 0x2FC
_CRP_LEVELS = (0x12345678, 0x87654321, 0x43218765)


@dataclass(frozen=True)
class Family:
    """What is done for a family, beyond leaving the start of the generic image erased."""

    fsec_word: int | None = None
    """Kinetis: FSEC, FOPT, FEPROT and FDPROT. Left erased, they would lock the chip."""
    on_reset: str = ""
    """A function of the generic port's families.c."""
    joins_ram: bool = False
    """Whether neighbouring RAM banks all have their clock from reset."""
    ram: range | None = None
    """In place of what the memory map suggests."""
    pool: range | None = None
    """RAM that works from reset, and is larger than the bank that the stack lies in."""
    wait_states: int = 0
    """Of flash after reset, where they are more than the reset clock needs."""
    has_external_flash: bool = False
    after_reset: tuple[tuple[int, int], ...] = ()
    """Words for the probe to write, to stop what a reset of the core leaves running."""
    refusal: str = ""


# FSEC 0xFE is open. FOPT's top bits choose between flash and a boot ROM, where there is one.
_OPEN, _OPEN_PAST_ROM, _OPEN_PAST_KE_ROM = 0xFFFFFFFE, 0xFFFF3FFE, 0xFFFF7FFE
_NEEDS_BOOT_HEADER = "it boots from external flash, behind a header that depends on the board"


def _sram(kib: int) -> range:
    return range(0x2000_0000, 0x2000_0000 + kib * 1024)


def _stm32h7(axi_kib: int, wait_states: int, on_reset: str = "") -> Family:
    axi_sram = range(0x2400_0000, 0x2400_0000 + axi_kib * 1024)
    return Family(on_reset=on_reset, ram=_sram(128), pool=axi_sram, wait_states=wait_states)


def _rp2(port: str, psm: int, core_1: int, watchdog: int, resets: int) -> Family:
    """The other core, the DMA and the watchdog go on while flash is being erased."""
    sets, clears, frce_off, enable, dma = 0x2000, 0x3000, psm + 4, 1 << 30, 1 << 2
    return Family(
        has_external_flash=True,
        after_reset=(
            (watchdog + clears, enable),
            (resets + sets, dma),
            (frce_off + sets, 1 << core_1),
            (frce_off + clears, 1 << core_1),
        ),
        refusal=f"it has a port of its own, so add `chip: {port}`",
    )


# The first pattern that matches the start of a target's name counts.
_FAMILIES = {
    r"m?k(l03|l[123]3|l[12]7|32l2b)": Family(_OPEN_PAST_ROM, "kinetis_stop_cop"),
    r"m?k(l8|2[78]f|8\df)": Family(_OPEN_PAST_ROM, "kinetis_stop_wdog16"),
    r"m?kl28": Family(_OPEN_PAST_ROM, "kl28_stop_wdog32"),
    r"m?ke1[4-8]": Family(_OPEN_PAST_KE_ROM, "kinetis_stop_wdog32"),
    r"m?k(l[0-4]\d|w(01|[234]\dz))": Family(_OPEN, "kinetis_stop_cop"),
    r"m?k([0-6]\d[df]|v[1-4]\d|w2\dd)": Family(_OPEN, "kinetis_stop_wdog16"),
    r"lpc(8|1[12357]|40|51|54[16]|55)": Family(),
    r"nrf51": Family(),
    r"nrf52": Family(on_reset="nrf52_keep_debug_port_open"),
    r"stm32h7[23]": _stm32h7(320, 7),
    r"stm32h742": _stm32h7(384, 7, "stm32h74_limit_axi_reads"),
    r"stm32h7[45]": _stm32h7(512, 7, "stm32h74_limit_axi_reads"),
    r"stm32h7[ab]": _stm32h7(1024, 3),
    r"stm32(n6|mp)|mimxrt|lpc(18|43)[0-9s]+0|lpc540": Family(refusal=_NEEDS_BOOT_HEADER),
    r"stm32l4[pq]": Family(ram=_sram(320)),
    r"stm32l4[rs]": Family(ram=_sram(640)),
    r"stm32h5": Family(joins_ram=True, wait_states=3),
    r"stm32": Family(joins_ram=True),
    r"(at)?sam3u": Family(on_reset="sam3u_stop_watchdog"),
    r"(at)?sam3[ax]": Family(on_reset="sam3x_stop_watchdog"),
    r"(at)?sam([34][ns]|g5)": Family(on_reset="sam4s_stop_watchdog"),
    r"(at)?sam(4e|[esv]7)": Family(on_reset="sam4e_stop_watchdog"),
    # These keep their locks outside the main flash, or in words that are open while erased.
    r"(at)?sam([cdlr]2|d[01a]|[de]5)|ef[mr]32": Family(),
    r"r7fa(2(a1|e[12]|l1)|4[mw]1|6(m[123]|t1))|gd32f([13]0|4(?!03))": Family(),
    r"hc32|max326|w7500|air(001|32f1)|m(2[356]|4[68])\d": Family(),
    r"rp2040": _rp2("rp2040", 0x4001_0000, 16, 0x4005_8000, 0x4000_C000),
    r"rp235": _rp2("rp2350", 0x4001_8000, 24, 0x400D_8000, 0x4002_0000),
}

# Where any byte but an erased one may close the debug port, by the start of a target's name.
_LOCKS = (
    (r"nrf51", "UICR.RBPCONF", 0x1000_1004, 2),
    (r"ef[mr]32", "the debug and mass erase lock words", 0x0FE0_41F8, 8),
    (r"r7fa", "the ID code or the access window", 0x0101_0008, 0x2C),
    (r"r7fa", "the ID code or the access window", 0x0100_A150, 0x18),
    (r"(stm|gd)32", "the option bytes", 0x1FFF_F800, 0x10),
    (r"(stm|gd)32f[24]", "the option bytes", 0x1FFF_C000, 0x10),
    (r"stm32f7", "the option bytes", 0x1FFF_0000, 0x20),
    (r"stm32(l4|g[04])", "the option bytes", 0x1FFF_7800, 0x28),
)


def find_family(target: TargetInfo) -> Family:
    for pattern, family in _FAMILIES.items():
        if re.match(pattern, target.name):
            return family
    if target.is_trusted:
        return Family()
    return Family(
        refusal=f"chips by {target.vendor} may keep lock bits or a boot header in flash, and this "
        "family's are not known here. If its manual says that erased words there leave it open "
        "and booting, add `trust_target: true`"
    )


def refuse_locking(target: TargetInfo, blocks: Sequence[Block]) -> None:
    """For any image. pyOCD corrects a Kinetis's lock bits only on its built-in targets."""
    if where := _locking_word(target, blocks):
        raise InputError(
            f"this firmware would lock a {target.name}: {where}",
            "Check that it was built for this chip. Nothing was erased.",
        )


def _locking_word(target: TargetInfo, blocks: Sequence[Block]) -> str | None:
    def written(address: int, size: int) -> bytes:
        parts = (
            data[max(address - start, 0) : max(address + size - start, 0)] for start, data in blocks
        )
        return b"".join(parts)

    if find_family(target).fsec_word and any(start < FSEC for start, _ in blocks):
        if (written(FSEC, 1) or b"\xff")[0] & _FSEC_MASK != _FSEC_OPEN:
            return f"FSEC, at {FSEC:#x}, does not say unsecured"
    elif target.name.startswith("lpc"):
        if int.from_bytes(written(_LPC_CRP, 4), "little") in _CRP_LEVELS:
            return f"the word at {_LPC_CRP:#x} turns code read protection on"
    elif target.name.startswith("nrf52") and written(NRF52_APPROTECT, 1) not in _APPROTECT_OPEN:
        return f"UICR.APPROTECT, at {NRF52_APPROTECT:#x}, turns access protection on"
    for pattern, name, address, size in _LOCKS:
        if re.match(pattern, target.name) and written(address, size).strip(b"\xff"):
            return f"it sets {name}, at {address:#x}"
    return None
