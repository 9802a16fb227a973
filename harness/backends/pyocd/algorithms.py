"""Keep pyOCD's flash algorithms from erasing other sectors than they are asked to."""

import struct
from xml.etree.ElementTree import Element

from pyocd.core.memory_map import MemoryMap
from pyocd.target.pack.cmsis_pack import CmsisPackDevice

_ONE_SECTOR_TOO_MANY = bytes.fromhex("70b5 0346 1a46 03f50036")
"""The start of an STM32H7's EraseSector, whose loop runs up to and including r6 = r3 + 128 KiB."""
_ONE_SECTOR = bytes.fromhex("70b5 0346 1a46 03f10006")
"""The same code with r6 = r3."""


def prefer_default_algorithms(device: CmsisPackDevice) -> None:
    """Of a pack's algorithms for one range, pyOCD keeps the last, which is often for two banks.

    The first that is marked `default` is for the chip as it leaves the factory. This must come
    before the device's memory map is first asked for.
    """
    parents = {child: parent for parent in device.pack_description._pdsc.iter() for child in parent}
    chosen = [
        next(
            (
                other
                for other in parents[each].findall("algorithm")
                if _is_default(other) and _kind(other) == _kind(each)
            ),
            each,
        )
        for each in device._info.algos
    ]
    device._info.algos[:] = sorted(chosen, key=_is_default, reverse=True)


def erase_single_sectors(memory_map: MemoryMap) -> None:
    """Patch that loop. The session must be open, since that loads a pack's algorithms."""
    for region in memory_map:
        if region.is_flash and region.algo:
            words = region.algo["instructions"]
            code = struct.pack(f"<{len(words)}I", *words)
            mended = code.replace(_ONE_SECTOR_TOO_MANY, _ONE_SECTOR)
            region.algo["instructions"] = list(struct.unpack(f"<{len(words)}I", mended))


def _is_default(algorithm: Element) -> bool:
    return algorithm.get("default") in ("1", "true")


def _kind(algorithm: Element) -> tuple[int, int, str]:
    start, size = (int(algorithm.get(key, "0"), 0) for key in ("start", "size"))
    return start, size, algorithm.get("style", "keil").lower()
