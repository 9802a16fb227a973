"""A model as plain values."""

import functools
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

# Their state is in no variable tensor.
_KEEP_STATE = frozenset(
    [
        "CIRCULAR_BUFFER",
        "SignalDelay",
        "SignalFilterBankSpectralSubtraction",
        "SignalFramer",
        "SignalOverlapAdd",
        "SignalStacker",
        "VAR_HANDLE",
    ]
)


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

    A constant has `data`. For int4 it is unpacked into int8; for the other types that NumPy
    lacks, and for a sparse tensor, it is flat bytes.
    """

    dtype: str
    shape: Shape
    quantization: Quantization | None = None
    data: Array | None = None
    name: str = ""
    is_variable: bool = False
    """State: an operator updates it, and it lasts from one invoke to the next."""
    signature: Shape | None = None
    """The shape as converted, with -1 for each dynamic dimension."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_dynamic(self) -> bool:
        return -1 in (self.signature or ())

    @property
    def is_quantized(self) -> bool:
        """Whether it holds integers with one usable scale for the whole tensor."""
        found = self.quantization
        has_one_scale = found is not None and len(found.scales) == 1 and 0 < found.scale < math.inf
        return has_one_scale and "int" in self.dtype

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

    @property
    def callees(self) -> tuple[int, ...]:
        """The subgraphs that it runs."""
        return tuple(n for key, n in self.options.items() if key.endswith("_subgraph_index"))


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

    @functools.cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(self.node(operator) for operator in self.operators)


@dataclass(frozen=True)
class Signature:
    """The names that the model's author gave, in the order of the model's inputs and outputs.

    The converter's order need not be the author's. A tensor without a name has "".
    """

    key: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Graph:
    """A whole model. The first subgraph is the one that an invoke runs."""

    subgraphs: tuple[Subgraph, ...]
    signature: Signature | None = None
    metadata: Mapping[str, bytes] = field(default_factory=dict)
    is_compressed: bool = False
    """The file holds constants that only a TFLM built with `USE_TFLM_COMPRESSION` unpacks.

    They are unpacked here, and are written so.
    """
    other_signatures: tuple[str, ...] = ()
    """The keys of those that start in a later subgraph."""
    has_outside_weights: bool = False
    """The file keeps constants behind the flatbuffer, where TFLM does not look."""
    is_in_ram: bool = False
    """It is from a C array that is not const, so it takes RAM as well as flash."""
    array_notes: tuple[str, ...] = ()
    """What is amiss with that array."""

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[0]

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return tuple(self.main.tensors[i] for i in self.main.inputs)

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        return tuple(self.main.tensors[i] for i in self.main.outputs)

    @functools.cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Those of every subgraph."""
        return tuple(node for subgraph in self.subgraphs for node in subgraph.nodes)

    @functools.cached_property
    def op_names(self) -> tuple[str, ...]:
        """Each operator once, in order of first use."""
        return tuple(dict.fromkeys(op.name for sub in self.subgraphs for op in sub.operators))

    @functools.cached_property
    def is_stateful(self) -> bool:
        """Whether one invoke can change what the next gives."""
        return not _KEEP_STATE.isdisjoint(self.op_names) or any(
            tensor.is_variable for sub in self.subgraphs for tensor in sub.tensors
        )


def describe(dtype: object, shape: Shape) -> str:
    """Such as `int8[1,96,96,1]`."""
    return f"{dtype}[{','.join(map(str, shape))}]"
