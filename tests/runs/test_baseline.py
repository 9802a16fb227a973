from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness.boards.board import find_board
from harness.checks import verdict
from harness.checks.finding import CannotRun, Crash, Failure
from harness.checks.result import Figures, Layer, Result
from harness.checks.result_parts import Accuracy, TflmFigures
from harness.checks.rules import baseline as rule
from harness.core.errors import InputError
from harness.quality.regression import RegressionErrors
from harness.reports.record import BoardRecord, Run
from harness.runs.baseline import Baseline, baseline_for, save_baseline
from harness.runs.gaps import Owed, unchecked
from harness.runs.selection import Selection
from harness.runs.verdict import decide
from tests.checks.recorded import device

# Files of this format must open in every later release.
FORMAT_1 = """{"format": 1, "boards": {
  "m4": {
    "net": {"count": 1000, "unit": "instructions", "model_in": "ram", "engine": "builtin", \
"model_digest": "aa", "layers": [["ADD", 400], ["MUL", 600]]},
    "refusal": {"engine": "builtin"}
  }
}}
"""


def net(add=400, mul=600, **changes):
    layers = (Layer(0, "ADD", add), Layer(1, "MUL", mul))
    result = Result("m4", "builtin", "net", ("ADD", "MUL"), "passed", layers=layers)
    facts = {"count": add + mul, "unit": "instructions", "model_in": "ram", "model_digest": "aa"}
    return replace(result, **facts | changes)


def on(*names, **more):
    return Selection(tuple(map(find_board, names)), bool(names), **more)


def save(path, results, build_id="", accept=False):
    save_baseline(
        path, Run(tuple(results), (BoardRecord("m4", "qemu", build_id=build_id),)), accept
    )
    return Baseline.load(path)


def gate(result, baseline=None, build_id=""):
    """The rule's verdict on what this result has measured or found."""
    entry = (baseline or Baseline.from_text(FORMAT_1)).boards["m4"].get(result.case)
    how = {"symptom": result.symptom, "max_error": result.max_error}
    findings = {
        "passed": [],
        "unsupported": [CannotRun("")],
        "known": [Failure("", excuse="ours", **how)],
        "failed": [Failure("", wrong_values=result.wrong_values, **how)],
    }[result.status]
    figures = rule.beside(result, entry, result.allowance)
    findings = rule.accepted(findings, entry, result.model_digest)
    info = device(engine=result.engine, build_id=build_id)
    findings += list(rule.check(entry, figures, findings, info, result.model_digest))
    return verdict.result(verdict.Subject("m4", result.engine, result.case), findings, figures)


def test_the_file_is_sorted_with_a_line_for_each_case(tmp_path):
    save(tmp_path / "b.json", [Result("m4", "builtin", "refusal", (), "passed"), net()])
    assert (tmp_path / "b.json").read_text() == FORMAT_1


@pytest.mark.parametrize(
    ("mul", "allowance", "change"),
    [(610, None, "same"), (611, None, "regressed"), (589, None, "faster"), (601, 0.0, "regressed")],
)
def test_one_percent_is_allowed_unless_set(mul, allowance, change):
    result = gate(net(mul=mul, allowance=allowance))
    assert result.change == change
    assert (result.status == "failed") == (change == "regressed")


def test_a_regression_names_only_the_layers_that_grew():
    detail = gate(net(add=399, mul=900)).detail
    assert "layer 1, MUL: 600 to 900" in detail
    assert "ADD" not in detail


def test_a_changed_model_is_noted_and_still_gated():
    result = gate(net(count=2000, model_digest="bb", layers=(Layer(0, "MUL", 2000),)))
    assert result.status == "failed"
    assert "all MUL layers: 600 to 2,000" in result.detail
    assert "model has changed" in result.notes[0]


def test_a_case_that_became_unsupported_has_regressed():
    assert gate(Result("m4", "builtin", "refusal", (), "unsupported")).status == "failed"
    assert gate(Result("m4", "builtin", "other", (), "unsupported")).status == "unsupported"


@pytest.mark.parametrize(
    "change", [{"unit": "cycles"}, {"clock_hz": 64}, {"model_in": "flash"}, {"count": None}]
)
def test_counts_of_another_kind_are_refused(change):
    result = gate(net(**change))
    assert (result.change, result.baseline_count, result.passed) == ("refused", None, False)
    assert decide(Run((result,))).exit_code == 2


def test_new_and_gone_cases_are_found():
    assert gate(net(case="other")).change == "new"
    assert Baseline.from_text(FORMAT_1).gone([net()]) == (("m4", "refusal"),)
    assert Baseline.from_text(FORMAT_1).gone([net(board="m7")]) == ()


def test_saving_keeps_the_entries_of_cases_that_did_not_pass_or_run(tmp_path):
    path = tmp_path / "b.json"
    path.write_text(FORMAT_1)
    save(path, [net(mul=9000, status="failed"), net(board="m7", mul=1)])
    boards = Baseline.load(path).boards
    assert (boards["m4"]["net"].count, boards["m7"]["net"].count) == (1000, 401)
    assert "refusal" in boards["m4"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("notes", "not JSON"),
        ('{"format": 2}', "Upgrade"),
        ('{"format": 1, "results": []}', "not a baseline"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
    ],
)
def test_another_file_is_neither_gated_on_nor_saved_over(tmp_path, text, words):
    (tmp_path / "b.json").write_text(text)
    for arguments in ((tmp_path / "b.json", on(), None), (None, on(), tmp_path / "b.json")):
        with pytest.raises(InputError, match=words):
            baseline_for(*arguments)


@pytest.mark.parametrize(
    ("statuses", "required", "code"),
    [
        (("passed", "passed"), True, 0),
        (("passed", "unsupported"), False, 0),
        (("passed", "unsupported"), True, 2),
        (("known", "unsupported"), False, 2),
        (("passed", "crashed"), False, 1),
        (("passed", "error"), False, 3),
    ],
)
def test_the_exit_code_follows_the_contract(statuses, required, code):
    results = tuple(Result(b, "tflm", "net", (), s) for b, s in zip("ab", statuses, strict=True))
    boards = tuple(BoardRecord(name, "qemu", required) for name in "ab")
    assert decide(Run(results, boards)).exit_code == code
    assert decide(Run(results, boards, partial=True)).exit_code != 0


def test_a_baseline_that_would_gate_nothing_is_refused(tmp_path):
    path = tmp_path / "b.json"
    save(path, [net(board="qemu-m4"), Result("host", "tflm", "net", (), "passed")])
    for boards in (on("qemu-m7"), on("host", "qemu-m7"), on("host")):
        with pytest.raises(InputError, match="would gate nothing"):
            baseline_for(path, boards, None)
    assert baseline_for(path, on("qemu-m4", "qemu-m7"), None)
    assert baseline_for(path, on("qemu-m7"), path)
    assert baseline_for(None, on("qemu-m4", baseline=path), path) is None


def test_the_baseline_of_a_matrix_must_hold_one_of_its_boards(tmp_path):
    path = tmp_path / "b.json"
    save(path, [net(board="qemu-m4")])
    with pytest.raises(InputError, match="would gate nothing"):
        baseline_for(None, on("qemu-m7", baseline=path, in_matrix=("qemu-m7",)), None)
    assert baseline_for(None, on("host", baseline=path, in_matrix=("host", "qemu-m4")), None)


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("arena_bytes", "1,011 bytes of arena"),
        ("stack_bytes", "1,011 bytes of stack"),
        ("model_bytes", "1,011 bytes of model"),
        ("flash_bytes", "1,011 bytes of flash"),
        ("ram_bytes", "1,011 bytes of RAM"),
        ("estimated_cycles", "1,011 estimated cycles"),
    ],
)
def test_a_size_or_an_estimate_is_gated_once_the_baseline_holds_it(tmp_path, key, words):
    baseline = save(tmp_path / "b.json", [net(**{key: 1000})])
    assert gate(net(**{key: 1010}), baseline).change == "same"
    grown = gate(net(mul=1, **{key: 1011}), baseline)
    assert (grown.status, grown.change) == ("failed", "regressed")
    assert words in grown.detail
    assert gate(net(**{key: 9000})).change == "same"


@pytest.mark.parametrize("now", [{}, {"estimated_cycles": 9000, "timing": "stm32l4r5"}])
def test_an_estimate_that_cannot_be_compared_is_a_warning(tmp_path, now):
    result = gate(net(**now), save(tmp_path / "b.json", [net(estimated_cycles=1500)]))
    assert result.status == "passed"
    assert "estimated cycles were not compared" in result.warnings[0]


def on_tflm(timing="", **changes):
    sizes = dict.fromkeys(("cycles", "arena_bytes", "ram_bytes", "flash_bytes"), 1000)
    return net(timing=timing, tflm=TflmFigures("predicted", **sizes | changes))


@pytest.mark.parametrize(
    ("key", "unit"),
    [
        ("cycles", "cycles"),
        ("arena_bytes", "bytes of arena"),
        ("ram_bytes", "bytes of RAM"),
        ("flash_bytes", "bytes of flash"),
    ],
)
def test_a_prediction_is_gated_though_the_image_s_figures_stay(tmp_path, key, unit):
    baseline = save(tmp_path / "b.json", [on_tflm()])
    assert gate(on_tflm(**{key: 1010}), baseline).change == "same"
    grown = gate(on_tflm(**{key: 1011}), baseline)
    assert (grown.status, grown.change) == ("failed", "regressed")
    assert f"1,011 {unit} predicted for TFLM, up 1.1%" in grown.detail
    older = gate(on_tflm(**{key: 9000}))
    assert (older.status, older.change, older.warnings) == ("passed", "same", ())


def test_a_slower_prediction_names_its_layer(tmp_path):
    baseline = save(tmp_path / "b.json", [on_tflm(layer_cycles=(300, 700))])
    detail = gate(on_tflm(cycles=1200, layer_cycles=(500, 700)), baseline).detail
    assert detail.splitlines()[1:] == ["  layer 0, ADD: 300 to 500 predicted cycles"]


@pytest.mark.parametrize(
    ("now", "why"),
    [
        (on_tflm(cycles=5, unknown=("layer 1 (MUL)",)), "the cost table lacks layer 1 (MUL)"),
        (on_tflm("stm32f746", flash_bytes=9000), "it was saved with no --timing"),
        (net(), "this run has none"),
    ],
)
def test_a_prediction_that_cannot_be_compared_is_one_warning(tmp_path, now, why):
    result = gate(now, save(tmp_path / "b.json", [on_tflm()]))
    words = f"the baseline's figures predicted for TFLM were not compared: {why}"
    assert (result.status, result.warnings) == ("passed", (words,))


def test_a_failed_gate_says_when_the_image_is_not_the_baselines(tmp_path):
    baseline = save(tmp_path / "b.json", [net()], build_id="aaaa")
    assert "newer" not in gate(net(mul=900), baseline, "aaaa").detail
    assert "is newer than the baseline" in gate(net(mul=900), baseline, "bbbb").detail
    assert "may be newer" in gate(net(mul=900), Baseline.from_text(FORMAT_1), "bb").detail


def known(symptom="wrong-value", max_error=1.0):
    return Result("m4", "tflm", "net", (), "known", symptom=symptom, max_error=max_error)


@pytest.mark.parametrize(
    ("now", "status"),
    [
        (known(), "known"),
        (known(max_error=2.0), "failed"),
        (known(max_error=None), "failed"),
        (known("crash", None), "failed"),
        (net(), "passed"),
    ],
)
def test_a_known_bug_that_is_worse_than_in_the_baseline_fails(tmp_path, now, status):
    result = gate(now, save(tmp_path / "b.json", [known()]))
    assert (result.status, result.change == "refused") == (status, False)


def test_a_case_that_passed_is_not_saved_over_as_known(tmp_path):
    save(tmp_path / "b.json", [net()])
    assert gate(known(), save(tmp_path / "b.json", [known()])).status == "failed"


def test_a_run_lists_the_known_bugs_that_no_case_showed():
    cured, lucky = net(absent_bugs=("cured", "lucky")), replace(known(), faults=("lucky",))
    run = decide(Run((cured, lucky), (BoardRecord("m4", "qemu"),)))
    assert run.boards[0].absent_bugs == ("cured",)


def test_only_a_counted_case_is_owed_an_entry():
    refusal = net(case="refusal", count=None, change="new")
    assert unchecked((refusal, net(change="same"))) == []
    assert "no entry" in unchecked((refusal, net(change="new")))[0]


@pytest.mark.parametrize(("now", "status"), [(0.97, "passed"), (0.96, "passed"), (0.958, "failed")])
def test_accuracy_may_not_fall_whatever_the_allowance(tmp_path, now, status):
    baseline = save(tmp_path / "b.json", [net(accuracy=Accuracy(500, 0.96, 0.96, 1))])
    result = gate(net(accuracy=Accuracy(500, now, now, 1), allowance=0.5), baseline)
    assert result.status == status
    assert "accuracy" in gate(net(), baseline).warnings[0]


def test_more_flash_names_the_layer_whose_weights_grew(tmp_path):
    def sized(weights):
        layers = (Layer(0, "ADD", 400, weight_bytes=8), Layer(1, "MUL", 600, weight_bytes=weights))
        return net(layers=layers, flash_bytes=1000 + weights)

    detail = gate(sized(900), save(tmp_path / "b.json", [sized(100)])).detail
    assert "layer 1, MUL: 100 to 900 weight bytes" in detail
    assert "ADD" not in detail


def failure(symptom="wrong-value", max_error=3.0, wrong_values=10):
    return replace(
        known(symptom, max_error), status="failed", wrong_values=wrong_values, symptoms=(symptom,)
    )


@pytest.mark.parametrize(
    ("now", "status", "change"),
    [
        (failure(), "known", None),
        (failure(max_error=2.0, wrong_values=9), "known", None),
        (failure(max_error=4.0), "failed", "regressed"),
        (failure(wrong_values=11), "failed", "regressed"),
        (failure("crash", None), "failed", "regressed"),
        (failure("missing-refusal", None), "failed", None),
        (net(), "passed", "cured"),
    ],
)
def test_an_accepted_failure_is_known_until_it_changes(tmp_path, now, status, change):
    assert save(tmp_path / "b.json", [failure(), net(case="other")]).boards["m4"].keys() == {
        "other"
    }
    result = gate(now, save(tmp_path / "b.json", [failure()], accept=True))
    assert (result.status, result.change) == (status, change)


def test_saving_again_keeps_a_failure_accepted(tmp_path):
    result = gate(failure(), save(tmp_path / "b.json", [failure()], accept=True))
    assert gate(failure(), save(tmp_path / "b.json", [result])).status == "known"


def test_runs_that_save_one_baseline_at_once_lose_no_entry(tmp_path):
    path, names = tmp_path / "b.json", [f"case{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: save(path, [net(case=name)]), names))
    assert Baseline.load(path).boards["m4"].keys() == set(names)


def test_a_board_that_was_right_may_not_hide_behind_a_failure_predicted_for_tflm(tmp_path):
    predicted = net(status="known", symptom="wrong-value")
    saved = save(tmp_path / "b.json", [predicted])
    wrong = replace(predicted, count=None, unit=None, layers=())
    assert gate(wrong, saved).status == "failed"
    assert gate(replace(wrong, status="unsupported"), saved).status == "failed"
    assert save(tmp_path / "b.json", [wrong]) == saved


def test_a_renamed_case_does_not_escape_the_gate_on_accuracy_where_nothing_is_counted(tmp_path):
    plain = Result("m4", "tflm", "net", (), "passed", change="new")
    scored = replace(plain, regression=RegressionErrors(0.5, 0.5, 1.0, 4))
    gating, older = save(tmp_path / "a.json", [scored]), save(tmp_path / "b.json", [plain])
    renamed = replace(scored, case="net2")
    assert "has no entry" in unchecked([renamed], Owed(baseline=gating))[0]
    assert unchecked([renamed], Owed(baseline=older)) == []
    assert unchecked([replace(plain, case="other")], Owed(baseline=gating)) == []


def test_an_accepted_crash_excuses_no_wrong_values_that_come_with_it(tmp_path):
    entry = save(tmp_path / "b.json", [failure("crash", None)], accept=True).boards["m4"]["net"]
    failures = [Failure("", symptom="crash"), Failure("", symptom="wrong-value")]
    found = rule.accepted(failures, entry, entry.model_digest)
    assert [bool(each.excuse) for each in found] == [True, False]


@pytest.mark.parametrize(
    ("max_error", "wrong_values", "status"),
    [(3.0, 10, "known"), (4.0, 10, "failed"), (3.0, 11, "failed")],
)
@pytest.mark.parametrize("still_crashes", [True, False])
def test_wrong_values_accepted_beside_a_crash_may_not_grow(
    tmp_path, max_error, wrong_values, status, still_crashes
):
    subject = verdict.Subject("m4", "builtin", "net", model_digest="aa")
    wrong = Failure("", symptom="wrong-value", max_error=3.0, wrong_values=10)
    before = verdict.result(subject, [Crash(""), wrong])
    entry = save(tmp_path / "b.json", [before], accept=True).boards["m4"]["net"]
    now = [Crash("")] * still_crashes
    now.append(replace(wrong, max_error=max_error, wrong_values=wrong_values))
    findings = rule.accepted(now, entry, "aa")
    findings += list(rule.check(entry, Figures(), findings, device(), "aa"))
    assert verdict.result(subject, findings).status == status
