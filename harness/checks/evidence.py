"""What a board gave, beside what it should have given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from harness.backends.device import Execution
from harness.cases.case import Case
from harness.cases.trace import Arithmetic
from harness.checks.compare.tolerance import UserTolerance
from harness.checks.result import Source
from harness.core.errors import DeviceError
from harness.model.graph import Array
from harness.toolchain.footprint import Footprint

FIRST_FILL, SECOND_FILL = 0xA5, 0x5A
FIRST_SAMPLES = 10
"""So many have their layers compared, and run with the second fill, unless the user wants all."""

Purpose: TypeAlias = Literal["samples", "sequence", "repeats", "stream"]
"""A stream's samples follow others, so they cannot be run again by themselves."""


@dataclass(frozen=True, eq=False)
class ExpectedTensors:
    """What one invoke should give."""

    outputs: tuple[Array, ...]
    tensors: Mapping[int, Array]
    """Tensors of the main subgraph by index, as far as the source shows them."""
    unwritten: Mapping[int, Array] = field(default_factory=dict)
    """By tensor, a mask of the elements that TFLM never writes. Any value is right there."""

    def met_by(self, index: int, expected: Array, actual: Array) -> Array:
        """`expected` for tensor `index`, with the device's own values where any is right."""
        is_alike = (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        mask = self.unwritten.get(index) if is_alike else None
        return expected if mask is None else np.where(mask, actual, expected)


@dataclass(frozen=True, eq=False)
class Expectation:
    source: Source
    samples: tuple[ExpectedTensors, ...]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Evidence:
    """For as many samples of a case as memory holds at once."""

    case: Case
    """With these samples alone."""
    expected: Expectation
    first: Execution
    """With the first fill. Only this one is timed."""
    purpose: Purpose = "samples"
    tolerance: UserTolerance = field(default_factory=UserTolerance)
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    second: Execution | None = None
    """The first so many samples again, with the second fill."""
    reference: Expectation | None = None
    """Of the first so many samples with every layer, whatever the user's file says."""
    layers: Sequence[Mapping[int, Array]] = ()
    """What each operator wrote on the device, for the samples of `reference`."""
    error: DeviceError | None = None
    """What ended the run for the second fill and the layers."""
    reproduced: frozenset[str] = frozenset()
    """Where any value differs: the known bugs whose reproducers show them on this board."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """Of a case whose values are right."""

    slowest: Execution
    """The samples around the slowest one, with the deepest stack and highest estimate of any."""
    repeats: Execution | None = None
    """A warm-up on the slowest sample, and then its timed invokes."""
    footprint: Footprint | None = None
    smallest_arena: int | None = None
    notes: tuple[str, ...] = ()
    """Why one of these is missing."""


def outputs_of(execution: Execution) -> list[tuple[Array, ...]]:
    return [invocation.outputs for invocation in execution.invocations]
