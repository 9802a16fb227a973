"""Find the cases of a run, without yet making their models or data."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cases.case import Case
from harness.cases.model import model_case
from harness.cases.readers.modelfile import model_name, models_in, read_model
from harness.cases.readers.npyfile import split_key
from harness.core import limits, shipped
from harness.core.errors import InputError
from harness.core.names import nearest, quote
from harness.core.reading import blame, listing, require
from harness.core.yaml import loader
from harness.core.yaml.tree import Place

if TYPE_CHECKING:
    from harness.cases.vectors.vectorfile import Entry


@dataclass(frozen=True, slots=True)
class CaseSource:
    """A case that is known by name. A run builds one at a time, so its memory stays flat."""

    name: str
    source: Path
    line: int
    """From 1. It is 0 for a model that was named directly."""
    build: Callable[[], Case] = field(repr=False, compare=False)
    model: Path | None = None
    """The user's model, if the case has one."""

    @property
    def place(self) -> Place:
        return Place(self.source, self.line)


def load_cases(
    paths: Iterable[str | os.PathLike[str]] = (), seed: int = 0, select: str | None = None
) -> Sequence[CaseSource]:
    """The cases of vector files, folders of them and models; by default the shipped vectors.

    `select` is a part of their names in any letter case, or an expression of such parts as
    pytest's -k takes. At least one is left.
    """
    found = _gather([Path(path) for path in paths] or [shipped.VECTORS])
    sources = [source for item in found for source in _sources(item, seed)]
    check_unique(sources, {})
    if select:
        sources = _selected(sources, select)
    _check_models(sources)
    return sources


def _gather(paths: list[Path]) -> "list[Entry | Path]":
    """Entries and models. A file that is reached twice counts once."""
    found: list[Entry | Path] = []
    seen: set[str] = set()
    count = 0
    for path in paths:
        require(split_key(path)[0])
        for item in _in_folder(path, seen) if path.is_dir() else _in_file(path, seen):
            count += 1 if isinstance(item, Path) else item.sweep.count
            limits.CASES.check(count, f"{path}: with this, the run")
            found.append(item)
    return found


def _is_new(path: Path, seen: set[str]) -> bool:
    real = os.path.realpath(path)
    is_new = real not in seen
    seen.add(real)
    return is_new


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in loader.SUFFIXES


def _in_file(path: Path, seen: set[str]) -> "Sequence[Entry | Path]":
    if not _is_new(path, seen):
        return []
    if not _is_yaml(path):
        return models_in(path)
    from harness.cases.vectors import vectorfile

    return vectorfile.entries(vectorfile.load_document(path))


def _in_folder(folder: Path, seen: set[str]) -> "Iterator[Entry]":
    from harness.cases.vectors import vectorfile

    has_vectors = False
    for path in _yaml_files(folder, set()):
        document = vectorfile.load_document(path)
        if not vectorfile.describes_boards(document):
            has_vectors = True
            if _is_new(path, seen):
                yield from vectorfile.entries(document)
    if has_vectors:
        return
    if (folder / "saved_model.pb").exists():
        raise InputError(
            f"{folder}: this is a TensorFlow SavedModel, not a TensorFlow Lite model",
            "Convert it with the TensorFlow Lite converter, and give the .tflite file.",
        )
    raise InputError(
        f"{folder}: the folder holds no vector YAML", "To run models, name their files."
    )


def _yaml_files(folder: Path, visited: set[str]) -> Iterator[Path]:
    for path in listing(folder) if _is_new(folder, visited) else ():
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            yield from _yaml_files(path, visited)
        elif _is_yaml(path):
            yield path


def _sources(item: "Entry | Path", seed: int) -> Iterator[CaseSource]:
    if isinstance(item, Path):
        name = model_name(item)
        yield CaseSource(name, item, 0, partial(model_case, item, seed=seed, name=name), item)
        return
    build, vector = type(item).build, type(item).vector
    for index, (name, place, model) in enumerate(item.listing()):
        make = partial(build if model else vector, item, index, seed)
        yield CaseSource(name, place.path, place.line, make, model)


def check_unique(sources: Sequence[CaseSource], by_name: dict[str, CaseSource]) -> None:
    """`by_name` holds the cases of the run so far, and gains these."""
    for source in sources:
        first = by_name.setdefault(source.name, source)
        if first is not source:
            raise source.place.error(
                f"duplicate case name {source.name!r}, first given at {first.place}",
                "Give each case its own `name`, and each value once in a sweep."
                if source.line
                else "Rename one file, or list both in vector YAML with names of their own.",
            )


def _selected(sources: list[CaseSource], text: str) -> list[CaseSource]:
    kept = [source for source in sources if text.casefold() in source.name.casefold()]
    if not kept and len(text.replace("(", " ( ").split()) > 1:
        from _pytest.mark.expression import Expression

        try:
            expression = Expression.compile(text)
        except Exception as error:  # Its type differs between pytest's releases.
            raise InputError(
                f"-k {quote(text)} is in no case's name, and is no expression: {error}",
                "Join parts of names with and, or, not and brackets.",
            ) from None
        kept = [s for s in sources if expression.evaluate(partial(_has_part, s.name))]
    if not kept:
        close = nearest(text, {part for s in sources[:5000] for part in s.name.split("/")})
        raise InputError(
            f"none of the {len(sources)} cases has {quote(text)} in its name",
            f"Did you mean `{close}`?" if close else f"Names look like `{sources[0].name}`.",
        )
    return kept


def _has_part(name: str, part: str, /, **_: object) -> bool:
    return part.casefold() in name.casefold()


def _check_models(sources: list[CaseSource]) -> None:
    """A file that is no model stops the run before any board is started."""
    checked: set[Path] = set()
    for source in sources:
        if source.model is not None and source.model not in checked:
            checked.add(source.model)
            if source.line:
                with blame(source.place):
                    read_model(source.model)
            else:
                read_model(source.model)
