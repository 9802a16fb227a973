"""Read a tensor's samples from a file, whatever the format."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harness.cases.readers import carray, media
from harness.cases.readers.ctensor import read_c_array
from harness.cases.readers.npyfile import NPY_MARK, Wanted, open_array, split_key
from harness.cases.readers.table import split_lines
from harness.cases.readers.textfile import read_text
from harness.cases.readers.values import TargetTensor, WrongSize, fit
from harness.core import limits
from harness.core.errors import InputError
from harness.core.limits import Limit
from harness.core.reading import blame, decode, opened, require
from harness.model.graph import Array

TEXT = (".csv", ".tsv", ".txt")
ARRAYS = (".npy", ".npz")
_RAW = (".bin", ".raw")
SUFFIXES = (*ARRAYS, *_RAW, *TEXT, *carray.SUFFIXES, *media.IMAGES, *media.SOUNDS)
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def check_suffix(path: Path, suffixes: tuple[str, ...], content: str) -> Limit:
    """Gives the limit on such a file's size."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        require(path)
        raise InputError(
            f"{path}: {content} are not read from this kind of file",
            "Save the sheet as CSV." if suffix in _SPREADSHEETS else f"Use {', '.join(suffixes)}.",
        )
    if suffix in ARRAYS:
        return limits.DATA_SET_FILE
    return limits.TEXT_TENSOR_FILE if suffix in (*TEXT, *carray.SUFFIXES) else limits.TENSOR_FILE


def as_text(data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        raise InputError("this is a workbook or an archive", "Save the sheet as CSV.")
    return decode(data)


def read_file(named: Path, target: TargetTensor, position: int | None = None) -> Iterator[Array]:
    """Some samples at a time, along a first axis.

    `position` is the tensor's, where one archive holds several.
    """
    path, key = split_key(named)
    suffix = path.suffix.lower()
    with opened(path, check_suffix(path, SUFFIXES, "tensors")) as file, blame(path):
        is_array = file.read(len(NPY_MARK)) == NPY_MARK or suffix in ARRAYS
        file.seek(0)
        if is_array:
            numbered = () if position is None else (f"arr_{position}",)
            guesses = (target.tensor.name, *target.aliases, *numbered)
            with open_array(path, file, Wanted(key, guesses, position is None)) as array:
                yield from fit(array, target)
        elif suffix in TEXT:
            yield from read_text(split_lines(as_text(file.read())), target)
        elif suffix in carray.SUFFIXES:
            yield from fit(read_c_array(decode(file.read()), key, target), target)
        elif suffix in _RAW:
            yield from fit(_raw(file.read(), target), target)
        elif suffix in media.SOUNDS:
            yield media.read_sound(file, target)
        else:
            yield media.read_image(file, target)


def _raw(data: bytes, target: TargetTensor) -> Array:
    """Exactly one sample: four int8 samples could not be told from one of float32."""
    tensor = target.tensor
    dtype = np.dtype("uint8" if tensor.dtype == "bool" else tensor.dtype).newbyteorder("<")
    if len(data) != tensor.size * dtype.itemsize:
        raise WrongSize(
            f"the file has {len(data)} bytes, and {target} takes {tensor.size * dtype.itemsize}",
            f"A raw file holds one sample as little-endian {tensor.dtype}. "
            "For other types or many samples, use .npy or a folder.",
        )
    return np.frombuffer(data, dtype).reshape(tensor.shape)
