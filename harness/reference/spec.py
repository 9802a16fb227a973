"""The types that define an operator: its computation, cases, tolerance and known bugs."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from harness.core.errors import HilError
from harness.model.graph import Array, Graph, Node, Shape, Subgraph, Tensor
from harness.reference.generate.params import Params
from harness.reference.generate.stream import Stream

T = TypeVar("T")

Rounding: TypeAlias = Literal["double", "single"]
"""TFLM's default, with ties away from zero, or that of `TFLITE_SINGLE_ROUNDING`."""

Symptom: TypeAlias = Literal["wrong-value", "missing-refusal", "crash", "refusal"]


class Invalid(HilError):
    """The operator breaks a rule, so every engine must refuse it."""


class InvalidValue(Invalid):
    """An input's value breaks the rule, such as an index or a divisor. Others might not."""


class WrongStoredShape(Invalid):
    """An output's real shape is not the stored one. In a whole model, the real one then holds."""

    def __init__(self, tensor: Tensor, shape: Shape) -> None:
        stored, real = list(tensor.shape), list(shape)
        super().__init__(f"the stored output shape is {stored}, and must be {real}")
        self.tensor, self.shape = tensor, tuple(shape)


class NotConstant(Invalid):
    """TFLM needs an input before it runs. In a whole model, the reference takes it at run time."""

    def __init__(self, tensor: Tensor, role: str) -> None:
        super().__init__(f"the {role} is not constant")
        self.tensor, self.role = tensor, role


class NotCovered(HilError):
    """The model may be valid, but the reference lacks this operator, type or option."""


def _no_subgraph(index: int, arguments: Sequence[Array]) -> Sequence[Array]:
    raise Invalid(f"the model has no subgraph {index} to call")


@dataclass(frozen=True)
class Context:
    """What an operator can reach beyond its own tensors. It lasts for a sequence of invokes."""

    rounding: Rounding
    run_subgraph: Callable[[int, Sequence[Array]], Sequence[Array]] = _no_subgraph
    state: dict[object, Any] = field(default_factory=dict)
    float32_ratios: frozenset[str] = frozenset()
    """The operators whose kernels work out their multipliers in float32. See `ratios`."""
    subgraphs: Sequence[Subgraph] = ()
    cache: dict[object, Any] = field(default_factory=dict)
    """What was worked out from the model alone. Unlike `state`, it outlasts a reset."""
    fill: int = 0
    """The byte in what a kernel leaves unwritten. A result that depends on it is not defined."""

    def once(
        self, what: object, node: Node, weights: Sequence[Array], work_out: Callable[[], T]
    ) -> T:
        """Cache what `work_out` gives, while the node and the arrays are the same objects."""
        key, sources = (what, id(node.operator)), (node, *weights)
        if key not in self.cache or not all(map(operator.is_, self.cache[key][0], sources)):
            self.cache[key] = sources, work_out()
        return cast(T, self.cache[key][1])

    def unwritten(self, shape: Shape, dtype: str) -> Array:
        element = np.full(np.dtype(dtype).itemsize, self.fill, np.uint8).view(dtype)
        return np.full(shape, element[0])


Computation: TypeAlias = Callable[[Node, Sequence[Array], Context], Sequence[Array]]


@dataclass(frozen=True)
class Example:
    """A graph with its inputs: one tuple of arrays for each invoke, state kept between them."""

    graph: Graph
    samples: tuple[tuple[Array, ...], ...]


class Chooser(Protocol):
    """The source of choices for a random case: a `Stream`, the fuzzer, or Hypothesis.

    A case shrinks towards `low` and towards the first choice, so put the simplest there.
    """

    def integer(self, low: int, high: int) -> int: ...

    def pick(self, choices: Sequence[T]) -> T: ...


@dataclass(frozen=True)
class Reproducer:
    """A case that tells whether a build has a bug whose wrong values cannot be bounded."""

    keys: Mapping[str, Any]
    """The case's keys, as in vector YAML."""
    shows: Callable[[Array, Array], bool]
    """Given the right output and the device's, it says whether the error is this bug's own."""


@dataclass(frozen=True)
class KnownBug:
    """A listed way in which TFLM differs from the right answer.

    `applies` and `elements` must be as narrow as the cause allows: whatever they cover can hide
    a new bug. The symptom "refusal" is a limit, and makes a case `unsupported`.
    """

    name: str
    kernels: Literal["any", "reference", "cmsis-nn"]
    """Which of TFLM's kernel sets has it. The `host` board has the reference kernels."""
    symptoms: tuple[Symptom, ...]
    reason: str
    applies: Callable[[Node], bool]
    elements: Callable[[Node, Sequence[Array]], Array] | None = None
    """Given the input values, it marks the first output's elements that may be wrong."""
    max_error: float | None = None
    """The largest difference that the bug explains."""
    predict: Computation | None = None
    """What the faulty kernel computes. Where it is given, the bug explains no other values."""
    seen: str = ""
    """The versions in which the bug was seen."""
    fixed: str = ""
    """The version that fixed it, if one has."""
    reproducer: Reproducer | None = None
    """With it, wrong values are known only on a build in which it shows the bug.

    A bug with no `predict`, `elements`, `max_error` or `reproducer` explains no wrong value.
    """
    depends_on_values: bool = False
    """It shows, even as a crash, only on inputs for which `elements` marks an element."""
    reads_arena: bool = False
    """It computes with unset memory, so with a second fill any values are its own."""
    helium: bool | None = None
    """True if only a build with Helium has it, and False if only one without."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "applies", functools.partial(_if_well_formed, self.applies))

    @property
    def is_limit(self) -> bool:
        return self.symptoms == ("refusal",)

    def fits_core(self, has_helium: bool | None) -> bool:
        return None in (self.helium, has_helium) or self.helium == has_helium


def _if_well_formed(applies: Callable[[Node], bool], node: Node) -> bool:
    """A bug is also asked about nodes that break some other rule, and explains none of them."""
    try:
        return bool(applies(node))
    except (Invalid, NotCovered):
        return False


@dataclass(frozen=True)
class ErrorBound:
    """How far a float output may lie from the reference, and why."""

    reason: str
    bound: Callable[[Node, Sequence[Array], Array], Array]
    """Given the input values and an output, it gives each element's allowed absolute error."""


@dataclass(frozen=True)
class OpSpec:
    name: str

    compute: Computation
    """It takes the input values, constants included. An absent input is an empty array.

    After the outputs comes the new value of each input that is a variable tensor.
    It raises `Invalid` or `NotCovered` before it computes.
    """

    params: type[Params]
    """The keys of a case in vector YAML."""

    build: Callable[[Any, Stream], Example]
    """It builds the graph and inputs for a `params`, also for a case that must be refused."""

    draw: Callable[[Chooser, int], dict[str, Any]]
    """It draws the keys of a valid case whose tensors hold about so many elements at most."""

    dtypes: tuple[str, ...]
    """The values of `dtype` that `draw` gives."""

    error_bound: ErrorBound | None = None
    """Without it, float outputs match bit for bit."""

    macs: Callable[[Node], int] | None = None
    known_bugs: tuple[KnownBug, ...] = ()

    resizes_output: bool = False
    """TFLM's kernel works out the output's shape, and does not go by the stored one."""
    ratio_probe: Mapping[str, Any] | None = None
    """The keys of a case whose result tells float32 multipliers from float64 ones. See `ratios`."""

    has_weights: bool = False
    """TFLM refuses it with float activations and integer weights."""

    refuses_uint8: bool = False
    """It had a uint8 kernel, which old models still ask for."""

    leaves_unwritten: bool = False
    """Some elements of its outputs may hold `Context.fill`."""

    in_tflm: bool = True
    """It is false for an operator that only `freeze` needs, to fold it away."""
