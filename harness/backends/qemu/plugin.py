"""The recorder as a plugin. Rebuild the shipped one: `python -m harness.backends.qemu.plugin`."""

import functools
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.backends.recorder import SOURCES, source_digest
from harness.core import cache
from harness.core.errors import RigError

SHIPPED = SOURCES / "recorder-linux-x86_64.so"

_FLAGS = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden"]


@functools.cache
def library() -> Path:
    """The shipped library where it runs, or else one that is built at first use."""
    if (sys.platform, platform.machine()) == ("linux", "x86_64"):
        return SHIPPED
    name = f"recorder-{platform.machine()}-{source_digest()}.so"
    if not (path := cache.folder() / name).is_file():
        build(path)
    return path


def build(path: Path, *flags: str) -> None:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    # QEMU itself holds the functions that the library calls.
    linking = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-s"]
    digest = f'-DSOURCE_DIGEST="{source_digest()}"'
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            built = Path(folder, path.name)
            command = [*compiler, *_FLAGS, *flags, *linking, digest, "qemu.c", "-o", str(built)]
            subprocess.run(command, cwd=SOURCES, capture_output=True, text=True, check=True)
            built.replace(path)
    except (OSError, subprocess.CalledProcessError) as error:
        words = getattr(error, "stderr", "").strip() or error
        raise RigError(
            f"the QEMU plugin could not be built: {words}", "Install a C compiler, or set CC."
        ) from error


def api_versions(qemu: str) -> list[int]:
    """The versions of the plugin interface to offer to this QEMU, the likeliest first."""
    release = tuple(int(part) for part in qemu.split()[-1].split(".")[:2] if part.isdigit())
    return [1] if release < (9,) else [2, 7] if release < (11, 1) else [7]


if __name__ == "__main__":
    build(SHIPPED, "-Werror")
