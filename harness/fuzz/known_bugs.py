"""Choose the known bugs that may excuse a failure of a random case, which names none itself."""

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.checks.compare.bugs import applicable
from harness.model.graph import Node
from harness.reference.interpreter import Interpreter, input_values
from harness.reference.spec import KnownBug


def excusing_bugs(case: Case, info: DeviceInfo) -> tuple[str, ...]:
    """A bug that upstream has fixed is a failure again.

    Random cases are valid, so none meets a bug that needs an invalid model or index.
    """
    return tuple(
        bug.name
        for bug, node in applicable(case.graph, info)
        if not (bug.fixed or bug.is_limit or "missing-refusal" in bug.symptoms)
        and (not bug.depends_on_values or _has_its_values(case, bug, node))
    )


def _has_its_values(case: Case, bug: KnownBug, node: Node) -> bool:
    interpreter = Interpreter(case.graph)
    traces = (interpreter.trace(sample.inputs) for sample in case.samples)
    return any(
        bug.elements and bug.elements(node, input_values(case.graph.main, node, trace)).any()
        for trace in traces
    )
