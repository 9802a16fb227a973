"""How often a WHILE runs its body, where the graph alone tells."""

from harness.model.graph import Graph, Node, Operator, Subgraph, Tensor


def rounds_of(graph: Graph, loop: Node) -> int | None:
    """Converters write `counter < limit`, or several such joined by AND, with a constant step."""
    try:
        condition = graph.subgraphs[loop.options["cond_subgraph_index"]]
        body = graph.subgraphs[loop.options["body_subgraph_index"]]
        return _rounds(loop, condition, body, condition.outputs[0])
    except (LookupError, ValueError, RecursionError):
        return None


def _rounds(loop: Node, condition: Subgraph, body: Subgraph, result: int) -> int:
    test = _writer(condition, result)
    if test.name == "LOGICAL_AND":
        return min(_rounds(loop, condition, body, each) for each in test.inputs)
    if test.name != "LESS":
        raise LookupError(test.name)
    (start, step), (limit, limit_step) = (
        _start_and_step(loop, condition, body, each) for each in test.inputs
    )
    if step <= limit_step:
        raise ValueError("the loop does not end")
    return max(0, -((start - limit) // (step - limit_step)))


def _start_and_step(loop: Node, condition: Subgraph, body: Subgraph, index: int) -> tuple[int, int]:
    """The first value of one of the condition's tensors, and what each round adds."""
    if index not in condition.inputs:
        return _constant(condition.tensors[index]), 0
    place = condition.inputs.index(index)
    start, before, after = _constant(loop.inputs[place]), body.inputs[place], body.outputs[place]
    if before == after:
        return start, 0
    update = _writer(body, after)
    if update.name != "ADD" or before not in update.inputs:
        raise LookupError(update.name)
    (step,) = set(update.inputs) - {before}
    return start, _constant(body.tensors[step])


def _writer(subgraph: Subgraph, index: int) -> Operator:
    (operator,) = (each for each in subgraph.operators if index in each.outputs)
    return operator


def _constant(tensor: Tensor | None) -> int:
    if tensor is None or tensor.data is None or tensor.dtype not in ("int32", "int64"):
        raise LookupError("no constant")
    return int(tensor.data.item())
