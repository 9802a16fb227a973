"""Write a case as files that any tool can read, with a vector YAML that replays them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from harness.cases.case import Case
from harness.core import atomic, overwrite
from harness.core.safe_text import folder_name
from harness.core.yaml import loader
from harness.model.graph import Array
from harness.model.writer import write_graph

# `fuzz` puts comments first.
_CASE_YAML = overwrite.FileKind(
    "an exported case", rb"(#[^\n]*\n)*format: \d+\r?\ncases:\r?\n- name:"
)


def write_case(
    case: Case,
    expected: Sequence[Sequence[Array]] | None,
    folder: Path,
    actual: Sequence[Sequence[Array]] = (),
) -> Path:
    """Write a folder of the case's own inside `folder`, and give the path of its YAML.

    `expected` has the outputs of each sample, or is None for a model that must be refused.
    `actual` has what a board gave.
    """
    home = folder / folder_name(case.name)
    check_home(case.name, folder)
    atomic.write_bytes(home / "model.tflite", case.model)
    entry: dict[str, Any] = {"name": case.name, "model": "model.tflite"}
    inputs = [sample.real_inputs or sample.inputs for sample in case.samples]
    entry["inputs"] = _write_tensors(home, "input", inputs)
    entry["expect"] = "refused" if expected is None else _write_tensors(home, "expected", expected)
    _write_tensors(home, "actual", actual)
    if case.classes:
        # Names that repeat, as two of ImageNet's do, cannot stand for their classes.
        is_unique = len(set(case.classes)) == len(case.classes)
        written = case.classes if is_unique else range(len(case.classes))
        labels = [[np.array(written[sample.label or 0])] for sample in case.samples]
        (entry["labels"],) = _write_tensors(home, "labels", labels)
    entry |= _other_keys(case) | _write_task(home, case)
    entry = {k: v for k, v in entry.items() if v} | (
        {"sequence": False} if case.resets_state else {}
    )
    document = {"format": loader.FORMAT, "cases": [entry]}
    # Last, so that a YAML never names a file that is not there yet.
    path = home / "case.yaml"
    atomic.write_text(path, yaml.safe_dump(document, sort_keys=False, allow_unicode=True))
    return path


def check_home(name: str, folder: Path) -> None:
    """Refuse a folder in which writing the case would cost a file that is not an earlier export."""
    home = folder / folder_name(name)
    overwrite.check(home / "case.yaml", _CASE_YAML)
    overwrite.check(home / "model.tflite", overwrite.MODEL)
    overwrite.check(home / "float.tflite", overwrite.MODEL)
    for kind in ("input", "expected", "labels", "targets", "events"):
        for path in home.glob(f"{kind}[0-9]*.npy"):
            overwrite.check(path, overwrite.NPY)


def _write_tensors(home: Path, kind: str, samples: Sequence[Sequence[Array]]) -> list[str]:
    names = []
    for index, column in enumerate(zip(*samples, strict=True)):
        names.append(f"{kind}{index}.npy")
        with atomic.replacing(home / names[-1]) as file:
            np.save(file, column[0] if len(column) == 1 else np.stack(column), allow_pickle=False)
    return names


def _write_task(home: Path, case: Case) -> dict[str, Any]:
    """A limit is written as text, so that one of 0 is kept."""
    limits = ("max_mae", "max_rmse", "max_missed", "max_false_accepts_per_hour")
    keys: dict[str, Any] = {k: str(v) for k in limits if (v := getattr(case, k)) is not None}
    if case.against:
        atomic.write_bytes(home / "float.tflite", write_graph(case.against.graph))
        keys |= {"against": "float.tflite", "max_accuracy_drop": _percent(case.max_accuracy_drop)}
    if case.target_output is not None:
        targets = [[np.asarray(sample.target)] for sample in case.samples]
        (keys["targets"],) = _write_tensors(home, "targets", targets)
    if events := case.events:
        (file,) = _write_tensors(home, "events", [[events.frames * events.frame_ms / 1000]])
        state = {each.output for each in case.feedback}
        before = (
            t.size for n, t in enumerate(case.graph.outputs[: events.output]) if n not in state
        )
        keys["detection"] = {
            "events": file,
            "frame_ms": events.frame_ms,
            "threshold": events.threshold,
            "score": sum(before) + events.score,
        }
    return keys


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share * 100:.10f}".rstrip("0").removesuffix(".") + "%"


def _other_keys(case: Case) -> dict[str, Any]:
    """Those that are false or empty are left out."""
    return {
        "samples": not case.graph.inputs and len(case.samples),
        "sequence": case.keep_state,
        "feedback": {each.output: each.input for each in case.feedback},
        "flat_output": case.flat_output,
        "atol": float(case.atol),
        "rtol": float(case.rtol),
        "max_count": case.max_count,
        "max_arena": case.max_arena,
        "max_cycles": case.max_cycles,
        "max_ms": case.max_ms,
        "max_flash": case.max_flash,
        "max_ram": case.max_ram,
        "classes": list(case.classes),
        "min_accuracy": _percent(case.min_accuracy),
        "allowance": _percent(case.allowance),
        "known": [
            *case.known_bugs,
            *({who: why.model_dump(exclude_none=True)} for who, why in case.known_reasons.items()),
        ],
    }
