"""Keep a data set on disk, so that memory does not grow with it."""

import contextlib
import math
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias, overload

import numpy as np
import numpy.typing as npt

from harness.cases.case import Case, Sample
from harness.core import limits
from harness.core.errors import InputError
from harness.model.graph import Array, Graph, Shape, Tensor
from harness.model.schema import NUMPY_TYPES

Data: TypeAlias = str | os.PathLike[str] | npt.ArrayLike
"""A tensor file, a folder of them, or the values themselves."""
Factors: TypeAlias = float | Sequence[float]
"""One for a whole input, or one for each of its columns."""

BATCH = 32
"""The most samples that run on one loading of a model, unless they are a sequence."""

_SEQUENCE_PART = 1024
_BATCH_VALUES = 1 << 22
_IN_MEMORY = 1 << 20


class Column:
    """One tensor's value in each sample. Any thread may read it."""

    def __init__(self, dtype: np.dtype[np.generic] | str, shape: Shape) -> None:
        self.dtype, self.shape = np.dtype(dtype), shape
        self.source = ""
        """The user's file or folder."""
        self._sample_bytes = math.prod(shape) * self.dtype.itemsize
        self._length = 0
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 - closed with us
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def extend(self, samples: Array) -> None:
        assert (samples.dtype, samples.shape[1:]) == (self.dtype, self.shape)
        with self._lock, temporary_space():
            self._file.seek(self._length * self._sample_bytes)
            self._file.write(samples.tobytes())
            self._file.flush()
            self._length += len(samples)

    def read(self, start: int, stop: int) -> Array:
        count = min(stop, self._length) - start
        with self._lock:
            self._file.seek(start * self._sample_bytes)
            data = bytearray(self._file.read(count * self._sample_bytes))
        return np.frombuffer(data, self.dtype).reshape(count, *self.shape)


class Repeated(Column):
    """The same value in every sample."""

    def __init__(self, value: Array) -> None:
        super().__init__(value.dtype, value.shape)
        self._value = value

    def read(self, start: int, stop: int) -> Array:
        return np.repeat(self._value[np.newaxis], stop - start, 0)


@contextlib.contextmanager
def temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.strerror is None:
            raise
        raise InputError(
            f"the data cannot be kept in {tempfile.gettempdir()}: {error.strerror.lower()}",
            "Make room there, or name another folder in TMPDIR.",
        ) from None


@dataclass(frozen=True, eq=False)
class DataSet(Sequence[Sample]):
    length: int
    inputs: Sequence[Column]
    expected: Sequence[Column] = ()
    labels: Sequence[int] = ()
    files: Sequence[str] = ()
    """The file that each sample came from, if they came from a folder."""
    targets: Column | None = None
    real_inputs: Sequence[Column] = ()

    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Sample, ...]: ...
    def __getitem__(self, index: int | slice) -> Sample | tuple[Sample, ...]:
        chosen = range(self.length)[index]
        if isinstance(chosen, int):
            return self._samples(chosen, chosen + 1)[0]
        if chosen.step == 1 and chosen:
            return self._samples(chosen.start, chosen.stop)
        return tuple(self[number] for number in chosen)

    def __iter__(self) -> Iterator[Sample]:
        size = sum(math.prod(column.shape) for column in self.inputs)
        step = max(1, min(BATCH, _IN_MEMORY // 64 // max(1, size)))
        for start in range(0, self.length, step):
            yield from self[start : start + step]

    def _samples(self, start: int, stop: int) -> tuple[Sample, ...]:
        def rows(columns: Sequence[Column]) -> list[tuple[Array, ...]]:
            parts = [column.read(start, stop) for column in columns]
            # Copies, so that whoever keeps one sample does not keep them all.
            return [tuple(part[n, ...].copy() for part in parts) for n in range(stop - start)]

        targets = rows([] if self.targets is None else [self.targets])
        parts = rows(self.inputs), rows(self.expected), targets, rows(self.real_inputs)
        return tuple(
            Sample(
                inputs,
                expected or None,
                self.labels[number] if self.labels else None,
                self._name(number),
                target[0] if target else None,
                real,
            )
            for number, inputs, expected, target, real in zip(
                range(start, stop), *parts, strict=True
            )
        )

    def _name(self, number: int) -> str:
        file = f" ({self.files[number]})" if self.files else ""
        return f"sample {number}{file}" if self.length > 1 else ""


def path_of(data: Data | None) -> Path | None:
    return Path(data) if isinstance(data, str | os.PathLike) else None


def check_type(tensor: Tensor, role: str) -> None:
    if tensor.dtype not in NUMPY_TYPES:
        raise InputError(
            f"{role} has the type {tensor.dtype}, for which no data can be given",
            "Convert the model with numbers as its inputs and outputs.",
        )


def check_amount(samples: int, tensors: Sequence[Tensor], limit: limits.Limit) -> None:
    limit.check(samples, "the case")
    limits.CASE_DATA.check(sum(tensor.size for tensor in tensors), "one sample")
    limits.DATA_SET.check(samples * sum(tensor.size for tensor in tensors), "the case")


def batch_size(graph: Graph, most: int = BATCH) -> int:
    values = sum(tensor.size for tensor in graph.main.tensors if tensor.data is None)
    return max(1, min(most, _BATCH_VALUES // max(1, values)))


def batches(case: Case) -> Iterator[Case]:
    """The case in parts that are each small enough to hold every tensor of every sample.

    Of a sequence, only the first part can run by itself.
    """
    if not isinstance(case.samples, DataSet):
        yield replace(case, samples=tuple(case.samples))
        return
    size = batch_size(case.graph)
    if case.keep_state:
        size = max(BATCH, batch_size(case.graph, _SEQUENCE_PART))
    for start in range(0, len(case.samples), size):
        yield replace(case, samples=case.samples[start : start + size])
