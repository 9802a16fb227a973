"""Why a model whose layers all have a price would still not run on today's TFLM."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from harness.cases.model import model_case
from harness.cases.static_shapes import require_static
from harness.core.errors import DeviceError, InputError
from harness.model.graph import Array, Graph
from harness.reference.interpreter import Interpreter
from harness.reference.registry import operators
from harness.reference.spec import Invalid, InvalidValue, KnownBug, NotCovered


def refusal(graph: Graph, has_helium: bool) -> str:
    """The first known bug for which CMSIS-NN refuses a layer, or nothing."""
    for bug, op in _bugs(graph, has_helium):
        if "refusal" in bug.symptoms:
            return f"TFLM with CMSIS-NN refuses its {op}: {bug.reason}"
    return ""


def wrong_value_bugs(graph: Graph, has_helium: bool | None) -> tuple[str, ...]:
    """The known bugs by which CMSIS-NN's values may be wrong, and not only for rare inputs."""
    bugs = (bug for bug, _ in _bugs(graph, has_helium) if not bug.depends_on_values)
    return tuple(dict.fromkeys(bug.name for bug in bugs if "wrong-value" in bug.symptoms))


def _bugs(graph: Graph, has_helium: bool | None) -> Iterator[tuple[KnownBug, str]]:
    for node in graph.nodes:
        spec = operators().get(node.operator.name)
        for bug in spec.known_bugs if spec else ():
            is_todays = not bug.fixed and bug.kernels != "reference" and bug.fits_core(has_helium)
            if is_todays and bug.applies(node):
                yield bug, node.operator.name


def wrong_shapes(name: str, graph: Graph) -> str:
    """Why the stored shapes, from which every figure comes, do not hold. Empty if they do.

    Raises `InputError` for an open size, and for a layer whose tensors do not go together.
    """
    _require_sized_inputs(name, graph)
    case = model_case(graph, name=name)
    try:
        require_static(case)
    except DeviceError as error:
        return str(error)
    inputs = case.samples[0].inputs
    # An error that changes with the input is no fault of the model.
    cause = _why_invalid(graph, inputs)
    if cause and cause == _why_invalid(graph, [*map(np.zeros_like, inputs)]):
        raise InputError(f"{name} is not a valid model: {cause}", "Convert it again.")
    return ""


def _why_invalid(graph: Graph, inputs: Sequence[Array]) -> str:
    try:
        with contextlib.suppress(NotCovered, InvalidValue):
            Interpreter(graph).invoke(inputs)
    except Invalid as error:
        return error.cause
    return ""


def _require_sized_inputs(name: str, graph: Graph) -> None:
    """The converter stores 1 for an open height or length, which would meet any budget."""
    for place, tensor in enumerate(graph.inputs):
        if (-1, 1) in zip((tensor.signature or ())[1:], tensor.shape[1:], strict=False):
            raise InputError(
                f"input {place} of {name} has the open shape {list(tensor.signature or ())}, "
                f"so its figures would be those of the stored {list(tensor.shape)}",
                "Convert it with a fixed input shape, or run: "
                "tflm-hil freeze MODEL -o FILE --input-shape N,N,...",
            )
