"""Failures by cause, and a gate on a library whose pooling computes only a batch's first image."""

import json
from pathlib import Path

import numpy as np
import pytest

from harness.backends.start import start
from harness.checks.result import Result
from harness.cli.main import application
from harness.runs.groups import groups
from tests.checks.meddler import Meddler

VECTORS = """
op: MAX_POOL_2D
cases:
  - {name: x, filter: 2,
     sweep: {dtype: [int8, float32], shape: [[1, 4, 4, 2], [2, 4, 4, 2], [3, 6, 6, 2]]}}
  - {name: y, op: RELU, shape: [2, 4, 4, 2]}
"""


def result(case, status, *traits, op="PAD"):
    symptom = "wrong-value" if status == "failed" else None
    return Result("m4", "tflm", case, (op,), status, symptom=symptom, traits=traits)


def test_two_bugs_of_one_operator_are_two_groups_and_what_passes_too_is_no_cause():
    found = groups(
        [
            result("a", "failed", "rank above 4", "int8"),
            result("b", "failed", "rank above 4", "int8", "no bias"),
            result("c", "failed", "int16", "no bias"),
            result("d", "passed", "int8", "no bias"),
            result("e", "passed", "rank above 4", "int16"),
            result("f", "failed", "int8", op="ADD"),
        ]
    )
    assert [(group.cause, group.cases) for group in found] == [
        ("PAD: wrong values, with rank above 4 and int8", ("a", "b")),
        ("PAD: wrong values, with int16 and no bias", ("c",)),
        ("ADD: wrong values", ("f",)),
    ]


@pytest.fixture
def run(upstream, tmp_path, monkeypatch, capsys):
    faulty = {"MAX_POOL_2D"}

    def first_image_only(values, job):
        shape = job.graph.outputs[0].shape
        if faulty & {*job.graph.op_names} and shape[0] > 1:
            values[values.size // shape[0] :] = 0

    class Library(Meddler):
        def close(self):
            self._driver.close()

    monkeypatch.setattr(
        "harness.runs.board_session.start",
        lambda *a, **k: Library(start(*a, **k), first_image_only),
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.yaml").write_text(VECTORS)

    def command(*arguments):
        with pytest.raises(SystemExit) as ending:
            application()(["run", *arguments, "-b", "host", "-j", "1"])
        return ending.value.code, capsys.readouterr().out

    command.faulty = faulty
    return command


def test_a_group_is_in_every_report_and_has_a_folder_that_replays(run, tmp_path):
    cause = "MAX_POOL_2D: wrong values, with batch above 1"
    code, said = run("v.yaml", "--out", "out")
    assert (code, cause in said) == (1, True)
    (group,) = json.loads((tmp_path / "out/results.json").read_text())["groups"]
    assert (group["cause"], len(group["cases"])) == (cause, 4)
    for name in ("junit.xml", "results.csv", "summary.md", "report.html"):
        assert cause in (tmp_path / "out" / name).read_text().replace("\\", "")
    (folder,) = (tmp_path / "out/failures/host").iterdir()
    given, expected, actual = (
        np.load(folder / f"{n}0.npy") for n in ("input", "expected", "actual")
    )
    assert (given.dtype, given.shape) == (np.int8, (2, 4, 4, 2))
    assert (expected[0] == actual[0]).all() and expected[1].any() and not actual[1].any()
    assert "engine: tflm" in (folder / "README.txt").read_text()
    assert "expected values from numpy" in (folder / "README.txt").read_text()
    assert run(str(folder / "case.yaml"), "--out", "out")[0] == 1
    assert (folder / "case.yaml").exists()


def test_accepted_failures_give_a_green_gate_that_sees_the_next_one_and_a_cure(run):
    run("v.yaml", "--save-baseline", "b.json")
    assert "symptom" not in Path("b.json").read_text()
    run("v.yaml", "--save-baseline", "b.json", "--accept-failures")
    assert run("v.yaml", "--baseline", "b.json")[0] == 0
    run.faulty.add("RELU")
    assert run("v.yaml", "--baseline", "b.json")[0] == 1
    run.faulty.clear()
    code, said = run("v.yaml", "--baseline", "b.json")
    assert (code, "cured since the baseline (4)" in said) == (0, True)
    assert "against the baseline: 4 cured" in said


def test_the_accepted_failure_of_one_model_excuses_no_other_of_that_name(run):
    vector = VECTORS + "  - {name: z, filter: 2, values: [9], flat_output: true, %s}"
    Path("v.yaml").write_text(vector % "shape: [3, 6, 6, 2]")
    run("v.yaml", "--save-baseline", "b.json", "--accept-failures")
    assert run("v.yaml", "--baseline", "b.json")[0] == 0
    Path("v.yaml").write_text(vector % "shape: [2, 4, 4, 2]")
    code, said = run("v.yaml", "--baseline", "b.json")
    assert (code, "the model has changed" in said) == (1, True)
