"""Turn what a search found into files that `tflm-hil run` replays, and into results."""

from dataclasses import replace
from pathlib import Path

import yaml

from harness.cases.export import write_case
from harness.cases.trace import Arithmetic
from harness.checks import verdict
from harness.checks.finding import CannotRun, Detail, Note
from harness.checks.observe.oracle import Oracle
from harness.checks.result import Figures, Result
from harness.core import atomic
from harness.fuzz.search import Counterexample, SearchOutcome


def vector_line(finding: Counterexample) -> str:
    """The case as an entry of any vector file. Its name gives it the same data there."""
    op = finding.case.name.partition("/")[0].upper()
    entry = {"name": finding.name, "op": op, **finding.keys}
    if finding.is_known:
        entry["known"] = list(finding.result.faults)
    return yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=1 << 20).strip()


def write_reproducer(
    finding: Counterexample, oracle: Oracle, arithmetic: Arithmetic, folder: Path
) -> Path:
    """Write the model, its inputs, its expected outputs and the YAML. Return the YAML's path."""
    case = replace(finding.case, known_bugs=finding.result.faults if finding.is_known else ())
    expected = [right.outputs for right in oracle.compute(case, arithmetic).samples]
    path = write_case(case, expected, folder)
    if finding.is_vector:
        heading = f"# Without the files, this case is:\n#   - {vector_line(finding)}\n"
        atomic.write_text(path, heading + path.read_text("utf-8"))
    return path


def finding_result(finding: Counterexample, replay: str) -> Result:
    result = finding.result
    notes = [
        f"{finding.count:,} of the examples failed like this; this is the smallest found"
        if finding.count
        else "no example failed like this; it was found while probing for types, or shrinking"
    ]
    if finding.is_vector:
        notes.append(f"as a vector: {vector_line(finding)}")
    return replace(result, notes=(*result.notes, *notes), replay=replay)


def search_result(outcome: SearchOutcome, board: str, engine: str) -> Result | None:
    """One result for all the examples of an operator, unless its findings speak for them."""
    subject = verdict.Subject(board, engine, f"{outcome.op.lower()}/fuzz", (outcome.op,))
    gaps = [f"{what} is left out: {why}" for what, why in outcome.lacking.items()]
    gaps += [
        f"{op} fails by itself too, so its failures are not shown here; fuzz {op} for them"
        for op in sorted(outcome.fail_alone)
    ]
    if outcome.ran == 0:
        return verdict.result(subject, [CannotRun("\n".join(gaps) or "no example ran")])
    if outcome.passed == 0 or any(not each.is_known for each in outcome.findings.values()):
        return None
    detail = f"{outcome.passed:,} of {outcome.ran:,} examples passed"
    if outcome.passed < outcome.ran:
        detail += ", and the others show known bugs"
    return verdict.result(
        subject, [Detail(detail), *map(Note, gaps)], Figures(expected_from="numpy")
    )
