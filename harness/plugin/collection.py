"""Decide which files pytest collects as vectors or models."""

import fnmatch
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest

from harness.cases.vectors import vectorfile
from harness.cases.vectors.keys import ModelKeys
from harness.core.errors import HilError
from harness.core.yaml.loader import SUFFIXES
from harness.plugin.items import Boards, VectorFile


class VectorFinder:
    def __init__(
        self,
        config: pytest.Config,
        vectors: Sequence[Path],
        boards: Boards,
        looks_like_vectors: Callable[[Path], bool],
    ) -> None:
        """`vectors` are the files and folders that the settings and the matrix name."""
        self._config, self._vectors, self._boards = config, vectors, boards
        self._looks_like_vectors = looks_like_vectors
        self._not_entered: list[Path] = []
        if config.args_source != pytest.Config.ArgsSource.ARGS:
            here = [(config.invocation_params.dir / arg).resolve() for arg in config.args]
            self._not_entered = _not_entered(vectors, here, config.getini("norecursedirs"))
            config.args += [str(path) for path in vectors if not _within(path, here)]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Go into a folder such as `build` for the vectors that are named there, and no more."""
        path = collection_path.resolve()
        if not _within(path, self._not_entered):
            return None
        if any(vectors.is_relative_to(path) for vectors in self._vectors):
            return False
        return None if _within(path, self._vectors) else True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> VectorFile | None:
        path, is_yaml = file_path.resolve(), file_path.suffix.lower() in SUFFIXES
        is_ours = is_yaml or path.suffix.lower() == ".tflite"
        is_given = is_ours and parent.session.isinitpath(file_path)
        if path in self._vectors or is_given or (is_yaml and self._is_in_vector_folder(path)):
            return VectorFile.from_parent(parent, path=file_path, boards=self._boards)
        return None

    def _is_in_vector_folder(self, path: Path) -> bool:
        config = self._config
        if _within(path, self._vectors):
            # A file with a mistyped `cases` must be refused, not passed over.
            return not _is_board_file(path)
        given = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else ()
        folders = [(config.invocation_params.dir / argument).resolve() for argument in given]
        return _within(path, folders) and (self._looks_like_vectors(path) or _lists_cases(path))


def _is_board_file(path: Path) -> bool:
    try:
        return vectorfile.describes_boards(vectorfile.load_document(path))
    except HilError:
        return False


def _lists_cases(path: Path) -> bool:
    """Under any key: items that name a model, with no key but those of a case."""
    try:
        lists = [each for each in vectorfile.load_document(path).values() if isinstance(each, list)]
    except HilError:
        return False
    return any(
        str(item.get("model")).endswith(".tflite") and {*item} <= {*ModelKeys.model_fields, "name"}
        for each in lists
        for item in each
        if isinstance(item, dict)
    )


def _within(path: Path, places: Sequence[Path]) -> bool:
    return any(path.is_relative_to(place) for place in places)


def _not_entered(
    vectors: Sequence[Path], roots: Sequence[Path], patterns: Sequence[str]
) -> list[Path]:
    """Those on the way from `roots` to `vectors` that pytest does not enter by itself."""
    return [
        folder
        for path in vectors
        for folder in (path, *path.parents)
        if _within(folder, roots) and folder not in roots
        if any(fnmatch.fnmatch(folder.name, pattern) for pattern in patterns)
    ]
