"""Boards from YAML: shipped ones by name, files, and `extends`."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path

from harness.boards.kinds import KINDS, backends_taking
from harness.boards.kinds import Board as Board
from harness.core import cache, limits, shipped
from harness.core.errors import InputError
from harness.core.fields import lower, relative_to, spelling
from harness.core.names import quote, suggest
from harness.core.yaml import loader
from harness.core.yaml.tree import Map, Place

_KEYS = {"extends"}.union(*(kind.model_fields for kind in KINDS.values()))


@functools.cache
def _shipped_files() -> Mapping[str, Path]:
    """The folder also holds matrices, which are not boards."""
    files = sorted(shipped.BOARDS.glob("*.yaml"), key=lambda path: path.stem)
    return {path.stem: path for path in files if "boards" not in _load(path)}


def shipped_boards() -> Mapping[str, Board]:
    """Every shipped board, by name."""
    return {name: find_board(name) for name in _shipped_files()}


def find_board(name_or_file: str | os.PathLike[str]) -> Board:
    """A shipped board by its name, or the board that a YAML file describes."""
    name = os.fspath(name_or_file)
    find = functools.partial(Resolver({}).find, name, None)
    return find() if loader.is_file_name(name) else cache.remembered(find, "board", name)


def _load(path: Path) -> Map:
    return loader.load(path, "extends: qemu-m4")


class Resolver:
    """Follows `extends` to shipped boards, files and the other entries of one matrix."""

    def __init__(self, siblings: Mapping[str, Map]) -> None:
        self._siblings = siblings

    def find(self, name: str, place: Place | None, chain: tuple[str, ...] = ()) -> Board:
        """`place` is where the name was written. `chain` holds the boards that extend it."""
        if loader.is_file_name(name):
            path = relative_to(place.path.parent if place else Path(), name.replace("\0", "?"))
        elif name.lower() in _shipped_files():
            path = _shipped_files()[name.lower()]
        else:
            cause = f"unknown board {quote(name)}"
            hint = suggest(name, {*_shipped_files(), *self._siblings})
            raise place.error(cause, hint) if place else InputError(cause, hint)
        try:
            entry = _load(path)
        except InputError as error:
            raise (place.error(error.cause, error.hint) if place else error) from None
        if "boards" in entry:
            raise InputError(f"{path}: this is a matrix, not a board", "Give it with --matrix.")
        entry.setdefault("name", path.stem)
        return Resolver({}).describe(entry, chain)

    def describe(self, entry: Map, chain: tuple[str, ...] = ()) -> Board:
        loader.check_keys(entry, _KEYS)
        parent = self._parent(entry, chain) if "extends" in entry else None
        backend = str(lower(entry.get("backend", parent.backend if parent else "")))
        kind = KINDS.get(backend, Board)  # which says what is wrong with `backend`
        keys = kind.taken_keys()
        for key in entry.without("extends", *keys):
            if backend in KINDS and entry[key] is not None:
                raise entry.at(key).error(
                    f"`{key}` means nothing to a {backend} board",
                    f"Remove it. It is for these backends: {', '.join(backends_taking(key))}.",
                )
        inherited = parent.model_dump(include=keys - {"name"}, exclude_none=True) if parent else {}
        return loader.validate(kind, entry.without(*(_KEYS - keys)), inherited)

    def _parent(self, entry: Map, chain: tuple[str, ...]) -> Board:
        place, name = entry.at("extends"), spelling(entry["extends"])
        if not isinstance(name, str):
            raise place.error("`extends` should be one name or file", "Write `extends: qemu-m4`.")
        identity = f"{os.path.realpath(place.path)}:{place.line}:{name}"
        if identity in chain:
            raise place.error(
                f"`extends` goes in a circle through {quote(name)}",
                "Let one of these boards extend a shipped board.",
            )
        limits.EXTENDS.check(len(chain) + 1, f"{place}: the chain of `extends`")
        sibling = self._siblings.get(name)
        # An entry may take the name of the shipped board that it extends.
        if sibling is not None and sibling is not entry:
            return self.describe(sibling, (*chain, identity))
        return self.find(name, place, (*chain, identity))
