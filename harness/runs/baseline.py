"""The baseline file: what each case cost on each board when it was saved."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ConfigDict

from harness.checks.baseline_entry import BaselineEntry
from harness.checks.result import Result
from harness.core import atomic
from harness.core.errors import InputError
from harness.core.stored import parse_json, read_json
from harness.reports.record import Run
from harness.runs.selection import Selection

_FORMAT = 1


class Baseline(BaseModel):
    boards: dict[str, dict[str, BaselineEntry]]

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def load(cls, path: Path) -> "Baseline":
        return read_json(path, cls, "baseline", _FORMAT, "Write it with --save-baseline.")

    @classmethod
    def from_text(cls, text: str) -> "Baseline":
        return parse_json(text.encode(), cls, "baseline", _FORMAT, "")

    def text(self) -> str:
        """Sorted, with one line for each case, so that a diff shows what changed."""
        boards = []
        for board, cases in sorted(self.boards.items()):
            lines = ",\n".join(
                f"    {json.dumps(case)}: {json.dumps(entry.model_dump(exclude_defaults=True))}"
                for case, entry in sorted(cases.items())
            )
            boards.append(f"  {json.dumps(board)}: {{\n{lines}\n  }}")
        body = ",\n".join(boards)
        return f'{{"format": {_FORMAT}, "boards": {{\n{body}\n}}}}\n'

    def gone(self, results: Iterable[Result]) -> tuple[tuple[str, str], ...]:
        seen = {(result.board, result.case) for result in results}
        boards = sorted({board for board, _ in seen})
        listed = ((board, case) for board in boards for case in self.boards.get(board, {}))
        return tuple(key for key in listed if key not in seen)


def baseline_for(given: Path | None, selection: Selection, saving: Path | None) -> Baseline | None:
    """The baseline to gate on. Trouble with the one to be saved shows now, before the run.

    A matrix's own baseline gates no run that saves over it, or no count could ever be accepted.
    """
    if saving is not None:
        atomic.check_writable(saving.parent)
        if saving.exists():
            Baseline.load(saving)
    path = given or selection.baseline
    if path is None:
        return None
    is_saved_over = saving is not None and path.resolve() == saving.resolve()
    if is_saved_over:
        return None if given is None else Baseline.load(path)
    baseline = Baseline.load(path)
    names = [board.name for board in selection.boards]
    # One board may be picked from a matrix whose baseline is for the others.
    held = (baseline.boards.get(name, {}) for name in (*names, *selection.in_matrix))
    if not any(entry.holds_something for entries in held for entry in entries.values()):
        cause = f"{path} holds no count for {' or '.join(names)}, so it would gate nothing"
        raise InputError(
            "\n".join([cause, *map(str, selection.left_out)]),
            f"Its boards are: {', '.join(baseline.boards) or 'none'}. "
            "Run on one that counts, or save a baseline of this board.",
        )
    return baseline


def save_baseline(path: Path, run: Run, accept_failures: bool = False) -> tuple[int, int]:
    """Enter the cases that passed or are known, and keep the rest.

    Unless failures are accepted, a case that has passed is not entered as known, or a new bug
    could be saved unseen. Gives how many were entered, and how many of those are failures.
    """
    builds, entered, accepted = {board.name: board.build_id for board in run.boards}, 0, 0
    with _locked(path):
        baseline = Baseline.load(path) if path.exists() else Baseline(boards={})
        for result in run.results:
            old = baseline.boards.get(result.board, {}).get(result.case)
            is_known = result.status == "known" and result.symptom is not None
            is_failure = result.status in ("failed", "crashed") and result.symptom is not None
            is_new_bug = is_known and old and old.was_right and result.count is None
            if result.passed or (is_known and not is_new_bug) or (is_failure and accept_failures):
                is_accepted = is_failure or bool(is_known and old and old.accepted)
                entry = BaselineEntry.of(result, builds.get(result.board, ""), is_accepted)
                baseline.boards.setdefault(result.board, {})[result.case] = entry
                entered, accepted = entered + 1, accepted + is_failure
        atomic.write_text(path, baseline.text())
    return entered, accepted


def _locked(path: Path) -> AbstractContextManager[object]:
    """Two runs may save one baseline at once. The lock lies outside the user's repository."""
    from harness.core.file_lock import FileLock

    folder = platformdirs.user_cache_path("tflm-hil") / "locks"
    atomic.check_writable(folder)
    return FileLock(folder / hashlib.sha256(bytes(path.resolve())).hexdigest()[:32])
