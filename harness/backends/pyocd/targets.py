"""What pyOCD knows of a chip before it has seen one: its maker, its core and its memory map."""

import re
from dataclasses import dataclass
from typing import Any

from pyocd.core.memory_map import MemoryMap
from pyocd.core.session import Session
from pyocd.target import TARGET, normalise_target_type_name
from pyocd.target.pack.pack_target import ManagedPacks, PackTargets
from pyocd.tools.lists import StubProbe

from harness.backends.pyocd.algorithms import prefer_default_algorithms
from harness.backends.pyocd.errors import rig_errors
from harness.backends.pyocd.probes import isolated_options
from harness.boards.kinds import PyocdBoard
from harness.core.errors import InputError
from harness.core.names import nearest


@dataclass(frozen=True)
class Cpu:
    """A core, as GCC's -mcpu and -mfpu name it."""

    name: str
    fpu: str = ""
    extensions: str = ""
    """Such as "+nodsp", for options that this chip's core was built without."""


_M4F = Cpu("cortex-m4", "fpv4-sp-d16")

# pyOCD's built-in targets do not name their core, and their SVD files often name a wrong one.
_BUILT_IN_CPUS = {
    "stm32f0|nrf51|lpc11|w7500": Cpu("cortex-m0"),
    "stm32l0|rp2040|k32l2|k[lv]|ke1[57]|kw[034]|lpc8|hc32(l|f[01]|m1)": Cpu("cortex-m0plus"),
    "stm32f1|lpc17|max32600": Cpu("cortex-m3"),
    "k20|kw24": Cpu("cortex-m4"),
    r"stm32[fl]4|nrf52|k[268]|ke18|lpc40|lpc54|max326[2-7]|m4[68]7|hc32[afm][34]": _M4F,
    "stm32f76|stm32h7": Cpu("cortex-m7", "fpv5-d16"),
    "m2[56]": Cpu("cortex-m23"),
    "lpc55|rp235": Cpu("cortex-m33", "fpv5-sp-d16"),
}
_PACK_CORE = re.compile(r"Cortex-M(0|0\+|1|3|4|7|23|33|35P|55|85)")


@dataclass(frozen=True)
class TargetInfo:
    name: str
    """In lower case, as pyOCD spells it."""
    vendor: str
    cpus: tuple[Cpu | None, ...]
    """One for each processor that is described. None stands for one that we do not know."""
    memory_map: MemoryMap
    is_trusted: bool = False
    """Whether the user vouches that erased words neither lock it nor keep it from booting."""
    has_unlock_sequence: bool = False

    @property
    def main_flash(self) -> range:
        """The flash that it boots from, with the banks that follow without a gap."""
        boot = self.memory_map.get_boot_memory()
        start = end = boot.start if boot else 0
        while (bank := self.memory_map.get_region_for_address(end)) and bank.is_flash:
            end = bank.end + 1
        return range(start, end)


def check_target(board: PyocdBoard) -> str:
    """The name of the board's target, once it is known to pyOCD and is not the generic one."""
    name: str = normalise_target_type_name(board.target)
    listed = "`target:` to a name from `pyocd list --targets`"
    if name == "cortex_m":
        raise InputError(
            f"{board.name}: the generic target cortex_m has no flash map",
            f"Set {listed}, or from the CMSIS pack in `pack:`.",
        )
    if board.pack:
        try:
            PackTargets.populate_targets_from_pack(str(board.pack))
        except Exception as error:  # Zip, XML and pyOCD errors share no base.
            raise InputError(
                f"{board.pack} cannot be read as a CMSIS pack: {error}",
                "Give `pack:` the .pack file from the chip's maker.",
            ) from error
    for from_installed_packs in (
        ManagedPacks.populate_target,
        PackTargets.populate_target_from_index,
    ):
        if name not in TARGET:
            from_installed_packs(name)
    if name not in TARGET:
        close = nearest(name, TARGET)
        raise InputError(
            f"{board.name}: pyOCD knows no target {board.target}",
            f"Install its CMSIS pack with `pyocd pack install {name}`, or give `pack:` that file. "
            + (f"The nearest known target is `{close}`." if close else f"Or set {listed}."),
        )
    if device := getattr(TARGET[name], "_pack_device", None):
        prefer_default_algorithms(device)
    return name


def describe_target(board: PyocdBoard) -> TargetInfo:
    name = check_target(board)
    with rig_errors(f"describe {name}", "Check its CMSIS pack."):
        target = Session(StubProbe(), options=isolated_options() | {"target_override": name}).target
    unlocks = False
    if device := getattr(target, "_pack_device", None):
        unlocks = any(each.name == "DebugDeviceUnlock" for each in device.sequences)
        cpus = tuple(_pack_cpu(each.attrib) for each in device._info.processors)
    else:
        cpus = (next((cpu for key, cpu in _BUILT_IN_CPUS.items() if re.match(key, name)), None),)
    return TargetInfo(name, target.vendor, cpus, target.memory_map, board.trust_target, unlocks)


def _pack_cpu(processor: dict[str, Any]) -> Cpu | None:
    core = _PACK_CORE.fullmatch(processor.get("Dcore", ""))
    if not core or processor.get("Dendian") == "Big-endian":
        return None
    number, fpu = core[1].replace("+", "plus").lower(), processor.get("Dfpu")
    has_fpu, is_double = fpu in ("1", "FPU", "SP_FPU", "DP_FPU"), fpu == "DP_FPU"
    if number in ("0", "0plus", "1", "3", "23"):
        return Cpu(f"cortex-m{number}")
    if number == "4":
        return _M4F if has_fpu else Cpu("cortex-m4")
    if number in ("55", "85"):
        # Only `auto` lets GCC use Helium's floating-point instructions.
        mve = {"FP_MVE": "", "MVE": "+nomve.fp"}.get(processor.get("Dmve", ""), "+nomve")
        # GCC knows the M85 only from version 13 on. It runs the M55's code.
        return Cpu("cortex-m55", "auto" if has_fpu else "", mve)
    has_dsp = number == "7" or processor.get("Ddsp") in ("1", "DSP")
    unit = "fpv5-d16" if is_double else "fpv5-sp-d16"
    return Cpu(f"cortex-m{number}", unit if has_fpu else "", "" if has_dsp else "+nodsp")
