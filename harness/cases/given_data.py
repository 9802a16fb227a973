"""Read the inputs, expected outputs and targets that a user gives for a model."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.cases.case import Case, Sample
from harness.cases.logs.written import Log, Written
from harness.cases.readers.folder import TensorData, collect, read_samples
from harness.cases.readers.npyfile import is_archive
from harness.cases.readers.ranges import RangeSum, quantized_input
from harness.cases.readers.values import Scaling, TargetTensor, WrongSize, fit
from harness.cases.roles import names_of, role_of
from harness.cases.samples import (
    BATCH,
    Column,
    Data,
    DataSet,
    Factors,
    check_amount,
    check_type,
    path_of,
)
from harness.cases.task import FloatModel
from harness.cases.trace import Arithmetic
from harness.core import limits
from harness.core.errors import InputError
from harness.core.reading import blame
from harness.model.graph import Array, Graph, Tensor
from harness.reference.interpreter import Interpreter
from harness.reference.spec import Invalid, NotCovered


def inputs(
    given: Sequence[Data],
    graph: Graph,
    scaled: Sequence[Scaling | None],
    original: FloatModel | None,
    others: Collection[Path],
    notes: list[str],
    limit: limits.Limit,
) -> tuple[list[TargetTensor], list[TensorData]]:
    """`others` are files that are no samples. With an `original`, the real values are kept too."""
    wanted = _targets("input", graph.inputs, graph, notes, limit)
    for place, (target, scaling) in enumerate(zip(wanted, scaled, strict=True)):
        target.scaling = scaling
        if quantized := quantized_input(graph, place):
            target.range_sum = RangeSum(quantized, scaling.scale[0] if scaling else 1)
        if original:
            dtype = original.graph.inputs[original.inputs[place]].dtype
            target.real = Column(dtype, target.tensor.shape)
    return wanted, _read(given, wanted, "input", others)


def true_values(given: Data, graph: Graph, count: int, notes: list[str]) -> tuple[int, Column]:
    """The first output that the targets fit, and their values."""
    errors, source = [], path_of(given) or "the array"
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
                    f"{source} has the targets of {len(column):,} samples, "
                    f"and the inputs have {count:,}",
                    f"Give {tensor.size:,} for each sample, in real units.",
                )
        except WrongSize as error:
            errors.append(error)
            continue
        for start in range(0, count, BATCH):
            for number, *_ in np.argwhere(~np.isfinite(column.read(start, start + BATCH))):
                raise InputError(
                    f"{source}: sample {start + number} has no finite target",
                    "Fill it in, or leave the sample out.",
                )
        notes += target.notes
        if len(graph.outputs) > 1:
            notes.append(f"the targets are held against {role_of(graph, 'output', place)}")
        return place, column
    raise errors[0] if errors else InputError("targets are given, and the model has no output")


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


def scalings(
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
    first = path_of(given[0])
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
            if path := path_of(data):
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


def expected(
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
            f"{path_of(given[0]) or 'output 0'} has {len(wanted[0].column)} samples, "
            f"and the inputs have {len(fed)}",
            "Give the expected outputs of every sample.",
        )
    return [each.column for each in wanted], [each.written for each in targets]


def with_mistake(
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
