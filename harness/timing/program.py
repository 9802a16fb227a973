"""The code of an image by address: its bytes, its functions and its architecture."""

import bisect
import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.core import cache
from harness.toolchain.elf import Image, read_image
from harness.toolchain.symbols import FUNCTION, readable_name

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
    def __init__(self, image: Image) -> None:
        self.image = image
        self.path, self.is_arm, self.uses_fpu = image.path, image.is_arm, image.uses_fpu
        memory = {each.runs_at: each.data for each in image.segments}
        super().__init__(memory, list(_functions(image)) if image.is_arm else [])
        self.architecture = _ARCHITECTURES.get(image.cpu_arch)
        """Such as "v7E-M", if the image says."""
        code = [s for s in image.segments if s.runs_at == s.address and not s.is_data]
        first = min((each.address for each in code), default=0)
        self.flash = range(first, max((s.address + len(s.data) for s in code), default=0))
        """The code and constants that are used where they were programmed."""

    @functools.cached_property
    def _mapping(self) -> list[tuple[int, str]]:
        symbols = self.image.symbol_table
        return sorted((s.address, s.name[:2]) for s in symbols if s.name[:2] in ("$t", "$d"))

    def code_ranges(self, function: Function) -> Iterator[tuple[int, int]]:
        """A function less its literal pools and jump tables."""
        low = bisect.bisect_right(self._mapping, (function.start, "$z"))
        high = bisect.bisect_left(self._mapping, (function.end, ""))
        marks = [(function.start, "$t"), *self._mapping[low:high], (function.end, "")]
        for (start, kind), (end, _) in itertools.pairwise(marks):
            if kind == "$t":
                yield start, end


def _functions(image: Image) -> Iterator[Function]:
    functions = [symbol for symbol in image.symbol_table if symbol.kind == FUNCTION]
    uses = Counter(symbol.name for symbol in functions)
    for name, address, size, _, file in functions:
        yield Function(address, address + size, name, file if uses[name] > 1 else "")


def read_program(path: Path) -> ElfProgram:
    """Equal files give the same object."""
    return _program(read_image(path.absolute()))


_program = functools.lru_cache(maxsize=16)(ElfProgram)
