"""Write a failed case out, so that it can be sent to whoever made the kernel."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.cases.case import Case, Sample
from harness.cases.export import write_case
from harness.cases.samples import batches
from harness.checks.evidence import outputs_of
from harness.checks.finding import Failure, Mismatch
from harness.checks.observe.observer import Observer
from harness.core.errors import HilError


def write_failure(
    observer: Observer, case: Case, failure: Failure, folder: Path, stopped_in: Case | None
) -> None:
    """With the samples that show it. The verdict is settled, so trouble here changes nothing."""
    part, expected, actual = next(batches(case)), [], []
    if isinstance(failure, Mismatch) and failure.evidence.purpose == "stream":
        # Its values follow from all the samples before, whose outputs were not kept.
        samples: Sequence[Sample] = list(_up_to(failure.evidence.case.samples[-1], case))
        expected = [each.expected for each in samples if each.expected is not None]
    elif isinstance(failure, Mismatch):
        seen = failure.evidence
        worst = max(failure.differences, key=lambda each: each.largest, default=None)
        last = worst.sample if worst else len(seen.case.samples) - 1
        shown = slice(last if worst and not seen.case.keep_state else 0, last + 1)
        part, samples = seen.case, seen.case.samples[shown]
        expected = [each.outputs for each in seen.expected.samples[shown]]
        actual = outputs_of(
            seen.second if worst and worst.is_second_fill and seen.second else seen.first
        )[shown]
    else:
        part = stopped_in or part
        samples = part.samples
        with contextlib.suppress(HilError):
            expected = [each.outputs for each in observer.expectation(part).samples]
    alone = Case(
        case.name,
        case.model,
        case.graph,
        [Sample(each.inputs) for each in samples],
        keep_state=part.keep_state,
        must_refuse=case.must_refuse,
        atol=case.atol,
        rtol=case.rtol,
        feedback=case.feedback,
        flat_output=True,
    )
    with contextlib.suppress(HilError, ValueError):
        write_case(alone, None if case.must_refuse else expected, folder, actual)


def _up_to(last: Sample, case: Case) -> Iterator[Sample]:
    for sample in case.samples:
        yield sample
        if sample.name == last.name:
            return
