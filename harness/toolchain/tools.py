"""Find and run the programs that a build needs."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.core.errors import InputError

_PREFIX = "arm-none-eabi-"
_INSTALL = {
    "linux": "sudo apt-get install cmake ninja-build gcc-arm-none-eabi libnewlib-arm-none-eabi"
    " libstdc++-arm-none-eabi-newlib",
    "darwin": "brew install cmake ninja && brew install --cask gcc-arm-embedded",
    "win32": "winget install Kitware.CMake Ninja-build.Ninja Arm.GnuArmEmbeddedToolchain",
}


@dataclass(frozen=True)
class Tools:
    cmake: Path
    generator: str
    gcc: Path

    @property
    def prefix(self) -> str:
        return (self.gcc.parent / _PREFIX).as_posix()

    def arm(self, name: str) -> str:
        """A program of the compiler's own toolchain, such as `objcopy`."""
        return f"{self.prefix}{name}{self.gcc.suffix}"


def install_advice() -> str:
    return f"Install the tools: {_INSTALL.get(sys.platform, _INSTALL['linux'])}"


def find_tools() -> Tools:
    """The build tools on PATH, or one error that names all that are missing."""
    gcc, cmake, ninja, make = map(shutil.which, (f"{_PREFIX}gcc", "cmake", "ninja", "make"))
    if gcc and cmake and (ninja or make):
        return Tools(Path(cmake), "Ninja" if ninja else "Unix Makefiles", Path(gcc))
    found = {f"{_PREFIX}gcc": gcc, "cmake": cmake, "ninja (or make)": ninja or make}
    missing = ", ".join(name for name, path in found.items() if not path)
    raise InputError(f"cannot build firmware; not on PATH: {missing}", install_advice())


def run(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a tool to its end. Both of its streams arrive in `stdout`, in English."""
    # An outer make's job server is not ours to join.
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    try:
        return subprocess.run(
            command,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment | {"LC_ALL": "C"},
            check=False,
        )
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}", install_advice()) from error
