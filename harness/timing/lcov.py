"""An image's executed runs as an LCOV tracefile."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness.core import atomic
from harness.timing import thumb
from harness.timing.program import ElfProgram
from harness.timing.sources import SourceFinder

_TOOLCHAIN = re.compile(r"(^|/)(toolchain|newlib|libgcc|libstdc\+\+-v3|arm-none-eabi)/")


@dataclass
class _Source:
    lines: Counter[int] = field(default_factory=Counter)
    functions: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The first line of each, and its calls."""
    branches: list[tuple[int, int, int, int]] = field(default_factory=list)
    """Line, address, and how often it was reached and taken."""

    def record(self, path: Path) -> Iterator[str]:
        yield from ("TN:", f"SF:{path}")
        yield from (f"FN:{line},{name}" for name, (line, _) in self.functions.items())
        yield from (f"FNDA:{calls},{name}" for name, (_, calls) in self.functions.items())
        yield f"FNF:{len(self.functions)}"
        yield f"FNH:{sum(calls > 0 for _, calls in self.functions.values())}"
        ways_hit = 0
        for line, address, reached, taken in sorted(self.branches):
            # The address names the branch, so that two images' branches are never added up.
            for way, times in enumerate((taken, reached - taken)):
                # genhtml takes `-` only on a line that never ran.
                yield f"BRDA:{line},{address},{way},{times if self.lines[line] else '-'}"
                ways_hit += times > 0
        yield from (f"BRF:{2 * len(self.branches)}", f"BRH:{ways_hit}")
        yield from (f"DA:{line},{times}" for line, times in sorted(self.lines.items()))
        yield f"LF:{len(self.lines)}"
        yield f"LH:{sum(times > 0 for times in self.lines.values())}"
        yield "end_of_record"


def tracefile(
    program: ElfProgram, runs: Mapping[tuple[int, int, int], int], path: Path
) -> tuple[str, list[str]]:
    """The text for `path`, and warnings."""
    sources, listed = _sources(program, runs)
    finder, found, lost = SourceFinder(program.path, sources), [], []
    for name, source in sorted(sources.items()):
        if name and not _TOOLCHAIN.search(name):
            if file := finder.find(name):
                found.append((file, source))
            else:
                lost.append(name)
    if listed:
        listing = path.absolute().with_name(f"{path.name}.{program.path.stem}.functions")
        atomic.write_text(listing, "".join(f"{name}\n" for name in listed))
        found.append((listing, sources[""]))
    text = "".join(f"{line}\n" for file, source in found for line in source.record(file))
    warning = (
        f"the coverage leaves out {len(lost)} source files of {program.path.name} that were not "
        f"found, such as {', '.join(lost[:3])}; run in a folder that holds them"
    )
    return text, [warning] if lost else []


def _sources(
    program: ElfProgram, runs: Mapping[tuple[int, int, int], int]
) -> tuple[dict[str, _Source], list[str]]:
    """By file. Functions with no line table are the lines of the file "", in the listed order."""
    executed: Counter[int] = Counter()
    jumped: Counter[int] = Counter()
    entered: Counter[int] = Counter()
    for (start, end, target), times in runs.items():
        for address in range(start, end, 2):
            executed[address] += times
        jumped[end] += times
        # A loop that begins at a function's first instruction is no call.
        if program.function_at(end - 2).start != target:
            entered[target] += times

    table, listed = program.image.lines, []
    sources: defaultdict[str, _Source] = defaultdict(_Source)
    for function in {
        each.start: each for each in program.functions if each.end > each.start
    }.values():
        if not (first := table.at(function.start)):
            listed.append(function.name)
            first = ("", len(listed))
        calls = entered[function.start] or min(executed[function.start], 1)
        sources[first[0]].functions[function.symbol] = (first[1], calls)
        for start, end in program.code_ranges(function):
            for each in thumb.decode(program.read(start, end), start):
                # Padding after a jump is never reached, and takes the line before it.
                if each.mnemonic.startswith("nop"):
                    continue
                place = table.at(each.address) or first
                source, line, times = sources[place[0]], place[1], executed[each.address]
                source.lines[line] = max(source.lines[line], times)
                if each.is_choice:
                    source.branches.append(
                        (line, each.address, times, jumped[each.address + each.size])
                    )
    return sources, listed
