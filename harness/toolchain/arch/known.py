"""The instruction sets that there are ports for, and which one a thing belongs to."""

from pathlib import Path

from harness.core.errors import InputError
from harness.toolchain.arch.base import InstructionSet
from harness.toolchain.arch.cortex_m import CORTEX_M
from harness.toolchain.arch.riscv import RISCV, TRAP_MARK
from harness.toolchain.elf import read_image
from harness.wire.messages import Fault

INSTRUCTION_SETS = {arch.name: arch for arch in (CORTEX_M, RISCV)}


def arch_of_image(path: Path) -> InstructionSet:
    """Cortex-M for a file that is no image: `read_image` has the words for that."""
    try:
        machine = read_image(path).machine
    except InputError:
        return CORTEX_M
    matches = (arch for arch in INSTRUCTION_SETS.values() if arch.elf_machine == machine)
    return next(matches, CORTEX_M)


def arch_of_fault(fault: Fault) -> InstructionSet:
    """The report itself says, since a serial board may have no image to ask."""
    return RISCV if fault.exception & TRAP_MARK else CORTEX_M
