"""Open `.npy` and `.npz`. `numpy.load` allocates what a header asks for, so that is checked."""

import contextlib
import io
import math
import re
import shutil
import tempfile
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np

from harness.cases.samples import temporary_space
from harness.core import limits
from harness.core.errors import InputError
from harness.core.names import quote, unknown
from harness.model.graph import Array, Shape, describe

NPY_MARK = b"\x93NUMPY"

_HEADER_BYTES = 10_240
_READ_WHOLE = 1 << 20
_DIRECTORY_BYTES = 4 << 20
_SAVE_AGAIN = "Save it again with numpy.save or numpy.savez."
# The header is a Python literal, so its errors are those of Python's parser.
_BAD_HEADER = (ValueError, TypeError, SyntaxError, LookupError, RecursionError, MemoryError)
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class MappedArray:
    """A large array, sliced along its first axis. Each slice is mapped anew and then let go."""

    path: Path
    shape: Shape
    dtype: np.dtype[np.generic]

    def __getitem__(self, rows: slice) -> Array:
        return np.array(_load(self.path)[rows])


Numbers: TypeAlias = Array | MappedArray


@dataclass(frozen=True)
class Wanted:
    """Which array of an archive is meant."""

    key: str | None = None
    guesses: Sequence[str] = ()
    """Without a key: the first of these that is there."""
    may_be_alone: bool = True
    """Whether the only array will do, whatever its name."""
    kinds: str = "biuf"


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def split_key(path: Path) -> tuple[Path, str | None]:
    """`data.npz:x` names the array x of an archive, and `data.h:x` that of C source."""
    match = re.fullmatch(
        r"(.*\.(?:npz|[ch]|cc|hh|[ch]pp|cxx|inc|ino)):(.+)", str(path), re.IGNORECASE
    )
    return (Path(match[1]), match[2]) if match else (path, None)


@contextlib.contextmanager
def open_array(path: Path, file: IO[bytes], wanted: Wanted) -> Iterator[Numbers]:
    """The array of a `.npy` or `.npz`, whichever the open `file` holds."""
    mark, length = file.read(len(NPY_MARK)), file.seek(0, io.SEEK_END)
    file.seek(0)
    if mark == NPY_MARK:
        shape, dtype = _checked_header(file, length, wanted.kinds)
        is_large = length > _READ_WHOLE and path.is_file()
        yield MappedArray(path, shape, dtype) if is_large else _load(file)
    elif mark.startswith(b"PK"):
        with contextlib.ExitStack() as stack:
            yield _member(file, length, wanted, stack)
    else:
        raise InputError(
            "NumPy did not write this; pickles are never loaded" if mark else "the file is empty",
            "Save it with numpy.save, or give raw data the ending .bin.",
        )


def _member(file: IO[bytes], length: int, wanted: Wanted, stack: contextlib.ExitStack) -> Numbers:
    file.seek(max(0, length - _DIRECTORY_BYTES))
    limits.ARCHIVE.check(file.read().count(b"PK\x01\x02"), "the archive")
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
        members = {m.filename[:-4]: m for m in archive.infolist() if m.filename.endswith(".npy")}
        member = members[_choose(list(members), wanted)]
        # Only these two methods unpack no more than is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("NumPy did not write this archive's compression", _SAVE_AGAIN)
        packed = stack.enter_context(archive.open(member))
        start = packed.read(_READ_WHOLE + 1)
        if len(start) <= _READ_WHOLE:
            _checked_header(io.BytesIO(start), len(start), wanted.kinds)
            return _load(io.BytesIO(start))
        packed.seek(0)
        return _Unpacked(packed, stack, *_checked_header(packed, member.file_size, wanted.kinds))
    except (*_BAD_ZIP, OverflowError) as error:
        raise _damaged(error) from None


class _Unpacked(MappedArray):
    """It is unpacked when first read, so that an array of the wrong shape is refused at once."""

    def __init__(
        self,
        packed: IO[bytes],
        stack: contextlib.ExitStack,
        shape: Shape,
        dtype: np.dtype[np.generic],
    ) -> None:
        with temporary_space():
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tflm-hil-"))
        super().__init__(Path(folder, "array.npy"), shape, dtype)
        self._packed = packed

    def __getitem__(self, rows: slice) -> Array:
        try:
            if not self.path.exists():
                with temporary_space(), self.path.open("wb") as file:
                    shutil.copyfileobj(self._packed, file)
        except _BAD_ZIP as error:
            raise _damaged(error) from None
        return super().__getitem__(rows)


def _damaged(error: Exception) -> InputError:
    return InputError(f"the archive is truncated or damaged: {error}", _SAVE_AGAIN)


def _choose(names: list[str], wanted: Wanted) -> str:
    if not names:
        raise InputError("the archive holds no .npy array", "Save a spreadsheet as CSV first.")
    if wanted.key is not None:
        if wanted.key not in names:
            raise unknown("array", wanted.key, names)
        return wanted.key
    for name in wanted.guesses:
        if name in names:
            return name
    if len(names) == 1 and wanted.may_be_alone:
        return names[0]
    tried = [name for name in wanted.guesses if name]
    raise InputError(
        f"it is not clear which of its arrays is meant: {quote(names)}"
        + (f", and none is named {' or '.join(map(quote, tried))}" if tried else ""),
        f"Name one after the file, as in FILE.npz:{quote(names[0])[1:-1]}.",
    )


def _load(source: Path | IO[bytes]) -> Array:
    try:
        with warnings.catch_warnings(action="ignore"):
            array: Array = np.load(source, "r" if isinstance(source, Path) else None)
    except (ValueError, TypeError, EOFError) as error:
        raise InputError(f"the array is truncated or damaged: {error}", _SAVE_AGAIN) from None
    return array


def _checked_header(file: IO[bytes], length: int, kinds: str) -> tuple[Shape, np.dtype[np.generic]]:
    """Leaves the file at its start."""
    start = io.BytesIO(file.read(_HEADER_BYTES))
    file.seek(0)
    shape, dtype = _header(start)
    if dtype.kind not in kinds:
        what = "Python objects, and pickles are never loaded" if dtype.hasobject else str(dtype)
        raise InputError(f"the array holds {what}", "Save an array of plain numbers.")
    array = describe(dtype.name, shape)
    limits.DATA_SET.check(math.prod(max(1, n) for n in shape), array)
    wanted, there = math.prod(shape) * dtype.itemsize, length - start.tell()
    limits.DATA_SET_FILE.check(wanted, array)
    if there < wanted:
        raise InputError(
            f"the array is truncated: {array} takes {wanted} bytes, and {there} are there",
            _SAVE_AGAIN,
        )
    if there > wanted:
        raise InputError(
            f"more data follows the {wanted} bytes of {array}",
            "Save one array in a file. Stack samples along a first axis.",
        )
    return shape, dtype


def _header(start: IO[bytes]) -> tuple[Shape, np.dtype[np.generic]]:
    form = np.lib.format
    try:
        major, _ = form.read_magic(start)
        read = form.read_array_header_1_0 if major == 1 else form.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, _, dtype = read(start)
    except (*_BAD_HEADER, OverflowError, tokenize.TokenError):
        raise InputError("the .npy header is truncated or damaged", _SAVE_AGAIN) from None
    if len(shape) > 32 or min(shape, default=0) < 0:
        raise InputError(f"the .npy header has the shape {quote(shape)}", _SAVE_AGAIN)
    return tuple(map(int, shape)), dtype
