"""Build the graph of a case that has one operator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from harness.model.builder import Builder
from harness.model.graph import Array, Graph, Tensor
from harness.reference.generate.params import INT32_MAX
from harness.reference.spec import Example

Fed: TypeAlias = tuple[Tensor, Array]
"""An input of the model with its values, as `Params.first_input` gives it."""


def single(
    name: str,
    inputs: Sequence[Fed | Tensor | None],
    outputs: Sequence[Tensor],
    table: str | None = None,
    **options: Any,
) -> Example:
    """Each input is fed at invoke, or a constant tensor, or absent."""
    builder = Builder()
    taken: list[int | None] = []
    fed = []
    for given in inputs:
        if isinstance(given, tuple):
            taken.append(builder.input(given[0]))
            fed.append(given[1])
        else:
            taken.append(None if given is None else builder.tensor(given))
    made = builder.operator(name, taken, outputs, table, **options)
    return Example(builder.graph(made), (tuple(fed),))


def int32s(values: object) -> Tensor:
    """A constant such as an axis, a size or a permutation."""
    data = np.array(values, np.int32)
    return Tensor("int32", data.shape, data=data)


def maybe_constant(fed: Fed, is_constant: bool) -> Fed | Tensor:
    """An input as a constant of the model, or fed at invoke."""
    return replace(fed[0], data=fed[1]) if is_constant else fed


def integer_input(values: object, dtype: str = "int32") -> Fed:
    """An input that holds indices, axes or lengths."""
    data = np.array(values, dtype)
    return Tensor(dtype, data.shape), data


def with_shape(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """Keep the type and quantization. A length that an invalid case makes negative becomes 0."""
    return replace(tensor, shape=tuple(min(max(0, n), INT32_MAX) for n in shape), data=None)


def with_length(shape: Sequence[int], axis: int, *lengths: int) -> list[int]:
    """Put `lengths` in the place of one axis. An axis out of range wraps, so that it builds."""
    at = axis % max(1, len(shape))
    return [*shape[:at], *lengths, *shape[at + 1 :]]


def length_of(shape: Sequence[int], axis: int) -> int:
    return shape[axis % len(shape)] if shape else 1


def as_custom(example: Example, options: bytes) -> Example:
    """Mark the example's only operator as a custom one, with these stored options."""
    main = example.graph.main
    operator = replace(main.operators[0], is_custom=True, custom_options=options)
    return replace(example, graph=Graph((replace(main, operators=(operator,)),)))


def options_table(name: str) -> str:
    """The schema's usual name for an operator's options, such as `FloorDivOptions`."""
    return f"{name.title().replace('_', '')}Options"
