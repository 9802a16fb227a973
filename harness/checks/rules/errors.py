"""What it means when a board gives no outputs, or gives some for a model that it must refuse."""

from harness.backends.device import DeviceInfo
from harness.backends.host.driver import Unusable
from harness.cases.case import Case
from harness.checks import preflight
from harness.checks.compare.bugs import explaining_a_crash, with_symptom
from harness.checks.finding import CannotRun, Crash, Detail, Failure, Finding
from harness.checks.rules import tflm
from harness.core.errors import (
    BuiltinLacks,
    Crashed,
    DeviceError,
    DynamicShapes,
    MemoryDamaged,
    NoRoom,
    Refused,
    Unsupported,
)


def attributed(error: DeviceError, case: Case, info: DeviceInfo) -> DeviceError:
    """As `BuiltinLacks`, where only that engine stands in the way."""
    if type(error) is Unsupported and info.engine == "builtin" and tflm.would_load(case, info):
        return BuiltinLacks(error.cause, error.hint)
    return error


def check(error: DeviceError, case: Case, info: DeviceInfo) -> Failure:
    graph = case.graph
    if isinstance(error, Crashed | MemoryDamaged):
        kind = Crash if isinstance(error, Crashed) else Failure
        return kind(str(error), symptom="crash", bugs=explaining_a_crash(case, info))
    if not isinstance(error, Refused | Unsupported):
        return Failure(str(error), symptom="wrong-value")
    is_explained = isinstance(error, NoRoom) or (isinstance(error, Unsupported) and error.hint)
    limits = with_symptom(graph, info, "refusal")
    if limits and not is_explained and not preflight.beyond_tflm(graph, info):
        return CannotRun(f"{limits[0].reason}\n{error.cause}", bugs=limits)
    if isinstance(error, Refused):
        return Failure(f"the device refused a valid model: {error}", symptom="refusal")
    only_builtin = isinstance(attributed(error, case, info), BuiltinLacks)
    # Linking TFLM is no fix for what that lacks too.
    also = tflm.refusals(case, info) if info.engine == "builtin" else []
    lines = [str(error), *(each.text for each in also)]
    bugs = tuple(bug for each in also for bug in each.bugs)
    return CannotRun(
        "\n".join(lines),
        only_builtin=only_builtin,
        has_dynamic_shapes=isinstance(error, DynamicShapes),
        bugs=bugs,
    )


def refusal(
    error: DeviceError | None, runs_a_sound_case: bool | None, case: Case, info: DeviceInfo
) -> Finding:
    """For a model that must be refused. A firmware that refuses sound ones too earns no pass."""
    if error is None:
        bugs = with_symptom(case.graph, info, "missing-refusal")
        text = "the model must be refused, and the device ran it"
        return Failure(text, symptom="missing-refusal", bugs=bugs)
    if not isinstance(error, Refused | Unsupported) or isinstance(error, NoRoom | Unusable):
        return check(error, case, info)
    is_earned = isinstance(error, Refused) if runs_a_sound_case is None else runs_a_sound_case
    if is_earned or preflight.beyond_tflm(case.graph, info):
        return Detail(f"refused: {error.cause}")
    if isinstance(error, Refused):
        error = Unsupported(
            f"this firmware refuses sound cases of this kind as well: {error.cause}"
        )
    return check(error, case, info)
