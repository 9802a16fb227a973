"""The keys of a model case, as people type them."""

import numpy as np
import pytest

from harness.cases.load import load_cases
from harness.core.errors import InputError
from tests.cases.models import MODEL, save


@pytest.fixture
def case_with(tmp_path):
    save(tmp_path / "m.tflite", MODEL)
    save(tmp_path / "x.npy", np.full(6, 200, np.uint8))

    def build(keys):
        path = save(tmp_path / "v.yaml", f"cases:\n- model: m.tflite\n  {keys}")
        return load_cases([path])[0].build()

    return build


@pytest.mark.parametrize("text", ["2.5", "2.5ms", "2.5 MS", "0.0025 s", "2_500 us", "25e2 µs"])
def test_a_time_may_have_its_unit(case_with, text):
    assert case_with(f"max_ms: {text}").max_ms == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("max_ms: 1,000", "is not a time"),
        ("max_ms: 1.2.3", "is not a time"),
        ("max_ms: 0 ms", "greater than 0"),
        ("min_accuracy: 101%", "over 100%"),
        ("max_missed: 200%", "over 100%"),
        ("atol: true", "should be a number"),
        ("atol: .inf", "finite"),
        ("known: {tflm: {reason: rounding, max_error: true}}", "should be a number"),
        ("feedback: [0, 0]", "state_out: state_in"),
        ("feedback: {0: [0]}", "state_out: state_in"),
        ("feedback: {input0: output0}", "the output first"),
        ("known: {reason: rounding, max_error: 1}", "names no engine or board"),
        ("inputs: x.npy\n  input_scale: 255", "--input-scale 1/255"),
    ],
)
def test_a_mistyped_value_is_refused_with_its_right_form(case_with, keys, words):
    with pytest.raises(InputError, match=words):
        case_with(keys)
