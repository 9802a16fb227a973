"""Are the outputs right, with either fill, and is every layer?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from harness.backends.device import layer_outputs
from harness.checks.compare.diff import Difference, compare, element_bytes
from harness.checks.compare.layers import first_wrong_layer, is_only_rounding
from harness.checks.compare.outputs import differences
from harness.checks.compare.tolerance import UserTolerance
from harness.checks.evidence import FIRST_FILL, SECOND_FILL, Evidence, outputs_of
from harness.checks.finding import Finding, Mismatch, Note, Unchecked

_SHOWN = 3
_WHEN = {
    "samples": "",
    "sequence": "one invoke is right, and a sequence is not. If the firmware resets the model "
    "before each invoke, say so with --no-sequence",
    "stream": "",
    "repeats": "the first run was right; this is a repeat of the same input",
}


def check(evidence: Evidence) -> Iterator[Finding]:
    case, expected, tolerance = evidence.case, evidence.expected, evidence.tolerance
    outputs = outputs_of(evidence.first)
    wrong = differences(case, tolerance, expected, outputs)
    again = outputs_of(evidence.second) if evidence.second else ()
    wrong_again = differences(case, tolerance, expected, again)
    if wrong and expected.source == "numpy" and is_only_rounding(evidence):
        wrong = wrong_again = []
        yield Note(
            "float rounding grows beyond the usual tolerance in this model, so each layer "
            "was judged on the inputs that it had on the device"
        )
    changed = _changed_by_fill(evidence)
    found = [_marked(each, changed) for each in wrong]
    found += [
        replace(_marked(each, changed), label=f"{each.label}, second fill", is_second_fill=True)
        for each in wrong_again
        if (each.sample, each.tensor) in changed
    ]
    layer = first_wrong_layer(evidence) if evidence.layers else None
    if not (found or changed or layer):
        yield from _unseen_layer(evidence)
        return
    stray = _dependence(changed)
    lines = _shown(found if stray or not wrong else found[: len(wrong)], bool(case.sample_name(0)))
    if layer and not (found or changed):
        found, lines = [layer.difference], ["the outputs match, but not every layer does"]
    reference = evidence.reference if expected.source == "file" and wrong else None
    is_right = reference and not differences(case, UserTolerance(), reference, outputs)
    lines += [stray, _WHEN[evidence.purpose]]
    lines += [evidence.first.log and f"the device said: {evidence.first.log}"]
    yield Mismatch(
        "\n".join(filter(None, lines)),
        evidence=evidence,
        differences=tuple(found),
        layer=layer,
        only_file_differs=bool(is_right and not changed and not layer),
        max_error=largest_error(found),
        wrong_values=sum(each.count for each in wrong or found),
    )


def largest_error(found: Sequence[Difference]) -> float | None:
    largest = max((each.largest for each in found), default=math.inf)
    return largest if math.isfinite(largest) else None


def _shown(found: Sequence[Difference], is_many: bool) -> list[str]:
    """Over many samples, the totals sum up the others."""
    if is_many:
        return [str(max(found, key=lambda each: each.largest))] if found else []
    more = [f"and {len(found) - _SHOWN} more outputs differ"] if len(found) > _SHOWN else []
    return [*map(str, found[:_SHOWN]), *more]


def _changed_by_fill(evidence: Evidence) -> dict[tuple[int, int | None], Difference]:
    """From the first fill to the second, by sample and tensor."""
    changed: dict[tuple[int, int | None], Difference] = {}
    again = outputs_of(evidence.second) if evidence.second else ()
    runs = zip(evidence.expected.samples, outputs_of(evidence.first), again, strict=False)
    for sample, (right, *pair) in enumerate(runs):
        tensors = zip(evidence.case.graph.main.outputs, *pair, strict=False)
        for place, (index, a, b) in enumerate(tensors):
            if it := compare(f"output {place}", right.met_by(index, a, b), b):
                held = None
                if it.wrong is not None:
                    is_fill = (element_bytes(a) == FIRST_FILL) & (element_bytes(b) == SECOND_FILL)
                    held = is_fill.all(axis=1).reshape(a.shape) & it.wrong
                changed[sample, index] = replace(it, never_written=held)
    return changed


def _marked(it: Difference, changed: dict[tuple[int, int | None], Difference]) -> Difference:
    other = changed.get((it.sample, it.tensor))
    held = other.never_written if other else None
    return it if held is None else replace(it, never_written=held.reshape(it.actual.shape))


def _dependence(changed: dict[tuple[int, int | None], Difference]) -> str:
    for each in changed.values():
        held = 0 if each.never_written is None else int(np.count_nonzero(each.never_written))
        if held < each.count:
            return (
                f"{each.count - held} values of {each.label} change with the fill of the arena "
                "and the stack: they come from stray memory, or from state that outlasts the model"
            )
    return ""


def _unseen_layer(evidence: Evidence) -> Iterator[Unchecked]:
    main = evidence.case.graph.main
    for seen in evidence.layers[:1]:
        unseen = {
            i for i in layer_outputs(evidence.case.graph) - seen.keys() if main.tensors[i].size
        }
        places = [n for n, op in enumerate(main.operators) if not unseen.isdisjoint(op.outputs)]
        if places:
            yield Unchecked(
                f"this firmware does not show the output of layer {places[0]}; "
                "with --no-every-layer only the outputs are compared"
            )
