"""Grow a one-operator case into a short chain or a graph, or into a sequence of invokes.

In a chain, tensors share the arena, so a kernel that writes past its own damages another's. In
a sequence, a kernel shows what it wrongly keeps from the invoke before.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from harness.backends.device import DeviceInfo
from harness.cases.case import Case, Sample
from harness.checks.compare.bugs import applicable
from harness.core.errors import HilError
from harness.fuzz.draw import draw_keys
from harness.model.cut import fed_tensors, isolate
from harness.model.graph import ABSENT, Array, Graph, Subgraph, Tensor
from harness.model.reader import read_graph
from harness.model.writer import write_graph
from harness.reference.generate.graphs import GRAPH_OPERATORS
from harness.reference.generate.params import rotated
from harness.reference.generate.stream import Stream
from harness.reference.interpreter import Interpreter
from harness.reference.registry import operators
from harness.reference.spec import Example, OpSpec

_TRIES = 12


def repeated(case: Case, invokes: int) -> Case:
    """Add invokes that have the same values in other places, if the reference accepts them."""
    if invokes == 1 or len(case.samples) > 1:
        return case
    first = case.samples[0].inputs
    samples = [rotated(first, turn) for turn in range(invokes)]
    interpreter = Interpreter(case.graph)
    try:
        for sample in samples:
            interpreter.invoke(sample)
    except HilError:
        return case
    return replace(case, samples=tuple(map(Sample, samples)), keep_state=True)


def suits_a_graph(case: Case, info: DeviceInfo) -> bool:
    """Whether the board has what the key `graph` takes, and the result is exact."""
    has_all = info.operators is None or info.operators >= GRAPH_OPERATORS
    return has_all and len(case.graph.nodes) == 1 and _can_be_followed(case, info)


def runs_without_known_bugs(case: Case, info: DeviceInfo) -> bool:
    try:
        Interpreter(case.graph).invoke(case.samples[0].inputs)
    except HilError:
        return False
    return not _meets_a_known_bug(case.graph, info)


def other_operators(case: Case, op: str) -> Iterator[Case]:
    """Each operator but `op` as a case of its own, with the inputs that it should get in `case`."""
    graph, interpreter = case.graph, Interpreter(case.graph)
    traces = [interpreter.trace(sample.inputs) for sample in case.samples]
    for position, operator in enumerate(graph.main.operators):
        if operator.name != op:
            model, fed = write_graph(isolate(graph, position)), fed_tensors(graph, position)
            samples = tuple(Sample(tuple(values[index] for index in fed)) for values in traces)
            name = f"{case.name}-layer-{position}"
            yield replace(case, name=name, model=model, graph=read_graph(model), samples=samples)


def chained(case: Case, followers: int, info: DeviceInfo, budget: int) -> Case:
    """Append up to `followers` operators, each of which takes the first output of the last."""
    stream = Stream(f"followers/{case.name}", 0)
    for _ in range(followers):
        if not _can_be_followed(case, info):
            break
        tensor = case.graph.outputs[0]
        offered = [
            spec
            for name, spec in operators().items()
            if tensor.dtype in spec.dtypes and spec.in_tflm and name in (info.operators or (name,))
        ]
        values = Interpreter(case.graph).invoke(case.samples[0].inputs)[0]
        for _ in range(_TRIES if offered else 0):
            follower = _follower(stream.pick(offered), tensor, values, stream, budget)
            if follower and not _meets_a_known_bug(follower.graph, info):
                case = _joined(case, follower)
                break
    return case


def _meets_a_known_bug(graph: Graph, info: DeviceInfo) -> bool:
    """Its wrong values could not be told from new ones once they have passed through a chain."""
    return bool(applicable(graph, info))


def _can_be_followed(case: Case, info: DeviceInfo) -> bool:
    """The output must match bit for bit, since what follows may magnify any error."""
    graph = case.graph
    if graph.is_stateful or len(graph.subgraphs) > 1 or _meets_a_known_bug(graph, info):
        return False
    last, tensor = operators().get(graph.main.operators[-1].name), graph.outputs[0]
    if last is None:
        return tensor.size > 0 and not (case.atol or case.rtol)
    is_exact = last.error_bound is None or tensor.dtype != "float32"
    return is_exact and tensor.size > 0 and not last.leaves_unwritten


def _follower(
    spec: OpSpec, tensor: Tensor, values: Array, stream: Stream, budget: int
) -> Example | None:
    """A valid case of `spec` whose first input is that tensor, if this draw gives one."""
    keys = draw_keys(spec, stream, (tensor.dtype,), budget, tensor.shape)
    # Extreme floats could overflow in a sum, in some orders and not in others.
    is_ordinary = values.dtype.kind != "f" or (np.abs(values) < 2**20).all()
    if keys is None or tuple(keys["shape"]) != tensor.shape or not is_ordinary:
        return None
    keys = {key: value for key, value in keys.items() if "scale" not in key}
    keys["values"] = values.ravel().tolist()
    if tensor.quantization:
        keys |= {"scale": tensor.quantization.scale, "zero_point": tensor.quantization.zero_point}
    try:
        example = spec.build(spec.params.model_validate(keys), stream)
        Interpreter(example.graph).invoke(example.samples[0])
    except (HilError, ValueError):
        return None
    graph = example.graph
    if graph.is_stateful or len(graph.subgraphs) > 1 or not graph.inputs:
        return None
    first = graph.inputs[0]
    fits = (str(first), first.quantization) == (str(tensor), tensor.quantization)
    return example if fits and np.array_equal(example.samples[0][0], values) else None


def _joined(case: Case, follower: Example) -> Case:
    head, tail = case.graph.main, follower.graph.main
    shared = tail.inputs[0]
    added = [index for index in range(len(tail.tensors)) if index != shared]
    new_index = {old: len(head.tensors) + new for new, old in enumerate(added)}
    new_index |= {shared: head.outputs[0], ABSENT: ABSENT}

    def renumbered(indices: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new_index[index] for index in indices)

    last = (
        replace(op, inputs=renumbered(op.inputs), outputs=renumbered(op.outputs))
        for op in tail.operators
    )
    main = Subgraph(
        (*head.tensors, *(tail.tensors[index] for index in added)),
        (*head.operators, *last),
        head.inputs + renumbered(tail.inputs[1:]),
        renumbered(tail.outputs) + head.outputs[1:],
    )
    model, inputs = write_graph(Graph((main,))), case.samples[0].inputs + follower.samples[0][1:]
    return replace(case, model=model, graph=read_graph(model), samples=(Sample(inputs),))
