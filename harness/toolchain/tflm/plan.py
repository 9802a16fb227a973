"""Turn a recipe into one that links the runner against a user's TFLM."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.core.errors import InputError
from harness.toolchain.recipe import Recipe, read_port
from harness.toolchain.tflm.header import HEADER, build_header
from harness.toolchain.tflm.library import Library, check_defines, find_library, open_library
from harness.toolchain.tflm.tree import ResolverMethod, Tree, open_tree
from harness.toolchain.tflm.tuned import tuned_operators
from harness.toolchain.tools import find_tools

LOG_LINK_OPTIONS = tuple(
    f"-Wl,--wrap={name}" for name in ("DebugLog", "_Z8DebugLogPKc", "DebugVsnprintf")
)
"""They send TFLM's log to the adapter, whichever DebugLog the library holds."""
_LINK_OPTIONS = (*LOG_LINK_OPTIONS, "-Wl,--defsym=HIL_ENGINE_TFLM=1")


@dataclass(frozen=True)
class BuildPlan:
    """A recipe, and what was worked out for it."""

    recipe: Recipe
    tree: Tree
    library: Library
    kernels: tuple[str, ...]
    operators: tuple[str, ...]


def plan_tflm(
    base: Recipe,
    root: Path,
    libraries: Sequence[Path] = (),
    *,
    operators: Collection[str] | None = None,
    tuned: bool = False,
    resolver: str | None = None,
) -> BuildPlan:
    """`base` names the chip and the user's own files. With no `operators`, all are linked.

    `resolver` names the user's function that gives the operators instead.
    """
    port = read_port(base)
    tools = find_tools(port.arch)
    tree = open_tree(root, base.includes)
    if tuned and not (tree.root / "tensorflow/lite/micro/micro_common.h").is_file():
        raise InputError(
            f"--tuned needs TFLMRegistration, which came on 2023-05-26, and {tree.root} lacks it",
            "Leave --tuned out, or use a later TFLM.",
        )
    library = open_library(libraries or [find_library(root, port, tools)], port, tools)
    check_defines(library, base.defines)
    operators = operators if resolver is None else ()
    methods = _choose(tree, library, operators, has_own_kernels=bool(base.sources))
    kernels = ["cmsis-nn" if library.settings["CMSIS_NN"] else "reference"] + ["tuned"] * tuned

    given = {define.partition("=")[0] for define in base.defines}
    settings = [name for name, is_on in library.settings.items() if is_on and name not in given]
    settings += [name for name in tree.defines if name not in given]
    engine = base.firmware / "engines" / "tflm"
    tuned_sources = [*engine.glob("tuned/*.cc"), *base.firmware.glob("kernels/core/*.c")]
    header = build_header(
        "build",
        tree.version,
        f'"{",".join(kernels)}"',
        [method.name for method in methods],
        tuned_operators(base.firmware) if tuned else (),
        resolver,
    )
    int_enums = ("-fno-short-enums", "-Wl,--no-enum-size-warning")
    recipe = replace(
        base,
        engine=engine,
        engine_sources=tuple(sorted(tuned_sources)) if tuned else (),
        defines=("HIL_ENGINE_TFLM", "TF_LITE_DISABLE_X86_NEON", *settings, *base.defines),
        system_includes=tree.includes,
        libraries=library.paths,
        options=int_enums if library.target.int_enums else (),
        link_options=_LINK_OPTIONS,
        float_abi=library.target.float_abi,
        generated={**base.generated, HEADER: header},
        aliases=tree.aliases,
    )
    return BuildPlan(
        recipe, tree, library, tuple(kernels), tuple(method.operator for method in methods)
    )


def _choose(
    tree: Tree, library: Library, wanted: Collection[str] | None, *, has_own_kernels: bool
) -> list[ResolverMethod]:
    methods = [each for each in tree.methods if all(map(library.has_function, each.functions))]
    if wanted is None:
        return methods
    lacking = sorted(set(wanted) - {method.operator for method in methods})
    if lacking and not has_own_kernels:
        raise InputError(
            f"--ops-from needs {', '.join(map(repr, lacking))}, which this TFLM does not have",
            "Give a kernel of your own with --source, or leave that model out.",
        )
    return [method for method in methods if method.operator in wanted]
