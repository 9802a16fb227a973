"""A running board, as users' own code meets it."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from harness.boards.board import Board
from harness.cases.case import Case
from harness.cases.feedback import Pairs, feedback_case
from harness.cases.model import model_case
from harness.cases.samples import Data
from harness.cases.trace import Arithmetic, traces
from harness.checks.compare.tolerance import UserTolerance
from harness.checks.evidence import outputs_of
from harness.checks.observe.arena import smallest_arena
from harness.checks.observe.stream import run_in_parts
from harness.checks.result import Result
from harness.checks.rules.errors import attributed
from harness.checks.rules.model import require_runnable
from harness.core.errors import InputError, Unsupported
from harness.model.graph import Array
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.gaps import unchecked
from harness.runs.keywords import case_of
from harness.runs.options import RunOptions
from harness.runs.selection import select, with_firmware
from harness.runs.timing import with_timing

Model: TypeAlias = str | os.PathLike[str] | bytes
"""A `.tflite` or a C array by its path, or the bytes of a `.tflite`."""


class NotPassed(AssertionError):
    """A check gave another verdict than `passed`, or left something unchecked."""

    def __init__(self, result: Result) -> None:
        lines = [f"{result.case} on {result.board}: {result.status}", result.detail, *result.notes]
        lines += [f"warning: {warning}" for warning in unchecked([result])]
        super().__init__("\n".join(line for line in lines if line))
        self.result = result


class Device:
    """Get one from `connect`, or from the `device` fixture."""

    def __init__(
        self,
        session: BoardSession,
        seed: int = 0,
        next_name: Callable[[], str | None] = lambda: None,
        on_result: Callable[[Result], None] = lambda result: None,
    ) -> None:
        self._session = session
        self._seed = seed
        self._next_name = next_name
        self._on_result = on_result

    def __repr__(self) -> str:
        return f"<Device {self.board.name}>"

    @property
    def board(self) -> Board:
        return self._session.board

    @property
    def engine(self) -> str:
        """Either "tflm" or "builtin"."""
        return self._session.driver().info.engine

    def run(self, model: Model, *inputs: Data) -> tuple[Array, ...]:
        """The outputs of one invoke, compared with nothing.

        Many samples go along a first axis. Each starts from a fresh model, and each output then
        has that axis too.
        """
        return _stacked(self._outputs(_with_inputs(model, inputs)))

    def stream(
        self, model: Model, *inputs: Data, feedback: Pairs | None = None
    ) -> tuple[Array, ...]:
        """Invoke once for each sample, keeping the model's state, and compare nothing.

        Each input has its samples along a first axis, and so has each output that comes back.
        `feedback` maps outputs to the inputs that take them in the next invoke, by number or name.
        Those inputs may be left out, and then start from real zeros.
        """
        if not inputs:
            raise InputError("a stream needs inputs", "Give the samples along a first axis.")
        case = feedback_case(model, feedback, inputs=inputs, sequence=True)
        return tuple(np.stack(column) for column in zip(*self._outputs(case), strict=True))

    def _outputs(self, case: Case) -> list[tuple[Array, ...]]:
        driver = self._session.driver()
        try:
            require_runnable(case, driver.info, self.board.name)
            parts = run_in_parts(driver, case, timed=False)
            return [outputs for _, ran in parts for outputs in outputs_of(ran)]
        except Unsupported as error:
            raise attributed(error, case, driver.info) from None

    def check(
        self,
        model: Model | Case,
        *inputs: Data,
        atol: float = 0.0,
        rtol: float = 0.0,
        **keys: Any,
    ) -> Result:
        """Run a model or a case, and raise `NotPassed` unless it passes.

        The keywords are the keys of a case in vector YAML, such as `expect`, `labels`, `against`
        and `max_arena`. Data may be arrays as well as files, and a share may be a fraction: 0.98.
        Without inputs they are random.
        """
        __tracebackhide__ = True
        allowed, is_new = UserTolerance(atol, rtol), not isinstance(model, Case)
        model = case_of(model, inputs, keys, self._seed)
        if is_new and "name" not in keys:
            model = replace(model, name=self._next_name() or model.name)
        allowed |= UserTolerance(model.atol, model.rtol)
        result = self._session.check(replace(model, atol=allowed.atol, rtol=allowed.rtol))
        self._on_result(result)
        if not result.passed:
            raise NotPassed(result)
        return result

    def smallest_arena(self, model: Model) -> int:
        """The fewest bytes in which the model allocates and runs on this board."""
        return smallest_arena(self._session.driver(), model_case(model, seed=self._seed))


@contextlib.contextmanager
def connect(
    board: str | os.PathLike[str] | Board,
    *,
    firmware: str | os.PathLike[str] | None = None,
    timing: str | os.PathLike[str] | None = None,
    clock: int | None = None,
) -> Iterator[Device]:
    """Start a board, given by name, file or description, and release it after the block.

    `timing` and `clock`, in Hz, are as the flags of `tflm-hil run`.
    """
    image = None if firmware is None else Path(firmware)
    if not isinstance(board, Board):
        board = select(RunOptions(boards=(os.fspath(board),), firmware=image)).boards[0]
    elif image is not None:
        (board,) = with_firmware([board], image)
    if clock is not None and not clock > 0:
        raise InputError(f"the clock is {clock}", "Give it in Hz, such as 64_000_000.")
    if timing or clock:
        (board,) = with_timing([board], os.fspath(timing or ""), clock and round(clock))
    with (
        contextlib.closing(RunContext.open()) as context,
        contextlib.closing(BoardSession(board, context)) as session,
    ):
        session.driver()
        yield Device(session, on_result=_require_checked)


def run_reference(model: Model, *inputs: Data) -> tuple[Array, ...]:
    """As `Device.run`, on the NumPy reference with TFLM's default rounding."""
    case = _with_inputs(model, inputs)
    outputs = case.graph.main.outputs
    return _stacked([tuple(each[i] for i in outputs) for each in traces(case, Arithmetic())])


def _require_checked(result: Result) -> None:
    """Outside a session, no other board and no exit code will make up for it."""
    __tracebackhide__ = True
    if unchecked([result]):
        raise NotPassed(result)


def _with_inputs(model: Model, inputs: Sequence[Data]) -> Case:
    case = model_case(model, inputs=inputs)
    if case.graph.inputs and not inputs:
        wanted = ", ".join(map(str, case.graph.inputs))
        raise InputError(f"one invoke of this model takes {wanted}", "Give a sample of each.")
    return case


def _stacked(samples: Sequence[tuple[Array, ...]]) -> tuple[Array, ...]:
    return samples[0] if len(samples) == 1 else tuple(map(np.stack, zip(*samples, strict=True)))
