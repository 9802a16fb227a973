"""A sign-off from the command line, to its reports and its baseline."""

import csv
import shutil

import numpy as np
import pytest

from tests.sign_off.files import (
    DIGITS,
    FILES,
    counted,
    on_litert,
    on_tflm,
    public_data,
    wake_stream,
)
from tests.support import need_tool, results_in, tflm_hil

pytestmark = [pytest.mark.usefixtures("upstream"), pytest.mark.slow]


@pytest.fixture(scope="module")
def digits():
    return public_data("digits_test.npz")


def test_the_float_model_s_accuracy_and_the_worst_layer_are_reported(digits, tmp_path):
    model, original = (DIGITS / f"digits_{kind}.tflite" for kind in ("int8", "float"))
    data = ["--input", f"{digits}:x", "--labels", f"{digits}:y", "--against", original]
    done = tflm_hil("run", model, "-b", "host", *data, "--out", tmp_path)
    images, labels = (np.load(digits)[key] for key in "xy")
    ours, theirs = on_tflm(model, images).argmax(1), on_litert(original, images).argmax(2)[:, 0]
    (result,) = results_in(tmp_path)
    against = result["against"]
    assert (done.returncode, against["worst_layer"]) == (0, 1)
    assert result["accuracy"]["device"] == (ours == labels).mean()
    assert result["accuracy"]["recall"] == [(ours[labels == n] == n).mean() for n in range(10)]
    assert against["accuracy"] == (theirs == labels).mean()
    assert against["changed_decisions"] == (ours != theirs).sum()
    assert [layer["name"] for layer in against["layers"]][:2] == ["c1", "c2"]
    assert "layer 1, CONV_2D (c2), costs most: its output has one channel" in done.stdout
    assert f"recall, worst first: {np.argmin(result['accuracy']['recall'])}: " in done.stdout


def test_a_baseline_gates_the_accuracy_and_the_summary_shows_both(digits, tmp_path):
    need_tool("qemu-system-arm")
    images, labels = (np.load(digits)[key][:60] for key in "xy")
    np.savez(tmp_path / "test.npz", x=images, y=labels)
    run = ["run", "digits.tflite", "-b", "qemu-m4", "--input", "test.npz:x", "--labels", "test.npz"]
    shares, codes = [], []
    for folder, flag in ((FILES, "--save-baseline"), (DIGITS, "--baseline")):
        model = shutil.copy(folder / "digits_int8.tflite", tmp_path / "digits.tflite")
        shares.append((on_tflm(model, images).argmax(1) == labels).sum() * 10_000 // 60 / 100)
        codes.append(tflm_hil(*run, flag, "b.json", "--out", "o", cwd=tmp_path).returncode)
    assert codes == [0, 1]
    summary = (tmp_path / "o" / "summary.md").read_text()
    row = next(line for line in summary.splitlines() if line.startswith("| digits "))
    _, _, status, metric, time, arena, flash = row.strip("| ").split(" | ")[:7]
    assert status == "failed"
    assert metric.startswith(f"{shares[1]:.4g}% accuracy, was {shares[0]:.4g}%")
    assert "cycles" in time and arena.endswith("same") and flash.endswith("same")


def test_a_regression_has_its_errors_in_real_units_and_a_baseline_gates_them(tmp_path):
    path, model = public_data("diabetes_test.npz"), FILES / "reg_int8.tflite"
    features, true = (np.load(path)[key] for key in "xy")
    run = ["run", model, "-b", "host", "--input", f"{path}:x", "--out", "o", "--targets"]
    assert tflm_hil(*run, f"{path}:y", "--save-baseline", "b.json", cwd=tmp_path).returncode == 0
    errors = abs(on_tflm(model, features)[:, 0] - true)
    wanted = [errors.mean(), np.sqrt((errors**2).mean()), errors.max()]
    (result,) = results_in(tmp_path / "o")
    assert [result["regression"][key] for key in ("mae", "rmse", "max")] == pytest.approx(wanted)
    with (tmp_path / "o" / "results.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (float(row["mae"]), float(row["clipped"])) == pytest.approx((wanted[0], 1 / 1420))
    assert "0.07042% of the input clipped" in (tmp_path / "o" / "summary.md").read_text()
    np.savetxt(tmp_path / "y.csv", true + 30, header="progression", comments="")
    done = tflm_hil(*run, "y.csv", "--baseline", "b.json", cwd=tmp_path)
    assert done.returncode == 1
    assert "mean absolute error, up from the baseline's" in done.stdout
    assert tflm_hil(*run, f"{path}:y", "--baseline", "b.json", cwd=tmp_path).returncode == 0
    np.save(tmp_path / "easy.npy", (true + on_tflm(model, features)[:, 0]) / 2)
    done = tflm_hil(*run, "easy.npy", "--baseline", "b.json", cwd=tmp_path)
    assert done.returncode == 2
    assert "not saved with this test set" in done.stdout


def test_each_column_takes_its_scale_from_one_flag(tmp_path):
    rows = np.loadtxt(FILES / "windows.csv", delimiter=",", skiprows=1)
    np.savetxt(tmp_path / "raw.csv", rows * [4, 2000])
    run = ["run", FILES / "window_16.tflite", "-b", "host", "--input", tmp_path / "raw.csv"]
    assert tflm_hil(*run).returncode == 2
    done = tflm_hil(*run, "--input-scale", "1/4,1/2000")
    assert done.returncode == 0
    assert "each 8 rows of 2 were taken as one sample" in done.stdout


def test_an_hour_of_stream_has_its_misses_and_false_accepts_counted(tmp_path):
    model = FILES / "wake_stream.tflite"
    frames, starts = wake_stream(360_000, 3000)
    events = [(start, start + 20) for start in (*starts[1:], 100)]
    np.save(tmp_path / "x.npy", frames)
    np.savetxt(tmp_path / "e.csv", np.array(events) / 100, "%.2f", ",")
    keys = "detection: {events: e.csv, frame_ms: 10, threshold: 0.9}, max_missed: 0"
    (tmp_path / "v.yaml").write_text(f"cases: [{{model: {model}, inputs: x.npy, {keys}}}]")
    assert tflm_hil("run", "v.yaml", "-b", "host", "--out", "o", cwd=tmp_path).returncode == 1
    missed, false = counted(on_tflm(model, frames)[:, 0].tolist(), events, 0.9)
    found = results_in(tmp_path / "o")[0]["detection"]
    keys = ("events", "missed", "false_accepts", "false_accepts_per_hour")
    assert [found[key] for key in keys] == [120, missed, false, false]
