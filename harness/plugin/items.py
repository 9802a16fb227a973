"""Vector files as pytest collects them: one test for each case on each board."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import pytest

from harness.cases.load import CaseSource
from harness.checks.result import Result
from harness.core.errors import HilError, RigError
from harness.core.safe_text import clean, one_line
from harness.runs.device import NotPassed


class Boards(Protocol):
    def boards_for(self, node: pytest.Item | pytest.Collector) -> Sequence[str]: ...

    def sources(self, path: Path) -> Sequence[CaseSource]: ...

    def check(self, item: "CaseItem") -> Result: ...


class VectorFile(pytest.File):
    def __init__(self, *, boards: Boards, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._boards = boards

    def collect(self) -> Iterator[pytest.Item]:
        try:
            sources = self._boards.sources(self.path)
        except HilError as error:
            raise self.CollectError(clean(str(error))) from None
        for board in self._boards.boards_for(self):
            for source in sources:
                name = f"{one_line(source.name)}[{board}]"
                yield CaseItem.from_parent(
                    self,
                    name=name,
                    # From text, as --lf reads ids: pytest sets a bracketed part aside.
                    nodeid=f"{self.nodeid}::{name}",
                    source=source,
                    board=board,
                    boards=self._boards,
                )


class CaseItem(pytest.Item):
    def __init__(self, *, source: CaseSource, board: str, boards: Boards, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.board = board
        self.source = source
        self._boards = boards
        self._verdict: NotPassed | None = None

    def setup(self) -> None:
        """The case runs here, because only trouble in set-up is an error to pytest."""
        self._verdict = None
        result = self._boards.check(self)
        if result.status == "error":
            raise RigError(result.detail)
        self._verdict = None if result.passed else NotPassed(result)

    def runtest(self) -> None:
        if self._verdict is not None:
            raise self._verdict

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.source.line - 1, 0), self.name


def board_of(item: pytest.Item | None) -> str | None:
    if isinstance(item, CaseItem):
        return item.board
    board = getattr(getattr(item, "callspec", None), "params", {}).get("hil_board")
    return board if isinstance(board, str) else None
