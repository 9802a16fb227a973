"""The generic image for a pyOCD target: prebuilt for its core, and fitted to its memory map."""

import lzma
from dataclasses import replace
from pathlib import Path

from harness.backends.pyocd.families import Family, find_family
from harness.backends.pyocd.generic.memory import UnsupportedChip, choose_memory
from harness.backends.pyocd.targets import Cpu, TargetInfo, describe_target
from harness.boards.kinds import PyocdBoard
from harness.core import atomic
from harness.core.errors import InputError
from harness.toolchain.failures import DoesNotFit
from harness.toolchain.fit import fit_image
from harness.toolchain.generic import CHIP as CHIP
from harness.toolchain.generic import ChipLayout, generic_port, prebuilt_file
from harness.toolchain.recipe import Recipe
from harness.toolchain.workspace import workspace


def generic_recipe(board: PyocdBoard) -> Recipe:
    """For `build`, which compiles for the chip's very core."""
    cpu, layout = describe_chip(board)
    return generic_port(cpu.name + cpu.extensions, cpu.fpu, layout)


def generic_image(board: PyocdBoard) -> Path:
    """The image with the built-in engine. It needs no compiler."""
    cpu, layout = describe_chip(board)
    prebuilt = prebuilt_file(prebuilt_core(cpu))
    try:
        image = fit_image(lzma.decompress(prebuilt.read_bytes()), layout)
    except DoesNotFit as error:
        raise InputError(
            f"the built-in engine does not fit {board.target}: {error.cause}",
            f"Link fewer operators: `tflm-hil build -b {board.name}.yaml --tflm DIR "
            "--ops-from MODEL -o FILE`, and name that file in `firmware:`.",
        ) from None
    with workspace(f"{prebuilt} {layout}") as folder:
        path = folder / f"{CHIP}.elf"
        if not path.exists() or path.read_bytes() != image:
            atomic.write_bytes(path, image)
    return path


def prebuilt_core(cpu: Cpu) -> str:
    """The image that uses the most of this core, and nothing that it lacks."""
    core = cpu.name.removeprefix("cortex-")
    if core in ("m0", "m0plus", "m1", "m23"):
        return "m0plus"
    if core == "m3":
        return core
    if core in ("m4", "m7"):
        return f"{core}f" if cpu.fpu else "m4"
    if not cpu.fpu or "+nodsp" in cpu.extensions:
        return "m33"
    return "m55f" if core in ("m55", "m85") and not cpu.extensions else "m33f"


def describe_chip(board: PyocdBoard) -> tuple[Cpu, ChipLayout]:
    target = describe_target(board)
    family = find_family(target)
    try:
        cpu = _only_cpu(target, family)
        layout = choose_memory(target, family)
    except UnsupportedChip as error:
        raise InputError(
            f"{board.name}: the generic port does not serve {target.name}: {error}",
            "Put the runner into the maker's own project with `tflm-hil init`, or write a port.",
        ) from None
    fsec_word = family.fsec_word or layout.fsec_word
    return cpu, replace(layout, on_reset=family.on_reset, fsec_word=fsec_word)


def _only_cpu(target: TargetInfo, family: Family) -> Cpu:
    if family.refusal:
        raise UnsupportedChip(family.refusal)
    if len(target.cpus) > 1:
        raise UnsupportedChip(
            f"it has {len(target.cpus)} cores, and which one boots is not known here"
        )
    if not target.cpus or target.cpus[0] is None:
        raise UnsupportedChip(
            "neither pyOCD nor a pack says that it has a Cortex-M that is known here"
        )
    return target.cpus[0]
