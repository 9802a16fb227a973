"""The one file to attach to a report of a problem."""

import importlib.metadata
import os
import platform
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harness.backends.survey import Observation, survey
from harness.boards.board import Board
from harness.core.safe_text import clean

if TYPE_CHECKING:  # It loads pyOCD, which a survey must do without.
    from harness.runs.doctor.walk import Step

_LOG_LINES = 200
"""From each end of a log."""


def step_lines(step: "Step", log_dir: Path) -> list[str]:
    """A log goes by its name alone, under which the report has it."""
    text = str(step.error or step.found).replace(f"{log_dir}{os.sep}", "")
    first, *rest = clean(text).split("\n")
    head = f"  {'FAIL' if step.error else 'ok':4} {step.name:9}"
    return [f"{head}{first}", *(" " * len(head) + line for line in rest)]


def survey_lines(sections: dict[str, list[Observation]]) -> Iterator[str]:
    for section, observations in sections.items():
        yield section
        for each in observations:
            yield f"  {'gap' if each.hint else 'ok ':4} {each.text}"
            if each.hint:
                yield f"       {each.hint}"


def report(board: Board, steps: Sequence["Step"], log_dir: Path) -> str:
    version = importlib.metadata.version("tflm-hil")
    keys = board.model_dump(mode="json", exclude_defaults=True)
    parts: dict[str, Iterable[str]] = {
        "System": [
            f"tflm-hil {version}, Python {platform.python_version()}, {platform.platform()}"
        ],
        "Board": [f"{key}: {value}" for key, value in keys.items()],
        "Steps": [line for step in steps for line in step_lines(step, log_dir)],
        "This computer": survey_lines(survey()),
        **{log.name: _ends(log) for log in sorted(log_dir.glob("*.log"))},
    }
    return "\n".join("\n".join([f"== {title}", *lines, ""]) for title, lines in parts.items())


def _ends(log: Path) -> list[str]:
    lines = clean(log.read_text(encoding="utf-8", errors="replace")).splitlines()
    if len(lines) > 2 * _LOG_LINES:
        lines[_LOG_LINES:-_LOG_LINES] = [f"({len(lines) - 2 * _LOG_LINES} lines left out)"]
    return lines
