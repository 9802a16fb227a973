"""Turn a case into the jobs that a driver runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from harness.backends.device import Driver, Execution, Job
from harness.cases.case import Case
from harness.cases.trace import sequences
from harness.model.graph import Graph, Node
from harness.reference.registry import operators

_FEWEST_ROUNDS, _MOST_ROUNDS = 32, 10_000


def macs(node: Node) -> int | None:
    spec = operators().get(node.operator.name)
    try:
        return spec.macs(node) if spec and spec.macs else None
    except (IndexError, ValueError, KeyError, AttributeError, AssertionError):
        return None  # A model that must be refused need not have the tensors of its operator.


def work(graph: Graph) -> int:
    """About how much one invoke has to do, erring on the high side for unknown operators."""
    rounds: dict[int, int] = {}
    for node in graph.nodes:
        if node.operator.name == "WHILE":
            rounds.update(dict.fromkeys(node.operator.callees, _rounds(graph, node)))
    return sum(
        rounds.get(number, 1) * _work(node)
        for number, subgraph in enumerate(graph.subgraphs)
        for node in subgraph.nodes
    )


def _rounds(graph: Graph, loop: Node) -> int:
    """A loop's limit is mostly a constant in its condition."""
    condition = graph.subgraphs[loop.options.get("cond_subgraph_index", 0) :][:1]
    limits = [
        int(tensor.data.max())
        for subgraph in condition
        for tensor in subgraph.tensors
        if tensor.dtype == "int32" and tensor.data is not None and tensor.data.size
    ]
    return min(max([_FEWEST_ROUNDS, *limits]), _MOST_ROUNDS)


def _work(node: Node) -> int:
    read = sum(tensor.size for tensor in node.inputs if tensor)
    written = sum(tensor.size for tensor in node.outputs)
    total = (macs(node) or 0) + read + written
    if "filter_width" in node.options:
        total += written * abs(node.options["filter_width"] * node.options["filter_height"])
    elif node.operator.name not in operators() or node.operator.is_custom:
        total += 64 * (read + written)
    return total


def jobs_of(case: Case, **how: Any) -> list[Job]:
    """One for each loading of the model. The keywords are fields of `Job`."""
    how = {"work": work(case.graph), "feedback": case.feedback, **how}
    return [
        Job(case.model, case.graph, tuple(sample.inputs for sample in sequence), **how)
        for sequence in sequences(case)
    ]


def run_samples(driver: Driver, case: Case, **how: Any) -> Execution:
    """One invocation for each sample of the case."""
    return joined([driver.execute(job) for job in jobs_of(case, **how)])


def joined(executions: Sequence[Execution]) -> Execution:
    if len(executions) == 1:
        return executions[0]
    invocations = tuple(i for execution in executions for i in execution.invocations)
    return replace(executions[-1], invocations=invocations)
