"""Everything that one run found, with its verdict. Reports show it, and decide nothing."""

import collections
import datetime
import functools
import importlib.metadata
from dataclasses import dataclass, field

from harness.checks.result import Result, Status


@dataclass(frozen=True)
class BoardRecord:
    """What ran on a board. A board that never started has no engine."""

    name: str
    backend: str
    required: bool = False
    """The user named it, so a case must pass on it."""
    skipped: str = ""
    """Why an optional board was left out."""
    engine: str | None = None
    engine_version: str = ""
    kernels: tuple[str, ...] = ()
    rounding: str = ""
    build_id: str = ""
    compiler: str = ""
    emulator: str = ""
    absent_bugs: tuple[str, ...] = ()
    """The known bugs that showed in none of the cases that name them."""
    notes: tuple[str, ...] = ()

    @property
    def engine_label(self) -> str:
        """Such as `tflm 90b983c2, cmsis-nn`."""
        if self.engine != "tflm":
            return "built-in engine, not TFLM" if self.engine else "not started"
        special = [name for name in self.kernels if name != "reference"]
        return ", ".join([f"tflm {self.engine_version}".strip(), *special])


@dataclass(frozen=True)
class SkippedBoard:
    """A default or optional board that is missing."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name} was skipped: {self.reason}"


@dataclass(frozen=True)
class FailureGroup:
    cause: str
    """The operator, the symptom, and what these cases share and the passing ones lack."""
    cases: tuple[str, ...]
    """The smallest first."""
    board: str


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Run:
    results: tuple[Result, ...]
    boards: tuple[BoardRecord, ...] = ()
    seed: int = 0
    partial: bool = False
    """The run ended before every case had run."""
    gone: tuple[tuple[str, str], ...] = ()
    """Board and case of each baseline entry that this run did not have."""
    complaint: str = ""
    """The `reason` of a failure that no result shows, such as an assertion in a user's test."""
    notes: tuple[str, ...] = ()
    skipped_boards: tuple[SkippedBoard, ...] = ()
    warnings: tuple[str, ...] = ()
    """What went unchecked. Once the run is decided, this includes each result's warnings."""
    groups: tuple[FailureGroup, ...] = ()
    exit_code: int = 2
    """What the process ends with. A run that nobody has decided is no pass."""
    reason: str = ""
    written: str = field(default_factory=_now)
    version: str = field(default_factory=lambda: importlib.metadata.version("tflm-hil"))

    def engine_label(self, result: Result) -> str | None:
        return next((b.engine_label for b in self.boards if b.name == result.board), result.engine)

    def tally(self, board: str | None = None) -> collections.Counter[Status]:
        tally: collections.Counter[Status] = collections.Counter()
        for (name, status), count in self._counts.items():
            if board in (None, name):
                tally[status] += count
        return tally

    @functools.cached_property
    def _counts(self) -> collections.Counter[tuple[str, Status]]:
        return collections.Counter((result.board, result.status) for result in self.results)
