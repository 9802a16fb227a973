import json
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from harness.cli.main import application
from harness.core.errors import RigError, Unsupported
from tests.checks.networks import chain
from tests.support import UPSCALER, results_in, tflm_hil

pytestmark = pytest.mark.usefixtures("m4", "upstream")
MANY = "op: EXPAND_DIMS\ncases:\n- {name: x, axis: 0, sweep: {shape: %s}}\n" % (
    [[n % 50 + 1, n // 50 + 1] for n in range(3000)]
)


def test_a_model_passes_on_both_default_boards_with_the_keys_of_the_contract(tmp_path):
    done = tflm_hil("run", UPSCALER, "--out", tmp_path)
    assert done.returncode == 0
    assert "\x1b" not in done.stdout + done.stderr
    host, m4 = results_in(tmp_path)
    assert (host["board"], host["engine"], host["count"], host["unit"]) == (
        "host",
        "tflm",
        None,
        None,
    )
    assert (m4["engine"], m4["unit"], m4["expected_from"]) == ("builtin", "instructions", "numpy")
    assert [layer["op"] for layer in m4["layers"]] == m4["ops"]
    assert 0.99 * m4["count"] < sum(layer["count"] for layer in m4["layers"]) <= m4["count"]


def test_one_flipped_bit_in_an_expected_file_exits_1_and_the_replay_does_too(tmp_path):
    assert tflm_hil("export", UPSCALER, "--out", tmp_path).returncode == 0
    folder = tmp_path / "upscaler"
    files = ["--input", "input0.npy", "--expect", "expected0.npy", "--expect", "expected1.npy"]
    assert tflm_hil("run", "model.tflite", *files, cwd=folder).returncode == 0
    expected = np.load(folder / "expected1.npy")
    expected.flat[-1] ^= 1
    np.save(folder / "expected1.npy", expected)
    done = tflm_hil("run", "model.tflite", *files, "--out", "out", cwd=folder)
    assert done.returncode == 1
    assert "first at [0,3,3,3]" in done.stdout
    assert "every layer agrees with the reference" in done.stdout
    replay = shlex.split(results_in(folder / "out")[1]["replay"])
    assert tflm_hil(*replay[1:], cwd=folder).returncode == 1


def test_a_run_in_which_no_case_ran_does_not_pass(tmp_path):
    (tmp_path / "mine.tflite").write_bytes(chain("NOBODY_HAS_THIS", is_custom=True))
    assert tflm_hil("run", tmp_path / "mine.tflite", "--no-strict").returncode == 2
    assert tflm_hil("run", UPSCALER, "-k", "nothing").returncode == 2


@pytest.mark.parametrize(("function", "code"), [("sin", 0), ("cos", 1)])
def test_a_reference_file_says_what_an_operator_should_give(tmp_path, function, code):
    (tmp_path / "sine.tflite").write_bytes(chain("SIN"))
    registered = f"harness.register_reference('SIN', lambda x, _: [numpy.{function}(x[0])])"
    (tmp_path / "mine.py").write_text(f"import harness, numpy\n{registered}")
    done = tflm_hil("run", "sine.tflite", "-b", "host", "--reference", "mine.py", cwd=tmp_path)
    assert done.returncode == code


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["text.tflite"], "not a TensorFlow Lite model"),
        (["bad.yaml"], "bad.yaml:"),
        ([UPSCALER, "-b", "qemu-m5"], "Did you mean"),
        ([UPSCALER, "--out", "text.tflite/out"], "cannot write"),
        ([UPSCALER, "--firmware", "text.tflite"], "text.tflite"),
        ([UPSCALER, "--atol", "nan"], "finite"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, arguments, words):
    (tmp_path / "text.tflite").write_text("this is no model")
    (tmp_path / "bad.yaml").write_text("cases: [")
    done = tflm_hil("run", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_without_qemu_a_named_board_exits_3_and_a_default_run_uses_unicorn(tmp_path):
    named = tflm_hil("run", UPSCALER, "-b", "qemu-m4", env={"PATH": str(tmp_path)})
    assert named.returncode == 3
    assert named.stdout.count("install qemu-system-arm") == 1
    default = tflm_hil("run", UPSCALER, env={"PATH": str(tmp_path)})
    assert default.returncode == 0
    assert "PASSED upscaler on unicorn-m4" in default.stdout
    assert "unicorn-m4 runs the same image in its place" in default.stdout
    assert "unicorn-m4 needs no QEMU" in named.stdout


@pytest.mark.parametrize(
    ("optional", "code", "statuses"), [("false", 3, ["error"]), ("true", 0, [])]
)
def test_a_board_that_is_down_lets_the_others_finish(tmp_path, optional, code, statuses):
    (tmp_path / "matrix.yaml").write_text(
        f"boards:\n- {{name: gone, extends: serial, port: {tmp_path}/tty, optional: {optional}}}\n"
        f"- qemu-m4\nvectors: [{UPSCALER}]\n"
    )
    done = tflm_hil("run", "--matrix", tmp_path / "matrix.yaml", "--out", tmp_path)
    assert done.returncode == code
    assert [result["status"] for result in results_in(tmp_path)] == [*statuses, "passed"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_partial_results_and_no_process(tmp_path, number):
    (tmp_path / "many.yaml").write_text(MANY)
    (tmp_path / "results.json").write_text('{"format": 1, "exit_code": 0}')
    two_emulators = ("-b", "qemu-m4", "-j", "2", "--serial-only")
    run = psutil.Popen(
        [sys.executable, "-m", "harness", "run", "many.yaml", "-v", "--out", ".", *two_emulators],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while (
        sum(log.stat().st_size for log in tmp_path.glob("logs/*")) < 50_000
        or len(run.children()) < 2
    ):
        assert run.poll() is None
        time.sleep(0.1)
    children = run.children()
    run.send_signal(number)
    assert run.wait(60) != 0
    assert len(children) == 2
    alive = psutil.wait_procs(children, timeout=10)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    written = tmp_path / "results.json"
    if number == signal.SIGKILL:
        assert not written.exists()
    else:
        assert json.loads(written.read_text())["partial"] is True
        assert {result["status"] for result in results_in(tmp_path)} == {"passed"}


def test_a_profile_gives_macs_arena_and_stack(tmp_path):
    done = tflm_hil("profile", UPSCALER, "--out", tmp_path)
    (result,) = results_in(tmp_path)
    assert result["layers"][2]["macs"] == 8 * 8 * 16 * 3 * 3 * 12
    assert result["smallest_arena_bytes"] >= result["arena_bytes"]
    assert f"= arena {result['tflm']['arena_bytes']:,} + stack" in done.stdout
    assert f"peak stack:     {result['tflm']['stack_bytes']:,} bytes" in done.stdout


@pytest.mark.parametrize(("error", "code"), [(Unsupported("why"), 0), (RigError("why"), 3)])
def test_a_profile_outlives_its_search_for_the_arena(tmp_path, monkeypatch, capsys, error, code):
    def search(driver, case):
        raise error

    monkeypatch.setattr("harness.checks.observe.observer.smallest_arena", search)
    with pytest.raises(SystemExit) as ending:
        application()(["profile", str(UPSCALER), "-b", "qemu-m4", "--out", str(tmp_path)])
    assert ending.value.code == code
    assert code or results_in(tmp_path)[0]["count"]
    assert "why" in capsys.readouterr().out


def test_version_and_completion():
    assert tflm_hil("--version").stdout.startswith("tflm-hil 0.")
    words = {"_TFLM_HIL_COMPLETE": "complete_bash", "COMP_CWORD": "3"}
    offered = tflm_hil(env=words | {"COMP_WORDS": "tflm-hil run -b qemu-m5"}).stdout
    assert offered.split() == ["qemu-m55"]


def test_the_list_of_commands_gives_each_summary_whole(capsys):
    with pytest.raises(SystemExit):
        application()(["--help"])
    listed = " ".join(capsys.readouterr().out.partition("Commands:")[2].split())
    assert "with no board or compiler." in listed
    assert "..." not in listed
