"""Damage a one-operator graph in a chosen way, for cases that must be refused."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from harness.core.errors import InputError
from harness.model.graph import ABSENT, Array, Graph, Operator, Quantization, Tensor
from harness.reference.generate.params import SCALED_TYPES, Dims, DType
from harness.reference.spec import Example

_Count = Annotated[int, Field(ge=0, le=64)]
_MOST_ELEMENTS = 1 << 24


class Alter(BaseModel):
    """The `alter` key of a case. It acts on the last operator of the graph."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    input: NonNegativeInt = 0
    """Which of the operator's inputs the next three keys change."""
    input_dtype: DType | None = None
    input_shape: Dims | None = None
    """The values are repeated or cut to fit."""
    input_constant: bool | None = None
    """False turns a constant into an input of the model."""

    output: NonNegativeInt = 0
    """Which of the operator's outputs the next two keys change."""
    output_dtype: DType | None = None
    output_shape: Dims | None = None

    inputs: _Count | None = None
    """Cut the operator's inputs to so many, or repeat the last."""
    outputs: _Count | None = None


def alter(example: Example, how: Alter) -> Example:
    draft = _Draft(example)
    if (how.input_dtype, how.input_shape, how.input_constant) != (None, None, None):
        draft.change_input(how)
    if (how.output_dtype, how.output_shape) != (None, None):
        index = _nth(draft.operator.outputs, how.output, "output")
        draft.tensors[index] = _changed(draft.tensors[index], how.output_dtype, how.output_shape)
    if how.inputs is not None:
        taken = draft.operator.inputs
        draft.operator = replace(
            draft.operator, inputs=(taken + taken[-1:] * how.inputs)[: how.inputs]
        )
    if how.outputs is not None:
        draft.set_output_count(how.outputs)
    return draft.example()


class _Draft:
    def __init__(self, example: Example) -> None:
        self._original = example
        main = example.graph.main
        self.tensors = list(main.tensors)
        self.operator: Operator = main.operators[-1]
        self._outputs = main.outputs
        self._fed: dict[int, list[Array]] = {
            index: [sample[position] for sample in example.samples]
            for position, index in enumerate(main.inputs)
        }

    def change_input(self, how: Alter) -> None:
        index = _nth(self.operator.inputs, how.input, "input")
        tensor = _changed(self.tensors[index], how.input_dtype, how.input_shape)
        if index in self._fed:
            self._fed[index] = [_fitted(values, tensor) for values in self._fed[index]]
        if how.input_constant is False and tensor.data is not None:
            self._fed[index] = [tensor.data] * len(self._original.samples)
            tensor = replace(tensor, data=None)
        elif how.input_constant and index in self._fed:
            tensor = replace(tensor, data=self._fed.pop(index)[0])
        self.tensors[index] = tensor

    def set_output_count(self, count: int) -> None:
        made = list(self.operator.outputs[:count])
        while len(made) < count:
            self.tensors.append(self.tensors[_nth(self.operator.outputs, 0, "output")])
            made.append(len(self.tensors) - 1)
        self.operator = replace(self.operator, outputs=tuple(made))
        self._outputs = tuple(made)

    def example(self) -> Example:
        graph = self._original.graph
        main = replace(
            graph.main,
            tensors=tuple(self.tensors),
            operators=(*graph.main.operators[:-1], self.operator),
            inputs=tuple(self._fed),
            outputs=self._outputs,
        )
        samples = tuple(
            tuple(values[sample] for values in self._fed.values())
            for sample in range(len(self._original.samples))
        )
        return Example(Graph((main, *graph.subgraphs[1:])), samples)


def _nth(indices: tuple[int, ...], position: int, kind: str) -> int:
    if position >= len(indices) or indices[position] == ABSENT:
        raise InputError(
            f"`alter` names {kind} {position}, which the operator does not have",
            f"Count from 0: it has {len(indices)}.",
        )
    return indices[position]


def _changed(tensor: Tensor, dtype: str | None, shape: tuple[int, ...] | None) -> Tensor:
    if shape is not None:
        tensor = replace(tensor, shape=shape)
        if tensor.size > _MOST_ELEMENTS:
            raise InputError(f"`alter` asks for {tensor}", "A small shape shows a refusal as well.")
    if dtype is not None:
        # A quantized type without a scale would be refused for that, and not for the rule meant.
        scaled = tensor.quantization or Quantization((1.0,), (0,))
        quantized = dtype in SCALED_TYPES
        tensor = replace(tensor, dtype=dtype, quantization=scaled if quantized else None)
    return tensor if tensor.data is None else replace(tensor, data=_fitted(tensor.data, tensor))


def _fitted(values: Array, tensor: Tensor) -> Array:
    with np.errstate(invalid="ignore"):
        return np.resize(values, tensor.size).reshape(tensor.shape).astype(tensor.dtype)
