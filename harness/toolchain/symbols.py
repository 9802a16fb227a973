"""An image's symbol table, and the names in it as their authors wrote them."""

import itertools
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

OBJECT, FUNCTION, _FILE = 1, 2, 4
_ENTRY = struct.Struct("<3IBxH")


class Symbol(NamedTuple):
    name: str
    address: int
    """Without the Thumb bit."""
    size: int
    kind: int
    file: str
    """The source of a local one."""


def read_symbols(elf: Any) -> Iterator[Symbol]:
    """The defined ones. Entry by entry, pyelftools would take a second over an image with TFLM."""
    if elf.elfclass == 32 and (table := elf.get_section_by_name(".symtab")):
        names, file = table.stringtable.data(), ""
        for at, address, size, info, section in _ENTRY.iter_unpack(table.data()):
            name, kind = names[at : names.index(0, at)].decode(errors="replace"), info & 0xF
            if kind == _FILE:
                file = name
            elif section and name:
                start = address & ~1 if kind == FUNCTION else address
                yield Symbol(name, start, size, kind, "" if info >> 4 else file)


def readable_name(name: str) -> str:
    """`tflite::Eval` for `_ZN6tflite12_GLOBAL__N_14EvalEP...`: a C++ name without its types."""
    if not name.startswith("_Z"):
        return name
    parts, rest = [], name[2:].lstrip("NKL")
    while digits := "".join(itertools.takewhile(str.isdigit, rest)):
        end = len(digits) + int(digits)
        parts.append(rest[len(digits) : end])
        rest = rest[end:].removeprefix("L") if name.startswith("_ZN") else ""
    return "::".join(part for part in parts if not part.startswith("_GLOBAL__N")) or name
