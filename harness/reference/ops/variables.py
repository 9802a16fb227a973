"""VAR_HANDLE, READ_VARIABLE, ASSIGN_VARIABLE and CALL_ONCE: state that outlasts an invoke.

None shows anything alone, so a case for any of them is a delay line: each invoke gives out the
last variable, moves every variable on by one, and stores its input in the first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.model.builder import Builder
from harness.model.graph import Array, Graph, Node, Subgraph, Tensor
from harness.reference import rules
from harness.reference.arithmetic import numbers
from harness.reference.generate import choices
from harness.reference.generate.params import Count, Params
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

_DTYPES = ("int8", "float32", "int16", "int32")


class DelayParams(Params):
    variables: Count = 1
    invokes: Count = 3
    initial: bool = False
    """Whether a second subgraph, under CALL_ONCE, gives the variables their first values."""


class CallOnceParams(DelayParams):
    initial: bool = True


def _var_handle(node: Node, _: Sequence[Array], context: Context) -> Sequence[Array]:
    rules.inputs(node, 0)
    handles = context.state.setdefault("handles", {})
    name = (node.options.get("container") or "", node.options.get("shared_name") or "")
    return [np.full(rules.output(node).shape, handles.setdefault(name, len(handles)), np.int32)]


def _key(handle: Array) -> tuple[str, int]:
    return "variable", rules.scalar(handle, "handle")


def _assign_variable(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    rules.inputs(node, 2)
    rules.outputs(node, 0)
    context.state[_key(values[0])] = values[1]
    return []


def _read_variable(node: Node, values: Sequence[Array], context: Context) -> Sequence[Array]:
    """Before its first assignment, a variable holds real zeros."""
    rules.inputs(node, 1)
    result = rules.output(node)
    rules.covered_type(result, (*_DTYPES, "int64", "bool"))
    zero = numbers.stored_zero(result)
    held = context.state.get(_key(values[0]), np.full(result.shape, zero).astype(result.dtype))
    rules.cover(
        held.dtype == result.dtype and held.size == result.size,
        f"a variable that is read as {result}, and was assigned otherwise",
    )
    return [held.reshape(result.shape)]


def _call_once(node: Node, _: Sequence[Array], context: Context) -> Sequence[Array]:
    rules.inputs(node, 0)
    rules.outputs(node, 0)
    index = node.options.get("init_subgraph_index", 0)
    if ("called", index) not in context.state:
        context.state["called", index] = True
        context.run_subgraph(index, ())
    return []


def _handle(builder: Builder, number: int) -> int:
    handle = Tensor("resource", ())
    names = {"container": "", "shared_name": f"v{number}"}
    return builder.operator("VAR_HANDLE", [], [handle], "VarHandleOptions", **names)[0]


def _initialiser(params: DelayParams, tensor: Tensor, stream: Stream) -> Subgraph:
    builder = Builder()
    # In the opposite order to the main subgraph, so that only its name can identify a variable.
    for number in reversed(range(params.variables)):
        value = builder.constant(params.further_input(tensor, stream)[1], tensor.quantization)
        builder.operator("ASSIGN_VARIABLE", [_handle(builder, number), value], [])
    return builder.subgraph([])


def _build(params: DelayParams, stream: Stream) -> Example:
    tensor, first = params.first_input(stream)
    later = [params.further_input(tensor, stream)[1] for _ in range(params.invokes - 1)]
    builder = Builder()
    if params.initial:
        builder.operator("CALL_ONCE", [], [], "CallOnceOptions", init_subgraph_index=1)
    value = builder.input(tensor)
    for number in range(params.variables):
        handle = _handle(builder, number)
        (held,) = builder.operator("READ_VARIABLE", [handle], [tensor])
        builder.operator("ASSIGN_VARIABLE", [handle, value], [])
        value = held
    initialisers = [_initialiser(params, tensor, stream)] if params.initial else []
    graph = Graph((builder.subgraph([value]), *initialisers))
    return Example(graph, tuple((values,) for values in (first, *later)))


def _draw_call_once(chooser: Chooser, budget: int) -> dict[str, Any]:
    keys = choices.type_and_values(chooser, _DTYPES)
    variables = chooser.integer(1, 3)
    return keys | {
        "shape": choices.any_shape(chooser, budget // (2 * variables)),
        "variables": variables,
        "invokes": variables + chooser.integer(1, 2),
    }


def _draw(chooser: Chooser, budget: int) -> dict[str, Any]:
    return _draw_call_once(chooser, budget) | {"initial": choices.flag(chooser)}


OPS = (
    OpSpec("VAR_HANDLE", _var_handle, DelayParams, _build, _draw, _DTYPES),
    OpSpec("READ_VARIABLE", _read_variable, DelayParams, _build, _draw, _DTYPES),
    OpSpec("ASSIGN_VARIABLE", _assign_variable, DelayParams, _build, _draw, _DTYPES),
    OpSpec("CALL_ONCE", _call_once, CallOnceParams, _build, _draw_call_once, _DTYPES),
)
