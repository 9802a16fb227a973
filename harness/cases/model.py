"""A case for a whole model, with the user's data or seeded random data."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np
import numpy.typing as npt

from harness.cases.case import Case, Sample
from harness.cases.labels import Labels, find_labels
from harness.cases.logs.written import Log, Written
from harness.cases.random_inputs import random_inputs
from harness.cases.readers.folder import TensorData, collect, read_samples
from harness.cases.readers.modelfile import model_name, read_model
from harness.cases.readers.ranges import InputUse, RangeSum, quantized_input
from harness.cases.readers.tensorfile import is_archive
from harness.cases.readers.values import Scaling, TargetTensor, WrongSize, fit
from harness.cases.roles import names_of, role_of
from harness.cases.samples import BATCH, Column, DataSet, check_amount, check_type
from harness.cases.task import FloatModel
from harness.cases.trace import Arithmetic
from harness.core import limits
from harness.core.errors import InputError
from harness.core.names import quote
from harness.core.reading import blame
from harness.model.graph import Array, Graph, Tensor
from harness.reference.generate.stream import Stream
from harness.reference.interpreter import Interpreter
from harness.reference.spec import Invalid, NotCovered

Data: TypeAlias = str | os.PathLike[str] | npt.ArrayLike
"""A tensor file, a folder of them, or the values themselves."""
ModelSource: TypeAlias = str | os.PathLike[str] | bytes | Graph
"""A graph stands for a model as its data see it, and gives a case without the model's bytes."""
Factors: TypeAlias = float | Sequence[float]
"""One for a whole input, or one for each of its columns."""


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
    if not inputs and (folder := _path(labels)) and folder.is_dir():
        inputs = [folder]
    notes = file_notes(graph)
    original = None if against is None else float_model(graph, against)
    named = (labels, targets, against, path, *([classes] if isinstance(classes, str) else classes))
    others = [*beside, *(Path(each) for each in named if isinstance(each, str | os.PathLike))]
    use: list[InputUse | None] = []
    limit = limits.SEQUENCE if sequence else limits.SAMPLES
    if inputs:
        wanted = _targets("input", graph.inputs, graph, notes, limit)
        for place, scaling in enumerate(_scalings(input_scale, input_offset, graph)):
            target, quantized = wanted[place], quantized_input(graph, place)
            target.scaling = scaling
            if quantized:
                target.range_sum = RangeSum(quantized, scaling.scale[0] if scaling else 1)
            if original:
                target.real = Column(
                    original.graph.inputs[original.inputs[place]].dtype, target.tensor.shape
                )
        read = _read(inputs, wanted, "input", others)
        use = [each.range_sum.result(each.role, notes) for each in wanted if each.range_sum]
        count = len(read[0].column)
        if samples not in (1, count):
            raise InputError(
                f"{samples} random samples are asked for, and the inputs hold {count}",
                "Leave out either the number of samples or the inputs.",
            )
        first = next((each for each in read if each.class_folders), read[0])
        known = find_labels(
            graph, first, labels, [classes] if isinstance(classes, str) else list(classes), notes
        )
        fed = DataSet(count, [each.column for each in read], (), known.numbers, first.files)
        fed = replace(fed, real_inputs=[each.real for each in wanted if each.real is not None])
        checksums = [target.checksum for target in wanted]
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
        known = Labels()
    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise InputError(
            f"an accuracy of {min_accuracy} cannot be", "Give a fraction, such as 0.98."
        )
    if min_accuracy is not None and not known.classes:
        raise InputError("an accuracy is asked for, and there are no labels", "Add --labels.")
    log = None
    if expect:
        given = [each.written for each in wanted] if inputs else []
        try:
            columns, printed = _expected(expect, graph, fed, notes, limit)
        except InputError as error:
            case = Case(name, data, graph, fed, keep_state=bool(sequence))
            raise _with_mistake(error, case, expect, given) from None
        fed, log = replace(fed, expected=columns), Log(given, printed)
    target_output = None
    if targets is not None:
        target_output, column = _true_values(targets, graph, len(fed), notes)
        fed = replace(fed, targets=column)
    return Case(
        name,
        data,
        graph,
        fed,
        keep_state=bool(sequence),
        resets_state=sequence is False
        or (not sequence and (bool(known.classes) or targets is not None)),
        notes=tuple(notes),
        source=path,
        min_accuracy=min_accuracy,
        classes=known.classes,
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


def _true_values(given: Data, graph: Graph, count: int, notes: list[str]) -> tuple[int, Column]:
    """The first output that the targets fit, and their values."""
    errors = []
    for place, tensor in enumerate(graph.outputs):
        target = TargetTensor(
            f"the targets of {role_of(graph, 'output', place)}",
            Tensor("float64", tensor.shape),
            aliases=("targets", "target", "y"),
            limit=limits.SEQUENCE,
        )
        try:
            column = _read([given], [target], "output")[0].column
            if len(column) != count:
                raise WrongSize(
                    f"{_path(given) or 'the array'} has the targets of {len(column):,} samples, "
                    f"and the inputs have {count:,}",
                    f"Give {tensor.size:,} for each sample, in real units.",
                )
        except WrongSize as error:
            errors.append(error)
            continue
        for start in range(0, count, BATCH):
            for number, *_ in np.argwhere(~np.isfinite(column.read(start, start + BATCH))):
                raise InputError(
                    f"{_path(given) or 'the array'}: sample {start + number} has no finite target",
                    "Fill it in, or leave the sample out.",
                )
        notes += target.notes
        if len(graph.outputs) > 1:
            notes.append(f"the targets are held against {role_of(graph, 'output', place)}")
        return place, column
    raise errors[0] if errors else InputError("targets are given, and the model has no output")


def as_items(given: Sequence[Data]) -> Sequence[Data]:
    """A lone array or path is one item, not a sequence of rows or letters."""
    return [given] if isinstance(given, str | os.PathLike | np.ndarray) else list(given)


def _path(data: Data | None) -> Path | None:
    return Path(data) if isinstance(data, str | os.PathLike) else None


def _targets(
    kind: str, tensors: Sequence[Tensor], graph: Graph, notes: list[str], limit: limits.Limit
) -> list[TargetTensor]:
    return [
        TargetTensor(
            role_of(graph, kind, place),
            tensor,
            notes,
            (*names_of(graph, kind, place), f"{kind}{place}"),
            limit=limit,
        )
        for place, tensor in enumerate(tensors)
    ]


def _scalings(
    scales: Sequence[Factors], offsets: Sequence[Factors], graph: Graph
) -> list[Scaling | None]:
    count = len(graph.inputs)
    if not scales and not offsets:
        return [None] * count
    both = (
        _for_each(scales or [1.0], count, "scales"),
        _for_each(offsets or [0.0], count, "offsets"),
    )
    for scale, offset in zip(*both, strict=True):
        if 0 in scale or not np.isfinite([*scale, *offset]).all():
            raise InputError(
                "a scale of 0, or an infinite one, leaves nothing of the data",
                "Write it as 1/255, say.",
            )
        if len({len(scale), len(offset)} - {1}) > 1 or not (scale and offset):
            raise InputError(
                f"{len(scale)} scales and {len(offset)} offsets are given for one input",
                "Give one for all values, or one for each column.",
            )
    return list(map(Scaling, *both))


def _for_each(given: Sequence[Factors], count: int, what: str) -> list[tuple[float, ...]]:
    """Several numbers for a model's only input are those of its columns."""
    items = [tuple(map(float, np.ravel(each))) for each in given]
    if count == 1:
        return [tuple(number for item in items for number in item)]
    if len(items) not in (1, count):
        raise InputError(
            f"{len(given)} {what} are given for the model's {count} input(s)",
            "Give one for all, or one for each in tensor order.",
        )
    return items * (count // len(items))


def _read(
    given: Sequence[Data], targets: Sequence[TargetTensor], kind: str, others: Collection[Path] = ()
) -> list[TensorData]:
    first = _path(given[0])
    is_shared = len(given) == 1 and len(targets) > 1 and first is not None and is_archive(first)
    if len(given) != len(targets) and not is_shared:
        raise InputError(
            f"{len(given)} given for the model's {len(targets)} {kind}(s): "
            + ", ".join(" ".join([*t.aliases[:-1], str(t.tensor)]) for t in targets[:10]),
            f"Give one for each {kind}, in tensor order. "
            "Many samples go in a folder, or along a first axis.",
        )
    read: list[TensorData] = []
    for index, target in enumerate(targets):
        check_type(target.tensor, target.role)
        data = given[0 if is_shared else index]
        try:
            if path := _path(data):
                read.append(read_samples(path, target, index if is_shared else None, others))
                read[-1].column.source = "" if is_shared else str(path)
            else:
                with blame(target.role):
                    read.append(collect(fit(_as_array(data), target), target))
        except WrongSize as error:
            raise _with_order(error, given, targets, kind) from None
        counts = len(read[0].column), len(read[-1].column)
        check_amount(counts[0], [each.tensor for each in targets], target.limit)
        if counts[0] != counts[1]:
            raise InputError(
                f"{path or target.role} has {counts[1]} samples, "
                f"and {first or f'{kind} 0'} has {counts[0]}",
                f"Give every {kind} the same number of samples.",
            )
    return read


def _with_order(
    error: WrongSize, given: Sequence[Data], targets: Sequence[TargetTensor], kind: str
) -> WrongSize:
    if len(given) < 2:
        return error
    order = "; ".join(f"{target.role}, {target.tensor}" for target in targets[:10])
    return WrongSize(
        error.cause,
        f"{error.hint}\nOr the {kind}s are in another order. The converter's need not be that of "
        f"Keras, and is: {order}.",
    )


def _as_array(data: Data) -> Array:
    try:
        return np.asarray(data)
    except ValueError:
        raise InputError("the rows differ in length", "Give a rectangular array.") from None


def _expected(
    given: Sequence[Data], graph: Graph, fed: DataSet, notes: list[str], limit: limits.Limit
) -> tuple[list[Column], list[Written]]:
    targets = _targets("output", graph.outputs, graph, notes, limit)
    try:
        wanted = _read(given, targets, "output")
    except WrongSize:
        # A file may store another output shape than its operators give.
        computed = _computed_outputs(graph, fed[0])
        if [t.shape for t in computed] == [t.shape for t in graph.outputs]:
            raise
        targets = _targets("output", computed, graph, notes, limit)
        wanted = _read(given, targets, "output")
    if len(wanted[0].column) != len(fed):
        raise InputError(
            f"{_path(given[0]) or 'output 0'} has {len(wanted[0].column)} samples, "
            f"and the inputs have {len(fed)}",
            "Give the expected outputs of every sample.",
        )
    return [each.column for each in wanted], [each.written for each in targets]


def _with_mistake(
    error: InputError, case: Case, expect: Sequence[Data], inputs: Sequence[Written]
) -> InputError:
    """An application that misreads an output may print what the tensor cannot hold."""
    plain = [Tensor("float64", each.shape, name=each.name) for each in case.graph.outputs]
    targets = _targets("output", plain, case.graph, [], limits.DATA_SET)
    try:
        if len(_read(expect, targets, "output")[0].column) != len(case.samples):
            return error
    except InputError:
        return error
    from harness.cases.logs.search import LogSearch

    log = Log(inputs, [each.written for each in targets])
    mistake = LogSearch(replace(case, log=log), Arithmetic()).mistake()
    return InputError(error.cause, mistake) if mistake else error


def _computed_outputs(graph: Graph, sample: Sample) -> Sequence[Tensor]:
    try:
        made = Interpreter(graph).invoke(sample.inputs)
    except (Invalid, NotCovered):
        return graph.outputs
    return [replace(t, shape=array.shape) for t, array in zip(graph.outputs, made, strict=True)]
