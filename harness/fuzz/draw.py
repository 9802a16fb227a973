"""Random valid cases for an operator of the reference, from Hypothesis or from a seeded stream."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

from hypothesis import reject
from hypothesis import strategies as st

from harness.cases.case import Case
from harness.cases.vectors.operator import find_operator, operator_case
from harness.core.errors import InputError
from harness.core.names import suggest
from harness.model.graph import Shape
from harness.reference.generate.choices import ShapeFirst
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, OpSpec

T = TypeVar("T")

ELEMENTS = 2048
"""Room for an axis of hundreds against a few others, and still quick over a serial line."""
FEWEST_ELEMENTS = 32

# Hypothesis favours small numbers, and those that it finds in the source of whatever is imported.
# At this offset it has neither, so choices are even, and depend on the seed alone.
_OFFSET = 3**30
_SALTS = 9999
_MOST_MISSES = 1000


class _HypothesisChooser:
    def __init__(self, data: Any) -> None:
        self._data = data

    def integer(self, low: int, high: int) -> int:
        if low == high:
            return low
        return low + int(self._data.draw_integer(_OFFSET, _OFFSET + high - low)) - _OFFSET

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.integer(0, len(choices) - 1)]


class _TypeFilter:
    """A `Chooser` that limits an operator's choice of type, so that no draw is wasted."""

    def __init__(self, chooser: Chooser, spec: OpSpec, dtypes: Sequence[str]) -> None:
        self.integer = chooser.integer
        self._chooser = chooser
        self._offered = spec.dtypes
        self._wanted: Sequence[Any] = dtypes

    def pick(self, choices: Sequence[T]) -> T:
        if self._wanted and tuple(choices) == self._offered:
            choices, self._wanted = self._wanted, ()
        return self._chooser.pick(choices)


def draw_keys(
    spec: OpSpec, chooser: Chooser, dtypes: Sequence[str], elements: int, shape: Shape | None = None
) -> dict[str, Any] | None:
    """Return None if the operator drew another type. `shape` is offered for its first input."""
    filtered = _TypeFilter(chooser, spec, dtypes)
    keys = spec.draw(filtered if shape is None else ShapeFirst(filtered, shape), elements)
    return keys if keys.get("dtype", dtypes[0]) in dtypes else None


def seeded_keys(spec: OpSpec, dtype: str, elements: int, seed: int) -> Iterator[dict[str, Any]]:
    """Yield the keys of random cases without end. They cannot be shrunk."""
    misses = 0
    for number in count():
        keys = draw_keys(spec, Stream(f"{spec.name}/{dtype}/{number}", seed), (dtype,), elements)
        if keys is not None:
            misses = 0
            yield keys
        elif (misses := misses + 1) > _MOST_MISSES:
            raise InputError(f"{spec.name} lists {dtype} among its types, and never draws it")


class _SaltedKeys(st.SearchStrategy[tuple[int, dict[str, Any]]]):
    """A number for the case's name, on which its data depends, and its keys in vector YAML.

    It is no `st.composite` of `st.integers`: Hypothesis would take those draws for parts of one
    kind, and spend five examples in six on copying one over another in the example before.
    """

    def __init__(self, spec: OpSpec, dtypes: Sequence[str], elements: int) -> None:
        super().__init__()
        self._spec = spec
        self._dtypes = dtypes
        self._elements = elements

    def do_draw(self, data: Any) -> tuple[int, dict[str, Any]]:
        chooser = _HypothesisChooser(data)
        salt = chooser.integer(0, _SALTS)
        keys = draw_keys(self._spec, chooser, self._dtypes, self._elements)
        if keys is None:
            reject()
        return salt, keys


def operator_cases(
    op: str, *, dtypes: Sequence[str] | None = None, max_elements: int = ELEMENTS
) -> st.SearchStrategy[Case]:
    """A Hypothesis strategy for valid one-operator cases, drawn as `tflm-hil fuzz` draws them.

    `max_elements` is about how many values the largest tensor may hold.
    """
    spec = find_operator(op)
    wanted = tuple(dtype.lower() for dtype in dtypes or spec.dtypes)
    for dtype in wanted:
        if dtype not in spec.dtypes:
            raise InputError(f"{spec.name} has no {dtype} cases", suggest(dtype, spec.dtypes))
    if not wanted:
        raise InputError(
            f"the reference for {spec.name} gives no result for one input of a usual type",
            "Give register_reference the keys that it needs, such as count=2.",
        )
    if max_elements < FEWEST_ELEMENTS:
        raise InputError(f"max_elements is {max_elements}", f"Use {FEWEST_ELEMENTS} or more.")
    return _SaltedKeys(spec, wanted, max_elements).map(
        lambda drawn: operator_case(spec, f"fuzz-{drawn[0]}", drawn[1] | {"flat_output": True}, 0)
    )
