"""Build the graph of a case that has one operator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from harness.model.builder import Builder
from harness.model.graph import Array, Tensor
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


def shaped(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """The type and quantization of `tensor`. A length that an invalid case makes negative is 0."""
    return replace(tensor, shape=tuple(max(0, length) for length in shape), data=None)
