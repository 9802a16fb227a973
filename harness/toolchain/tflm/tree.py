"""A user's TFLM headers: a checkout, a generated tree, or a vendor's copy."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.core.errors import InputError
from harness.toolchain.tools import run

_MICRO = Path("tensorflow/lite/micro")
_RESOLVER = _MICRO / "micro_mutable_op_resolver.h"
_DEEPEST = 4
"""How far below the folder that the user names `tensorflow` may lie."""
_THIRD_PARTY_HOMES = (
    _MICRO / "tools/make/downloads",
    "third_party",
    "third_party_static",  # Zephyr
    "..",  # Silicon Labs, where TFLM is itself a third party
    "../third_party",
)
_THIRD_PARTY = (
    "flatbuffers/include",
    "gemmlowp",
    "ruy",
    "kissfft",
    "cmsis_nn",
    "cmsis_nn/Include",
    "cmsis",
    "cmsis/CMSIS/Core/Include",
    "cmsis/CMSIS/DSP/Include",
    "cmsis/CMSIS/NN/Include",
)
# A kernel may keep its name in the library, behind GetString_NAME().
_SPELLINGS = {"ETHOSU": "ethos-u"}


@dataclass(frozen=True)
class ResolverMethod:
    """One `Add...` method of TFLM's op resolver."""

    operator: str
    name: str
    functions: tuple[str, ...]  # those that it needs of the library


@dataclass(frozen=True)
class Tree:
    root: Path  # holds `tensorflow`
    includes: tuple[Path, ...]
    aliases: Mapping[str, Path]  # a name by which its headers include a folder that has another
    methods: tuple[ResolverMethod, ...]
    version: str  # the git commit; empty if unknown
    defines: tuple[str, ...] = ()  # without which its headers do not compile


def open_tree(folder: Path, extra_includes: tuple[Path, ...] = ()) -> Tree:
    root = _find_root(folder)
    if not (root / _MICRO / "micro_graph.h").is_file():
        raise InputError(
            f"the TFLM in {root} is too old: it has no micro_graph.h, which came on 2021-05-13",
            "Use a TFLM from mid-2021 or after: that of TensorFlow 2.6 is the first.",
        )
    resolver = _read(root / _RESOLVER)
    places = (root / home / part for home in _THIRD_PARTY_HOMES for part in _THIRD_PARTY)
    includes = (root, *filter(Path.is_dir, places))
    if not any(
        (path / "flatbuffers/flatbuffers.h").is_file() for path in includes + extra_includes
    ):
        raise InputError(
            f"{root} lacks flatbuffers/flatbuffers.h, which TFLM's own build downloads",
            "Give --tflm the tree in which the library was built, or name the third-party "
            "headers with --include.",
        )
    aliases = {}
    if prefix := re.search(r'#include "([\w./-]+)/tensorflow/lite/', resolver):
        depth = len(Path(prefix[1]).parts)
        if root.resolve().match(prefix[1]):
            includes += (root.resolve().parents[depth - 1],)
        else:
            aliases[prefix[1]] = root
    version = _commit(root) or _commit(folder)
    return Tree(root, includes, aliases, _resolver_methods(resolver), version, _defines(root))


def _defines(root: Path) -> tuple[str, ...]:
    """Arduino's copy, and Raspberry Pi's after it, test ARDUINO in place of TFLM's own macros."""
    header = root / "tensorflow/lite/kernels/kernel_util.h"
    return (
        ("ARDUINO",) if header.is_file() and re.search(r"#if.*\bARDUINO\b", _read(header)) else ()
    )


def _find_root(folder: Path) -> Path:
    """The nearest TFLM, such as `src` of an Arduino library or `edge-impulse-sdk` of an export."""
    for depth in range(_DEEPEST + 1):
        headers = sorted(folder.glob("*/" * depth + _RESOLVER.as_posix()))
        roots = [header.parents[len(_MICRO.parts)] for header in headers]
        if len({root.resolve() for root in roots}) == 1:
            return roots[0]
        if roots:
            listed = "".join(f"\n  {root}" for root in roots)
            raise InputError(
                f"there are {len(roots)} TFLM trees under {folder}:{listed}", "Give --tflm one."
            )
    raise InputError(
        f"{folder} is not a TFLM tree: there is no {_RESOLVER.as_posix()} in or below it",
        "Give --tflm the folder that holds `tensorflow`.",
    )


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _resolver_methods(header: str) -> tuple[ResolverMethod, ...]:
    code = re.sub(r"//.*|/\*(?s:.*?)\*/", "", header)
    methods: dict[str, ResolverMethod] = {}
    for method, text in re.findall(r"TfLiteStatus\s+(Add\w+)\s*(\([^{;]*\{[^}]*)", code):
        builtin = re.search(r"AddBuiltin\(\s*(?:tflite::)?BuiltinOperator_(\w+)", text)
        custom = re.search(r'AddCustom\(\s*(?:"([\w.-]+)"|[\w:]*GetString_(\w+))', text)
        if named := builtin or custom:
            name = "".join(named.groups(""))
            name = _SPELLINGS.get(name, name)
            functions = tuple(re.findall(r"\b(?:Register_|Parse)\w+", text))
            methods.setdefault(name, ResolverMethod(name, method, functions))
    return tuple(methods.values())


def _commit(root: Path) -> str:
    # Without a .git of its own, git would answer for whichever project holds the tree.
    if not (root / ".git").exists() or not shutil.which("git"):
        return ""
    git = ("git", "--no-optional-locks", "-C", root)
    commit = run(*git, "rev-parse", "HEAD").stdout.strip()
    if not re.fullmatch(r"[0-9a-f]{40,}", commit):
        return ""
    is_changed = run(*git, "status", "--porcelain", "--untracked-files=no").stdout
    return commit[:8] + ("-dirty" if is_changed else "")
