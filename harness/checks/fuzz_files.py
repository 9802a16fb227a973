"""Write a finding so that `tflm-hil run` replays it."""

from dataclasses import replace
from pathlib import Path

import yaml

from harness.cases.export import write_case
from harness.checks.expected import Oracle
from harness.checks.fuzz import Finding
from harness.core import atomic
from harness.reference.spec import Rounding


def vector_line(finding: Finding) -> str:
    """The case as an entry of any vector file. Its name gives it the same data there."""
    op, _, name = finding.case.name.partition("/")
    entry = {"name": name, "op": op.upper(), **finding.keys}
    if finding.is_listed:
        entry["known"] = list(finding.result.faults)
    return yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=1 << 20).strip()


def write_reproducer(finding: Finding, oracle: Oracle, rounding: Rounding, folder: Path) -> Path:
    """The model, its inputs and expected outputs, and the YAML, whose path is returned."""
    case = replace(finding.case, known_faults=finding.result.faults)
    expected = [truth.outputs for truth in oracle.compute(case, rounding).samples]
    path = write_case(case, expected, folder)
    heading = f"# Without the files, this case is:\n#   - {vector_line(finding)}\n"
    atomic.write_text(path, heading + path.read_text("utf-8"))
    return path
