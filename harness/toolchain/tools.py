"""Find and run the programs that a build needs."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from harness.core.errors import InputError
from harness.toolchain.arch.base import InstructionSet
from harness.toolchain.arch.cortex_m import CORTEX_M


@dataclass(frozen=True)
class Tools:
    cmake: Path
    generator: str
    gcc: Path
    arch: InstructionSet = field(repr=False)

    @property
    def prefix(self) -> str:
        return (self.gcc.parent / self.gcc.stem.removesuffix("gcc")).as_posix()

    def program(self, name: str) -> str:
        """One of the compiler's own toolchain, such as `objcopy`."""
        return f"{self.prefix}{name}{self.gcc.suffix}"


def install_advice(arch: InstructionSet) -> str:
    return f"Install the tools: {arch.install.get(sys.platform, arch.install['linux'])}"


def find_tools(arch: InstructionSet = CORTEX_M) -> Tools:
    """The build tools on PATH, or one error that names all that are missing."""
    compilers = [f"{prefix}gcc" for prefix in arch.tool_prefixes]
    gcc = next(filter(None, map(shutil.which, compilers)), None)
    cmake, ninja, make = map(shutil.which, ("cmake", "ninja", "make"))
    if gcc and cmake and (ninja or make):
        return Tools(Path(cmake), "Ninja" if ninja else "Unix Makefiles", Path(gcc), arch)
    found = {compilers[0]: gcc, "cmake": cmake, "ninja (or make)": ninja or make}
    missing = ", ".join(name for name, path in found.items() if not path)
    raise InputError(f"cannot build firmware; not on PATH: {missing}", install_advice(arch))


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a tool to its end. Both of its streams arrive in `stdout`, in English."""
    # An outer make's job server is not ours to join.
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    try:
        return subprocess.run(
            command,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment | {"LC_ALL": "C"},
            check=False,
        )
    except OSError as error:
        raise InputError(
            f"cannot run {command[0]}: {error.strerror}", "Install it again."
        ) from error
