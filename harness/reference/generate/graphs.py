"""Put a one-operator case into a graph that tests the memory planner.

Beside the operator, SPLIT_V and CONCATENATION move random bytes about. So every tensor has values
of its own, and two that wrongly share memory show it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from harness.core.errors import InputError
from harness.core.fields import lower
from harness.model.builder import Builder
from harness.model.graph import ABSENT, Array, Quantization, Tensor
from harness.reference.generate.params import draw_values, rotated
from harness.reference.generate.single import int32s
from harness.reference.generate.stream import Stream
from harness.reference.spec import Example

GraphKind: TypeAlias = Annotated[
    Literal[
        "unread-output", "unread-input", "read-twice", "input-is-output", "branches", "long-lived"
    ],
    BeforeValidator(lower),
]

GRAPH_OPERATORS = frozenset(("SPLIT_V", "CONCATENATION"))

_BYTES = Quantization((1.0,), (0,))
_FEWEST_BYTES = 48


class _Draft:
    """Methods that add tensors return their indices."""

    def __init__(self, example: Example, stream: Stream) -> None:
        self._main, self._stream = example.graph.main, stream
        self._sample = example.samples[0]
        self._fed: list[Array] = []
        self._builder = Builder()
        self._places = {ABSENT: ABSENT} | {
            index: self._builder.tensor(tensor)
            for index, tensor in enumerate(self._main.tensors)
            if tensor.data is not None
        }

    def _input(self, tensor: Tensor, values: Array) -> int:
        self._fed.append(values)
        return self._builder.input(tensor)

    def inputs(self, shift: int = 0) -> list[int]:
        """Add the operator's inputs, with their values rotated by `shift` places."""
        pairs = zip(self._main.inputs, rotated(self._sample, shift), strict=True)
        return [self._input(self._main.tensors[i], values) for i, values in pairs]

    def operate(self, inputs: Sequence[int]) -> tuple[int, ...]:
        places = self._places | dict(zip(self._main.inputs, inputs, strict=True))
        (operator,) = self._main.operators
        taken = tuple(places[index] for index in operator.inputs)
        made = tuple(self._builder.tensor(self._main.tensors[i]) for i in operator.outputs)
        self._builder.add(replace(operator, inputs=taken, outputs=made))
        return made

    def are_alike(self, first: int, second: int) -> bool:
        return str(self._builder.tensors[first]) == str(self._builder.tensors[second])

    def noise(self) -> int:
        """An input that is about as large as the operator's."""
        shape = (max(_FEWEST_BYTES, self._sample[0].nbytes),)
        return self._input(Tensor("int8", shape, _BYTES), draw_values("int8", shape, self._stream))

    def split(self, index: int) -> tuple[int, ...]:
        whole = self._builder.tensors[index]
        first = self._stream.integer(whole.size // 4, 3 * whole.size // 4)
        sizes = first, whole.size - first
        inputs = [index, *(self._builder.tensor(int32s(each)) for each in (sizes, 0))]
        parts = [replace(whole, shape=(size,)) for size in sizes]
        return self._builder.operator("SPLIT_V", inputs, parts, "SplitVOptions", num_splits=2)

    def join(self, *indices: int) -> int:
        parts = [self._builder.tensors[index] for index in indices]
        if not parts[0].shape:
            raise InputError("this `graph` joins outputs, and a scalar has no axis", "Add an axis.")
        shape = (sum(part.shape[0] for part in parts), *parts[0].shape[1:])
        whole = [replace(parts[0], shape=shape)]
        return self._builder.operator(
            "CONCATENATION", indices, whole, "ConcatenationOptions", axis=0
        )[0]

    def rotate(self, index: int) -> int:
        return self.join(*reversed(self.split(index)))

    def example(self, outputs: Sequence[int]) -> Example:
        return Example(self._builder.graph(outputs), (tuple(self._fed),))


def _unread_output(draft: _Draft) -> Sequence[int]:
    inputs, noise = draft.inputs(), draft.noise()
    head, _ = draft.split(noise)
    first, *_ = draft.operate(inputs)
    _, tail = draft.split(noise)
    draft.operate(draft.inputs(shift=1))
    return first, head, tail


def _unread_input(draft: _Draft) -> Sequence[int]:
    """There is an unread input on either side, as inputs may be written in any order."""
    _, inputs, _ = draft.noise(), draft.inputs(), draft.noise()
    return draft.operate(inputs)


def _read_twice(draft: _Draft) -> Sequence[int]:
    """Two operators read one tensor, and one reads it twice if its inputs are alike: `x + x`."""
    inputs, noise = draft.inputs(), draft.noise()
    first, doubled = draft.operate(inputs), draft.join(noise, noise)
    again = [inputs[0] if draft.are_alike(inputs[0], each) else each for each in inputs]
    return *first, *draft.operate(again), doubled


def _input_is_output(draft: _Draft) -> Sequence[int]:
    """One such input is read by the operator, and another only passes through."""
    inputs = draft.inputs()
    return inputs[0], *draft.operate(inputs), draft.rotate(draft.noise()), draft.noise()


def _branches(draft: _Draft) -> Sequence[int]:
    short, long = draft.split(draft.noise())
    left, right = (draft.operate(draft.inputs(shift))[0] for shift in range(2))
    return draft.join(left, right), draft.join(draft.rotate(long), short)


def _long_lived(draft: _Draft) -> Sequence[int]:
    """An input and an output stay alive across skip connections like those of a U-Net."""
    early, rest, skips = draft.operate(draft.inputs())[0], draft.noise(), []
    for _ in range(3):
        skip, rest = draft.split(draft.join(rest, rest))
        skips.append(skip)
    for skip in reversed(skips):
        rest = draft.join(rest, skip)
    return draft.join(draft.operate(draft.inputs(shift=1))[0], early), rest


GRAPHS: dict[str, Callable[[_Draft], Sequence[int]]] = {
    "unread-output": _unread_output,
    "unread-input": _unread_input,
    "read-twice": _read_twice,
    "input-is-output": _input_is_output,
    "branches": _branches,
    "long-lived": _long_lived,
}


def in_graph(example: Example, kind: str, stream: Stream) -> Example:
    graph = example.graph
    if graph.is_stateful or len(graph.nodes) != 1 or not graph.inputs:
        raise InputError(
            "`graph` takes one operator that has an input, and no state or subgraph",
            "Leave `graph` out.",
        )
    draft = _Draft(example, stream)
    return draft.example(GRAPHS[kind](draft))
