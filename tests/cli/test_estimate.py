import importlib.util
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from harness.cli.main import main
from harness.estimate import targets, vela
from harness.model.builder import Builder
from harness.model.graph import Quantization, Tensor
from harness.model.writer import write_graph
from tests.converter import converted
from tests.support import ROOT, lacking, shared_model

MODELS = ROOT / "tests" / "estimate" / "models"
Command = Callable[..., tuple[int, str]]


@pytest.fixture
def estimate(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str], tmp_path: Path
) -> Command:
    """In this process, and as if Vela were absent unless an NPU is named."""
    monkeypatch.chdir(tmp_path)
    for name in ("signal.signal", "gc.freeze", "gc.set_threshold"):
        monkeypatch.setattr(name, lambda *_: None)
    is_installed = vela.has_vela()

    def run(line: str) -> tuple[int, str]:
        words = [str(p) if (p := MODELS / f"{w}.tflite").exists() else w for w in line.split()]
        for module in (vela, targets):
            monkeypatch.setattr(module, "has_vela", lambda: is_installed and "ethos" in line)
        monkeypatch.setattr(sys, "argv", ["tflm-hil", "estimate", *words])
        with pytest.raises(SystemExit) as end:
            main()
        return int(end.value.code or 0), " ".join("".join(capsys.readouterr()).split())

    return run


def written() -> Any:
    return json.loads(Path("out/estimate.json").read_text("utf-8"))


def by_chip() -> dict[str, Any]:
    return {each["timing"]: each for each in written()["estimates"]}


def test_it_lists_every_chip_by_time_and_says_which_are_too_small(estimate: Command) -> None:
    code, text = estimate("unet --out out")
    chips = by_chip()
    times = [each["ms"] for each in chips.values()]
    assert (code, len(chips), times) == (0, 25, sorted(times))
    assert {name for name, each in chips.items() if not each["fits"]} == {"nrf51", "samd21"}
    assert "unet fits 23 of 25 chips" in text
    assert "pip install 'tflm-hil[vela]'" in text
    keys = "model timing cycles ms arena_bytes ram_bytes flash_bytes fits layers hints"
    assert chips["rp2350"].keys() >= set(keys.split())
    assert chips["rp2350"]["model"] == "unet"
    first = chips["rp2350"]["layers"][0]
    assert (first["index"], first["op"], first["name"]) == (0, "CONV_2D", "conv2d_21")


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        # NXP's TFLM with CMSIS-NN is estimated at 23.8 ms.
        ("detector --timing stm32l4r5 --max-ms 20", 1, "no: time"),
        ("detector --timing stm32l4r5 --max-ms 26ms", 0, "narrowly"),
        ("detector --timing STM32L4R5 --max-ms 0.04s", 0, "meets the budgets on stm32l4r5"),
        ("detector --timing stm32l4r5 --clock 60MHz --max-ms 30", 1, "no: time"),
        ("detector --max-ram 1KiB", 1, "detector meets the budgets on no chip"),
        ("detector --timing nrf52840 --max-flash 20KiB", 1, "no: flash"),
        ("unet --timing nrf51", 1, "unet does not fit nrf51"),
        ("unet --timing nrf51 --max-ms 100s", 1, "no: RAM"),
        ("pool_avg mnv3 --timing stm32l4r5 --max-ms 50", 1, "pool_avg meets the budgets on stm"),
        ("unet --timing cortex-m4", 0, "cycles"),
        ("unet --timing cortex-m4 --max-ms 5", 2, "Add --clock"),
        ("unet --max-ms 0", 2, "--max-ms: it must be above 0"),
        ("unet --max-ms soon", 2, "is not a time"),
        ("unet --max-ram 64kB", 2, "ambiguous"),
        ("unet --clock 5000MHz", 2, "no shipped chip runs at 5000 MHz"),
        ("unet --timing nrf5284", 2, "nrf52840"),
        ("unet --timing ethos-u55", 2, "ethos-u55-128"),
        ("unet unet", 2, "two models are called"),
    ],
)
def test_the_exit_code_says_whether_each_model_has_a_chip(
    estimate: Command, line: str, code: int, said: str
) -> None:
    found, text = estimate(line)
    assert said in text
    assert found == code


def test_a_model_that_tflm_refuses_has_no_chip(estimate: Command) -> None:
    shutil.copy(ROOT / "tests" / "runs" / "defaults" / "torch_lstm.tflite", "lstm.tflite")
    code, text = estimate("lstm.tflite --timing stm32l4r5")
    assert code == 1
    assert "no: refused" in text
    assert "TFLM cannot run lstm" in text


def test_a_known_bug_that_gives_wrong_values_is_named(estimate: Command) -> None:
    shutil.copy(shared_model("mnist_lstm.tflite"), "lstm.tflite")
    code, text = estimate("lstm.tflite mean --timing stm32l4r5 --out out")
    assert (code, text.count("may get wrong values")) == (0, 1)
    assert (
        "cmsis-lstm-forgets-state" in text and "cmsis-lstm" in Path("out/estimate.html").read_text()
    )


def test_a_clock_leaves_out_the_chips_that_cannot_reach_it(estimate: Command) -> None:
    assert estimate("mean --clock 400MHz --out out")[0] == 0
    assert by_chip().keys() == {"alif-e7", "mimxrt1062", "stm32h743"}
    assert {each["clock_hz"] for each in by_chip().values()} == {400_000_000}


def test_the_arena_must_fit_one_piece_of_ram(estimate: Command) -> None:
    chip = "core: cortex-m4\nclock: 64 MHz\nflash: 1 MiB\nram: 1 MiB\ncontiguous_ram: 16 KiB\n"
    Path("split.yaml").write_text(chip, "utf-8")
    assert estimate("unet --timing split.yaml")[0] == 1


def test_a_budget_over_a_layer_that_the_table_lacks_is_unchecked(estimate: Command) -> None:
    table = json.loads((ROOT / "boards" / "costs" / "cortex-m4.json").read_text("utf-8"))
    table["paths"] = {path: it for path, it in table["paths"].items() if "MEAN" not in path}
    Path("own.json").write_text(json.dumps(table), "utf-8")
    code, text = estimate("mean --costs own.json --max-ms 10s --out out")
    assert code == 2
    assert "the cost table lacks layer 1 (MEAN" in text
    page = Path("out/estimate.html").read_text("utf-8")
    assert page.count("<td>over ") == 3 * len(by_chip())  # the arena, the RAM and the flash
    assert {(it["core"], it["fits"], it["meets_budgets"]) for it in by_chip().values()} == {
        ("Cortex-M4", None, None)
    }
    assert estimate("mean --costs own.json --max-ms 1us")[0] == 1
    assert "holds the cycles of a cortex-m4" in estimate("mean --costs own.json --timing rp2350")[1]


def test_weights_that_tflm_dequantizes_wrongly_meet_no_budget(estimate: Command) -> None:
    shutil.copy(ROOT / "tests/advice/changed/quantizer_weight_only.tflite", "weights.tflite")
    code, text = estimate("weights.tflite --timing stm32l4r5 --max-ms 10s")
    assert code == 2
    assert "(DEQUANTIZE int8 to float32 per channel)" in text


@pytest.mark.parametrize(("signature", "expected"), [((-1, 1, 8), 0), ((1, -1, 8), 2)])
def test_an_open_length_is_not_priced_as_one(
    estimate: Command, signature: tuple[int, ...], expected: int
) -> None:
    builder, tensor = Builder(), Tensor("float32", (1, 1, 8), signature=signature)
    outputs = builder.operator("RELU", [builder.input(tensor)], [tensor])
    Path("open.tflite").write_bytes(write_graph(builder.graph(outputs)))
    code, text = estimate("open.tflite --timing stm32l4r5 --max-ms 1")
    assert (code, "has the open shape [1, -1, 8]" in text) == (expected, bool(expected))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("dilated_conv1d", "is stored as [1, 9, 3], and is [2, 9, 3]"),
        ("lstm_while", "shapes change inside the loop"),
    ],
)
def test_wrong_stored_shapes_get_no_figures(estimate: Command, name: str, cause: str) -> None:
    shutil.copy(converted(name), "wrong.tflite")
    code, text = estimate("wrong.tflite mean --timing stm32l4r5 --out out")
    assert (code, [each["model"] for each in written()["estimates"]]) == (1, ["mean"])
    assert cause in text and cause in Path("out/estimate.html").read_text("utf-8")
    assert "mean fits stm32l4r5 TFLM cannot run wrong" in text
    assert estimate("wrong.tflite --max-ms 10s --out out")[0] == 1


@pytest.mark.parametrize(
    ("other", "result", "expected", "said"),
    [
        ((8,), (1, 8), 0, "fits stm32l4r5"),
        ((8,), (1, 4), 1, "is stored as [1, 4], and is [1, 8]"),
        ((5,), (1, 8), 2, "add is not a valid model"),
    ],
)
def test_a_layer_whose_tensors_do_not_go_together_is_refused(
    estimate: Command, other: tuple[int, ...], result: tuple[int, ...], expected: int, said: str
) -> None:
    builder = Builder()
    taken = [builder.input(Tensor("float32", shape)) for shape in ((1, 8), other)]
    outputs = builder.operator("ADD", taken, [Tensor("float32", result)], "AddOptions")
    Path("add.tflite").write_bytes(write_graph(builder.graph(outputs)))
    code, text = estimate("add.tflite --timing stm32l4r5")
    assert (code, said in text) == (expected, True)


def embedding(stored):
    """Its ids start at 1, so neither random ones nor zeros are in range."""
    builder, ids, rows = Builder(), Tensor("int32", (9,)), Tensor("float32", (9, 4))
    taken = [builder.input(ids), builder.constant(np.array([-1], np.int32))]
    indices = builder.operator("ADD", taken, [ids], "AddOptions")
    taken = [builder.constant(np.ones((2, 4), np.float32)), *indices]
    found = builder.operator("GATHER", taken, [rows], "GatherOptions")
    sums = builder.operator("ADD", [*found, *found], [Tensor("float32", stored)], "AddOptions")
    return write_graph(builder.graph(sums))


@pytest.mark.parametrize(
    ("stored", "expected", "said"),
    [((9, 4), 0, "fits stm32l4r5"), ((1, 4), 1, "is stored as [1, 4], and is [9, 4]")],
)
def test_a_model_that_no_trial_input_suits_is_judged_by_its_shapes(
    estimate, stored, expected, said
):
    Path("embedding.tflite").write_bytes(embedding(stored))
    code, text = estimate("embedding.tflite --timing stm32l4r5")
    assert (code, said in text) == (expected, True)


def test_a_root_that_is_negative_for_every_trial_input_is_no_fault_of_the_model(estimate):
    builder, tensor = Builder(), Tensor("int8", (1, 64), Quantization((0.1,), (3,)))
    outputs = builder.operator("RSQRT", [builder.input(tensor)], [tensor])
    Path("root.tflite").write_bytes(write_graph(builder.graph(outputs)))
    assert estimate("root.tflite --timing stm32l4r5")[0] == 0


@pytest.mark.parametrize(
    ("op", "options", "constants"),
    [
        ("GATHER", "GatherOptions", [np.int32([0, 4])]),
        ("SLICE", "SliceOptions", [np.int32([3]), np.int32([2])]),
        ("FLOOR_DIV", "FloorDivOptions", [np.float32([0])]),
    ],
)
def test_a_constant_that_no_input_suits_is_a_fault_of_the_model(estimate, op, options, constants):
    builder = Builder()
    taken = [builder.input(Tensor("float32", (4,))), *map(builder.constant, constants)]
    result = Tensor("float32", (4 if op == "FLOOR_DIV" else 2,))
    outputs = builder.operator(op, taken, [result], options)
    Path("bad.tflite").write_bytes(write_graph(builder.graph(outputs)))
    code, text = estimate("bad.tflite --timing stm32l4r5")
    assert (code, "bad is not a valid model" in text) == (2, True)


def test_a_random_index_that_is_out_of_range_is_no_fault_of_the_model(estimate: Command) -> None:
    builder = Builder()
    taken = [builder.constant(np.ones((1, 4), np.float32)), builder.input(Tensor("int32", (9,)))]
    outputs = builder.operator("GATHER", taken, [Tensor("float32", (9, 4))], "GatherOptions")
    Path("gather.tflite").write_bytes(write_graph(builder.graph(outputs)))
    assert estimate("gather.tflite --timing stm32l4r5")[0] == 0


def test_a_table_from_silicon_serves_one_chip(estimate: Command) -> None:
    table = json.loads((ROOT / "boards" / "costs" / "cortex-m4.json").read_text("utf-8"))
    Path("own.json").write_text(json.dumps(table | {"core": "", "measured_on": "bench"}), "utf-8")
    assert estimate("mean --costs own.json --timing nrf52840")[0] == 0
    for chips in ("", "--timing nrf52840 --timing rp2350"):
        code, text = estimate(f"mean --costs own.json {chips}")
        assert code == 2
        assert "holds for no other chip" in text


def test_it_replaces_its_own_files_and_no_other(estimate: Command) -> None:
    for _ in range(2):
        assert estimate("mean --timing rp2040 --out out")[0] == 0
    Path("out/estimate.json").write_text('{"mine": 1}', "utf-8")
    assert estimate("mean --timing rp2040 --out out")[0] == 2
    assert written() == {"mine": 1}


def test_a_model_s_name_stays_text_on_the_page(estimate: Command) -> None:
    shutil.copy(MODELS / "mean.tflite", "a&b.tflite")
    assert estimate("a&b.tflite --timing rp2040 --out out")[0] == 0
    page = Path("out/estimate.html").read_text("utf-8")
    assert "a&amp;b fits rp2040" in page
    assert "a&b" not in page


def test_vela_gives_an_npu_s_figures_and_the_layers_left_to_the_cpu(estimate: Command) -> None:
    if not importlib.util.find_spec("ethosu"):
        lacking("ethos-u-vela is not installed")
    code, text = estimate("float_island --timing ethos-u55-128 --out out")
    (npu,) = written()["npus"]
    assert code == 0
    assert npu["ms"] == pytest.approx(1000 * npu["cycles"] / 500e6)
    assert npu["sram_bytes"] >= 24 * 24 * 8
    assert "1 DEPTHWISE_CONV_2D (mix) on the CPU: Operation has tensor with unsupported" in text
    assert "CONV_2D" not in [layer["op"] for layer in npu["cpu_layers"]]
