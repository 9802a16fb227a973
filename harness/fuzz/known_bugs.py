"""Choose the known bugs that may excuse a failure of a random case, which names none itself."""

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.checks.compare.bugs import applicable, has_its_inputs


def excusing_bugs(case: Case, info: DeviceInfo) -> tuple[str, ...]:
    """A bug that upstream has fixed is a failure again.

    Random cases are valid, so none meets a bug that needs an invalid model or index.
    """
    return tuple(
        bug.name
        for bug, _ in applicable(case.graph, info)
        if not (bug.fixed or bug.is_limit or "missing-refusal" in bug.symptoms)
        and has_its_inputs(bug, case, info)
    )
