"""IF and WHILE: run other subgraphs on the operator's inputs."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from harness.model.builder import Builder
from harness.model.graph import Array, Graph, Node, Subgraph, Tensor
from harness.reference import rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import calibrate, choices
from harness.reference.generate.single import options_table
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec


def _callee(node: Node, role: str, context: Context, given: Sequence[Tensor], gives: int) -> int:
    """The index of a subgraph that takes these tensors, and gives so many."""
    index: int = node.options.get(f"{role}_subgraph_index", 0)
    rules.require(0 < index < len(context.subgraphs), f"the model has no subgraph {index} to call")
    callee = context.subgraphs[index]
    rules.require(
        (len(callee.inputs), len(callee.outputs)) == (len(given), gives),
        f"subgraph {index} has {len(callee.inputs)} inputs and {len(callee.outputs)} outputs, "
        f"and must have {len(given)} and {gives}",
    )
    for tensor, place in zip(given, callee.inputs, strict=True):
        rules.same_type(tensor, callee.tensors[place])
    return index


def _is_true(condition: Array) -> bool:
    rules.require(condition.dtype == bool, f"the condition is {condition.dtype}, and must be bool")
    return bool(rules.scalar(condition, "condition"))


def _results(node: Node, made: Sequence[Array]) -> Sequence[Array]:
    for tensor, array in zip(node.outputs, made, strict=True):
        is_handle = tensor.dtype == "resource"
        rules.require(is_handle or tensor.dtype == array.dtype, f"{array.dtype} is no {tensor}")
    return made


def _if(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    given = rules.inputs(node, max(1, len(node.inputs)))[1:]
    then, otherwise = (
        _callee(node, role, context, given, len(node.outputs)) for role in ("then", "else")
    )
    chosen = then if _is_true(values[0]) else otherwise
    return _results(node, context.run_subgraph(chosen, values[1:]))


def _while(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    given = rules.inputs(node, len(node.inputs))
    rules.outputs(node, len(given))
    condition = _callee(node, "cond", context, given, 1)
    body = _callee(node, "body", context, given, len(given))
    while _is_true(context.run_subgraph(condition, values)[0]):
        values = context.run_subgraph(body, values)
    return _results(node, values)


class IfParams(calibrate.ArithmeticParams):
    conditions: Annotated[tuple[bool, ...], Field(min_length=1, max_length=64)] = (True, False)
    """Each invoke has one. The first branch gives a + b and a, the second a - b and b."""


class WhileParams(calibrate.ArithmeticParams):
    rounds: Annotated[
        tuple[Annotated[int, Field(ge=0, le=1000)], ...], Field(min_length=1, max_length=64)
    ] = (3,)
    """Each invoke has one count. A round turns a and b into b and a - b."""


_COUNTER, _FLAG = Tensor("int32", ()), Tensor("bool", ())


def _combined(builder: Builder, name: str, first: int, second: int) -> int:
    result = builder.tensors[first]
    return builder.operator(name, [first, second], [result], options_table(name))[0]


def _branch(tensor: Tensor, name: str, passed_on: int) -> Subgraph:
    builder = Builder()
    given = builder.input(tensor), builder.input(tensor)
    return builder.subgraph([_combined(builder, name, *given), given[passed_on]])


def _samples(
    params: calibrate.ArithmeticParams, stream: Stream, controls: Array
) -> tuple[Tensor, tuple[tuple[Array, ...], ...]]:
    """Return the type of a and b, and for each invoke its control value, a and b."""
    tensor, first = params.first_input(stream)
    drawn = [first, *(params.further_input(tensor, stream)[1] for _ in range(2 * len(controls)))]
    return tensor, tuple(zip(map(np.asarray, controls), drawn[0::2], drawn[1::2], strict=False))


def _build_if(params: IfParams, stream: Stream) -> Example:
    tensor, samples = _samples(params, stream, np.array(params.conditions))
    main = Builder()
    given = [main.input(each) for each in (_FLAG, tensor, tensor)]
    callees = {"then_subgraph_index": 1, "else_subgraph_index": 2}
    made = main.operator("IF", given, [tensor, tensor], "IfOptions", **callees)
    branches = _branch(tensor, "ADD", 0), _branch(tensor, "SUB", 1)
    return Example(Graph((main.subgraph(made), *branches)), samples)


def _build_while(params: WhileParams, stream: Stream) -> Example:
    tensor, samples = _samples(params, stream, np.array(params.rounds, np.int32))
    carried = [_COUNTER, tensor, tensor]
    main, condition, body = Builder(), Builder(), Builder()

    left, *_ = (condition.input(each) for each in carried)
    zero = condition.constant(np.array(0, np.int32))
    goes_on = condition.operator("LESS", [zero, left], [_FLAG], "LessOptions")

    left, a, b = (body.input(each) for each in carried)
    fewer = _combined(body, "ADD", left, body.constant(np.array(-1, np.int32)))
    following = [fewer, b, _combined(body, "SUB", a, b)]

    given = [main.input(each) for each in carried]
    callees = {"cond_subgraph_index": 1, "body_subgraph_index": 2}
    made = main.operator("WHILE", given, carried, "WhileOptions", **callees)
    subgraphs = main.subgraph(made), condition.subgraph(goes_on), body.subgraph(following)
    return Example(Graph(subgraphs), samples)


def _draw_tensors(chooser: Chooser, budget: int) -> dict[str, Any]:
    return {"dtype": chooser.pick(numbers.TYPES), "shape": choices.any_shape(chooser, budget // 4)}


def _draw_if(chooser: Chooser, budget: int) -> dict[str, Any]:
    conditions = [choices.flag(chooser) for _ in range(chooser.integer(1, 3))]
    return _draw_tensors(chooser, budget) | {"conditions": conditions}


def _draw_while(chooser: Chooser, budget: int) -> dict[str, Any]:
    rounds = [chooser.integer(0, 4) for _ in range(chooser.integer(1, 3))]
    return _draw_tensors(chooser, budget) | {"rounds": rounds}


OPS = (
    OpSpec("IF", _if, IfParams, _build_if, _draw_if, numbers.TYPES),
    OpSpec("WHILE", _while, WhileParams, _build_while, _draw_while, numbers.TYPES),
)
