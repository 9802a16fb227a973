"""What goes into one firmware image."""

import functools
import hashlib
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.core.errors import InputError
from harness.core.shipped import FIRMWARE
from harness.toolchain.arch.base import InstructionSet
from harness.toolchain.arch.known import INSTRUCTION_SETS

# How a port.cmake, a C file and a linker script each name another file.
_MENTIONS = re.compile(
    r'\$\{(?:CMAKE_CURRENT_LIST_DIR|HIL_PORTS)\}/([^\s")]+)'
    r'|^\s*#\s*include\s*["<]([^">]+)|^\s*INCLUDE\s+"?([^\s";]+)',
    re.MULTILINE,
)
_TFLM_HEADER = re.compile(r"HIL_TFLM\(([\w/.]+)\)")
"""The macro by which the adapter includes a header of tensorflow/lite."""


@dataclass(frozen=True)
class Recipe:
    """By default: the built-in engine on one chip, from the shipped firmware tree."""

    chip: str
    firmware: Path = FIRMWARE
    engine: Path | None = None  # a folder; every .c and .cc in it is compiled
    sources: tuple[Path, ...] = ()
    source_options: tuple[str, ...] = ()  # for the compiler, on `sources` alone
    includes: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    engine_sources: tuple[Path, ...] = ()  # optional parts of the engine
    system_includes: tuple[Path, ...] = ()
    libraries: tuple[Path, ...] = ()
    options: tuple[str, ...] = ()  # for the compiler and the linker
    link_options: tuple[str, ...] = ()
    float_abi: str = ""  # in place of the port's
    generated: Mapping[str, str] = field(default_factory=dict)  # name -> text; a .c is compiled
    aliases: Mapping[str, Path] = field(default_factory=dict)  # name in an #include -> folder
    port: Path | None = None  # a folder with a port.cmake, in place of ports/<chip>
    cpu: str = ""  # in place of the port's,
    fpu: str = ""  # and then this too
    keeps_relocations: bool = False  # so that the image can be moved to other addresses

    @property
    def port_folder(self) -> Path:
        return (self.port or self.firmware / "ports" / self.chip).resolve()

    @property
    def engine_folder(self) -> Path:
        return (self.engine or self.firmware / "engines" / "builtin").resolve()

    @property
    def with_kernels(self) -> bool:
        return self.engine_folder.name == "builtin"


@dataclass(frozen=True)
class ChipPort:
    """What a `port.cmake` says about its chip."""

    chip: str
    arch: InstructionSet
    cpu: str
    fpu: str
    float_abi: str


def chips(firmware: Path = FIRMWARE) -> list[str]:
    return sorted(path.parent.name for path in firmware.glob("ports/*/port.cmake"))


def read_port(recipe: Recipe) -> ChipPort:
    chip, shipped = recipe.chip, chips(recipe.firmware)
    if recipe.port is None and chip not in shipped:
        raise InputError(f"there is no port for the chip {chip!r}", f"Chips: {', '.join(shipped)}.")
    text = (recipe.port_folder / "port.cmake").read_text(encoding="utf-8")
    values = dict(re.findall(r'^\s*set\(\s*(\w+)\s*"?([^\s")]*)', text, re.MULTILINE))
    if (arch := INSTRUCTION_SETS.get(values.get("HIL_ARCH", "cortex-m"))) is None:
        raise InputError(
            f"the port for {chip} has the unknown HIL_ARCH {values['HIL_ARCH']!r}",
            f"Set it to {' or '.join(INSTRUCTION_SETS)}.",
        )
    cpu, fpu, float_abi = (values.get(f"HIL_{name}", "") for name in ("CPU", "FPU", "FLOAT_ABI"))
    if recipe.cpu:
        cpu, fpu, float_abi = recipe.cpu, recipe.fpu, recipe.float_abi or float_abi
    return ChipPort(chip, arch, cpu, fpu, float_abi)


def source_files(recipe: Recipe) -> list[Path]:
    """The files that the image is made from, and no others. It needs no compiler."""
    tree, engine = recipe.firmware.resolve(), recipe.engine_folder
    port, arch = recipe.port_folder, read_port(recipe).arch.name
    search = [tree / "runner", tree / "ports" / arch, port, tree / "kernels", engine]
    search += [*recipe.includes, *recipe.system_includes, tree / "ports"]

    @functools.cache
    def on_search_path(name: str) -> list[Path]:
        places = [folder / name for folder in search]
        places += (to / name.removeprefix(f"{alias}/") for alias, to in recipe.aliases.items())
        return list(itertools.islice(filter(Path.exists, places), 1))

    found = {tree / "CMakeLists.txt", *tree.glob("cmake/*.cmake"), *tree.glob(f"cmake/{arch}/*")}
    waiting = [port / "port.cmake", *tree.glob("runner/*.c"), *engine.glob("*.c")]
    waiting += [*engine.glob("*.cc"), *engine.glob("ops/*.c")]
    waiting += [*recipe.engine_sources, *recipe.sources]
    if recipe.with_kernels:
        waiting += tree.glob("kernels/**/*.c")
    while waiting:
        path = waiting.pop().resolve()
        if path.is_dir():
            waiting += (child for child in path.iterdir() if child.is_file())
        elif path not in found:
            found.add(path)
            for name in _included_names(path):
                beside = path.parent / name
                waiting += [beside] if beside.exists() else on_search_path(name)
    return sorted(found)


def _included_names(path: Path) -> set[str]:
    text = path.read_text(encoding="utf-8", errors="replace")
    text = _TFLM_HEADER.sub(r"<tensorflow/lite/\1>", text)
    return {"".join(groups) for groups in _MENTIONS.findall(text)}


def source_digest(recipe: Recipe, files: Sequence[Path] = ()) -> str:
    """Changes with the name or the contents of any source, and not with where the tree lies."""
    tree = recipe.firmware.resolve()
    lines = sorted(
        f"{path.relative_to(tree).as_posix() if path.is_relative_to(tree) else path.name} "
        f"{file_digest(path)}\n"
        for path in files or source_files(recipe)
    )
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
