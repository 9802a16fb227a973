"""A model as plain values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

ABSENT = -1
"""The index of an optional input that an operator does without."""


@dataclass(frozen=True)
class Quantization:
    """real = scale * (stored - zero point), for a whole tensor or for each slice along `axis`.

    Scales are float32 values, as in the file.
    """

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "scales", tuple(np.asarray(self.scales, np.float32).tolist()))

    @property
    def scale(self) -> float:
        return self.scales[0]

    @property
    def zero_point(self) -> int:
        return self.zero_points[0]


@dataclass(frozen=True, eq=False)
class Tensor:
    """`dtype` is the schema's type name in lower case: NumPy's name, wherever NumPy has the type.

    A constant has `data`. It is flat bytes for the types that NumPy lacks, such as int4.
    """

    dtype: str
    shape: Shape
    quantization: Quantization | None = None
    data: Array | None = None
    name: str = ""
    is_variable: bool = False
    signature: Shape | None = None
    """The shape as converted, with -1 for each dynamic dimension."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return describe(self.dtype, self.shape)


@dataclass(frozen=True)
class Operator:
    """`name` is a builtin's name such as CONV_2D, or a custom operator's own.

    Option keys are the schema's field names (`stride_w`). Padding and activation are names
    ("SAME", "RELU6"), tensor types are dtype names, and vectors are tuples. An operator read from
    a file holds every option of its table, defaults too.
    """

    name: str
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    options_table: str | None = None
    """The schema's table for the options, such as "Conv2DOptions"."""
    is_custom: bool = False
    custom_options: bytes = b""
    intermediates: tuple[int, ...] = ()
    version: int = 1


@dataclass(frozen=True)
class Node:
    """An operator with its tensors looked up. An absent optional input is None."""

    operator: Operator
    inputs: tuple[Tensor | None, ...]
    outputs: tuple[Tensor, ...]

    @property
    def options(self) -> Mapping[str, Any]:
        return self.operator.options


@dataclass(frozen=True)
class Subgraph:
    tensors: tuple[Tensor, ...]
    operators: tuple[Operator, ...]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    def node(self, operator: Operator) -> Node:
        return Node(
            operator,
            tuple(None if i == ABSENT else self.tensors[i] for i in operator.inputs),
            tuple(self.tensors[i] for i in operator.outputs),
        )

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(self.node(operator) for operator in self.operators)


@dataclass(frozen=True)
class Graph:
    """A whole model. The first subgraph is the one that an invoke runs."""

    subgraphs: tuple[Subgraph, ...]

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[0]

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return tuple(self.main.tensors[i] for i in self.main.inputs)

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        return tuple(self.main.tensors[i] for i in self.main.outputs)

    @property
    def op_names(self) -> tuple[str, ...]:
        """Each operator once, in order of first use."""
        return tuple(dict.fromkeys(op.name for sub in self.subgraphs for op in sub.operators))

    @property
    def is_stateful(self) -> bool:
        """Whether one invoke can change what the next gives."""
        return "VAR_HANDLE" in self.op_names or any(
            tensor.is_variable for sub in self.subgraphs for tensor in sub.tensors
        )


def describe(dtype: object, shape: Shape) -> str:
    """Such as `int8[1,96,96,1]`."""
    return f"{dtype}[{','.join(map(str, shape))}]"
