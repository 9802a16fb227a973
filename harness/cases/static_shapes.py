"""Refuse a model whose shapes at run time are not the stored ones, with which TFLM plans."""

import itertools
from collections.abc import Collection

from harness.cases.case import Case
from harness.cases.model import model_case
from harness.core.errors import DeviceError, DynamicShapes, InputError
from harness.model.graph import Graph, Shape
from harness.reference import shapes
from harness.reference.freeze import FIXED_SIZE, UNROLL, freeze
from harness.reference.interpreter import Interpreter, TensorId
from harness.reference.registry import computation, operators
from harness.reference.spec import Invalid, InvalidValue, NotCovered

_FIXED_BATCH = "Convert it with a fixed batch size, as with keras.Input(shape, batch_size=1)"
_FREEZE = "tflm-hil freeze MODEL -o FILE"
_MOST_SAMPLES, _RANDOM_SAMPLES = 100, 16


def require_static(case: Case, linked: Collection[str] = ()) -> tuple[str, ...]:
    """Raises `DeviceError`. `linked` are the operators of the image, if there is one.

    Gives warnings of shapes that were right for these samples, and need not be for others.
    """
    graph = case.graph
    by_values = shapes.shaped_by_values(graph)
    samples = list(itertools.islice(case.samples, _MOST_SAMPLES if by_values else 1))
    if by_values and case.is_random:
        # One random input may well happen to give the stored shape.
        samples += model_case(graph, samples=_RANDOM_SAMPLES).samples
    found = shapes.survey(graph, (sample.inputs for sample in samples))
    _refuse_lacking(case, linked)
    for (number, index), (op, role) in found.late_constants.items():
        causes = shapes.dependence(graph.subgraphs[number])[index]
        cause = shapes.cause_of(graph, number, causes) if causes else "the shapes of other tensors"
        raise DynamicShapes(
            f"TFLM needs a constant {role} for {op}, and here it depends on {cause}",
            (UNROLL if number else FIXED_SIZE) if causes else _fix(case),
        )
    for at, real in found.wrong_shapes.items():
        if at[0] and (len(real) > 1 or at in by_values):
            raise DeviceError(f"shapes change inside the loop: {_wrong(graph, at, real)}", UNROLL)
        cause = f"a stored shape is not the real one: {_wrong(graph, at, real)}"
        if at in by_values:
            depends = shapes.cause_of(graph, 0, by_values[at])
            raise DeviceError(cause, f"The shape depends on {depends}. {FIXED_SIZE}")
        raise DeviceError(cause, _fix(case))
    _try_open_inputs(case)
    return tuple(
        f"the shape of {shapes.name_of(graph, at)} depends on "
        f"{shapes.cause_of(graph, at[0], causes)}; TFLM is right only while it is the stored one"
        for at, causes in itertools.islice(by_values.items(), 1)
    )


def _refuse_lacking(case: Case, linked: Collection[str]) -> None:
    """No TFLM has these, but a user's own image may."""
    lacking = [
        name
        for name in case.graph.op_names
        if name in operators() and not operators()[name].in_tflm
        if name not in linked
    ]
    depends = [shapes.dependence(subgraph) for subgraph in case.graph.subgraphs]
    if lacking and not any(
        depends[number][index]
        for number, subgraph in enumerate(case.graph.subgraphs)
        for op in subgraph.operators
        for index in (op.outputs if op.name in lacking else ())
    ):
        cause = f"TFLM lacks {', '.join(lacking)}, which only works out a shape here"
        raise DynamicShapes(cause, _fix(case))


def _wrong(graph: Graph, at: TensorId, real: list[Shape]) -> str:
    stored = graph.subgraphs[at[0]].tensors[at[1]].shape
    shown = ", then ".join(str(list(shape)) for shape in real[:3]) + (
        " and so on" * (len(real) > 3)
    )
    return (
        f"{shapes.name_of(graph, at)} is stored as {list(stored)}, and is {shown}\n"
        "TFLM keeps the stored shape and reports no error, so it gives garbage or hangs"
    )


def _try_open_inputs(case: Case) -> None:
    """The converter stores 1 for an open height or length, on which few models can run."""
    graph = case.graph
    places = [n for n, tensor in enumerate(graph.inputs) if -1 in (tensor.signature or ())[1:]]
    if not places or not all(map(computation, graph.op_names)):
        return
    try:
        Interpreter(graph).invoke(case.samples[0].inputs)
    except InvalidValue:
        return
    except (Invalid, NotCovered) as error:
        tensor = graph.inputs[places[0]]
        raise DeviceError(
            f"{shapes.name_of_input(graph, places[0])} has the open shape "
            f"{list(tensor.signature or ())}. TFLM takes the stored {list(tensor.shape)}, on "
            f"which the model does not run: {error.cause}",
            f"Convert it with a fixed input shape, or run: {_FREEZE} --input-shape N,N,...",
        ) from None


def _fix(case: Case) -> str:
    """`freeze` is offered only if it works."""
    try:
        freeze(case.graph, [case.samples[0].inputs])
    except InputError:
        return f"{_FIXED_BATCH}."
    return f"{_FIXED_BATCH}, or run: {_FREEZE}"
