"""What a session makes of a case that ran in a batch, and when it shares its work."""

from contextlib import closing
from dataclasses import replace

import pytest

from harness.backends.batching import CrashInBatch
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.core.errors import RigError
from harness.core.shipped import VECTORS
from harness.runs import board_session, queue, suite
from harness.runs.board_session import BoardSession
from harness.runs.context import RunContext
from harness.runs.options import RunOptions
from harness.runs.selection import select
from tests.checks.networks import chain


@pytest.fixture
def session(upstream):
    with (
        closing(RunContext.open()) as context,
        closing(BoardSession(find_board("host"), context)) as started,
    ):
        yield started


def wrong_once(driver, monkeypatch):
    """The first outputs that the host gives are spoilt."""
    real, given = driver._execution, []

    def execution(job, reply):
        given.append(done := real(job, reply))
        (run,) = done.invocations
        spoilt = replace(run, outputs=(run.outputs[0] + 1,))
        return replace(done, invocations=(spoilt,)) if len(given) == 1 else done

    monkeypatch.setattr(driver, "_execution", execution)


def test_a_case_that_fails_in_a_batch_and_passes_alone_is_warned_of(session, monkeypatch):
    cases = [model_case(chain(op)) for op in ("RELU", "ABS")]
    wrong_once(session.driver(), monkeypatch)
    batch = session.batch(cases)
    first, second = (session.check(case, batch) for case in cases)
    assert (first.status, second.status, second.warnings) == ("passed", "passed", ())
    assert "failed in a batch" in first.warnings[0]


def test_a_case_that_ran_alone_gets_no_second_chance(session, monkeypatch):
    case = model_case(chain("RELU"))
    wrong_once(session.driver(), monkeypatch)
    assert session.check(case, session.batch([case])).status == "failed"


@pytest.mark.parametrize(("kind", "is_warned"), [(CrashInBatch, True), (RigError, False)])
def test_a_crash_of_a_batch_that_no_case_repeats_alone_is_warned_of(
    session, monkeypatch, kind, is_warned
):
    def fail(jobs):
        raise kind("the cause")

    cases = [model_case(chain(op)) for op in ("RELU", "ABS")]
    monkeypatch.setattr(session.driver(), "execute_batch", fail)
    batch = session.batch(cases)
    _, last = (session.check(case, batch) for case in cases)
    assert "the cause" in " ".join(last.warnings if is_warned else last.notes)
    assert (len(last.warnings), last.retries) == ((1, 0) if is_warned else (0, 1))


@pytest.mark.parametrize(
    ("is_builtin", "jobs", "emulators"), [(True, None, 2), (False, None, 1), (False, 2, 2)]
)
def test_an_image_of_another_engine_gets_one_emulator_unless_more_are_asked_for(
    m4, monkeypatch, is_builtin, jobs, emulators
):
    started = []

    def watched(*arguments, **keywords):
        started.append(driver := start(*arguments, **keywords))
        driver.info = replace(driver.info, engine="builtin" if is_builtin else "tflm")
        return driver

    monkeypatch.setattr(board_session, "start", watched)
    monkeypatch.setattr(suite, "_workers", lambda *_: 2)
    monkeypatch.setattr(suite, "_SECONDS_ALONE", 0)
    options = RunOptions(boards=("qemu-m4",), jobs=jobs)
    selection, sources = select(options), load_cases([VECTORS / "conv_2d.yaml"])
    with closing(RunContext.open(options, None, selection)) as context:
        monkeypatch.setattr(queue, "MOST_AT_ONCE", 2)
        suite.Suite(selection, (), sources, context).run()
    assert len(started) == emulators
