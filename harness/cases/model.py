"""A case for a whole model, with the user's data or seeded random data."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from harness.cases.case import Case
from harness.cases.logs.written import Log
from harness.cases.random_inputs import random_inputs
from harness.cases.readers.modelfile import model_name, read_model
from harness.cases.readers.ranges import InputUse
from harness.cases.samples import (
    Data,
    DataSet,
    Factors,
    path_of,
)
from harness.cases.task import FloatModel
from harness.core import limits
from harness.core.errors import InputError
from harness.core.names import quote
from harness.core.reading import blame
from harness.model.graph import Graph
from harness.reference.generate.stream import Stream

ModelSource: TypeAlias = str | os.PathLike[str] | bytes | Graph
"""A graph stands for a model as its data see it, and gives a case without the model's bytes."""


def model_case(
    model: ModelSource,
    *,
    inputs: Sequence[Data] = (),
    expect: Sequence[Data] = (),
    seed: int = 0,
    samples: int = 1,
    sequence: bool | None = None,
    name: str | None = None,
    labels: Data | None = None,
    classes: Sequence[str] = (),
    min_accuracy: float | None = None,
    input_scale: Sequence[Factors] = (),
    input_offset: Sequence[Factors] = (),
    against: ModelSource | None = None,
    targets: Data | None = None,
    beside: Collection[Path] = (),
) -> Case:
    """`inputs` and `expect` have one item for each tensor, and each item may hold many samples.

    Without `inputs` there are `samples` random ones. A `sequence` keeps the model's state.
    `beside` are further files of the case, which are no samples if they lie among them.
    """
    data, graph, path = _opened(model)
    name = name or (model_name(path) if path else "model")
    inputs, expect = as_items(inputs), as_items(expect)
    if not inputs and (folder := path_of(labels)) and folder.is_dir():
        inputs = [folder]
    notes = file_notes(graph)
    original = None if against is None else float_model(graph, against)
    named = (labels, targets, against, path, *([classes] if isinstance(classes, str) else classes))
    others = [*beside, *(Path(each) for each in named if isinstance(each, str | os.PathLike))]
    use: list[InputUse | None] = []
    limit = limits.SEQUENCE if sequence else limits.SAMPLES
    if inputs:
        from harness.cases import given_data  # A run on random inputs needs no reader.
        from harness.cases.labels import find_labels

        scalings = given_data.scalings(input_scale, input_offset, graph)
        wanted, read = given_data.inputs(inputs, graph, scalings, original, others, notes, limit)
        use = [each.range_sum.result(each.role, notes) for each in wanted if each.range_sum]
        count = len(read[0].column)
        if samples not in (1, count):
            raise InputError(
                f"{samples} random samples are asked for, and the inputs hold {count}",
                "Leave out either the number of samples or the inputs.",
            )
        first = next((each for each in read if each.class_folders), read[0])
        names = [classes] if isinstance(classes, str) else list(classes)
        known = find_labels(graph, first, labels, names, notes)
        fed = DataSet(count, [each.column for each in read], (), known.numbers, first.files)
        fed = replace(fed, real_inputs=[each.real for each in wanted if each.real is not None])
        checksums, class_names = [target.checksum for target in wanted], known.classes
    else:
        for what, is_given in (
            ("expected outputs are", expect and graph.inputs),
            ("labels are", labels is not None or classes),
            ("targets are", targets is not None),
            ("a scale or an offset is", input_scale or input_offset),
        ):
            if is_given:
                raise InputError(f"{what} given, but not the inputs", "Add the inputs.")
        with blame(path or name):
            fed, checksums = random_inputs(graph, samples, Stream(name, seed), limit)
        class_names = ()
    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise InputError(
            f"an accuracy of {min_accuracy} cannot be", "Give a fraction, such as 0.98."
        )
    if min_accuracy is not None and not class_names:
        raise InputError("an accuracy is asked for, and there are no labels", "Add --labels.")
    log = None
    if expect:
        from harness.cases import given_data

        given = [each.written for each in wanted] if inputs else []
        try:
            columns, printed = given_data.expected(expect, graph, fed, notes, limit)
        except InputError as error:
            case = Case(name, data, graph, fed, keep_state=bool(sequence))
            raise given_data.with_mistake(error, case, expect, given) from None
        fed, log = replace(fed, expected=columns), Log(given, printed)
    target_output = None
    if targets is not None:
        target_output, column = given_data.true_values(targets, graph, len(fed), notes)
        fed = replace(fed, targets=column)
    return Case(
        name,
        data,
        graph,
        fed,
        keep_state=bool(sequence),
        resets_state=sequence is False
        or (not sequence and (bool(class_names) or targets is not None)),
        notes=tuple(notes),
        source=path,
        min_accuracy=min_accuracy,
        classes=class_names,
        data_digest=f"{len(fed)}:" + "".join(sorted(f"{each:08x}" for each in checksums)),
        is_random=not inputs,
        log=log,
        input_use=tuple(filter(None, use)),
        against=original,
        target_output=target_output,
    )


def _opened(model: ModelSource) -> tuple[bytes, Graph, Path | None]:
    if isinstance(model, Graph):
        return b"", model, None
    path = Path(model) if isinstance(model, str | os.PathLike) else None
    return *read_model(path or bytes(cast(bytes, model))), path


def file_notes(graph: Graph) -> list[str]:
    if not graph.other_signatures:
        return [*graph.array_notes]
    first = f"the signature {quote(graph.signature.key)}" if graph.signature else "no signature"
    return [
        *graph.array_notes,
        f"TFLM runs the model's first subgraph, which is {first}, and cannot run "
        f"{', '.join(map(quote, graph.other_signatures[:10]))}. Convert each as a model of its own",
    ]


def float_model(quantized: Graph, model: ModelSource) -> FloatModel:
    _, graph, path = _opened(model)
    name = path or "the float model"
    with blame(name):
        return FloatModel.beside(quantized, graph, name)


def as_items(given: Sequence[Data]) -> Sequence[Data]:
    """A lone array or path is one item, not a sequence of rows or letters."""
    return [given] if isinstance(given, str | os.PathLike | np.ndarray) else list(given)
