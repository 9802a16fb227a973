"""Follow references through a linked image, as a linker does when it drops unused sections.

An image holds no relocations, so references are read from its instructions and from words that
look like addresses.
"""

import bisect
import itertools
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from elftools.elf.constants import SH_FLAGS

from harness.toolchain.arch.addresses import FINDERS
from harness.toolchain.elf import Image
from harness.toolchain.symbols import FUNCTION, OBJECT, Symbol

_STRING = re.compile(rb"[\t\n\r -~]*\0")
_LONGEST_UNNAMED = 64


@dataclass(frozen=True, slots=True)
class Part:
    """A function, an object, or a constant without a name, such as a string."""

    start: int
    end: int
    name: str = ""
    is_code: bool = False


@dataclass(frozen=True)
class _Area:
    span: range
    data: bytes
    """Empty if it takes no flash."""
    is_ram: bool


class Linkage:
    def __init__(self, image: Image) -> None:
        self._find = FINDERS[image.machine]
        self._areas = [
            _Area(
                range(each["sh_addr"], each["sh_addr"] + each["sh_size"]),
                b"" if each["sh_type"] == "SHT_NOBITS" else each.data(),
                bool(each["sh_flags"] & SH_FLAGS.SHF_WRITE)
                and not each["sh_flags"] & SH_FLAGS.SHF_EXECINSTR,
            )
            for each in image.parsed().iter_sections()
            if each["sh_flags"] & SH_FLAGS.SHF_ALLOC
        ]
        symbols = image.symbol_table
        self._global_pointer = next((a for n, a, *_ in symbols if n == "__global_pointer$"), 0)
        # These mark where code ($t, $x) and data ($d) begin within a function.
        self._marks = sorted((a, n[1] == "d") for n, a, *_ in symbols if re.match(r"\$[dtx]", n))
        self.parts = _parts(symbols)
        self._starts = [part.start for part in self.parts]
        self._references: dict[Part, frozenset[Part]] = {}

    def reach(self, roots: Iterable[Part], stop: Callable[[Part], bool]) -> set[Part]:
        """The roots and all that they need, without what `stop` holds for or lies behind it."""
        reached = set(roots)
        pending = list(reached)
        while pending:
            new = [p for p in self.references(pending.pop()) if p not in reached and not stop(p)]
            reached.update(new)
            pending += new
        return reached

    def references(self, part: Part) -> frozenset[Part]:
        if part not in self._references:
            found = map(self.at, set(self._addresses(part)))
            self._references[part] = frozenset(filter(None, found)) - {part}
        return self._references[part]

    def flash_bytes(self, parts: Iterable[Part]) -> int:
        return _covered(p for p in parts if (area := self._area(p.start)) and area.data)

    def ram_bytes(self, parts: Iterable[Part]) -> int:
        return _covered(p for p in parts if (area := self._area(p.start)) and area.is_ram)

    def at(self, address: int) -> Part | None:
        """What a reference to this address means, if anything."""
        place = bisect.bisect_right(self._starts, address)
        if place and address < (part := self.parts[place - 1]).end:
            # A number that happens to lie within a function is no reference to it.
            return part if not part.is_code or address - part.start < 2 else None
        area = self._area(address)
        if area is None or area.is_ram or not area.data:
            return None
        if string := _STRING.match(area.data, address - area.span.start):
            return Part(address, address + len(string[0]))
        following = self._starts[place] if place < len(self._starts) else area.span.stop
        return Part(address, min(following, address + _LONGEST_UNNAMED))

    def read(self, part: Part) -> bytes:
        area = self._area(part.start)
        return area.data[part.start - area.span.start : part.end - area.span.start] if area else b""

    def words(self, part: Part) -> list[int]:
        data = self.read(part)[-part.start % 4 :]
        return list(struct.unpack_from(f"<{len(data) // 4}I", data))

    def _area(self, address: int) -> _Area | None:
        return next((area for area in self._areas if address in area.span), None)

    def _addresses(self, part: Part) -> Iterator[int]:
        if not part.is_code:
            words = self.words(part) if part.name else []
            # A table of numbers has a few that look like addresses, and a table of pointers more.
            inside = [word for word in words if self._area(word) and word > 0xFF]
            yield from inside if 4 * len(inside) >= sum(word > 0xFF for word in words) else ()
            return
        first, last = (bisect.bisect_left(self._marks, (a,)) for a in (part.start, part.end))
        marks = [(part.start, False), *self._marks[first:last], (part.end, False)]
        for (start, is_data), (end, _) in itertools.pairwise(marks):
            piece = Part(start, end)
            if is_data:
                yield from self.words(piece)
            else:
                yield from self._find(self.read(piece), start, self._global_pointer)


def _parts(symbols: Sequence[Symbol]) -> list[Part]:
    """One for each address. A function in assembly may state no size, and runs to the next."""
    sized: dict[int, Part] = {}
    for name, start, size, kind, _ in sorted(symbols, key=lambda symbol: symbol.size):
        if kind == FUNCTION or (kind == OBJECT and size):
            sized[start] = Part(start, start + size, name, kind == FUNCTION)
    parts = [sized[start] for start in sorted(sized)]
    return [
        Part(part.start, following.start, part.name, True) if part.start == part.end else part
        for part, following in zip(parts, [*parts[1:], *parts[-1:]], strict=True)
    ]


def _covered(parts: Iterable[Part]) -> int:
    """Strings that end alike share their bytes."""
    total = reached = 0
    for part in sorted(parts, key=lambda part: part.start):
        total += max(0, part.end - max(part.start, reached))
        reached = max(reached, part.end)
    return total
