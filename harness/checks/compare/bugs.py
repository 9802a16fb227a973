"""Find the known bugs of TFLM's that account for a symptom, down to every wrong value."""

import contextlib
import itertools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.cases.trace import Arithmetic, traces
from harness.checks.compare.diff import Difference
from harness.checks.compare.tolerance import Tolerance, known_inputs
from harness.checks.evidence import FIRST_FILL, SECOND_FILL, Evidence
from harness.model.graph import Array, Graph, Node
from harness.reference.registry import operators
from harness.reference.spec import Computation, Context, Invalid, KnownBug, NotCovered, Symptom
from harness.toolchain.tflm.tuned import tuned_operators

_MOST_TOGETHER = 3


def applicable(graph: Graph, info: DeviceInfo) -> list[tuple[KnownBug, Node]]:
    """The known bugs that this firmware may show on this model."""
    if info.engine != "tflm":
        return []
    return [
        (bug, node)
        for node in graph.nodes
        if (spec := operators().get(node.operator.name)) and not is_replaced(spec.name, info)
        for bug in spec.known_bugs
        if bug.kernels in ("any", *info.kernels)
        and bug.fits_core(info.has_helium)
        and bug.applies(node)
    ]


def is_replaced(name: str, info: DeviceInfo) -> bool:
    """Upstream's bugs are no excuse for our kernels, or for a user's own."""
    return f"own:{name}" in info.kernels or ("tuned" in info.kernels and name in tuned_operators())


def with_symptom(graph: Graph, info: DeviceInfo, symptom: Symptom) -> tuple[KnownBug, ...]:
    return _unique(bug for bug, _ in applicable(graph, info) if symptom in bug.symptoms)


def explaining_a_crash(case: Case, info: DeviceInfo) -> tuple[KnownBug, ...]:
    bugs = with_symptom(case.graph, info, "crash")
    return tuple(bug for bug in bugs if has_its_inputs(bug, case, info))


def has_its_inputs(bug: KnownBug, case: Case, info: DeviceInfo) -> bool:
    """Whether the reference shows that the case has the values, or the defect, that a bug needs."""
    return first_to_meet(bug, case, info) is not None


def first_to_meet(bug: KnownBug, case: Case, info: DeviceInfo) -> int | None:
    """The number of the first sample that has them."""
    needs_a_defect = "missing-refusal" in bug.symptoms and not case.must_refuse
    if not (bug.depends_on_values or needs_a_defect):
        return 0
    is_met, number = False, 0

    def watch(node: Node, inputs: Sequence[Array], context: Context) -> Sequence[Array]:
        nonlocal is_met
        outputs = operators()[node.operator.name].compute(node, inputs, context)
        is_met |= bool(bug.elements and bug.applies(node) and bug.elements(node, inputs).any())
        return outputs

    watched = dict.fromkeys(_operators_with([bug], case.graph), watch)
    try:
        for _ in traces(case, Arithmetic(info.rounding), watched):
            if is_met:
                break
            number += 1
    except Invalid:
        is_met |= needs_a_defect
    except NotCovered:
        pass
    return number if is_met else None


def explaining(
    evidence: Evidence, info: DeviceInfo, found: Sequence[Difference]
) -> list[tuple[KnownBug, ...]]:
    """Each bug that gives these wrong values by itself; failing that, the fewest that do."""
    graph = evidence.case.graph
    pairs = [each for each in applicable(graph, info) if "wrong-value" in each[0].symptoms]
    bounded = (b for b, n in pairs if not b.predict and _is_within_bounds(b, n, evidence, found))
    sets: list[tuple[KnownBug, ...]] = [(bug,) for bug in _unique(bounded)]
    predicting = _unique(bug for bug, _ in pairs if bug.predict)
    for size in range(1, _MOST_TOGETHER + 1):
        chosen = itertools.combinations(predicting, size)
        sets += [bugs for bugs in chosen if _are_as_predicted(bugs, evidence, found)]
        if sets:
            break
    return sets


def faulty_kernels(bugs: Sequence[KnownBug], graph: Graph) -> dict[str, Computation]:
    """What the reference computes in place of its own operators, to predict these bugs."""

    def compute(node: Node, inputs: Sequence[Array], context: Context) -> Sequence[Array]:
        spec = operators()[node.operator.name]
        faulty = (bug.predict for bug in bugs if bug in spec.known_bugs and bug.applies(node))
        return (next(faulty, None) or spec.compute)(node, inputs, context)

    return dict.fromkeys(_operators_with(bugs, graph), compute)


def _operators_with(bugs: Sequence[KnownBug], graph: Graph) -> list[str]:
    specs = filter(None, map(operators().get, graph.op_names))
    return [spec.name for spec in specs if any(bug in spec.known_bugs for bug in bugs)]


def _unique(bugs: Iterable[KnownBug]) -> tuple[KnownBug, ...]:
    return tuple({bug.name: bug for bug in bugs}.values())


def _telling(bugs: Sequence[KnownBug], found: Sequence[Difference]) -> list[Difference]:
    reads_arena = any(bug.reads_arena for bug in bugs)
    return [each for each in found if not (reads_arena and each.is_second_fill)]


def _is_within_bounds(
    bug: KnownBug, node: Node, evidence: Evidence, found: Sequence[Difference]
) -> bool:
    if bug.reproducer and bug.name not in evidence.reproduced:
        return False
    if bug.elements is None and bug.max_error is None:
        return bug.reproducer is not None

    def is_within(difference: Difference) -> bool:
        if difference.wrong is None or difference.largest > (bug.max_error or np.inf):
            return False
        if bug.elements is None:
            return True
        inputs = known_inputs(node, difference.context)
        return inputs is not None and not (difference.wrong & ~bug.elements(node, inputs)).any()

    # Both bounds speak of this operator's own output, and say nothing of what follows from it.
    found = _telling([bug], found)
    return bool(found) and len(evidence.case.graph.nodes) == 1 and all(map(is_within, found))


def _are_as_predicted(
    bugs: Sequence[KnownBug], evidence: Evidence, found: Sequence[Difference]
) -> bool:
    case, found = evidence.case, _telling(bugs, found)
    instead = faulty_kernels(bugs, case.graph)
    tolerance = Tolerance(case.graph, evidence.tolerance, case.feedback)
    faulty_outputs = {
        index
        for node in case.graph.main.nodes
        if (spec := operators().get(node.operator.name))
        and any(bug in spec.known_bugs and bug.applies(node) for bug in bugs)
        for index in node.operator.outputs
    }

    def is_predicted(difference: Difference, pair: Sequence[Mapping[int, Array]]) -> bool:
        """With either fill."""
        index, actual = difference.tensor, difference.actual
        is_own = index in faulty_outputs
        return index is not None and not all(
            tolerance.compare(
                "", index, _with_leftovers(a[index], b[index], actual, is_own), actual, a
            )
            for a, b in itertools.permutations(pair)
        )

    with contextlib.suppress(Invalid, NotCovered):
        runs = (traces(case, evidence.arithmetic, instead, b) for b in (FIRST_FILL, SECOND_FILL))
        return bool(found) and all(
            is_predicted(each, pair)
            for sample, pair in enumerate(zip(*runs, strict=True))
            for each in found
            if each.sample == sample
        )
    return False


def _with_leftovers(predicted: Array, with_other_fill: Array, actual: Array, is_own: bool) -> Array:
    """What a kernel leaves unwritten holds the fill, but for the bytes that loading has used.

    Those can be all of a few rows. So if the faulty kernel writes a part of its own output, that
    part decides.
    """
    if (actual.dtype, actual.shape) != (predicted.dtype, predicted.shape):
        return predicted
    unwritten = predicted != with_other_fill
    is_mostly_fill = 2 * np.count_nonzero(unwritten & (actual == predicted)) >= unwritten.sum()
    is_part = is_own and not unwritten.all()
    return np.where(unwritten, actual, predicted) if is_mostly_fill or is_part else predicted
