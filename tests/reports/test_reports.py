import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.console import Console

from harness.checks.result_parts import Accuracy, Memory
from harness.reports import results_json
from harness.reports.memory import show_memory
from harness.reports.record import Run
from harness.reports.terminal import show_run
from tests.reports.results import BAD, BOARDS, GOOD, LAYERS, LOWER_BOUND, write_reports


def printed(show, *runs):
    console = Console(file=io.StringIO(), width=200)
    show(console, *runs)
    return console.file.getvalue()


@pytest.fixture
def reports(tmp_path):
    write_reports(Run((GOOD, BAD), BOARDS), tmp_path)
    return tmp_path


def test_the_summary_and_the_csv_give_the_accuracy_of_a_model_that_passed(tmp_path):
    labelled = replace(GOOD, accuracy=Accuracy(500, 0.994, 0.99, 0.996), ram_bytes=1234)
    labelled = replace(labelled, is_model=True, baseline={"accuracy": 0.996, "count": 80})
    write_reports(Run((labelled, BAD), BOARDS), tmp_path)
    summary = (tmp_path / "summary.md").read_text()
    assert "| net | m4 | passed | 99.4% accuracy, was 99.6% | 100 instructions<br>" in summary
    assert "was 80 instructions, +25.0% |" in summary
    good, bad = csv.DictReader(io.StringIO((tmp_path / "results.csv").read_text()))
    figures = [good[key] for key in ("accuracy", "expected_accuracy", "ram_bytes")]
    assert (figures, bad["accuracy"]) == (["0.994", "0.99", "1234"], "")


def test_a_size_that_was_not_measured_names_its_missing_parts():
    result = replace(GOOD, arena_bytes=None, memory=Memory(static_bytes=212))
    assert "arena and stack not measured; statics 212" in printed(show_memory, result)


def test_sizes_from_a_table_that_lacks_a_layer_are_lower_bounds():
    shown = " ".join(printed(show_memory, LOWER_BOUND).split())
    assert "flash: over 4,096 bytes" in shown and "RAM: over 2,048 bytes" in shown
    assert "over 50% of 8 KiB of flash, over 25% of 8 KiB of RAM" in shown


def test_results_read_back_whole(tmp_path):
    run = Run((GOOD, BAD), BOARDS, seed=7, partial=True, gone=(("m4", "old"),))
    run = write_reports(run, tmp_path)
    assert results_json.read(tmp_path / "results.json") == run


def test_results_with_only_the_promised_keys_are_read(tmp_path):
    keys = ["board", "engine", "case", "ops", "status", "detail", "expected_from", "count", "unit"]
    result = {key: getattr(GOOD, key) for key in keys} | {"arena_bytes": 64, "later": 1}
    result["layers"] = [{"index": x.index, "op": x.op, "count": x.count} for x in LAYERS]
    (tmp_path / "r.json").write_text(json.dumps({"format": 1, "results": [result]}))
    assert results_json.read(tmp_path / "r.json").results == (GOOD,)


def test_junit_is_well_formed_and_keeps_names_as_text(reports):
    root = ElementTree.parse(reports / "junit.xml").getroot()
    assert [(s.get("tests"), s.get("failures")) for s in root] == [("1", "0"), ("1", "1")]
    assert root.find(".//failure").text.endswith("<img src=x> [red]x[/red] | \\x1b[2J\\x00\\u202e")


def test_junit_of_a_run_that_passed_nothing_shows_an_error(tmp_path):
    write_reports(Run((replace(GOOD, status="unsupported"),), BOARDS), tmp_path)
    error = ElementTree.parse(tmp_path / "junit.xml").find(".//error")
    assert error.get("message") == "no case passed"


def test_csv_holds_no_formula_and_no_milliseconds_without_a_clock(reports):
    good, bad = csv.DictReader(io.StringIO((reports / "results.csv").read_text()))
    assert (good["count"], good["milliseconds"]) == ("100", "")
    assert all(bad[column].startswith("'=1+1") for column in ("case", "ops", "detail"))


def test_markdown_holds_no_markup_outside_code(reports):
    lines = (reports / "summary.md").read_text().splitlines()
    prose = "\n".join(line for line in lines if not line.startswith("    "))
    assert "\\<img src=x\\> \\[red\\]" in prose
    assert "\x1b" not in "".join(lines)


def test_the_terminal_gets_no_control_characters_or_markup():
    shown = printed(show_run, Run((GOOD, BAD), BOARDS))
    assert "[red]x[/red] | \\x1b[2J\\x00\\u202e" in shown
    assert "built-in engine, not TFLM" in shown
