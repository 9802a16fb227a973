"""Run a whole graph on the reference operators, with the shapes that tensors have at run time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from harness.core import limits
from harness.model.graph import ABSENT, Array, Graph, Node, Shape, Subgraph, Tensor
from harness.reference.registry import computation
from harness.reference.spec import (
    Computation,
    Context,
    Invalid,
    InvalidValue,
    NotConstant,
    NotCovered,
    Rounding,
    WrongStoredShape,
)

TensorId: TypeAlias = tuple[int, int]
"""The index of a subgraph, and that of a tensor in it."""

_NOTHING = np.zeros(0, np.float32)
_DEEPEST_CALL = 32
_MOST_CALLS = 20_000


class Interpreter:
    """Keeps the model's state from one invoke to the next.

    It computes what the model means, as desktop LiteRT does. `shapes` and `late_constants` say
    where TFLM, which plans everything before it runs, cannot follow.
    """

    def __init__(
        self,
        graph: Graph,
        rounding: Rounding = "double",
        float32_ratios: frozenset[str] = frozenset(),
        stand_in: Callable[[Node], Sequence[Array]] | None = None,
        instead: Mapping[str, Computation] | None = None,
        fill: int = 0,
    ) -> None:
        """`stand_in` gives the outputs of a node that the reference cannot compute.

        `instead` replaces operators by name, such as with what a known bug computes.
        `fill` is the byte in what a kernel leaves unwritten.
        """
        self._computations = {name: computation(name) for name in graph.op_names}
        self._computations.update(instead or {})
        missing = [name for name, compute in self._computations.items() if compute is None]
        if missing and not stand_in:
            raise NotCovered(f"the NumPy reference lacks {', '.join(missing)}")
        self._graph = graph
        self._stand_in = stand_in
        self._nodes = [subgraph.nodes for subgraph in graph.subgraphs]
        self._constants = [_constants(subgraph) for subgraph in graph.subgraphs]
        # A lone operator with fixed shapes is held to them, as every engine should.
        self._is_lenient = sum(map(len, self._nodes)) > 1 or any(
            tensor.is_dynamic for tensor in graph.main.tensors
        )
        self._context = Context(
            rounding,
            self._call,
            float32_ratios=float32_ratios,
            subgraphs=graph.subgraphs,
            fill=fill,
        )
        self._depth = self._calls = 0
        self.shapes: dict[TensorId, list[Shape]] = {}
        """Each shape that a tensor has had, for the tensors in the order of their first values."""
        self.late_constants: dict[TensorId, tuple[str, str]] = {}
        """Computed tensors that TFLM needs constant, each with the operator and its role there."""
        self.values: dict[int, dict[int, Array]] = {}
        """The tensors of each subgraph that has run, from its latest run."""
        self.reset()

    def reset(self) -> None:
        """Forget the state, as loading the model afresh does."""
        self._context.state.clear()
        self._variables = [
            {i: _cleared(tensor) for i, tensor in enumerate(sub.tensors) if tensor.is_variable}
            for sub in self._graph.subgraphs
        ]

    def invoke(self, inputs: Sequence[Array]) -> tuple[Array, ...]:
        values = self.trace(inputs)
        return tuple(_value(self._graph.main, index, values) for index in self._graph.main.outputs)

    def trace(self, inputs: Sequence[Array]) -> dict[int, Array]:
        """Invoke, and give every tensor of the main subgraph by its index.

        A variable tensor has the value that it had before the invoke.
        """
        self._depth = self._calls = 0
        with np.errstate(all="ignore"):
            return self._run(0, inputs)

    def _call(self, number: int, arguments: Sequence[Array]) -> Sequence[Array]:
        if not 0 < number < len(self._graph.subgraphs):
            raise Invalid(f"the model has no subgraph {number} to call")
        subgraph = self._graph.subgraphs[number]
        if (wanted := len(subgraph.inputs)) != len(arguments):
            raise Invalid(f"subgraph {number} takes {wanted} inputs, not {len(arguments)}")
        if self._depth == _DEEPEST_CALL:
            raise Invalid(f"subgraph {number} is called {_DEEPEST_CALL} levels deep")
        if self._calls == _MOST_CALLS:
            raise NotCovered(f"its loops have not ended after {_MOST_CALLS // 2:,} rounds")
        self._depth, self._calls = self._depth + 1, self._calls + 1
        try:
            values = self._run(number, arguments)
        finally:
            self._depth -= 1
        return [_value(subgraph, index, values) for index in subgraph.outputs]

    def _run(self, number: int, inputs: Sequence[Array]) -> dict[int, Array]:
        subgraph, variables = self._graph.subgraphs[number], self._variables[number]
        before = dict(variables)
        values = self._constants[number] | before
        self._write(number, subgraph.inputs, inputs, values)
        for position, node in enumerate(self._nodes[number]):
            operator = node.operator
            try:
                made = self._compute(number, node, input_values(subgraph, node, values))
            except (Invalid, NotCovered) as error:
                within = f" of subgraph {number}" if number else ""
                cause = f"operator {position}{within}, {operator.name}: {error.cause}"
                kind = next(k for k in (InvalidValue, Invalid, NotCovered) if isinstance(error, k))
                raise kind(cause, error.hint) from None
            count = len(operator.outputs)
            self._write(number, operator.outputs, made[:count], values)
            for index in operator.outputs:
                before.pop(index, None)  # CIRCULAR_BUFFER's output is a variable.
            if len(made) > count:
                updated = [index for index in operator.inputs if index in variables]
                variables.update(zip(updated, made[count:], strict=True))
                values.update(variables)
        self.values[number] = values | before
        return self.values[number]

    def _write(
        self, number: int, indices: Sequence[int], made: Sequence[Array], values: dict[int, Array]
    ) -> None:
        for index, array in zip(indices, map(np.asarray, made), strict=True):
            values[index] = array
            if array.shape not in (seen := self.shapes.setdefault((number, index), [])):
                # A tensor may double in each round of a loop.
                limits.MODEL_TENSORS.check(array.size, f"tensor {index}")
                seen.append(array.shape)

    def _compute(self, number: int, node: Node, taken: Sequence[Array]) -> Sequence[Array]:
        """Rules look at a node's tensors, so those are made to say what holds at run time."""
        stored, node = node.outputs, _with_shapes_of(node, taken)
        compute = self._computations[node.operator.name]
        while True:
            try:
                if compute is None:
                    raise NotCovered("the NumPy reference lacks it")
                return compute(node, taken, self._context)
            except WrongStoredShape as error:
                if not self._is_lenient or error.tensor not in stored:
                    raise
                outputs = list(node.outputs)
                outputs[outputs.index(error.tensor)] = replace(error.tensor, shape=error.shape)
                node = replace(node, outputs=tuple(outputs))
            except NotConstant as error:
                if not self._is_lenient or error.tensor not in node.inputs:
                    raise
                inputs, place = list(node.inputs), node.inputs.index(error.tensor)
                inputs[place] = replace(error.tensor, data=taken[place])
                node = replace(node, inputs=tuple(inputs))
                late = number, node.operator.inputs[place]
                self.late_constants.setdefault(late, (node.operator.name, error.role))
            except (NotCovered, InvalidValue):
                if self._stand_in is None or node.operator.callees:
                    raise
                return self._stand_in(node)


def _constants(subgraph: Subgraph) -> dict[int, Array]:
    found = {}
    for index, tensor in enumerate(subgraph.tensors):
        if (data := tensor.data) is not None:
            held_as = "int8" if tensor.dtype == "int4" else tensor.dtype
            if (data.dtype.name, data.shape) != (held_as, tensor.shape):
                raise NotCovered(f"the NumPy reference cannot unpack the constant {tensor}")
            found[index] = data
    return found


def _cleared(variable: Tensor) -> Array:
    """TFLM starts int8 state at its zero point, and all other state at 0."""
    quantization = variable.quantization if variable.dtype == "int8" else None
    try:
        start = np.array(quantization.zero_point if quantization else 0).astype(variable.dtype)
    except TypeError:
        raise NotCovered(f"the NumPy reference has no variable of {variable.dtype}") from None
    return np.full(variable.shape, start)


def _with_shapes_of(node: Node, taken: Sequence[Array]) -> Node:
    pairs = list(zip(node.inputs, taken, strict=True))
    if all(tensor is None or tensor.shape == array.shape for tensor, array in pairs):
        return node
    return replace(node, inputs=tuple(t and replace(t, shape=array.shape) for t, array in pairs))


def input_values(subgraph: Subgraph, node: Node, values: dict[int, Array]) -> list[Array]:
    """The values that a node takes, out of those of its subgraph."""
    return [_value(subgraph, index, values) for index in node.operator.inputs]


def _value(subgraph: Subgraph, index: int, values: dict[int, Array]) -> Array:
    if index in values:
        return values[index]
    if index == ABSENT:
        return _NOTHING
    if (tensor := subgraph.tensors[index]).size == 0:
        return np.zeros(tensor.shape, tensor.dtype)
    raise NotCovered(f"nothing writes tensor {index} before it is read")
