"""A case for a model that carries its state from outputs to inputs."""

import contextlib
import os
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from harness.cases.case import Case
from harness.cases.classifier import real_values
from harness.cases.model import as_items, file_notes, float_model, model_case
from harness.cases.readers.modelfile import model_name, read_model
from harness.cases.readers.npyfile import is_archive
from harness.cases.roles import role_of, signature_name
from harness.cases.samples import Column, Data, DataSet, Repeated
from harness.cases.trace import Arithmetic, traces
from harness.core.errors import InputError
from harness.core.names import quote
from harness.model.feedback import Feedback
from harness.model.graph import Array, Graph, Signature, Tensor
from harness.reference.arithmetic import numbers
from harness.reference.spec import Invalid, NotCovered

T = TypeVar("T")
Pairs: TypeAlias = Mapping[Any, int | str]
"""From output to input, each by its number or its name."""

STEPS = 8
"""Of a random sequence."""
_TABLE_TYPES = ("int8", "uint8", "int16", "uint16")
"""Those with few enough values to be requantized by a table."""


def feedback_case(
    model: str | os.PathLike[str] | bytes,
    pairs: Pairs | None,
    *,
    inputs: Sequence[Data] = (),
    expect: Sequence[Data] = (),
    samples: int = 1,
    name: str | None = None,
    **others: Any,
) -> Case:
    """As `model_case`. With `pairs`, it is a sequence, and its data may leave the state out.

    The state starts from real zeros, or from the first sample of its own data.
    """
    if not pairs:
        return model_case(model, inputs=inputs, expect=expect, samples=samples, name=name, **others)
    path = None if isinstance(model, bytes) else Path(model)
    data, graph = read_model(model if isinstance(model, bytes) else Path(model))
    feedback = _resolved(graph, pairs)
    inputs, expect = as_items(inputs), as_items(expect)
    no_input = _left_out(graph, "input", inputs, {each.input for each in feedback})
    no_output = _left_out(graph, "output", expect, {each.output for each in feedback})
    is_overruled, others["sequence"] = others.get("sequence") is False, True
    original = None
    if (against := others.get("against")) is not None:
        original = float_model(graph, against)
        theirs = {original.inputs[n] for n in no_input}, {original.outputs[n] for n in no_output}
        others["against"] = _without(original.graph, *theirs)
    case = model_case(
        _without(graph, no_input, no_output),
        inputs=inputs,
        expect=expect,
        samples=STEPS if samples == 1 and not inputs else samples,
        name=name or (model_name(path) if path else "model"),
        **others,
    )
    fed = case.samples
    assert isinstance(fed, DataSet)
    start = {place: _zeros(graph.inputs[place]) for place in no_input}
    fed = replace(fed, inputs=_with(fed.inputs, {n: Repeated(v) for n, v in start.items()}))
    if fed.real_inputs:
        real = {n: Repeated(real_values(v, graph.inputs[n])) for n, v in start.items()}
        fed = replace(fed, real_inputs=_with(fed.real_inputs, real))
    if expect and no_output:
        state = _expected_state(
            replace(case, graph=graph, samples=fed, feedback=feedback), no_output
        )
        fed = replace(fed, expected=_with(fed.expected, state))
    kept = _less(range(len(graph.outputs)), no_output)
    notes = [
        f"{role_of(graph, 'output', each.output)} is fed back to "
        + role_of(graph, "input", each.input)
        + ("" if each.table is None else ", requantized: firmware must do so too, not copy it")
        for each in feedback
    ]
    if is_overruled:
        notes.append("`sequence: false` is not applied: with `feedback`, the model is never reset")
    return replace(
        case,
        model=data,
        graph=graph,
        samples=fed,
        against=original,
        log=None if no_input or no_output else case.log,
        target_output=None if case.target_output is None else kept[case.target_output],
        feedback=feedback,
        notes=(*file_notes(graph), *case.notes, *notes),
        source=path,
    )


def _left_out(graph: Graph, kind: str, given: Sequence[Data], state: set[int]) -> set[int]:
    """`state`, unless the data have an item for every tensor, or are one archive that has."""
    count, held = len(graph.inputs if kind == "input" else graph.outputs), len(given)
    if held == 1 and isinstance(given[0], str | os.PathLike) and is_archive(path := Path(given[0])):
        # What is wrong with a damaged one is said when it is read.
        with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            names = {Path(name).stem for name in archive.namelist()}
            if all(names & {signature_name(graph, kind, n), f"{kind}{n}"} for n in state):
                held = count
    return set() if held == count else state


def _place(graph: Graph, kind: str, given: object) -> int:
    tensors = graph.inputs if kind == "input" else graph.outputs
    for place, tensor in enumerate(tensors):
        names = str(place), f"{kind}{place}", signature_name(graph, kind, place), tensor.name
        if str(given) in filter(None, names):
            return place
    listed = "; ".join(f"{role_of(graph, kind, n)}, {t}" for n, t in enumerate(tensors[:10]))
    raise InputError(
        f"`feedback` names the {kind} {quote(str(given))}, which the model does not have",
        f"Write the output first and its input second, by number or name. The model has: {listed}.",
    )


def _resolved(graph: Graph, pairs: Pairs) -> tuple[Feedback, ...]:
    found: dict[int, Feedback] = {}
    for first, second in pairs.items():
        output, place = _place(graph, "output", first), _place(graph, "input", second)
        source, target = graph.outputs[output], graph.inputs[place]
        if place in found:
            raise InputError(f"`feedback` feeds input {place} twice", "Give it one output.")
        is_same = source.quantization == target.quantization
        has_table = source.quantization and target.quantization and source.dtype in _TABLE_TYPES
        if (source.dtype, source.size) != (target.dtype, target.size) or not (is_same or has_table):
            raise InputError(
                f"`feedback` leads output {output}, {source}, to input {place}, {target}",
                "They must have one type and size. The converter may have changed their order.",
            )
        found[place] = Feedback(output, place, None if is_same else _table(source, target))
    return tuple(found.values())


def _table(source: Tensor, target: Tensor) -> Array:
    every = np.arange(256 ** np.dtype(source.dtype).itemsize).astype(source.dtype)
    return numbers.quantize(numbers.dequantize(every, source).astype(np.float32), target)


def _zeros(tensor: Tensor) -> Array:
    zero = tensor.quantization.zero_point if tensor.quantization else 0
    return np.full(tensor.shape, zero).astype(tensor.dtype)


def _less(items: Sequence[T], places: Collection[int]) -> tuple[T, ...]:
    return tuple(item for place, item in enumerate(items) if place not in places)


def _with(items: Sequence[T], more: Mapping[int, T]) -> tuple[T, ...]:
    given = iter(items)
    return tuple(more[n] if n in more else next(given) for n in range(len(items) + len(more)))


def _without(graph: Graph, inputs: Collection[int], outputs: Collection[int]) -> Graph:
    """The model as the user's data see it."""
    main, names = graph.main, graph.signature
    main = replace(main, inputs=_less(main.inputs, inputs), outputs=_less(main.outputs, outputs))
    if names:
        names = Signature(names.key, _less(names.inputs, inputs), _less(names.outputs, outputs))
    return Graph((main, *graph.subgraphs[1:]), names)


def _expected_state(case: Case, places: Collection[int]) -> dict[int, Column]:
    columns: dict[int, Column] = {}
    try:
        for values in traces(case, Arithmetic()):
            made = [values[index] for index in case.graph.main.outputs]
            columns = columns or {n: Column(made[n].dtype, made[n].shape) for n in places}
            for place, column in columns.items():
                column.extend(made[place][np.newaxis])
    except (Invalid, NotCovered) as error:
        raise InputError(
            f"no state is among the expected outputs, and the reference gives none: {error.cause}",
            "Give every output, the state too.",
        ) from None
    return columns
