"""Stop a model that TFLM would refuse or, without a word, get wrong for its run-time shapes.

The verdict rests on the model alone. It holds on every engine, whatever the device would give.
"""

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.cases.static_shapes import require_static
from harness.checks import preflight
from harness.core.errors import BeyondTflm, Unsupported
from harness.model import compression
from harness.reference.registry import computation, operators


def require_runnable(case: Case, info: DeviceInfo, board: str) -> tuple[str, ...]:
    """Raises `Unsupported` for what cannot run here, and `DeviceError` for what TFLM gets wrong.

    Gives warnings of shapes that were right for these samples, and need not be for others.
    """
    if not case.samples or not case.graph.main.outputs:
        raise BeyondTflm("the model has no output to compare")
    _refuse_what_tflm_lacks(case, info, board)
    # A fault of the model comes before a gap of this firmware, which another would not have.
    is_exempt = _is_plain_vector(case) or preflight.beyond_tflm(case.graph, info)
    warnings = () if is_exempt else require_static(case, info.operators or ())
    if obstacles := preflight.obstacles(case.graph, info, board):
        raise Unsupported("\n".join(obstacles))
    if case.graph.is_compressed and info.engine == "builtin":
        raise Unsupported(f"the built-in engine {compression.LACKING}", compression.HINT)
    return warnings


def _is_plain_vector(case: Case) -> bool:
    """We built its one layer, so its shapes need no run of the reference."""
    is_dynamic = any(tensor.is_dynamic for tensor in case.graph.main.tensors)
    return len(case.graph.nodes) < 2 and not (case.data_digest or is_dynamic)


def _refuse_what_tflm_lacks(case: Case, info: DeviceInfo, board: str) -> None:
    """The reference has every builtin of TFLM. Only a later or a changed TFLM can have more."""
    graph = case.graph
    builtins = {node.operator.name for node in graph.nodes if not node.operator.is_custom}
    # Asked by name, the registry imports only these operators.
    specs = [spec for spec in map(operators().get, builtins) if spec]
    is_foreign = builtins.difference((spec.name for spec in specs), info.operators or ())
    # The user's own image may have more types, and is tried if there are expected values.
    has_values = case.samples[0].expected is not None or any(
        computation(spec.name) is not spec.compute for spec in specs
    )
    is_tried = not case.is_own or (has_values and info.engine == "tflm" and info.operators)
    types = [] if is_tried else preflight.lacking_types(graph)
    if is_foreign or types:
        raise BeyondTflm("\n".join([*types, *preflight.obstacles(graph, info, board)]))
