"""Match a symptom with the listed faults of upstream TFLM."""

from collections.abc import Mapping, Sequence

from harness.backends.device import DeviceInfo
from harness.checks.diff import Difference
from harness.checks.tolerance import known_inputs
from harness.model.graph import Array, Graph, Node
from harness.reference.registry import operators
from harness.reference.spec import Fault, Symptom

_TUNED_OPERATORS = frozenset(
    {"DEPTH_TO_SPACE", "EXPAND_DIMS", "RESIZE_BILINEAR", "SPACE_TO_DEPTH", "SPLIT_V"}
)


def applicable(graph: Graph, info: DeviceInfo) -> list[tuple[Fault, Node]]:
    """The listed faults that this firmware may show on this model."""
    if info.engine != "tflm":
        return []
    return [
        (fault, node)
        for node in graph.main.nodes
        if (spec := operators().get(node.operator.name))
        and not _is_replaced(spec.name, info)
        for fault in spec.faults
        if fault.kernels in ("any", *info.kernels) and fault.applies(node)
    ]


def _is_replaced(name: str, info: DeviceInfo) -> bool:
    """Upstream's faults are no excuse for our kernels, or for a user's own."""
    return f"own:{name}" in info.kernels or ("tuned" in info.kernels and name in _TUNED_OPERATORS)


def explaining(
    graph: Graph,
    info: DeviceInfo,
    symptom: Symptom,
    differences: Sequence[tuple[Difference, Mapping[int, Array]]] = (),
) -> list[Fault]:
    """Those that account for the symptom, and for every differing element.

    Each difference comes with the expected tensors of its sample.
    """
    return [
        fault
        for fault, node in applicable(graph, info)
        if symptom in fault.symptoms
        and all(_covers(fault, node, graph, *difference) for difference in differences)
    ]


def _covers(
    fault: Fault, node: Node, graph: Graph, difference: Difference, known: Mapping[int, Array]
) -> bool:
    if fault.elements is None and fault.max_error is None:
        return True
    # Both bounds speak of this operator's own output, and say nothing of what follows from it.
    if difference.wrong is None or len(graph.main.operators) > 1:
        return False
    if fault.max_error is not None and difference.errors.max() > fault.max_error:
        return False
    if fault.elements is None:
        return True
    inputs = known_inputs(node, known)
    return inputs is not None and not (difference.wrong & ~fault.elements(node, inputs)).any()
