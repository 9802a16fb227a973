"""What can be shown about the cause of a failure. A cause that is not shown is not stated."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.checks.diagnose import advice, fresh, layer
from harness.checks.diagnose.expected_file import ExpectedFile
from harness.checks.finding import CannotRun, Diagnosis, Failure, Mismatch, Predicted
from harness.checks.observe.observer import Observer
from harness.checks.preflight import beyond_tflm, lacking_operators, missing_operators
from harness.core.errors import HilError, Unsupported
from harness.model import compression, memory_plan
from harness.reference.spec import KnownBug


def diagnose(
    observer: Observer, case: Case, failure: Failure, folder: Path | None, largest_error: float
) -> Diagnosis:
    """`folder` is for a wrong layer. `largest_error` is that of the whole case."""
    if isinstance(failure, Mismatch):
        try:
            return _of_values(observer, case, failure, folder, largest_error)
        except HilError as error:
            # The verdict is settled already, so trouble here only shortens the explanation.
            return Diagnosis(f"the cause could not be looked for: {error.cause}")
    if isinstance(failure, CannotRun | Predicted):
        changes = advice.for_limits(case.graph, failure.bugs) if case.is_own else ""
        gaps = _other_gaps(observer, case) if isinstance(failure, CannotRun) else ""
        return Diagnosis("\n".join(filter(None, (changes, gaps))))
    if failure.excuse:
        return Diagnosis()
    fitting = (f"it meets the conditions of {_named(bug)}" for bug in failure.bugs)
    return Diagnosis("\n".join(fitting))


def _other_gaps(observer: Observer, case: Case) -> str:
    """Only the built-in engine knows its types and options. It lists them when asked to load."""
    info: DeviceInfo = observer.driver.info
    graph = case.graph
    if info.engine != "builtin" or len(graph.nodes) < 2 or beyond_tflm(graph, info):
        return ""
    if lacking_operators(graph, info):
        return ""  # The model must be converted again, to other operators.
    with contextlib.suppress(HilError):
        if (
            missing_operators(graph, info)
            and type(error := observer.load_error(case)) is Unsupported
        ):
            return error.cause
    return ""


def _of_values(
    observer: Observer, case: Case, failure: Mismatch, folder: Path | None, largest_error: float
) -> Diagnosis:
    evidence, operators = failure.evidence, case.graph.main.operators
    if evidence.purpose == "stream":
        return Diagnosis("this is late in the sequence; --every-layer looks for the layer")
    if failure.only_file_differs:
        agrees = "every layer agrees" if evidence.layers else "the device agrees"
        how = ExpectedFile(observer.driver, case, failure, largest_error).explain()
        return Diagnosis(f"{agrees} with the reference\n{how}", ops=())
    shown = () if failure.excuse else fresh.shown_bugs(observer, failure)
    lines = [*_facts(observer, failure), *(f"this is {_named(bug)}" for bug in shown)]
    if not failure.excuse and not shown:
        bounded = (bug for bug in failure.bugs if not bug.predict and len(operators) == 1)
        lines += [f"the wrong values lie within the bounds of {_named(bug)}" for bug in bounded]
    found = Diagnosis(bugs=tuple(bug.name for bug in shown))
    if wrong := failure.layer:
        text, bugs = layer.explain(observer, evidence, wrong, folder)
        others = (bug for bug in bugs if bug not in shown and not failure.excuse)
        lines += [text, *(f"that layer has {_named(bug)}" for bug in others)]
        # An operator that runs subgraphs shares the blame with all that is in them.
        inner = case.graph.nodes[len(operators) :] if operators[wrong.position].callees else ()
        ops = (operators[wrong.position].name, *(node.operator.name for node in inner))
        found = replace(found, ops=tuple(dict.fromkeys(ops)))
    elif evidence.layers:
        lines.append("each layer is right when it has just run, and the output is not at the end")
    return replace(found, text="\n".join(lines))


def _facts(observer: Observer, failure: Mismatch) -> Iterator[str]:
    graph = failure.evidence.case.graph
    if overlap := memory_plan.overlap(graph):
        yield overlap
    if graph.is_compressed:
        yield f"this TFLM may be one that {compression.LACKING}. {compression.HINT}"
    if fresh.forgets_state(observer, failure.evidence):
        yield "the device gives what a fresh model would: it forgets its state"


def _named(bug: KnownBug) -> str:
    fix = f"; {bug.fixed} has the fix" if bug.fixed else ""
    return f"the known bug {bug.name}: {bug.reason}{fix}"
