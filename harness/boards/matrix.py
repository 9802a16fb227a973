"""A board matrix: the boards, vectors and baseline of a run, in one YAML file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.boards.board import Board, Resolver
from harness.core.fields import FilePath, Keys, OneOrMore, spelling
from harness.core.reading import blame, require
from harness.core.yaml import loader
from harness.core.yaml.tree import Map, item_place


@dataclass(frozen=True)
class Matrix:
    boards: tuple[Board, ...]
    vectors: tuple[Path, ...] = ()
    """Empty for the shipped vectors."""
    baseline: Path | None = None


class MatrixFile(Keys):
    """The boards to run on, and what to run."""

    boards: OneOrMore[Any]
    """Each is the name of a shipped board, a board file, or a board's own keys."""
    vectors: OneOrMore[FilePath] = ()
    """Vector files, folders of them, and models. By default the shipped vectors."""
    baseline: FilePath | None = None
    """The counts to gate on."""


def load_matrix(path: str | os.PathLike[str]) -> Matrix:
    document = loader.load(Path(path), "boards: [host, qemu-m4]")
    if "boards" not in document and {"backend", "extends"} & set(document):
        raise document.place.error("this is a board, not a matrix", "Give it with --board.")
    file = loader.validate(MatrixFile, document)
    if not file.boards:
        raise document.at("boards").error("`boards` is empty", "List at least one board.")
    for index, vectors in enumerate(file.vectors):
        with blame(item_place(document, "vectors", index)):
            require(vectors)
    return Matrix(_boards(document, file.boards), file.vectors, file.baseline)


def _boards(document: Map, entries: tuple[Any, ...]) -> tuple[Board, ...]:
    described = [entry for entry in entries if isinstance(entry, Map) and "name" in entry]
    resolver = Resolver({str(spelling(entry["name"])): entry for entry in described})
    boards: list[Board] = []
    lines: dict[str, int] = {}
    for index, entry in enumerate(entries):
        place = item_place(document, "boards", index)
        if isinstance(entry, Map):
            board = resolver.describe(entry)
        elif isinstance(entry, str):
            board = resolver.find(entry, place)
        else:
            raise place.error(
                "a board should be a name, a file or a mapping",
                "Write `qemu-m4`, or `{name: mine, extends: qemu-m4}`.",
            )
        # Names become file names, and some file systems ignore case.
        if board.name.lower() in lines:
            raise place.error(
                f"duplicate board {board.name!r}, first given on line {lines[board.name.lower()]}",
                "Give each board its own `name`.",
            )
        lines[board.name.lower()] = place.line
        boards.append(board)
    return tuple(boards)
