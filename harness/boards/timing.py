"""What instructions cost on a core, and how a chip's flash slows it. Both are YAML."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from harness.core import shipped
from harness.core.errors import InputError
from harness.core.fields import Fraction, Hertz, Keys, OneOrMore, Size, Text, lower, relative_to
from harness.core.names import quote, suggest
from harness.core.yaml import loader
from harness.core.yaml.loader import is_file_name

Architecture: TypeAlias = Literal["v6-M", "v7-M", "v7E-M", "v8-M", "v8.1-M"]
ARCHITECTURES: tuple[str, ...] = get_args(Architecture)
"""Each runs the code of those before it."""

InstructionKind: TypeAlias = Literal[
    "add", "logic", "shifted", "bit_field", "extend_add", "simd",
    "multiply", "multiply_add", "long_multiply", "long_multiply_add", "divide",
    "load", "load_narrow", "load_double", "load_multiple",
    "store", "store_indexed", "store_double", "store_multiple",
    "branch", "call", "branch_indirect", "table_branch", "it", "nop", "system",
    "float_move", "float_move_pair", "float_add", "float_multiply", "float_multiply_add",
    "float_divide", "float_load", "float_store", "float_load_multiple", "float_store_multiple",
    "double_add", "double_multiply", "double_multiply_add", "double_divide",
    "loop_start", "loop_end", "long_shift", "vector_move", "vector_integer", "vector_multiply",
    "vector_float", "vector_load", "vector_store", "vector_gather",
]  # fmt: skip
OperandRole: TypeAlias = Literal[
    "operand", "address", "shifted", "factor", "accumulator", "stored", "condition"
]

_FOLDER = shipped.BOARDS / "timing"
_Small: TypeAlias = Annotated[int, Field(ge=0, le=1000)]


def located(name: str, folder: Path = Path()) -> str:
    """A name, or a path that holds in any folder."""
    return (
        str(relative_to(folder, name).absolute())
        if is_file_name(name)
        else name.lower().replace("+", "plus")
    )


def _located(name: str, info: ValidationInfo) -> str:
    return located(name, (info.context or {}).get("folder", Path()))


NameOrPath: TypeAlias = Annotated[Text, AfterValidator(_located)]


class Price(Keys):
    cycles: _Small = 1
    """Until the next instruction can start."""
    per_word: Annotated[float, Field(ge=0, le=1000)] = 0
    """More for each word of a register list, rounded up."""
    taken: _Small = 0
    """More if it jumps."""
    latency: _Small | None = None
    """Until its result can be used. By default, its cycles."""
    latency_to: Mapping[OperandRole, _Small] = {}
    """The same, where it depends on the use."""
    units: OneOrMore[str] = ()
    """Parts of the core that serve one instruction at a time."""
    busy: _Small = 1
    """For how many cycles it holds them."""
    blocks: Mapping[InstructionKind, _Small] = {}
    """Other kinds that cannot start until so many cycles after this does."""


class Overlap(Keys):
    """The second instruction can start in the last cycle of the first."""

    first: OneOrMore[InstructionKind] | None = None
    """By default any."""
    second: OneOrMore[InstructionKind] | None = None
    narrow: Literal["first", "both"] | None = None
    """Which must be 16 bits wide."""


class CoreTable(Keys):
    """The prices of a core's instructions, from memory without wait states."""

    name: Text
    source: Text
    """Where the prices come from."""
    architecture: Architecture
    error: Fraction | None = None
    """The most by which measurements of silicon differed from the estimate, as a share of it."""
    error_without_memory: Fraction | None = None
    """The most by which they were above an estimate that left out the chip's wait states."""
    prices: Mapping[InstructionKind, Price]
    overlaps: tuple[Overlap, ...] = ()
    single_issue: tuple[InstructionKind, ...] = ()
    """These overlap with nothing."""
    unaligned_target: _Small = 0
    """More for a jump to a 32-bit instruction that is not aligned to a word."""
    unaligned_stall: _Small = 0
    """More for an instruction of several cycles that three unaligned 32-bit instructions follow."""
    mixed_loads: _Small = 0
    """More for two loads in a row, if one is from flash and the other from RAM."""
    misprediction: _Small = 0
    """What a wrong guess costs, on a core that predicts branches."""


class FlashCache(Keys):
    """The least recently used line makes room."""

    size: Annotated[Size, Field(le=1 << 20)]
    """In bytes, such as 8 KiB."""
    ways: Annotated[int, Field(ge=1, le=256)] | None = None
    """By default any line can lie anywhere."""


class FlashAccess(Keys):
    wait_states: _Small | Annotated[Mapping[Hertz, _Small], Field(min_length=1)]
    """In cycles of the core: one number, or one for each highest clock."""
    line: Annotated[Size, Field(ge=4, le=256)]
    """The bytes that one read brings."""
    prefetch: bool = False
    """Whether the next line of code is read while this one runs."""
    caches_prefetched: bool = True
    """If not, the cache for code takes only the targets of jumps."""
    code_cache: FlashCache | None = None
    """Without one, the last line that was read is kept."""
    data_cache: FlashCache | Annotated[Literal["shared"], BeforeValidator(lower)] | None = None
    """The same for constants, or `shared` if they go through the cache for code."""
    error: Fraction = 1.0
    """How many more cycles silicon may lose to flash. It widens the range of an estimate."""
    reported_slowdown: Fraction = 0.0
    """The most by which whole runs from this flash were slower than estimated. So does this."""

    @model_validator(mode="after")
    def _holds_whole_lines(self) -> Self:
        for cache in (self.code_cache, self.data_cache):
            if isinstance(cache, FlashCache) and cache.size % (self.line * (cache.ways or 1)):
                raise ValueError(
                    f"a cache of {cache.size} bytes holds no whole number of lines in each way\n"
                    "Make `size` a multiple of `line` times `ways`."
                )
        return self

    def wait_states_at(self, clock: int) -> int:
        if isinstance(steps := self.wait_states, int):
            return steps
        return steps[min(top for top in steps if top >= clock)]


class Timing(Keys):
    """A chip, as far as it decides how long code takes. RAM has no wait states."""

    name: Text
    """By default the file's."""
    source: str = ""
    """Where the figures come from."""
    core: NameOrPath
    """A shipped core such as cortex-m4, or the YAML file of another."""
    fpu: Annotated[Literal["none", "single", "double"], BeforeValidator(lower)] | None = None
    """By default the best that the core can have."""
    clock: Hertz | None = None
    """The highest clock, which is also the default."""
    flash: Size | None = None
    """How much the chip has."""
    ram: Size | None = None
    """How much the chip has, in all."""
    contiguous_ram: Size | None = None
    """The largest piece of it, which must hold the arena. By default all."""
    flash_access: FlashAccess | None = None
    """Without it, flash is taken to be as fast as RAM, and the range of an estimate widens."""

    @model_validator(mode="after")
    def _has_a_clock_for_its_flash(self) -> Self:
        if self.flash_access and not self.clock:
            raise ValueError("`flash_access` needs `clock`\nAdd it, such as `clock: 80 MHz`.")
        steps = self.flash_access.wait_states if self.flash_access else 0
        if self.clock and not isinstance(steps, int) and max(steps) < self.clock:
            raise ValueError(
                f"there are no wait states for {self.clock / 1e6:g} MHz\nAdd them to `wait_states`."
            )
        return self


def _shipped(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def chip_names() -> list[str]:
    return list(_shipped(_FOLDER))


def timing_names() -> list[str]:
    """The shipped chips, then the bare cores."""
    return [*chip_names(), *_shipped(_FOLDER / "cores")]


def find_timing(name: str) -> Timing:
    """A shipped chip, a bare core with no flash and no clock, or a chip's YAML file."""
    name = name if is_file_name(name) else located(name)
    if name.lower() in _shipped(_FOLDER / "cores"):
        return Timing(name=name.lower(), core=name)
    path = Path(name) if is_file_name(name) else _shipped(_FOLDER).get(name.lower())
    if path is None:
        raise InputError(
            f"unknown timing {quote(name)}",
            f"{suggest(name, timing_names())}\n`tflm-hil estimate MODEL` lists the chips. For "
            "another chip, give its core, such as cortex-m4, or a timing file of your own.",
        )
    entry = loader.load(path, "core: cortex-m4")
    entry.setdefault("name", path.stem)
    timing = loader.validate(Timing, entry)
    core, cores = timing.core, _shipped(_FOLDER / "cores")
    if not is_file_name(core) and core not in cores:
        raise entry.at("core").error(f"unknown core {quote(core)}", suggest(core, cores))
    return timing


def find_core(name: str) -> CoreTable:
    """The core that a `Timing` names."""
    return _read_core(Path(name)) if is_file_name(name) else _shipped_core(name)


@functools.cache
def _shipped_core(name: str) -> CoreTable:
    return _read_core(_FOLDER / "cores" / f"{name}.yaml")


def _read_core(path: Path) -> CoreTable:
    return loader.validate(CoreTable, loader.load(path, "name: Cortex-M4"))
