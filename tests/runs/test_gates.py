"""Runs that would be green with nothing checked. `gates/` has their inputs."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

import harness
from harness.boards.board import find_board
from harness.model.graph import Graph, Operator, Subgraph, Tensor
from harness.model.writer import write_graph
from harness.reports.record import Run
from harness.runs.context import RunContext
from harness.runs.finish import finish
from harness.runs.options import RunOptions
from tests.backends.traps import image_that_traps
from tests.support import tflm_hil

pytestmark = pytest.mark.usefixtures("m4", "upstream")
REPORTS = ("results.json", "junit.xml", "summary.md", "report.html")
WRONG = 'device.check("tiny.tflite", "input.npy", expect=["wrong.npy"])'


@pytest.fixture
def gates(pytester):
    shutil.copytree(Path(__file__).parent / "gates", pytester.path, dirs_exist_ok=True)
    return pytester


def run(*arguments, **more):
    return tflm_hil("run", *arguments, "--out", "out", **more)


def session(gates, *arguments):
    return gates.runpytest_subprocess("-p", "no:hypothesispytest", *arguments, timeout=600)


def in_every_report(words):
    return all(words in Path("out", name).read_text().replace("\\", "") for name in REPORTS)


def recorded():
    return json.loads(Path("out/results.json").read_text())


@pytest.mark.parametrize(
    "arguments",
    [("--matrix", "renamed-board.yaml"), ("resize.yaml", "-b", "host", "--baseline", "tight.json")],
)
def test_a_baseline_with_nothing_for_the_boards_is_refused(gates, arguments):
    done = run(*arguments)
    assert done.returncode == 2
    assert "would gate nothing" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            ("known.yaml", "-k", "right", "-b", "qemu-m4", "--baseline", "tight.json"),
            "the baseline has no entry",
        ),
        (("budget.yaml", "-b", "host"), "no board measured its max_count"),
        (("constant.yaml", "-b", "host", "-k", "dead"), "all its values are 0"),
        (("constant.yaml", "-b", "host", "-k", "saturated"), "saturated"),
    ],
)
def test_a_check_that_did_not_happen_is_a_warning(gates, arguments, words):
    done = run(*arguments)
    assert done.returncode == 2
    assert words in recorded()["warnings"][0]
    assert words in done.stdout
    assert in_every_report(words)


def test_a_missing_default_board_is_named_and_its_stand_in_holds_the_budget(gates):
    on_qemu = run("budget.yaml", "-b", "qemu-m4").returncode
    assert run("budget.yaml", env={"PATH": str(gates.path)}).returncode == on_qemu != 2
    assert [board["name"] for board in recorded()["skipped_boards"]] == ["qemu-m4"]
    assert in_every_report("unicorn-m4 runs the same image in its place")


@pytest.mark.parametrize("function", ["cortex_m_entry", "hil_run"])
def test_firmware_that_crashes_at_boot_fails_on_an_optional_board(gates, function):
    image_that_traps(function, Path("boot-crash.elf"))
    done = run("--matrix", "optional-board.yaml")
    assert done.returncode == 3
    assert "undefined instruction" in done.stdout
    assert not recorded()["skipped_boards"]


def test_a_case_that_passed_after_a_restart_says_so(gates):
    before = set(psutil.Process().children())
    with harness.connect("qemu-m4") as device:
        assert device.check("tiny.tflite").retries == 0
        for child in set(psutil.Process().children()) - before:
            child.kill()
            child.wait()
        result = device.check("tiny.tflite")
    assert result.retries == 1
    assert "restarted" in result.notes[-1]


@pytest.mark.parametrize("tolerance", [np.inf, np.nan, -1])
def test_the_api_takes_no_tolerance_that_passes_everything(gates, tolerance):
    with harness.connect("qemu-m4") as device, pytest.raises(harness.InputError, match="finite"):
        device.check("tiny.tflite", "input.npy", expect=["wrong.npy"], atol=tolerance)


def test_firmware_for_the_host_is_refused_when_the_board_is_an_object_too(gates):
    Path("image.elf").touch()
    with (
        pytest.raises(harness.InputError, match="runs no firmware"),
        harness.connect(find_board("host"), firmware="image.elf"),
    ):
        pass


def test_a_baseline_that_cannot_be_written_shows_in_the_reports(gates):
    passed = harness.Result("host", "tflm", "a", (), "passed")
    with closing(
        RunContext.open(RunOptions(out=Path("out"), save_baseline=Path("v/b.json")))
    ) as it:
        Path("v").write_text("a file where the folder was")
        run = finish(Run((passed,)), it).run
    assert run.exit_code == recorded()["exit_code"] == 2
    assert in_every_report("cannot write")


def test_yaml_with_a_mistyped_top_key_is_refused_and_other_yaml_left_alone(gates):
    Path("mistyped/train.yaml").write_text("case: upper\nmodel: resnet\n")
    done = session(gates, "mistyped", "--hil-board", "host")
    done.assert_outcomes(errors=1)
    done.stdout.fnmatch_lines(["*wrong.yaml*unknown key 'case'"])


def test_a_mistyped_ini_key_is_an_error(gates):
    done = session(gates, "-c", "mistyped.ini")
    assert done.ret == pytest.ExitCode.USAGE_ERROR
    done.stderr.fnmatch_lines(["*hil_baselin`*`hil_baseline`*"])


def test_a_mistyped_name_in_hil_boards_is_a_warning(gates):
    gates.makepyfile(
        f"""
        import pytest
        def test_right(device): device.check("tiny.tflite")
        @pytest.mark.hil_boards("qemu_m4")
        def test_wrong(device): {WRONG}
        """
    )
    done = session(gates, "--hil-board", "qemu-m4")
    assert done.ret == 2
    done.stdout.fnmatch_lines(["*'qemu_m4'*`qemu-m4`*"])


def test_a_test_cut_short_by_an_unsupported_check_fails_and_is_listed_if_not_strict(gates):
    tensor, lacking = Tensor("int8", (4,)), Operator("NOBODY_HAS_THIS", (0,), (1,), is_custom=True)
    graph = Graph((Subgraph((tensor, tensor), (lacking,), (0,), (1,)),))
    Path("lacking.tflite").write_bytes(write_graph(graph))
    gates.makepyfile(
        f"""
        def test_right(device): device.check("tiny.tflite")
        def test_later(device):
            device.check("lacking.tflite")
            {WRONG}
        """
    )
    done = session(gates, "--hil-board", "qemu-m4", "--hil-out", "out", "--hil-no-strict")
    assert done.ret == 2
    done.stdout.fnmatch_lines(["warning: *test_later* was cut short*"])
    assert in_every_report("was cut short")
    session(gates, "--hil-board", "qemu-m4").assert_outcomes(passed=1, failed=1)


def test_every_test_skipped_fails_under_xdist_too(gates):
    gates.makepyfile("import pytest\ndef test_it(device): pytest.skip('no')")
    assert session(gates, "-n", "1").ret == pytest.ExitCode.TESTS_FAILED


def test_a_failed_vector_has_a_replay_line_in_pytest(gates):
    Path("bad.yaml").write_text(Path("known.yaml").read_text().replace("qemu-m4", "qemu-m7"))
    done = session(gates, "bad.yaml", "--hil-board", "qemu-m4", "--hil-twice")
    done.stdout.fnmatch_lines(["replay: tflm-hil run *bad.yaml -b qemu-m4 --twice -k far-off"])


def test_sigterm_ends_pytest_with_reports_that_say_so(gates):
    gates.makepyfile(
        """
        import os, signal
        def test_it(device):
            device.check("tiny.tflite")
            os.kill(os.getpid(), signal.SIGTERM)
        """
    )
    done = session(gates, "--hil-board", "qemu-m4", "--hil-out", "out")
    assert done.ret == recorded()["exit_code"] == 143
    assert in_every_report("SIGTERM")


@pytest.mark.parametrize(
    ("known", "flags", "code", "words"),
    [
        ("{reason: off, max_error: inf}", ("--no-known",), 1, "listed as known: off"),
        ("{reason: off, max_error: 1}", (), 1, "max_error is 1, and the error is 120"),
        ("{reason: off, symptom: Crash}", (), 1, "its symptom is `crash`"),
        ("{reason: off, symptom: values, max_error: 120}", (), 0, "KNOWN far-off"),
    ],
)
def test_a_users_known_bug_shows_what_it_excuses(gates, known, flags, code, words):
    Path("k.yaml").write_text(Path("known.yaml").read_text().replace("off by one", known))
    done = run("k.yaml", "-b", "qemu-m4", *flags)
    assert done.returncode == code
    assert words in done.stdout


def test_a_closed_pipe_does_not_change_the_exit_code(gates):
    command = [sys.executable, "-m", "harness", "run", "resize.yaml", "-b", "host", "--out", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == recorded()["exit_code"] == 0
