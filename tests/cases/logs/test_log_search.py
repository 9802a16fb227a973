"""Each log is printed by upstream TFLM, driven by an application with one mistake."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

from harness.backends.device import Job
from harness.cases.logs.search import LogSearch
from harness.cases.model import model_case
from harness.cases.readers.modelfile import read_model
from harness.cases.trace import Arithmetic
from harness.core.errors import InputError
from tests.advice import ADVICE
from tests.judging import check
from tests.support import need_tool, shared_model

STRIPES = ADVICE / "stripes.tflite"
PIXELS = np.load(ADVICE / "pixels.npy")[:12]
STEP = read_model(STRIPES)[1].inputs[0].quantization.scale
REAL = PIXELS / 255


def int8(values):
    return np.rint(values).clip(-128, 127).astype(np.int8)


STORED = int8(REAL / STEP - 128)


def printed(upstream, inputs, model=STRIPES):
    data, graph = read_model(model)
    samples = [(np.ascontiguousarray(each).reshape(graph.inputs[0].shape),) for each in inputs]
    return np.array(
        [run.outputs[0] for run in upstream.execute(Job(data, graph, samples)).invocations]
    )


def explained(log, inputs=PIXELS, model=STRIPES, scale=(1 / 255,)):
    try:
        case = model_case(model, inputs=[inputs], input_scale=scale, expect=[log])
    except InputError as error:
        return error.hint
    return LogSearch(case, Arithmetic()).mistake()


@pytest.mark.parametrize(
    ("fed", "cause"),
    [
        (PIXELS.astype(np.int8), "copied pixel bytes into int8, without the zero point\n"),
        (int8(REAL / STEP), "quantized to int8 without the zero point"),
        ((REAL / STEP).astype(int).astype(np.int8), "quantized to int8 without the zero point"),
        (int8(REAL - 128), "quantized to int8 without the scale"),
        (STORED ^ np.int8(-128), "wrote unsigned bytes into int8"),
        (int8(PIXELS.astype(np.int8) / 255 / STEP - 128), "read pixel bytes as signed"),
        (STORED[..., ::-1], "as BGR for RGB"),
        (STORED.transpose(0, 3, 1, 2), "source[(c * 8 + y) * 8 + x]"),
        (STORED.transpose(0, 2, 1, 3), "source[(x * 8 + y) * 3 + c]"),
    ],
)
def test_a_mistake_in_the_input_is_named(upstream, fed, cause):
    assert cause in explained(printed(upstream, fed))


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda q: q.astype(np.uint8), "read int8 as uint8"),
        (lambda q: (q.astype(np.uint8) + 128.0) / 256, "read int8 as uint8"),
        (lambda q: np.round(q / 256, 6), "dequantized without the zero point"),
        (lambda q: q + 128.0, "left the scale out"),
        (lambda q: q.astype(float), "not dequantized"),
    ],
)
def test_a_mistake_in_the_output_is_named(upstream, read, cause):
    found = explained(read(printed(upstream, STORED)))
    assert cause in found
    assert "float y = (output->data.int8[i] + 128) * 0.00390625" in found


def test_a_mistake_on_each_side_is_named(upstream):
    found = explained(printed(upstream, STORED[..., ::-1]).astype(np.uint8))
    assert "BGR" in found
    assert "as uint8" in found


def test_a_log_with_too_few_digits_is_called_that(upstream):
    log = np.round((printed(upstream, STORED[..., ::-1]) + 128.0) / 256, 2)
    assert "too few digits" in explained(log, PIXELS[..., ::-1])


def test_a_float_model_that_got_unscaled_data_is_told_so(upstream):
    model, data = shared_model("sine_float.tflite"), np.float32([[3], [14], [25], [47]])
    log = np.round(printed(upstream, data, model), 4)
    found = explained(log, data, model, scale=[0.1])
    assert "did not scale the data as in training" in found
    assert "input->data.f[i] = x[i] * 0.10000000f;" in found


def test_the_line_of_c_fills_the_input_rightly(tmp_path):
    line = explained(np.loadtxt(ADVICE / "log_no_zero_point.csv", int, delimiter=",")[:12])
    (tmp_path / "main.c").write_text(f"""
        #include <math.h>
        #include <stdint.h>
        #include <stdio.h>
        uint8_t pixel[{PIXELS.size}];
        struct {{ struct {{ int8_t int8[sizeof pixel]; }} data; }} input[1];
        int main(void) {{
          for (size_t i = 0, n = fread(pixel, 1, sizeof pixel, stdin); i < n; i++)
            {line.partition("Write: ")[2]}
          fwrite(input, 1, sizeof pixel, stdout);
        }}""")
    subprocess.run([need_tool("gcc"), "main.c", "-lm"], cwd=tmp_path, check=True)
    done = subprocess.run(tmp_path / "a.out", input=PIXELS.tobytes(), capture_output=True)
    assert done.stdout == STORED.tobytes()


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_log_from_another_model_gets_no_cause(upstream, tmp_path, count):
    data, graph = read_model(STRIPES)
    weights = next(node.inputs[1].data for node in graph.nodes if node.operator.name == "CONV_2D")
    random = np.random.default_rng(count)
    for _ in range(6):
        other = data.replace(weights.tobytes(), random.permutation(weights.ravel()).tobytes())
        assert explained(printed(upstream, STORED[:count], other), PIXELS[:count]) == ""


def test_a_saturated_log_that_many_mistakes_give_gets_no_cause():
    assert explained(np.int8([[127, -128, -128]] * 2), PIXELS[2:4]) == ""


def test_one_wrong_value_leaves_a_log_without_a_cause(upstream):
    log = printed(upstream, PIXELS.astype(np.int8))
    log[-1, 0] ^= 1
    assert explained(log) == ""


@pytest.mark.parametrize(
    ("inputs", "log", "words"),
    [
        ("pixels.npy", "log_no_zero_point.csv", "pixel bytes into int8, without the zero point"),
        ("same_five_times.npy", "log_input_overwritten.csv", "not written again, and Invoke over"),
        ("pixels.npy", "keras_outputs.npy", "the board is one step from them"),
    ],
)
def test_a_failed_case_gives_the_cause(upstream, inputs, log, words):
    scale = [1 / 255] * (inputs == "pixels.npy")
    case = model_case(STRIPES, inputs=[ADVICE / inputs], input_scale=scale, expect=[ADVICE / log])
    result = check(upstream, "host", case)
    assert result.status == "failed"
    assert words in result.detail
    if "keras" in log:
        assert "--atol 1." in result.detail
        assert check(upstream, "host", replace(case, atol=1)).passed


def test_a_log_that_never_changes_is_told_so(upstream):
    case = model_case(STRIPES, inputs=[STORED])
    (first, *_) = upstream.execute(
        Job(case.model, case.graph, (case.samples[0].inputs,))
    ).invocations
    log = np.repeat(first.outputs[0], len(STORED), axis=0)
    detail = check(upstream, "host", model_case(STRIPES, inputs=[STORED], expect=[log])).detail
    assert "the same outputs for inputs that the model tells apart" in detail


def test_a_log_that_varies_on_one_input_is_told_so_without_a_cause(upstream):
    log = np.loadtxt(ADVICE / "log_input_overwritten.csv", np.int8, delimiter=",")[::-1]
    case = model_case(STRIPES, inputs=[ADVICE / "same_five_times.npy"], expect=[log])
    detail = check(upstream, "host", case).detail
    assert "different outputs for the same inputs" in detail
    assert "not written again" not in detail
