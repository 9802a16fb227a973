"""The code of an image by address: its bytes, its functions and its architecture."""

import bisect
import contextlib
import functools
import io
import itertools
import struct
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from harness.core import cache
from harness.toolchain.symbol_names import readable_name

_SYMBOL = struct.Struct("<3IBxH")
_STT_FUNC, _STT_FILE = 2, 4
_READ_WRITE = 6
_ARCHITECTURES = {10: "v7-M", 11: "v6-M", 12: "v6-M", 13: "v7E-M", 17: "v8-M", 21: "v8.1-M"}


@dataclass(frozen=True)
class Function:
    start: int
    end: int
    symbol: str
    file: str = ""
    """Where several files have a function of this name, as TFLM's kernels have `Eval`."""

    @functools.cached_property
    def name(self) -> str:
        """Without a C++ name's types, or the suffix of a copy such as `.constprop.0`."""
        name = readable_name(self.symbol.partition(".")[0] or self.symbol)
        return f"{name} ({self.file})" if self.file else name


class Program:
    """`memory` maps the address at which code runs to its bytes."""

    def __init__(self, memory: Mapping[int, bytes], functions: Sequence[Function] = ()) -> None:
        self._memory = memory
        self.functions = sorted(functions, key=lambda function: (function.start, function.end))
        self._starts = [function.start for function in self.functions]

    @functools.cached_property
    def digest(self) -> bytes:
        """Of the code and of the functions' names and places."""
        described = [*self._memory], [(f.start, f.end, f.symbol, f.file) for f in self.functions]
        return cache.digest(repr(described), *self._memory.values())

    def read(self, start: int, end: int) -> bytes:
        """Less than was asked for, where the image holds no such bytes."""
        for base, data in self._memory.items():
            if base <= start < base + len(data):
                return data[start - base : end - base]
        return b""

    def function_at(self, address: int) -> Function:
        """Functions written in assembly often have no size, so the nearest start decides."""
        index = bisect.bisect_right(self._starts, address)
        return self.functions[index - 1] if index else Function(0, 0, "(no symbol)")

    def find(self, symbol: str) -> Function | None:
        return next((function for function in self.functions if function.symbol == symbol), None)


class ElfProgram(Program):
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.elf: Any = ELFFile(io.BytesIO(data))
        self.is_arm: bool = self.elf["e_machine"] == "EM_ARM"
        loads = [part for part in self.elf.iter_segments("PT_LOAD") if part["p_filesz"]]
        symbols = list(_symbols(self.elf)) if self.is_arm else []
        super().__init__(
            {part["p_vaddr"]: part.data() for part in loads}, list(_functions(symbols))
        )
        attributes = _attributes(self.elf)
        self.architecture = _ARCHITECTURES.get(attributes.get("TAG_CPU_ARCH", 0))
        """Such as "v7E-M", if the image says."""
        self.uses_fpu = bool(attributes.get("TAG_FP_ARCH"))
        code = [p for p in loads if p["p_vaddr"] == p["p_paddr"] and p["p_flags"] != _READ_WRITE]
        first = min((part["p_vaddr"] for part in code), default=0)
        self.flash = range(first, max((p["p_vaddr"] + p["p_filesz"] for p in code), default=0))
        """The code and constants that are used where they were programmed."""
        self._mapping = sorted(
            (s.address, s.name[:2]) for s in symbols if s.name[:2] in ("$t", "$d")
        )

    def code_ranges(self, function: Function) -> Iterator[tuple[int, int]]:
        """A function less its literal pools and jump tables."""
        low = bisect.bisect_right(self._mapping, (function.start, "$z"))
        high = bisect.bisect_left(self._mapping, (function.end, ""))
        marks = [(function.start, "$t"), *self._mapping[low:high], (function.end, "")]
        for (start, kind), (end, _) in itertools.pairwise(marks):
            if kind == "$t":
                yield start, end


class _Symbol(NamedTuple):
    name: str
    address: int
    size: int
    kind: int
    file: str
    """Of a local one."""


def _symbols(elf: Any) -> Iterator[_Symbol]:
    # Entry by entry, pyelftools takes longer over TFLM's symbols than QEMU does over a model.
    if table := elf.get_section_by_name(".symtab"):
        names, file = table.stringtable.data(), ""
        for at, address, size, info, section in _SYMBOL.iter_unpack(table.data()):
            name, kind = names[at : names.index(0, at)].decode(errors="replace"), info & 0xF
            if kind == _STT_FILE:
                file = name
            elif section:
                yield _Symbol(name, address, size, kind, "" if info >> 4 else file)


def _functions(symbols: Sequence[_Symbol]) -> Iterator[Function]:
    functions = [symbol for symbol in symbols if symbol.kind == _STT_FUNC]
    uses = Counter(symbol.name for symbol in functions)
    for name, address, size, _, file in functions:
        yield Function(address & ~1, (address & ~1) + size, name, file if uses[name] > 1 else "")


def _attributes(elf: Any) -> dict[str, Any]:
    section, found = elf.get_section_by_name(".ARM.attributes"), {}
    # Tags that pyelftools does not know come after those that matter here.
    with contextlib.suppress(ELFError):
        for vendor in section.iter_subsections("aeabi") if section else ():
            for scope in vendor.iter_subsubsections():
                for attribute in scope.iter_attributes():
                    found[attribute.tag] = attribute.value
    return found


def read_program(path: Path) -> ElfProgram:
    """Of a file that `read_image` has accepted. Equal files give the same object."""
    return _program(path.absolute(), path.read_bytes())


_program = functools.lru_cache(maxsize=16)(ElfProgram)
