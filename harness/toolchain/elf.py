"""Read a firmware image: what it is, what gets flashed, and which line an address belongs to."""

import contextlib
import io
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError

from harness.core import cache
from harness.core.errors import InputError
from harness.core.limits import FIRMWARE_FILE
from harness.core.reading import read_bytes
from harness.toolchain.line_table import LineTable
from harness.toolchain.symbols import FUNCTION, Symbol, read_symbols, readable_name

DIGEST_SECTION = ".hil_sources"
_READ_WRITE = 6


@dataclass(frozen=True)
class Segment:
    """Bytes to program, at their load address."""

    address: int
    data: bytes
    runs_at: int
    is_data: bool


@dataclass(frozen=True)
class Location:
    function: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.function} ({self.file}:{self.line})" if self.file else self.function


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    path: Path
    data: bytes
    build_id: bytes  # empty if the image has none
    compiler: str
    source_digest: str  # empty unless `build_image` made it
    machine: str
    entry: int
    segments: tuple[Segment, ...]
    symbol_table: tuple[Symbol, ...]
    cpu_arch: int
    """Arm's number for the architecture, or 0."""
    uses_fpu: bool
    has_helium: bool | None
    """None if the image does not say what it was compiled for."""

    def __repr__(self) -> str:
        return f"Image({self.path}, build id {self.build_id.hex()})"

    @property
    def is_arm(self) -> bool:
        return self.machine == "EM_ARM"

    @cached_property
    def digest(self) -> bytes:
        return cache.digest(self.data)

    def parsed(self) -> Any:
        """By pyelftools."""
        return _parse(self.data)

    @property
    def flash_bytes(self) -> int:
        return sum(len(segment.data) for segment in self.segments)

    @cached_property
    def symbols(self) -> Mapping[str, Symbol]:
        # $t and $d only mark where code and data begin.
        return {each.name: each for each in self.symbol_table if not each.name.startswith("$")}

    def locate(self, address: int) -> Location | None:
        """The function that holds `address`, with its line where the image has line tables."""
        address &= ~1
        for name, start, size, kind, _ in self.symbol_table:
            if kind == FUNCTION and start <= address < start + size:
                return Location(readable_name(name), *(self.lines.at(address) or ("", 0)))
        return None

    @cached_property
    def lines(self) -> LineTable:
        return LineTable(self.parsed())


def read_image(path: Path) -> Image:
    """Equal files at one path give the same object."""
    try:
        return _image(path, read_bytes(path, FIRMWARE_FILE))
    except InputError as error:
        raise InputError(f"cannot read the firmware {error.cause}", error.hint) from None
    except (ELFError, struct.error, ValueError) as error:
        hint = "Name an image that `tflm-hil build` made."
        raise InputError(f"{path} is not a firmware ELF: {error}", hint) from error


@lru_cache(maxsize=16)
def _image(path: Path, data: bytes) -> Image:
    return Image(path, data, **cache.remembered(partial(_contents, data), "image", data))


def _contents(data: bytes) -> dict[str, Any]:
    elf = _parse(data)
    loads = [part for part in elf.iter_segments("PT_LOAD") if part["p_filesz"]]
    if not loads or any(len(part.data()) != part["p_filesz"] for part in loads):
        raise ELFError("it has nothing to load, or is cut short")
    notes = (note for part in elf.iter_sections("SHT_NOTE") for note in part.iter_notes())
    build_ids = [note["n_desc"] for note in notes if note["n_type"] == "NT_GNU_BUILD_ID"]
    segments = (
        Segment(part["p_paddr"], part.data(), part["p_vaddr"], part["p_flags"] == _READ_WRITE)
        for part in loads
    )
    return {
        "build_id": bytes.fromhex(build_ids[0]) if build_ids else b"",
        "compiler": "; ".join(filter(None, _text(elf, ".comment").split("\0"))),
        "source_digest": _text(elf, DIGEST_SECTION),
        "machine": elf["e_machine"],
        "entry": elf["e_entry"],
        "segments": tuple(sorted(segments, key=lambda segment: segment.address)),
        "symbol_table": tuple(read_symbols(elf)),
        **_attributes(elf),
    }


def _attributes(elf: Any) -> dict[str, Any]:
    section, found, has_helium = elf.get_section_by_name(".ARM.attributes"), {}, None
    # Tags that pyelftools does not know come after the architecture's, and may hide Helium's.
    with contextlib.suppress(ELFError):
        for vendor in section.iter_subsections("aeabi") if section else ():
            for scope in vendor.iter_subsubsections():
                for attribute in scope.iter_attributes():
                    found[attribute.tag] = attribute.value
        has_helium = False if section else None
    return {
        "cpu_arch": found.get("TAG_CPU_ARCH", 0),
        "uses_fpu": bool(found.get("TAG_FP_ARCH")),
        "has_helium": bool(found.get("TAG_MVE_ARCH")) or has_helium,
    }


def _parse(data: bytes) -> Any:
    from elftools.elf.elffile import ELFFile

    return ELFFile(io.BytesIO(data))


def _text(elf: Any, section_name: str) -> str:
    section = elf.get_section_by_name(section_name)
    return str(section.data().decode(errors="replace")) if section else ""
