"""With no flag, green means checked. `defaults/` has inputs that would be green otherwise."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.cases.model import model_case
from harness.cli.main import application
from tests.support import UPSCALER, results_in, shared_model

pytestmark = pytest.mark.usefixtures("m4", "upstream")


@pytest.fixture(autouse=True)
def defaults(pytester, monkeypatch):
    shutil.copytree(Path(__file__).parent / "defaults", pytester.path, dirs_exist_ok=True)
    shutil.copy(UPSCALER, pytester.path)
    for folder in ("baseline", "pytest", "pytest/folder"):
        for model in ("tiny.tflite", "upscaler.tflite")[: 1 + (folder == "baseline")]:
            shutil.copy(model, folder)
    Path("M").symlink_to(shared_model(""))
    too_big = Path("too-big.yaml")
    too_big.write_text(too_big.read_text().replace("../../models", "M"))
    monkeypatch.setattr("harness.reference.registry._registered", {})
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def run(capsys):
    def command(line):
        try:
            application()(["run", *line.split()])
        except SystemExit as ending:
            return ending.code, capsys.readouterr().out
        except harness.HilError as error:
            return error.exit_code, f"{capsys.readouterr().out}{error}"

    return command


def session(pytester, line):
    return pytester.runpytest_inprocess("-p", "tflm_hil_pytest", *line.split())


FORGETS = "M/wake_word.tflite -b host --reference forgets_state.py"
LINES = [
    ("budget.yaml -b host", 2, "no board measured its max_flash"),
    ("max_ms.yaml", 2, "--timing"),
    ("too-big.yaml -b qemu-m0", 1, "FAILED kws"),
    ("torch_lstm.tflite", 1, "FAILED torch_lstm on host"),
    ("dense_16x8.tflite", 1, "TFLM with CMSIS-NN would refuse"),
    ("dense_16x8.tflite -b host", 0, "1 passed"),
    ("nan_weights.tflite", 2, "every output is NaN"),
    ("saturated.yaml -b host", 2, "saturated"),
    ("tiny.tflite -b host --input input.npy --expect wrong.npy --atol 255", 2, "cannot fail"),
    ("known-bare.yaml -b qemu-m4", 1, "symptom: values, max_error: 120"),
    (f"{FORGETS} --sequence", 1, "a sequence is not"),
    (f"{FORGETS} --input ww_in.npy", 1, "a sequence is not"),
    (f"{FORGETS} --input ww_in.npy --no-sequence", 0, "1 passed"),
    ("--matrix optional-machine.yaml", 2, "mps2-an368"),
    ("tiny.tflite -b qemu-m4 --allowance 0%", 2, "needs a baseline"),
    ("tiny.tflite -b host --model-in flash", 2, "--model-in needs"),
    ("tiny.tflite -b host --sequence", 2, "has none"),
    ("no_writer.tflite -b host", 2, "nothing writes"),
    ("one-invalid.yaml -b host", 2, "is not a valid model"),
    ("baseline/renamed.yaml -b qemu-m4 --baseline baseline/b.json", 2, "has no entry"),
    ("baseline/grown.yaml -b qemu-m4 --baseline baseline/dup.json", 2, "twice"),
    ("baseline/v1.yaml --baseline baseline/b.json --baseline baseline/dup.json", 2, "one value"),
]


@pytest.mark.parametrize(("line", "code", "words"), LINES)
def test_the_command_and_pytest_give_the_verdict(pytester, run, line, code, words):
    got, said = run(line)
    assert (got, words in " ".join(said.split())) == (code, True), said
    flags = line.replace("--", "--hil-").replace("-b ", "--hil-board ")
    flags += "" if "-b " in line or "matrix" in line else " --hil-seed 0"
    assert (session(pytester, flags).ret == 0) == (code == 0)


@pytest.mark.parametrize(
    ("board", "model", "keys", "words"),
    [
        ("qemu-m0", "M/kws.tflite", {}, "failed"),
        ("host", "torch_lstm.tflite", {}, "failed"),
        ("qemu-m4", "dense_16x8.tflite", {}, "would refuse"),
        ("host", "nan_weights.tflite", {}, "NaN"),
        ("host", "tiny.tflite", {"atol": 255}, "cannot fail"),
    ],
)
def test_the_api_gives_it_too(board, model, keys, words):
    with harness.connect(board) as device, pytest.raises(harness.NotPassed, match=words):
        device.check(model, **keys)


@pytest.mark.parametrize(
    ("line", "name", "statuses"),
    [
        ("feedback.yaml -b host", "", ["known", "known"]),
        ("one-invalid.yaml -b host", "", ["passed", "passed"]),
        ("k.yaml -b qemu-m4", "cmsis-dense-int16-per-channel", ["known"]),
        ("k.yaml -b qemu-m4", "{qemu-m4: {reason: ours, symptom: unsupported}}", ["known"]),
        ("k.yaml -b qemu-m4", "{qemu-m7: {reason: ours, symptom: unsupported}}", ["failed"]),
    ],
)
def test_each_sound_case_has_its_result(run, line, name, statuses):
    Path("k.yaml").write_text(f"cases: [{{model: dense_16x8.tflite, known: {name}}}]")
    code, _ = run(f"{line} --out out")
    assert [result["status"] for result in results_in(Path("out"))] == statuses
    assert not name or code == (statuses == ["failed"])


def test_an_invalid_case_is_named_once_after_the_tally_of_the_others(run):
    code, said = run("one-invalid.yaml -b host")
    assert (code, said.count("is not a valid model")) == (2, 1)
    assert "2 passed, but there was an error" in said


def test_what_the_command_line_left_out_of_a_matrix_is_not_owed(run):
    Path("v.yaml").write_text("cases: [{name: a, model: tiny.tflite, max_count: 1000}]")
    Path("m.yaml").write_text("{boards: [host, qemu-m4], vectors: [v.yaml], baseline: b.json}")
    assert run("--matrix m.yaml -b qemu-m4 --save-baseline b.json")[0] == 0
    assert run("--matrix m.yaml -b host --allowance 5%")[0] == 0
    assert run("v.yaml -b host")[0] == 2


@pytest.mark.parametrize(("keys", "code"), [("", 2), (", timing: stm32l4r5", 0)])
def test_a_time_that_no_board_of_a_matrix_could_give_is_owed(run, keys, code):
    Path("m.yaml").write_text(f"boards: [host, {{extends: qemu-m4, name: m4{keys}}}]")
    assert run("max_ms.yaml --matrix m.yaml -b host")[0] == code


def test_a_vector_that_only_another_seed_makes_flat_is_a_note(run):
    code, said = run("-b host -k conv_2d/longest-sum-int16 --seed 7")
    assert (code, "with this seed the expected output is constant" in said) == (0, True), said
    assert run("saturated.yaml -b host --seed 7")[0] == 2


def test_a_reference_file_that_exits_does_not_end_the_run_in_silence(run):
    Path("exits.py").write_text("raise SystemExit(0)")
    code, said = run("tiny.tflite -b host --reference exits.py")
    assert (code, "exits.py: SystemExit(0)" in said) == (2, True)


def test_known_wrong_values_do_not_hide_that_tflm_would_refuse_the_model(run):
    shape = model_case("dense_16x8.tflite").graph.inputs[0]
    given = np.ones(shape.shape, shape.dtype)
    np.save("in.npy", given)
    np.save("off.npy", harness.run_reference("dense_16x8.tflite", given)[0] ^ 1)
    keys = "inputs: [in.npy], expect: [off.npy], known: {qemu-m4: off by one}"
    Path("k.yaml").write_text(f"cases: [{{model: dense_16x8.tflite, {keys}}}]")
    code, said = run("k.yaml -b qemu-m4")
    assert (code, "would refuse" in said) == (1, True), said


def test_failures_that_a_run_replays_are_kept(pytester, run):
    keys = "model: tiny.tflite, inputs: [input.npy], expect: [wrong.npy]"
    for name in "ab":
        Path("v.yaml").write_text(f"cases: [{{name: {name}, {keys}}}]")
        assert run(f"v.yaml -b host --out {name}")[0] == 1
    Path("b/failures/host/b").rename("a/failures/host/b")
    Path("m.yaml").write_text("{boards: [host], vectors: [a/failures]}")
    assert run("--matrix m.yaml --out a")[0] == 1
    flags = "a/failures/host/a/case.yaml --hil-board host --hil-out a"
    assert session(pytester, f"{flags} -o hil_vectors=a/failures").ret == 1
    assert sorted(path.parent.name for path in Path("a").rglob("case.yaml")) == ["a", "b"]


def test_a_bug_that_is_only_possible_is_named_in_every_report(run):
    run("dense_16x8.tflite -b qemu-m4 --out out")
    for name in ("results.json", "junit.xml", "results.csv", "summary.md", "report.html"):
        assert "dense-first-scale" in Path("out", name).read_text()


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("--coverage tiny.tflite upscaler.tflite -b qemu-m4", "tiny.tflite"),
        ("--coverage budget.yaml tiny.tflite -b qemu-m4", "budget.yaml"),
        ("tiny.tflite -b host --out .", "summary.md"),
        ("tiny.tflite -b host --save-baseline tiny.tflite", "tiny.tflite"),
    ],
)
def test_no_file_of_the_users_is_replaced(run, line, file):
    Path("summary.md").write_text("my notes")
    before = Path(file).read_bytes()
    assert run(line)[0] == 2
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("refused", ["baseline/typo.yaml", "--atol much", "--no-such-flag"])
def test_no_report_outlives_a_run_that_is_refused(pytester, run, refused):
    assert run("baseline/v1.yaml -b host --out o")[0] == 0
    assert run(f"{refused} -b host --out o")[0] == 2
    assert [path for path in Path("o").iterdir() if path.is_file()] == []
    assert run("baseline/v1.yaml -b host --out o")[0] == 0
    assert session(pytester, "baseline/v1.yaml --hil-out o --hil-atol much").ret
    assert not Path("o/results.json").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("v.yaml --hil-board qemu-m4 --hil-baseline=", "--baseline cannot be"),
        ("test_typo.py", "no known board"),
        ("test_allskip.py -c boards.ini", "none ran there"),
        ("v.yaml -c unknown.ini --hil-board host", "unknown ini setting"),
        ("folder --hil-board qemu-m4", "unknown key 'tests'"),
    ],
)
def test_a_session_that_checks_less_than_it_seems_to_is_not_green(pytester, line, words):
    os.chdir("pytest")
    for source in Path().glob("*.txt"):
        source.rename(source.stem)
    done = session(pytester, line)
    assert done.ret != 0
    assert words in f"{done.stdout}{done.stderr}"


def test_a_known_check_at_the_end_of_a_test_cuts_nothing_short(pytester):
    Path("k.yaml").write_text("cases: [{model: tiny.tflite}]")
    body = "    device.check('tiny.tflite')\n    device.check('M/audio_features.tflite')\n"
    pytester.makepyfile(test_last=f"def test_it(device):\n{body}")
    assert session(pytester, "test_last.py").ret == 0
    pytester.makepyfile(test_more=f"def test_it(device):\n{body}    assert True\n")
    assert session(pytester, "test_more.py").ret == 2


def test_a_model_that_no_case_names_is_said_to_be_left_out(run):
    Path("baseline/typo.yaml").unlink()
    Path("baseline/grown.yaml").unlink()
    Path("baseline/renamed.yaml").unlink()
    code, said = run("baseline -b host --out o")
    assert (code, "upscaler.tflite was left out" in said) == (0, True)
    assert len(json.loads(Path("o/results.json").read_text())["notes"]) == 1


def test_k_takes_an_expression(run):
    arguments = ["run", "baseline/v1.yaml", "one-invalid.yaml", "-b", "host", "--out", "o", "-k"]
    with pytest.raises(SystemExit):
        application()([*arguments, "(KWS or abs/) and not relu"])
    assert [result["case"] for result in results_in(Path("o"))] == ["kws", "abs/z"]
    with pytest.raises(harness.InputError, match="no expression"):
        application()([*arguments, "kws or"])


def test_an_earlier_runs_failure_goes_unless_a_case_names_its_model(run):
    assert run("known-bare.yaml -b qemu-m4 --out o")[0] == 1
    model = Path("o/failures/qemu-m4/far-off/model.tflite")
    Path("mine.yaml").write_text(f"cases: [{{model: {model}}}]")
    assert (run("mine.yaml -b host --out o")[0], model.exists()) == (0, True)
    shutil.copytree(model.parent, "o/failures/qemu-m4/older")
    assert run("tiny.tflite -b host --out o")[0] == 0
    assert not Path("o/failures/qemu-m4/older").exists()
