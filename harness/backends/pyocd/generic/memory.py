"""Choose the flash and the RAM of the generic image from a target's memory map."""

from collections.abc import Iterable

from pyocd.core.memory_map import FlashRegion, MemoryRegion, MemoryType

from harness.backends.pyocd.families import Family
from harness.backends.pyocd.targets import TargetInfo
from harness.toolchain.generic import ChipLayout

KIB = 1024
_SRAM = 0x2000_0000
"""Where the core's code bus ends and its system bus begins."""
_PERIPHERALS = 0x4000_0000
_ENOUGH_STATIC_RAM = 32 * KIB
"""For the stack and static data, where the pool lies in another bank."""

# Flash and RAM of the chip itself, where pyOCD's map is that of a larger relative.
_TRUE_SIZES = {
    "stm32f103rc": (256 * KIB, 48 * KIB),
    "stm32f429xg": (1024 * KIB, 192 * KIB),
    "stm32f439xg": (1024 * KIB, 192 * KIB),
    "lpc5526": (246 * KIB, 128 * KIB),
}


class UnsupportedChip(Exception):
    """The message says why the generic image cannot go on this chip."""


def choose_memory(target: TargetInfo, family: Family) -> ChipLayout:
    boot = target.memory_map.get_boot_memory()
    if boot is None or not boot.is_flash:
        raise UnsupportedChip("it boots from no flash that pyOCD can program")
    if boot.start >= _SRAM:
        raise UnsupportedChip(f"its flash at {boot.start:#x} lies outside the core's code region")
    banks = _run_from(boot, _usable(target, MemoryType.FLASH))
    flash, ram = range(boot.start, _end(banks[-1])), _ram(target, boot, family)
    flash_bytes, ram_bytes = _TRUE_SIZES.get(target.name, (len(flash), len(ram)))
    flash, ram = flash[:flash_bytes], ram[:ram_bytes]
    sector_bytes = max(size for bank in banks for size in _sector_sizes(bank))
    if len(flash) > sector_bytes:
        # Some families keep a bootloader or their configuration in the last sector.
        flash = flash[: -_sector_sizes(banks[-1])[-1]]

    if family.ram:
        return ChipLayout(flash, sector_bytes, family.ram, family.pool)
    if ram.start < _SRAM < ram.stop:
        # An unaligned access cannot cross from one bus to the other, so no tensor may.
        low, high = range(ram.start, _SRAM), range(_SRAM, ram.stop)
        if len(low) >= min(_ENOUGH_STATIC_RAM, len(high)):
            return ChipLayout(flash, sector_bytes, low, high)
        ram = high
    return ChipLayout(flash, sector_bytes, ram)


def _end(bank: FlashRegion) -> int:
    """A pack may list the flash of a larger relative, which its algorithm does not reach."""
    algorithm = getattr(bank.flm, "flash_info", None)
    if algorithm and bank.start in range(algorithm.start, algorithm.start + algorithm.size):
        return int(min(bank.end + 1, algorithm.start + algorithm.size))
    return int(bank.end + 1)


def _usable(target: TargetInfo, kind: MemoryType) -> list[MemoryRegion]:
    regions = target.memory_map.iter_matching_regions(type=kind)
    return [each for each in regions if each.is_powered_on_boot and not _is_alias(each)]


def _is_alias(region: MemoryRegion) -> bool:
    return bool(region.attributes.get("alias"))


def _run_from(first: MemoryRegion, regions: Iterable[MemoryRegion]) -> list[MemoryRegion]:
    """`first`, and the regions that follow it without a gap."""
    by_start, run = {region.start: region for region in regions}, [first]
    while (following := by_start.get(run[-1].end + 1)) and following.length:
        run.append(following)
    return run


def _ram(target: TargetInfo, boot: FlashRegion, family: Family) -> range:
    """The bank in which pyOCD runs the flash algorithm, since that works straight from reset."""
    banks = [each for each in _usable(target, MemoryType.RAM) if each.end < _PERIPHERALS]
    algorithm = boot.algo["load_address"] if boot.algo else boot.attributes.get("_RAMstart", _SRAM)
    known = [each for each in banks if each.contains_address(algorithm)]
    bank = next(iter(known or [each for each in banks if each.is_default and each.start]), None)
    if bank is None:
        raise UnsupportedChip("its memory map has no RAM that is sure to work from reset")
    last = _run_from(bank, banks)[-1] if family.joins_ram else bank
    return range(-(-bank.start // KIB) * KIB, (last.end + 1) // 16 * 16)


def _sector_sizes(bank: FlashRegion) -> list[int]:
    """In the order of their addresses."""
    if bank.algo is None and bank.flm is not None:
        return [size for _, size in bank.flm.sector_sizes]
    return [part.sector_size for part in bank.submap.regions or [bank]]
