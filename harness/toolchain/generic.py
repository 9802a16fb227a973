"""The generic port. All that is particular to a chip is in its linker script."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from harness.core import shipped
from harness.toolchain.recipe import Recipe

CHIP = "generic"
"""What the image calls its chip in the greeting."""
FSEC = 0x40C
"""The one word of the header that a family may need: on a Kinetis, erased would mean locked."""

_PORT = shipped.FIRMWARE / "ports" / "cortex-m" / CHIP
_KIB = 1024
# From so much RAM on: the stack for the built-in engine, and the chunk size.
_SIZES = {96 * _KIB: (8 * _KIB, 2 * _KIB), 32 * _KIB: (4 * _KIB, _KIB), 0: (2 * _KIB, 256)}

PREBUILT_CORES = {
    "m0plus": ("cortex-m0plus", ""),
    "m3": ("cortex-m3", ""),
    "m4": ("cortex-m4", ""),
    "m4f": ("cortex-m4", "fpv4-sp-d16"),
    "m7f": ("cortex-m7", "fpv5-sp-d16"),
    "m33": ("cortex-m33+nodsp", ""),
    "m33f": ("cortex-m33", "fpv5-sp-d16"),
    "m55f": ("cortex-m55", "auto"),
}
"""GCC's -mcpu and -mfpu, by the name of the image."""


@dataclass(frozen=True)
class ChipLayout:
    flash: range
    """For the image, and after it the model slot."""
    sector_bytes: int
    """The size of the largest erase sector in that flash."""
    ram: range
    """For the stack and static data."""
    pool: range | None = None
    """For the model and the arena. With None, they get what is left of `ram`."""
    on_reset: str = ""
    """A function of families.c."""
    fsec_word: int = 0xFFFF_FFFF

    @property
    def stack_and_chunk_bytes(self) -> tuple[int, int]:
        return next(sizes for least, sizes in _SIZES.items() if len(self.ram) >= least)


PREBUILT_LAYOUT = ChipLayout(range(0x0800_0000, 0x0810_0000), _KIB, range(0x2000_0000, 0x2010_0000))
"""Clear of address 0, which stands for code that the linker has dropped."""


def prebuilt_file(core: str) -> Path:
    return shipped.FIRMWARE / "prebuilt" / f"{CHIP}-{core}.elf.xz"


def generic_port(cpu: str, fpu: str, layout: ChipLayout, kept: str = "") -> Recipe:
    """`kept` names functions to link though nothing calls them."""
    stack, chunk = layout.stack_and_chunk_bytes
    extras = [f"EXTERN({names})" for names in (kept, layout.on_reset) if names]
    if layout.on_reset:
        extras.append(f"cortex_m_early_init = {layout.on_reset};")
    if pool := layout.pool:
        extras += [f"hil_pool_start = {pool.start:#x};", f"hil_pool_end = {pool.stop:#x};"]
    script = Template((_PORT / "memory.ld.in").read_text(encoding="utf-8")).substitute(
        flash=f"ORIGIN = {layout.flash.start:#x}, LENGTH = {len(layout.flash):#x}",
        ram=f"ORIGIN = {layout.ram.start:#x}, LENGTH = {len(layout.ram):#x}",
        sector=hex(layout.sector_bytes),
        stack=stack,
        tflm_stack=2 * stack,
        chunk=chunk,
        fsec=hex(FSEC),
        fsec_word=hex(layout.fsec_word),
        extras="\n".join(extras),
    )
    float_abi = "hard" if fpu else "soft"
    generated = {"memory.ld": script}
    return Recipe(CHIP, port=_PORT, cpu=cpu, fpu=fpu, float_abi=float_abi, generated=generated)


def prebuilt_recipe(core: str, layout: ChipLayout = PREBUILT_LAYOUT) -> Recipe:
    """It holds the start-up code of every family, and the relocations that `fit_image` needs."""
    families = (_PORT / "families.c").read_text(encoding="utf-8")
    kept = " ".join(re.findall(r"^void (\w+)\(void\)", families, re.MULTILINE))
    return replace(generic_port(*PREBUILT_CORES[core], layout, kept), keeps_relocations=True)
