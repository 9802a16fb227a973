"""Choose the samples that a self-test stores. They cost flash, so each should be able to fail."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harness.cases.case import Case, Sample
from harness.cases.feedback import STEPS
from harness.cases.model import model_case
from harness.cases.trace import Arithmetic
from harness.checks.compare.tolerance import (
    NETWORK_RTOL,
    NETWORK_SHARE_OF_PEAK,
    UserTolerance,
    has_float_arithmetic,
)
from harness.checks.observe.oracle import Oracle
from harness.core.errors import InputError
from harness.export.sources import StoredSample
from harness.model.feedback import fed_back
from harness.model.graph import Array

_CANDIDATES = 16
_MOST_STORED = 4
_FLASH_BYTES = 16 << 10


def with_candidates(case: Case, seed: int) -> Case:
    """Without the user's inputs, there are enough random ones to choose from."""
    if not case.is_random or case.feedback or len(case.samples) >= STEPS:
        return case
    drawn = model_case(case.graph, seed=seed, samples=STEPS, name=case.name)
    return replace(case, samples=drawn.samples, data_digest=drawn.data_digest)


def candidates(
    case: Case, oracle: Oracle, arithmetic: Arithmetic, tolerance: UserTolerance
) -> list[StoredSample]:
    """With the reference's outputs. For a model with state they are one sequence."""
    is_sequence = _is_sequence(case)
    given = case.samples[: STEPS if is_sequence else _CANDIDATES]
    first = replace(case, samples=[Sample(each.inputs) for each in given], keep_state=is_sequence)
    is_inexact, samples = has_float_arithmetic(case.graph), list[StoredSample]()
    for sample, right in zip(given, oracle.compute(first, arithmetic).samples, strict=True):
        if not right.unwritten.keys().isdisjoint(case.graph.main.outputs):
            raise InputError(
                f"{case.name}: TFLM leaves part of an output unwritten, which no test can check",
                "Slice that part off in the model.",
            )
        inputs = fed_back(case.feedback, sample.inputs, samples[-1].outputs if samples else None)
        allowed = [_allowed(each, is_inexact, tolerance) for each in right.outputs]
        samples.append(StoredSample(inputs, right.outputs, allowed))
    return samples


def worth_storing(samples: Sequence[StoredSample], case: Case) -> list[StoredSample]:
    size = sum(each.nbytes for each in (*samples[0].inputs, *samples[0].outputs))
    fitting = _FLASH_BYTES // max(size, 1)
    if _is_sequence(case):
        return list(samples[: max(fitting, 2)])
    ranked = sorted(_distinct(samples), key=lambda each: -_unsaturated(each.outputs))
    return ranked[: min(max(fitting, 1), _MOST_STORED)]


def is_weak(samples: Sequence[StoredSample]) -> bool:
    """With outputs that are saturated or never change, a wrong kernel may well give the same."""
    is_constant = len(samples) > 1 and len(_distinct(samples)) == 1
    return is_constant or not any(_unsaturated(each.outputs) for each in samples)


def _is_sequence(case: Case) -> bool:
    return case.graph.is_stateful or bool(case.feedback)


def _distinct(samples: Sequence[StoredSample]) -> list[StoredSample]:
    return [*{b"".join(map(np.ndarray.tobytes, each.outputs)): each for each in samples}.values()]


def _unsaturated(outputs: Sequence[Array]) -> int:
    """The values that a small fault would move: those that lie at no end of their range."""
    count = 0
    for values in outputs:
        if values.dtype.kind == "f":
            count += int(np.sum((np.abs(values) > 1e-3) & (np.abs(values - 1) > 1e-3)))
        elif values.dtype.kind in "iu":
            ends = np.iinfo(values.dtype)
            count += int(np.sum((values > ends.min) & (values < ends.max)))
    return count


def _allowed(values: Array, is_inexact: bool, user: UserTolerance) -> float:
    sizes = np.abs(values.astype(np.float64))
    peak = float(sizes[np.isfinite(sizes)].max(initial=0))
    share = (NETWORK_RTOL + NETWORK_SHARE_OF_PEAK) * (is_inexact and values.dtype.kind == "f")
    return user.atol + (user.rtol + share) * peak
