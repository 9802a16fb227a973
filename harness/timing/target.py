"""The core, the flash and the clock that a run is priced as."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harness.boards.timing import (
    ARCHITECTURES,
    CoreTable,
    FlashAccess,
    Timing,
    find_core,
    find_timing,
)
from harness.core import cache
from harness.core.errors import InputError
from harness.core.yaml.loader import is_file_name

if TYPE_CHECKING:
    from harness.timing.program import ElfProgram

_LACKING = {"none": ("float", "double", "vector"), "single": ("double",)}
_SLOWEST_HZ = 10_000
_BOARDS = dict(zip(ARCHITECTURES, ("m0plus", "m3", "m4", "m33", "m55"), strict=True))


@dataclass(frozen=True, eq=False)
class TimingTarget:
    timing: Timing
    """A chip, or a bare core."""
    core: CoreTable
    clock_hz: int | None = None
    flash: FlashAccess | None = None
    """None where there are no wait states."""
    wait_states: int = 0

    @property
    def name(self) -> str:
        return self.timing.name

    def check_runs(self, program: "ElfProgram") -> None:
        """Raises `InputError` if the image was built for instructions that this core lacks."""
        ours, needed = self.core.architecture, program.architecture
        if not program.is_arm:
            why = "it is not Arm code"
        elif needed and ARCHITECTURES.index(needed) > ARCHITECTURES.index(ours):
            why = f"it is Arm{needed} code, and a {self.core.name} is Arm{ours}"
        elif program.uses_fpu and "float_add" not in self.core.prices:
            why = "it needs an FPU"
        else:
            return
        has_no_fpu = ours != "v6-M" and "float_add" not in self.core.prices
        board = "m3" if has_no_fpu else _BOARDS[ours]
        raise InputError(
            f"{self.name} could not run {program.path.name}: {why}",
            f"Use a board or a firmware that is built for the {self.core.name}, "
            f"such as -b qemu-{board}.",
        )


def timing_target(name: str, clock_hz: int | None = None) -> TimingTarget:
    """`name` is a chip, a bare core or a file. The clock is by default the chip's highest."""
    find = functools.partial(_target, name, clock_hz)
    return find() if is_file_name(name) else cache.remembered(find, "timing", name, str(clock_hz))


def _target(name: str, clock_hz: int | None) -> TimingTarget:
    timing = find_timing(name)
    if clock_hz and timing.clock and clock_hz > timing.clock:
        raise InputError(
            f"{timing.name} runs at up to {timing.clock / 1e6:g} MHz, not {clock_hz / 1e6:g}",
            "Give a lower clock, or describe the faster chip in a timing file.",
        )
    if (asked := clock_hz or timing.clock) and asked < _SLOWEST_HZ:
        raise InputError(
            f"no core runs at a clock of {asked} Hz", f"Give the unit too, as in {asked}MHz."
        )
    core = find_core(timing.core)
    if lacking := _LACKING.get(timing.fpu or ""):
        prices = {kind: it for kind, it in core.prices.items() if not kind.startswith(lacking)}
        core = core.model_copy(update={"prices": prices})
    clock_hz, flash = clock_hz or timing.clock, timing.flash_access
    wait_states = flash.wait_states_at(clock_hz) if flash and clock_hz else 0
    return TimingTarget(timing, core, clock_hz, flash if wait_states else None, wait_states)
