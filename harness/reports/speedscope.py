"""A result's flame graph, in the file format of https://www.speedscope.app."""

import json
from pathlib import Path

from harness.checks.result import Result
from harness.core import atomic
from harness.reports.estimates import estimate

_FILE_NAME = "profile.speedscope.json"


def write_flame_graph(result: Result, folder: Path) -> Path | None:
    """None if the result has no estimate. An earlier graph does not stay in its place."""
    path = folder / _FILE_NAME
    stacks = [(stack.frames, stack.estimated_cycles) for stack in result.call_stacks]
    stacks = stacks or [((each.name,), each.estimated_cycles) for each in result.functions]
    if not stacks:
        path.unlink(missing_ok=True)
        return None
    names = dict.fromkeys(name for frames, _ in stacks for name in frames)
    places = {name: place for place, name in enumerate(names)}
    title = f"{result.case} on {result.board}: {estimate(result)}"
    profile = {
        "type": "sampled",
        "name": title,
        "unit": "none",
        "startValue": 0,
        "endValue": sum(cycles for _, cycles in stacks),
        "samples": [[places[name] for name in frames] for frames, _ in stacks],
        "weights": [cycles for _, cycles in stacks],
    }
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "tflm-hil",
        "name": title,
        "shared": {"frames": [{"name": name} for name in names]},
        "profiles": [profile],
    }
    atomic.write_text(path, json.dumps(document))
    return path
