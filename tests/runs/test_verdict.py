"""For any mix of results, options and front end, the exit code and every report agree.

The boards' answers are scripted, as no real board gives each of them on demand.
"""

import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.checks import verdict
from harness.checks.finding import CannotRun, Crash, Failure, RigFailure, Unchecked
from harness.checks.options import CheckOptions
from harness.checks.result import Figures, Result
from harness.checks.rules import baseline
from harness.cli.main import application
from harness.core.errors import BoardAbsent
from harness.runs.board_session import BoardSession
from tests.checks.recorded import device

BOARDS = ("a", "b")
ANSWERS = ("passed",) * 12 + ("failed", "crashed", "error", "unsupported", "known", "warned")
FINDINGS = {
    "passed": [],
    "warned": [Unchecked("it could not fail")],
    "failed": [Failure("why", symptom="wrong-value")],
    "crashed": [Crash("why")],
    "error": [RigFailure("why")],
    "unsupported": [CannotRun("why")],
    "known": [Failure("why", symptom="wrong-value", excuse="ours")],
}
IN_A_TEST_CASE = {"failure", "error", "skipped", "system-out"}
"""xunit2 allows no `properties` there."""


class Scripted:
    """In place of a `Checker`, with its driver."""

    def __init__(self, session, answers, strict):
        self.board, self.answers, self.observer = session.board.name, answers, self
        self.options, self.baseline = CheckOptions(strict=strict), session._context.baseline

    def batch(self, cases):
        return None

    def check(self, case, batch):
        answer = self.answers[self.board, case.name.rpartition("/")[2].rpartition("_")[2]]
        is_right = answer in ("passed", "warned")
        figures = Figures(count=100, unit="instructions") if is_right else Figures()
        findings = FINDINGS[answer].copy()
        if self.baseline and answer != "error":
            entry = self.baseline.boards[self.board].get(case.name)
            findings += list(baseline.check(entry, figures, findings, device(), ""))
        return verdict.result(
            verdict.Subject(self.board, "tflm", case.name), findings, figures, self.options
        )

    def close(self):
        pass


class Mix:
    def __init__(self, seed):
        draw = random.Random(seed)
        self.cases = [f"c{number}" for number in range(draw.randint(1, 2))]
        self.answers = {(b, c): draw.choice(ANSWERS) for b in BOARDS for c in self.cases}
        self.b_is = draw.choice(["there"] * 4 + ["down", "optional and down"])
        self.flags = [flag for flag in ("strict", "no-fail-on-warning") if draw.random() < 0.4]
        self.baseline = draw.choice([None] * 4 + ["other cases", "too low", "in cycles"])

    def set_up(self, monkeypatch):
        def start(session):
            if session.board.name == "b" and self.b_is != "there":
                raise BoardAbsent("no probe")
            scripted = Scripted(session, self.answers, "strict" in self.flags)
            return scripted, scripted

        monkeypatch.setattr(BoardSession, "_start", start)
        optional = self.b_is.startswith("optional")
        boards = [
            {"name": n, "extends": "qemu-m4", "optional": optional and n == "b"} for n in BOARDS
        ]
        matrix = {"boards": boards}
        if self.baseline:
            unit = "cycles" if self.baseline == "in cycles" else "instructions"
            case = "other" if self.baseline == "other cases" else "relu/c0"
            entries = {b: {case: {"count": 1, "unit": unit}} for b in BOARDS}
            Path("b.json").write_text(json.dumps({"format": 1, "boards": entries}))
            matrix["baseline"] = "b.json"
        Path("matrix.yaml").write_text(json.dumps(matrix))
        cases = [{"name": name, "shape": [4]} for name in self.cases]
        Path("v.yaml").write_text(json.dumps({"op": "RELU", "cases": cases}))

    def is_green(self):
        """From the manual's rules, and not from the code."""
        boards = BOARDS if self.b_is == "there" else "a"
        given = [[self.answers[board, case] for case in self.cases] for board in boards]
        every = {answer for answers in given for answer in answers}
        bad = {"failed", "crashed", "error", *(["unsupported"] if "strict" in self.flags else [])}
        is_new = self.baseline == "other cases" and every & {"passed", "warned"}
        has_warning = "warned" in every or is_new
        return not (
            self.b_is == "down"
            or every & bad
            or self.baseline in ("too low", "in cycles")
            or not all({"passed", "warned"} & set(answers) for answers in given)
            or (has_warning and "no-fail-on-warning" not in self.flags)
        )


def assert_reports_tell(code):
    run = json.loads(Path("out/results.json").read_text())
    assert run["exit_code"] == code
    junit = ElementTree.parse("out/junit.xml")
    assert {child.tag for child in junit.iterfind(".//testcase/*")} <= IN_A_TEST_CASE
    red = sum(int(s.get("failures")) + int(s.get("errors")) for s in junit.iter("testsuite"))
    assert bool(red) == bool(code)
    summary, page = Path("out/summary.md").read_text(), Path("out/report.html").read_text()
    assert summary.startswith(f"## tflm-hil: {'failed' if code else 'passed'}")
    assert re.search(r'class="verdict (\w+)"', page)[1] == ("failed" if code else "passed")
    said = [*run["warnings"], *(board["reason"] for board in run["skipped_boards"])]
    for report in (summary.replace("\\", ""), page, Path("out/junit.xml").read_text()):
        assert all(words in report for words in said)
    return run


def by_command(pytester, mix):
    with pytest.raises(SystemExit) as ending:
        flags = (f"--{flag}" for flag in mix.flags)
        application()(["run", "v.yaml", "--matrix", "matrix.yaml", "--out", "out", *flags])
    return ending.value.code


def by_pytest(pytester, mix, *arguments):
    flags = (f"--hil-{flag}" for flag in mix.flags)
    pytester._monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    common = ("-p", "tflm_hil_pytest", "--hil-matrix", "matrix.yaml", "--hil-out", "out")
    return pytester.runpytest_inprocess(*(arguments or ["v.yaml"]), *common, *flags).ret


@pytest.mark.parametrize("front_end", [by_command, by_pytest])
@pytest.mark.parametrize("seed", range(40))
def test_every_report_tells_the_verdict_of_the_exit_code(pytester, monkeypatch, front_end, seed):
    mix = Mix(seed)
    mix.set_up(monkeypatch)
    code = front_end(pytester, mix)
    assert (code == 0) == mix.is_green()
    run = assert_reports_tell(code)
    assert bool(run["skipped_boards"]) == mix.b_is.startswith("optional")


def test_the_mixes_are_both_green_and_red():
    assert 10 <= sum(Mix(seed).is_green() for seed in range(40)) <= 30


@pytest.mark.parametrize(
    ("marker", "body", "code"),
    [
        ("", "assert device.board.name", 0),
        ("", "assert not device.check(MODEL)", 1),
        ("@pytest.mark.xfail", "device.check(MODEL); device.check(MODEL)", 0),
        ("", "device.check(MODEL); pytest.raises(AssertionError, device.check, MODEL)", 0),
        ("", "device.check(MODEL); device.check(MODEL)", 1),
    ],
)
def test_reports_agree_with_what_a_users_test_made_of_its_checks(
    pytester, monkeypatch, marker, body, code
):
    mix = Mix(0)
    mix.b_is, mix.flags, mix.baseline = "there", [], None
    mix.answers = {(b, c): "failed" if "#" in c else "passed" for b in BOARDS for c in ("x", "x#2")}
    mix.set_up(monkeypatch)
    model = Path(__file__).parent / "gates" / "tiny.tflite"
    lines = ["import pytest", f"MODEL = {str(model)!r}", "def test_sound(device): pass", marker]
    pytester.makepyfile(test_mine="\n".join([*lines, f"def test_x(device): {body}"]))
    assert by_pytest(pytester, mix, "test_mine.py") == code
    assert_reports_tell(code)


RERUN = """
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    for is_last in (False, True):
        for report in runtestprotocol(item, nextitem=nextitem, log=False):
            report.outcome = "rerun" if report.failed and not is_last else report.outcome
            item.ihook.pytest_runtest_logreport(report=report)
    return True
"""


def failing_once(pytester, monkeypatch, *tests):
    mix, answers = Mix(0), iter(["failed"])
    mix.b_is, mix.flags, mix.baseline = "there", [], None
    mix.set_up(monkeypatch)

    def check(self, case, batch):
        return Result(self.board, "tflm", "one-name", ("RELU",), next(answers, "passed"))

    monkeypatch.setattr(Scripted, "check", check)
    model = Path(__file__).parent / "gates" / "tiny.tflite"
    lines = (f"def test_{name}(device): device.check({str(model)!r})" for name in tests)
    pytester.makepyfile(test_mine="\n".join(lines))
    return mix


def test_a_later_pass_of_the_same_name_does_not_replace_a_failure(pytester, monkeypatch):
    assert by_pytest(pytester, failing_once(pytester, monkeypatch, "x", "y"), "test_mine.py") == 1
    assert [result["status"] for result in assert_reports_tell(1)["results"]] == [
        "failed",
        "passed",
    ]


def test_a_pass_on_a_rerun_is_warned_of(pytester, monkeypatch):
    pytester.makeconftest(RERUN)
    assert by_pytest(pytester, failing_once(pytester, monkeypatch, "x"), "test_mine.py") == 2
    assert assert_reports_tell(2)["warnings"] == [
        "one-name on a: a rerun replaced the status failed"
    ]


def test_an_accuracy_gate_that_meets_no_model_is_a_warning(pytester, monkeypatch):
    mix = failing_once(pytester, monkeypatch)
    pytester.makepyfile(test_mine="def test_x(device): pass")
    assert by_pytest(pytester, mix, "test_mine.py", "--hil-min-accuracy", "98%") == 2
    assert "--hil-min-accuracy is for a model file" in assert_reports_tell(2)["warnings"][0]


def test_a_projects_own_hil_setting_is_not_taken_for_a_mistyped_one(pytester, monkeypatch):
    mix = failing_once(pytester, monkeypatch)
    pytester.makeconftest("def pytest_addoption(parser): parser.addini('hil_timeout', '')")
    pytester.makepyfile(test_mine="def test_x(device): pass")
    assert by_pytest(pytester, mix, "test_mine.py", "-o", "hil_timeout=5") == 0
    assert by_pytest(pytester, mix, "test_mine.py", "-o", "hil_timings=x") == 4
