"""The facts that the rules establish about one case on one board."""

from dataclasses import dataclass

from harness.checks.compare.diff import Difference
from harness.checks.compare.layers import WrongLayer
from harness.checks.evidence import Evidence
from harness.checks.result import Change
from harness.reference.spec import KnownBug, Symptom


@dataclass(frozen=True, eq=False)
class Finding:
    text: str


class Note(Finding):
    """What a reader should know. It changes nothing."""


class Detail(Finding):
    """What there is to say of a check that held, such as the words of a refusal."""


class Unchecked(Finding):
    """Something was asked for, and was not checked."""


class RigFailure(Finding):
    """It says nothing about the kernel."""


class Retry(Finding):
    """Why the board had to be restarted for a case that then ran."""


@dataclass(frozen=True, eq=False)
class Unmeasured(Note):
    """A limit that this board could not check. Another board of the run may."""

    limit: str


@dataclass(frozen=True, eq=False)
class PossibleBug(Note):
    """The model meets a known bug's conditions, and nothing shows that it goes wrong today."""

    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class AbsentBug(Note):
    """The case lists it, and it did not show. The name is empty for a bug of the user's own."""

    name: str


@dataclass(frozen=True, eq=False)
class Compared(Finding):
    """With the baseline, in which nothing is worse."""

    change: Change


@dataclass(frozen=True, eq=False, kw_only=True)
class Failure(Finding):
    symptom: Symptom | None = None
    bugs: tuple[KnownBug, ...] = ()
    """The known bugs that fit it, whether or not the case lists them."""
    excuse: str = ""
    """The reason of the listed bug, or of the baseline's entry, that covers it."""
    is_listed: bool = False
    """The case lists those very `bugs`."""
    remarks: tuple[str, ...] = ()
    """Such as why a listed bug does not cover it."""
    max_error: float | None = None
    """None where no number says it: a wrong shape, a NaN, or values that vary from run to run."""
    wrong_values: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Mismatch(Failure):
    symptom: Symptom | None = "wrong-value"
    evidence: Evidence
    differences: tuple[Difference, ...]
    """Of the outputs, or else of the first wrong layer."""
    layer: WrongLayer | None = None
    only_file_differs: bool = False
    """The outputs are those of the reference, and not those of the user's file."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Crash(Failure):
    """A fault or a hang."""

    symptom: Symptom | None = "crash"


@dataclass(frozen=True, eq=False, kw_only=True)
class CannotRun(Failure):
    """The firmware lacks an operator, a type or the room, or there are no expected values."""

    symptom: Symptom | None = "refusal"
    only_builtin: bool = False
    """TFLM has what the built-in engine lacks."""
    has_dynamic_shapes: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Predicted(Failure):
    """The built-in engine is right, and TFLM with CMSIS-NN would not be."""

    differences: tuple[Difference, ...] = ()


class OverLimit(Failure):
    """A figure is past the case's own limit."""


class Regressed(Failure):
    """Something is worse than in the baseline."""


@dataclass(frozen=True)
class Diagnosis:
    text: str = ""
    bugs: tuple[str, ...] = ()
    """The known bugs that were shown to be the cause."""
    ops: tuple[str, ...] | None = None
    """The operators at fault, if the failure was traced."""
