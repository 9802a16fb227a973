"""Read a user's file, and say where in it a fault lies."""

import contextlib
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from harness.core.errors import InputError
from harness.core.limits import Limit
from harness.core.names import nearest

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LITTER = re.compile(
    r"\.|~\$|(__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|Icon[\r\uf00d]|.*Zone\.Identifier)\Z", re.I
)
_read: set[tuple[int, ...]] = set()


@contextlib.contextmanager
def blame(place: object) -> Iterator[None]:
    """Put a file, or a file and line, before the cause of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error.cause}", error.hint) from None


def _missing(path: Path) -> InputError:
    hint = "Check the path."
    with contextlib.suppress(OSError, ValueError):
        if path.is_symlink():
            hint = f"It is a link to {path.readlink()}, which is not there."
        elif not path.parent.exists():
            hint = f"Check the path: there is no folder {path.parent}."
        elif close := _nearest_file(path):
            hint = f"Did you mean {path.with_name(close)}?"
    return InputError(f"{path}: no such file", hint)


def _nearest_file(path: Path) -> str | None:
    """By the stem first, since a long suffix such as `.tflite` makes any two names alike."""
    entries = list(path.parent.iterdir())
    alike = [entry.name for entry in entries if nearest(path.stem, [entry.stem])]
    return nearest(path.name, alike) or min(
        (entry.name for entry in entries if entry.stem == path.name), default=None
    )


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise _missing(path) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(
            f"{path}: cannot be read: {reason.lower()}", "Check the path and its permissions."
        ) from None


def require(path: Path) -> None:
    """Refuse what is not there, and a pipe or a device, which may never answer or never end."""
    with _reading(path):
        mode = path.stat().st_mode
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        what = "a pipe" if stat.S_ISFIFO(mode) else "a device or a socket"
        raise InputError(f"{path}: this is {what}, not a file", "Save the data, and name the file.")


def identity(path: Path) -> tuple[int, ...] | None:
    """The same for every name of one file, until it changes. None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def was_read(path: Path) -> bool:
    """Whether this process has opened the file as an input."""
    return identity(path) in _read


def listing(folder: Path) -> list[Path]:
    """What a folder holds, less hidden files and those that Windows, macOS and Office leave behind.

    Numbers sort by value, so `2.npy` comes before `10.npy`.
    """
    with _reading(folder):
        entries = [entry for entry in folder.iterdir() if not _LITTER.match(entry.name)]
    return sorted(entries, key=lambda entry: (_padded(entry.name), entry.name))


def _padded(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.lower())


@contextlib.contextmanager
def opened(path: Path, limit: Limit) -> Iterator[IO[bytes]]:
    """The file at its start, and able to seek. Errors in opening it name it."""
    require(path)
    _read.add(identity(path) or ())
    with contextlib.ExitStack() as stack:
        with _reading(path), blame(path):
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            limit.check(os.fstat(file.fileno()).st_size, "the file")
            is_pointer = file.read(len(_LFS_POINTER)) == _LFS_POINTER
            file.seek(0)
        if is_pointer:
            raise InputError(
                f"{path}: this is a Git LFS pointer, not the file that it stands for",
                "Run `git lfs install` and `git lfs pull` in its repository.",
            )
        yield file


def read_bytes(path: Path, limit: Limit) -> bytes:
    """The whole file. Errors name it."""
    with opened(path, limit) as file, _reading(path):
        return file.read()


def decode(data: bytes) -> str:
    """Text of which only the ASCII matters, so a title or comment may be in any code page."""
    return data.decode(json.detect_encoding(data), "replace")
