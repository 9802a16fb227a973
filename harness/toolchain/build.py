"""Link a firmware image, outside the source tree."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from harness.core import atomic
from harness.core.errors import InputError
from harness.toolchain.elf import DIGEST_SECTION
from harness.toolchain.failures import explain
from harness.toolchain.recipe import Recipe, read_port, source_digest, source_files
from harness.toolchain.tools import Tools, find_tools, run
from harness.toolchain.workspace import (
    has_backdated_changes,
    record_headers,
    workspace,
    write_if_changed,
)

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".s", ".S")
# The C library brings these along. Only a debugger reads them.
_UNUSED_SECTIONS = (".debug_frame", ".debug_loc", ".debug_loclists")


def build_image(recipe: Recipe, output: Path) -> Path:
    """Builds what has changed and writes the image to `output`, whole or not at all."""
    _check(recipe)
    tools = find_tools(read_port(recipe).arch)
    script = _cmake_recipe(recipe)
    compiler = run(tools.gcc, "--version").stdout
    # Another library changes nothing that is compiled, so it shares the folder.
    compiled = _cmake_recipe(replace(recipe, libraries=()))
    with workspace(f"{recipe.firmware.resolve()} {tools} {compiler} {compiled}") as folder:

        def step(*command: str | Path) -> None:
            if (done := run(*command)).returncode:
                raise explain(recipe.chip, tools, done.stdout)

        write_if_changed(folder / "recipe.cmake", script)
        for name, text in recipe.generated.items():
            write_if_changed(folder / "generated" / name, text)
        for name, target in recipe.aliases.items():
            _link_folder(folder / "generated" / name, target.resolve())
        files = source_files(recipe)
        (folder / "digest").write_text(source_digest(recipe, files), encoding="ascii")
        if has_backdated_changes(folder, files) or not (folder / "configured").exists():
            shutil.rmtree(folder / "CMakeFiles", ignore_errors=True)
            for name in ("configured", "CMakeCache.txt", "image.elf"):
                (folder / name).unlink(missing_ok=True)
            step(*_configure(tools, recipe, folder))
            (folder / "configured").touch()
        if recipe.libraries:  # whose dates say nothing of whether they are the same as last time
            (folder / "image.elf").unlink(missing_ok=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        keep_depfiles = ("--", "-d", "keepdepfile") if tools.generator == "Ninja" else ()
        try:
            step(tools.cmake, "--build", folder, "--parallel", jobs, *keep_depfiles)
        finally:
            record_headers(folder)
        # Relocations name the other two.
        unused = _UNUSED_SECTIONS[:1] if recipe.keeps_relocations else _UNUSED_SECTIONS
        step(
            tools.program("objcopy"),
            *(f"--remove-section={name}" for name in unused),
            f"--add-section={DIGEST_SECTION}={folder / 'digest'}",
            f"--compress-debug-sections={'none' if recipe.keeps_relocations else 'zlib'}",
            folder / "image.elf",
            folder / "final.elf",
        )
        atomic.write_bytes(output, (folder / "final.elf").read_bytes())
    return output


def _link_folder(link: Path, target: Path) -> None:
    if os.path.lexists(link):
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # A symbolic link takes a privilege there, and a junction none.
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target, target_is_directory=True)


def _check(recipe: Recipe) -> None:
    for source in recipe.sources:
        if not source.is_file():
            raise InputError(f"the source file {source} does not exist")
        if source.suffix not in _SOURCE_SUFFIXES:
            raise InputError(
                f"{source} is not a C, C++ or assembly source",
                f"Its name must end in {', '.join(_SOURCE_SUFFIXES)}. For a header, use --include.",
            )
    for folder in (recipe.engine_folder, *recipe.includes):
        if not folder.is_dir():
            raise InputError(f"the folder {folder} does not exist")
    for option in recipe.source_options:
        if re.search(r"[;\n]|]==]", option):
            raise InputError(f"cannot pass {option!r} to the compiler", "Write it with no ';'.")
    for define in recipe.defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(=[^;\n]*)?", define, re.ASCII):
            raise InputError(f"cannot define {define!r}", "Write NAME or NAME=VALUE, with no ';'.")


def _configure(tools: Tools, recipe: Recipe, folder: Path) -> list[str | Path]:
    return [
        *(tools.cmake, "-S", recipe.firmware.resolve(), "-B", folder, "-G", tools.generator),
        f"-DHIL_CHIP={recipe.chip}",
        f"-DHIL_PORT={recipe.port_folder.as_posix()}",
        f"-DHIL_RECIPE={(folder / 'recipe.cmake').as_posix()}",
        f"-DHIL_TOOL_PREFIX={tools.prefix}",
        f"-DHIL_TOOL_SUFFIX={tools.gcc.suffix}",
    ]


def _cmake_recipe(recipe: Recipe) -> str:
    """The variables of firmware/cmake/recipe.cmake."""
    settings: dict[str, Iterable[str | Path]] = {
        "HIL_CHIP": [recipe.chip],
        "HIL_ENGINE": [recipe.engine_folder],
        "HIL_ENGINE_SOURCES": recipe.engine_sources,
        "HIL_WITH_KERNELS": ["ON" if recipe.with_kernels else "OFF"],
        "HIL_SOURCES": recipe.sources,
        "HIL_SOURCE_OPTIONS": recipe.source_options,
        "HIL_GENERATED_SOURCES": [name for name in recipe.generated if name.endswith(".c")],
        "HIL_INCLUDES": recipe.includes,
        "HIL_SYSTEM_INCLUDES": recipe.system_includes,
        "HIL_DEFINES": recipe.defines,
        "HIL_LIBRARIES": recipe.libraries,
        "HIL_OPTIONS": recipe.options,
        "HIL_LINK_OPTIONS": [
            *recipe.link_options,
            *["-Wl,--emit-relocs"] * recipe.keeps_relocations,
        ],
        "HIL_USE_CPU": [recipe.cpu],
        "HIL_USE_FPU": [recipe.fpu],
        "HIL_USE_FLOAT_ABI": [recipe.float_abi],
        "HIL_PATH_NAMES": _path_names(recipe),
    }
    return "".join(
        f"set({name} {' '.join(map(_quoted, values))})\n" for name, values in settings.items()
    )


def _path_names(recipe: Recipe) -> list[str]:
    """Each folder outside the firmware tree goes by its last name, outermost first."""
    folders = [recipe.engine_folder, recipe.port_folder, *recipe.includes, *recipe.system_includes]
    folders += (source.resolve().parent for source in recipe.sources)
    outermost_first = sorted({folder.resolve() for folder in folders})
    return [f"{folder.as_posix()}={folder.name}" for folder in outermost_first]


def _quoted(value: str | Path) -> str:
    text = value.resolve().as_posix() if isinstance(value, Path) else value
    return f"[==[{text}]==]"
