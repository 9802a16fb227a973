"""What an engine would take of a product's flash and RAM: no runner, and one model's kernels."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError

from harness.core import cache
from harness.core.errors import InputError, Unsupported
from harness.toolchain.elf import Image, read_image
from harness.toolchain.linkage import Linkage, Part

_ENTRIES = tuple(f"hil_engine_{name}" for name in ("init", "load", "invoke", "input", "output"))
_OWN_KERNELS = "hil_register_kernels"
_RUNNER = re.compile(r"hil_(?!engine_)|DebugLog|DebugVsnprintf|_ZN3hil3Log")
_ADAPTER = re.compile(r"hil_engine_|_Z\w{1,12}?3hil(?!.*interpreter_storage)")
_LISTS_EVERY_KERNEL = re.compile(r"AddStockKernels|kinds")
_KERNEL_NAME = re.compile(r"(\d+)((?:Register_|Parse)\w+)")
_SHARED_PARSERS = {"pool": re.compile(r"_POOL_"), "reducer": re.compile(r"^(MEAN|SUM|REDUCE_.*)$")}


@dataclass(frozen=True)
class Footprint:
    kernel_bytes: int
    interpreter_bytes: int
    """With the library functions that both it and a kernel call."""
    static_bytes: int


@functools.lru_cache(maxsize=1024)
def footprint(
    image: Path, build_id: str, operators: frozenset[str], replaced: frozenset[str] = frozenset()
) -> Footprint:
    """`replaced` are the operators with a kernel of the user's own.

    Raises `Unsupported` if the image does not show its parts.
    """
    read = _image(image, build_id)
    key = read.digest, str(sorted(operators)), str(sorted(replaced))
    return cache.remembered(
        lambda: _footprint(_engine(read), operators, replaced), "footprint", *key
    )


def _footprint(engine: "_Engine", operators: frozenset[str], replaced: frozenset[str]) -> Footprint:
    roots = [part for name in operators for part in engine.kernel(name, name in replaced)]
    kernels = engine.linkage.reach(roots, _is_outside) - engine.interpreter
    return Footprint(
        engine.linkage.flash_bytes(kernels),
        engine.linkage.flash_bytes(engine.interpreter),
        engine.linkage.ram_bytes(kernels | engine.interpreter),
    )


def shared_parts(
    image: Path, build_id: str, operators: Iterable[str], replaced: frozenset[str]
) -> dict[tuple[str, ...], tuple[int, int]]:
    """Flash and RAM, by the operators that link them. The interpreter's are under `()`."""
    engine = _engine(_image(image, build_id))
    users: dict[Part, tuple[str, ...]] = dict.fromkeys(engine.interpreter, ())
    for name in sorted(operators):
        roots = engine.kernel(name, name in replaced)
        for part in engine.linkage.reach(roots, _is_outside) - engine.interpreter:
            users[part] = (*users.get(part, ()), name)
    groups = defaultdict(list)
    for part, names in users.items():
        groups[names].append(part)
    linkage = engine.linkage
    return {key: (linkage.flash_bytes(it), linkage.ram_bytes(it)) for key, it in groups.items()}


def _is_outside(part: Part) -> bool:
    return bool(_RUNNER.match(part.name) or _LISTS_EVERY_KERNEL.search(part.name))


def _letters(name: str) -> str:
    return re.sub(r"^(signal|tflite|tflm)|[^a-z0-9]", "", name.lower())


class _Engine:
    def __init__(self, linkage: Linkage) -> None:
        self.linkage = linkage
        self._named = {part.name: part for part in linkage.parts}
        if not all(name in self._named for name in _ENTRIES):
            raise Unsupported("the image has no symbols for its engine, as when it is stripped")
        self._entries: dict[tuple[str, str], list[Part]] = {}
        for part in linkage.parts:
            if part.is_code and (match := _KERNEL_NAME.search(part.name)):
                kind, name = re.split(r"(?<=^Parse)|(?<=^Register)", match[2][: int(match[1])])
                self._entries.setdefault((kind, _letters(name)), []).append(part)
            elif not part.is_code and "kinds" in part.name:
                self._read_table(part)
        self.interpreter = self._interpreter()

    def _read_table(self, table: Part) -> None:
        """Each row of the built-in engine's table starts with a name and a function."""
        for first, second in itertools.pairwise(map(self.linkage.at, self.linkage.words(table))):
            if first and second and not first.name and second.is_code:
                name = self.linkage.read(first).decode(errors="replace")
                self._entries["Register", _letters(name)] = [second]

    def _interpreter(self) -> set[Part]:
        kernels = {part for parts in self._entries.values() for part in parts}
        roots = [self._named[name] for name in _ENTRIES]
        parts = self.linkage.reach(roots, lambda part: part in kernels or _is_outside(part))
        if not any("MicroInterpreter" in part.name for part in parts):
            return parts
        # With TFLM, the entries and their messages belong to our adapter.
        named = {part for part in parts if part.name and not _ADAPTER.match(part.name)}
        return named | {r for part in named for r in self.linkage.references(part) if not r.name}

    def kernel(self, operator: str, is_own: bool) -> Sequence[Part]:
        stock = self._entries.get(("Register", _letters(operator)), [])
        tuned = [part for part in stock if "3hil" in part.name]
        own = [self._named[_OWN_KERNELS]] if _OWN_KERNELS in self._named else []
        if not (found := own if is_own else tuned or stock):
            raise Unsupported(f"no symbol of the image shows where {operator} is")
        shared = (name for name, pattern in _SHARED_PARSERS.items() if pattern.search(operator))
        return [*found, *self._entries.get(("Parse", next(shared, _letters(operator))), [])]


@functools.lru_cache(maxsize=16)
def _image(path: Path, build_id: str) -> Image:
    """The build id tells one image at a path from the next."""
    try:
        return read_image(path)
    except InputError as error:
        raise Unsupported(f"the image cannot be taken apart: {error.cause}") from None


@functools.lru_cache(maxsize=16)
def _engine(image: Image) -> _Engine:
    try:
        return _Engine(Linkage(image))
    except (ELFError, KeyError) as error:
        raise Unsupported(f"the image cannot be taken apart: {error}") from None
