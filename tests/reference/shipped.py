"""The shipped vectors and known bugs."""

import functools

from harness.cases.load import load_cases
from harness.core.shipped import VECTORS
from harness.reference.registry import operators

BUGS = {bug.name: bug for spec in operators().values() for bug in spec.known_bugs}


@functools.cache
def vectors(op):
    return [source.build() for source in load_cases([VECTORS / f"{op.lower()}.yaml"])]


def vectors_of(bug):
    """The vectors that show it. None of them names a limit, or a bug that has been fixed."""
    is_unnamed = bug.is_limit or bug.fixed
    return [
        case
        for op, spec in operators().items()
        if bug in spec.known_bugs
        for case in vectors(op)
        if (is_unnamed or bug.name in case.known_bugs)
        and any(bug.applies(node) for node in case.graph.nodes if node.operator.name == op)
    ]
