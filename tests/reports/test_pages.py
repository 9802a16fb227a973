"""The HTML pages, in a real browser."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from harness.checks.result import Layer
from harness.checks.result_parts import (
    Accuracy,
    ChipFit,
    DesktopRun,
    LayerDrift,
    LiveTensor,
    Memory,
)
from harness.quality.against import AgainstFloat
from harness.quality.detection import Detection, OperatingPoint
from harness.quality.layers import LayerNoise
from harness.quality.regression import RegressionErrors
from harness.reports.record import Run, SkippedBoard
from tests.reports.results import BAD, BOARDS, GOOD, LAYERS, LOWER_BOUND, NASTY, write_reports
from tests.support import need_tool, tflm_hil


@pytest.fixture(scope="module")
def chrome(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    options = webdriver.ChromeOptions()
    options.binary_location = need_tool("chromium")
    flags = "headless disable-gpu no-first-run disable-background-networking disable-sync"
    for flag in [*flags.split(), "disable-component-update", f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(need_tool("chromedriver"))) as driver:
        yield driver
    shutil.rmtree(profile, ignore_errors=True)


@pytest.fixture
def browser(chrome):
    yield chrome
    assert not chrome.find_elements(By.TAG_NAME, "img")
    assert chrome.get_log("browser") == []


def show(browser, folder, run):
    write_reports(run, folder)
    browser.get((folder / "report.html").as_uri())


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
    return browser.execute_script(script, selector)


def test_the_page_filters_and_sorts_ten_thousand_results(browser, tmp_path):
    many = [replace(GOOD, case=f"case-{n}", count=n + 1, layers=()) for n in range(9999)]
    show(browser, tmp_path, Run((*many, BAD), BOARDS))
    assert "<img src=x>" in texts(browser, ".row th")[0]
    assert browser.find_elements(By.CSS_SELECTOR, "#failures canvas")
    browser.find_element(By.ID, "filter").send_keys("case-987")
    assert texts(browser, ".row th") == ["case-987", *(f"case-987{digit}" for digit in range(10))]
    assert browser.find_element(By.ID, "shown").text == "11 of 10,000 cases"
    browser.find_elements(By.CSS_SELECTOR, "#case-table thead th")[1].click()
    assert texts(browser, ".row th")[0] == "case-9879"


def test_the_page_shows_the_verdict_with_what_went_unchecked(browser, tmp_path):
    result = replace(GOOD, warnings=("its output is constant",), retries=2)
    show(browser, tmp_path, Run((result,), BOARDS[:1], skipped_boards=(SkippedBoard("m0", NASTY),)))
    verdict, reason = texts(browser, ".verdict, h1")
    assert (verdict, reason.startswith("something went unchecked")) == ("Failed", True)
    (cautions,) = texts(browser, "#cautions")
    assert "m0 was skipped: =1+1 </script><img src=x>" in cautions
    assert "net on m4: its output is constant" in cautions
    assert texts(browser, ".row .chip") == ["passed", "warning", "2 retries"]


@pytest.mark.parametrize(("at_fault", "red"), [(None, 2), (("MUL",), 1), ((), 0)])
def test_only_an_operator_at_fault_is_painted_red(browser, tmp_path, at_fault, red):
    show(browser, tmp_path, Run((replace(GOOD, status="failed", ops_at_fault=at_fault),), BOARDS))
    assert len(texts(browser, "#grid td.failed")) == red
    assert texts(browser, ".verdict") == ["Failed"]


def test_a_model_s_card_draws_its_accuracy_its_drift_and_its_memory(browser, tmp_path):
    drift = (LayerDrift(0, "ADD", 0, 0, True), LayerDrift(1, "MUL", 0.5, 9, True))
    tensor, chip = LiveTensor(NASTY, "int8[48]", 48, 0, 1), ChipFit("tiny", 1024, 1024, False)
    result = replace(
        GOOD,
        accuracy=Accuracy(
            8, 0.625, 0.75, 0.875, ("no", NASTY), ((0, 0, 3), (0, 1, 2), (1, -1, 1), (1, 1, 2))
        ),
        litert=(DesktopRun("default", 8, "parts", drift), DesktopRun("reference", 0, "cannot run")),
        memory=Memory(2000, 1000, 8, ("ADD", "MUL"), (12, 48), (tensor,), chip),
        model_bytes=1096,
        flash_bytes=4096,
    )
    show(browser, tmp_path, Run((result,), BOARDS))
    assert texts(browser, ".tile b") == ["62.5%", "75%", "87.5%", "100", "4.0 KiB"]
    assert texts(browser, ".confusion .right") == ["3", "2"]
    assert texts(browser, ".confusion .mistaken") == ["2", "1"]
    assert texts(browser, ".litert .labelled") == ["same", "9 steps; 50% differ"]
    assert texts(browser, ".panel .chip.failed")[0].startswith("The model does not fit tiny: 400%")
    low, high = (each.size["height"] for each in browser.find_elements(By.CLASS_NAME, "column"))
    assert high == pytest.approx(4 * low, abs=2)


def test_a_prediction_that_lacks_a_layer_shows_as_a_lower_bound(browser, tmp_path):
    show(browser, tmp_path, Run((LOWER_BOUND,), BOARDS))
    assert texts(browser, ".tile b")[:3] == ["over 900 cycles", "over 4.0 KiB", "over 2.0 KiB"]
    assert texts(browser, ".parts p:first-child") == [
        "Flash over 4,096 bytes",
        "RAM over 2,048 bytes",
    ]


def test_a_model_s_card_plots_its_noise_its_errors_and_its_detections(browser, tmp_path):
    layers = (LayerNoise(0, "ADD", "", 40, 30), LayerNoise(1, "MUL", NASTY, 20, 10))
    curve = tuple(OperatingPoint(*each) for each in ((0.2, 0, 100), (0.5, 1, 10), (0.9, 4, 0)))
    result = replace(
        GOOD,
        against=AgainstFloat(NASTY, 8, worst_layer=1, layers=layers),
        regression=RegressionErrors(1, 1.5, 2, 3, ((0, 0), (4, 2), (8, 8))),
        detection=Detection(4, 1, 10, 10, 0.5, 1, curve),
    )
    show(browser, tmp_path, Run((result,), BOARDS))

    def centres(plot, selector):
        found = plot.find_elements(By.CSS_SELECTOR, selector)
        return np.array(
            [[float(each.get_attribute(key)) for key in ("cx", "cy")] for each in found]
        )

    noise, errors, detections = browser.find_elements(By.CLASS_NAME, "axes")
    assert (centres(noise, ".chosen") == centres(noise, "circle.series-1")[1]).all()
    first, middle, last = centres(errors, "circle")
    assert (middle - first) / (last - first) == pytest.approx([0.5, 0.25])
    first, middle, last = centres(detections, "circle.series-0")
    assert (middle - first) / (last - first) == pytest.approx([0.5, 0.25])
    assert (centres(detections, ".chosen") == middle).all()


def test_a_comparison_is_a_page_too(browser, tmp_path):
    slower = replace(GOOD, case=NASTY, count=156, layers=(LAYERS[0], Layer(1, "MUL", 126)))
    for name, result in (("a", GOOD), ("b", slower)):
        write_reports(Run((result,), BOARDS), tmp_path / name)
    assert tflm_hil("compare", "a", "b", "--out", "out", cwd=tmp_path).returncode == 0
    browser.get((tmp_path / "out" / "comparison.html").as_uri())
    assert {text.strip() for text in texts(browser, ".worse")} == {
        "1.56 times slower",
        "1.80 times slower",
    }
    before, after = (bar.size["width"] for bar in browser.find_elements(By.CLASS_NAME, "bar")[2:4])
    assert after == pytest.approx(1.8 * before, abs=3)
