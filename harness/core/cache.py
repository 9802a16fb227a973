"""Keep what is costly to work out, under a digest of all that it depends on.

Each state of our own files and of the libraries that compute has a database of its own. An entry
holds a digest of its key and its value, so a damaged one is a miss. So is any other trouble.
"""

import contextlib
import hashlib
import importlib.util
import os
import pickle
import platform
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias, TypeVar

from platformdirs import user_cache_path

from harness.core import IMPORTED_AT, shipped

T = TypeVar("T")
_FileState: TypeAlias = tuple[str, int, float, float]

_LARGEST_ENTRY = 1 << 20
_LARGEST_DATABASE = 1 << 28
_DATABASES_KEPT = 3
_PENDING_BYTES = 1 << 22
_LIBRARIES = ("capstone", "elftools", "flatbuffers", "numpy", "pydantic", "tflite", "yaml")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_DIGEST_BYTES = hashlib.sha256().digest_size

_database: "_Database | None" = None


def folder() -> Path:
    return Path(os.environ.get("TFLM_HIL_CACHE") or user_cache_path("tflm-hil")).resolve()


@contextlib.contextmanager
def in_use() -> Iterator[None]:
    """Outside this block nothing is kept, since a program may have changed what our code does."""
    global _database
    with contextlib.suppress(ImportError):  # Python can be built without it.
        import sqlite3

        with contextlib.suppress(OSError, sqlite3.Error):
            _database = _Database(folder() / "values")
    try:
        yield
    finally:
        database, _database = _database, None
        if database:
            database.close()


def digest(*parts: bytes | str) -> bytes:
    encoded = [
        part.encode(errors="surrogatepass") if isinstance(part, str) else part for part in parts
    ]
    return hashlib.sha256(b"%a%b" % ([*map(len, encoded)], b"".join(encoded))).digest()


def remembered(compute: Callable[[], T], *key: bytes | str) -> T:
    """`key` names all that `compute` depends on, beside our own files and the libraries."""
    if (database := _database) is None:
        return compute()
    name = digest(*key)
    if (stored := database.get(name)) is not None:
        found: T = pickle.loads(stored)
        return found
    value = compute()
    database.put(name, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    return value


class _Database:
    """Any thread may use it, and several runs at once."""

    def __init__(self, root: Path) -> None:
        import sqlite3

        self._path = root / f"{digest(repr(_environment())).hex()[:32]}.sqlite"
        _make_room(root, self._path)
        self._pending: dict[bytes, bytes] = {}
        self._pending_bytes = 0
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(self._path, timeout=1, check_same_thread=False)
        with self._guarded():
            self._connection.execute("PRAGMA synchronous = OFF")
            self._connection.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, value)")

    def get(self, key: bytes) -> bytes | None:
        with self._lock, self._guarded():
            if key in self._pending:
                return self._pending[key]
            query = "SELECT CAST(value AS BLOB) FROM entries WHERE key = ? AND value NOT NULL"
            for (stored,) in self._connection.execute(query, [key]).fetchall():
                value: bytes = stored[_DIGEST_BYTES:]
                if stored[:_DIGEST_BYTES] == digest(key, value):
                    return value
        return None

    def put(self, key: bytes, value: bytes) -> None:
        with self._lock:
            if len(value) <= _LARGEST_ENTRY:
                self._pending[key] = value
                self._pending_bytes += len(value)
            if self._pending_bytes > _PENDING_BYTES:
                self._write()

    def close(self) -> None:
        with self._lock:
            self._write()
            self._connection.close()

    def _write(self) -> None:
        pending, self._pending, self._pending_bytes = self._pending, {}, 0
        with self._guarded(), self._connection:
            # After an edit during the run, the code that ran may be neither the old nor the new.
            if pending and all(max(times) < IMPORTED_AT for _, _, *times in _own_files()):
                rows = ((key, digest(key, value) + value) for key, value in pending.items())
                self._connection.executemany("REPLACE INTO entries VALUES (?, ?)", rows)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, self._connection.Error) as error:
            if getattr(error, "sqlite_errorname", None) in _DAMAGED:
                with contextlib.suppress(OSError):
                    self._path.unlink()


def _environment() -> list[object]:
    specs = map(importlib.util.find_spec, _LIBRARIES)
    libraries = [file_state(spec.origin) for spec in specs if spec and spec.origin]
    # NumPy picks its float routines by the processor, and a home folder may be shared.
    return [_own_files(), libraries, sys.version, platform.node()]


def _own_files() -> list[_FileState]:
    """Our Python, and the shipped boards, timings and cost tables."""
    return sorted(
        file_state(f"{place}/{name}")
        for top in (Path(__file__).parent.parent, shipped.BOARDS)
        for place, _, names in os.walk(top)
        for name in names
        if name.endswith((".py", ".yaml", ".json"))
    )


def file_state(file: str) -> _FileState:
    """An archive can bring new contents under an old `st_mtime`, but not an old `st_ctime`."""
    status = os.stat(file)  # noqa: PTH116 - hundreds of paths would slow the start
    return file, status.st_size, status.st_mtime, status.st_ctime


def _make_room(root: Path, wanted: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    wanted.touch()
    by_age = sorted(root.glob("*.sqlite"), key=lambda path: -path.stat().st_mtime)
    for place, path in enumerate(by_age):
        if place >= _DATABASES_KEPT or path.stat().st_size > _LARGEST_DATABASE:
            path.unlink()
