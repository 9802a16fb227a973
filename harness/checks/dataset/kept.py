"""Keep what the device computed: all of it in files, and the first of it in the result."""

import base64
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from harness.cases.case import Case
from harness.cases.classifier import real_values, step_of
from harness.cases.roles import signature_name
from harness.cases.samples import Column
from harness.checks.result_parts import KeptOutput, KeptOutputs
from harness.core import atomic, limits
from harness.core.errors import InputError
from harness.core.safe_text import folder_name
from harness.model.graph import Array

_VALUES_IN_A_RESULT = 1 << 14
_SAMPLES_AT_ONCE = 32
_PLAIN_PATH = re.compile(r"\w[\w .+-]{0,100}(?<![ .])(/\w[\w .+-]{0,100}(?<![ .]))*")


class OutputStore:
    def __init__(self, case: Case, wants_all: bool) -> None:
        self._case = case
        self._wants_all = wants_all
        self._columns: list[Column] = []
        self.is_uniform = True
        """Whether each output has had the same type and shape in every sample."""

    def add(self, outputs: Sequence[Array]) -> None:
        self._columns = self._columns or [Column(each.dtype, each.shape) for each in outputs]
        for column, values in zip(self._columns, outputs, strict=True):
            self.is_uniform &= (column.dtype, column.shape) == (values.dtype, values.shape)
            is_wanted = self._wants_all or len(column) * values.size < _VALUES_IN_A_RESULT
            if self.is_uniform and is_wanted:
                column.extend(values[np.newaxis])

    def samples(self) -> list[tuple[Array, ...]]:
        """The outputs of the first samples."""
        size = max(1, sum(int(np.prod(column.shape)) for column in self._columns))
        count = min([_VALUES_IN_A_RESULT // size + 1, *map(len, self._columns)])
        return list(zip(*(column.read(0, count) for column in self._columns), strict=True))

    def first(self, decisions: Sequence[int]) -> KeptOutputs:
        graph, kept = self._case.graph, []
        most = max(1, _VALUES_IN_A_RESULT // len(self._columns))
        for place, (column, tensor) in enumerate(zip(self._columns, graph.outputs, strict=True)):
            size = int(np.prod(column.shape))
            values = column.read(0, max(1, most // max(1, size))).ravel()[:most]
            name = signature_name(graph, "output", place)
            kept.append(KeptOutput(name, size, step_of(tensor), _pack(real_values(values, tensor))))
        packed = _pack(np.array(decisions)) if decisions else ""
        return KeptOutputs(self._case.data_digest, tuple(kept), packed)

    def save(self, folder: Path) -> None:
        """As `output0.npy`..., with the samples along the first axis."""
        for place, column in enumerate(self._columns):
            header = {
                "descr": column.dtype.str,
                "fortran_order": False,
                "shape": (len(column), *column.shape),
            }
            with atomic.replacing(folder / f"output{place}.npy") as file:
                np.lib.format.write_array_header_1_0(file, header)
                for start in range(0, len(column), _SAMPLES_AT_ONCE):
                    file.write(column.read(start, start + _SAMPLES_AT_ONCE).tobytes())


def case_folder(board_folder: Path, name: str) -> Path:
    return board_folder / (name if _PLAIN_PATH.fullmatch(name) else folder_name(name))


def _pack(values: Array) -> str:
    with np.errstate(over="ignore"):
        return base64.b64encode(zlib.compress(values.astype("<f4").tobytes())).decode()


def unpack(text: str) -> Array:
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), 4 * limits.SAMPLES.most)
        return np.frombuffer(data, "<f4").astype(np.float64)
    except (ValueError, zlib.error):
        raise InputError("a result's outputs are damaged", "Run the case again.") from None
