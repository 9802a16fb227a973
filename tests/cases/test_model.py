import numpy as np
import pytest

from harness.cases.feedback import feedback_case
from harness.cases.model import model_case
from harness.core.errors import InputError
from harness.model.graph import Quantization, Tensor
from tests.cases.models import HALVES, MODEL, model_of, save
from tests.support import shared_model

PAIR = model_of(Tensor("float32", (1, 2), name="left"), Tensor("int32", (), name="right"))
SIX = np.arange(6, dtype=np.int8).reshape(1, 2, 3)


def drawn(model, **options):
    return [sample.inputs[0].tolist() for sample in model_case(model, **options).samples]


def test_random_input_repeats_for_a_seed_and_differs_between_samples():
    first, second = drawn(MODEL, samples=2)
    assert first != second
    assert drawn(MODEL) == [first] != drawn(MODEL, seed=1)


@pytest.mark.parametrize(
    ("dtype", "quantization", "low", "high"),
    [("int8", HALVES, -128, 127), ("uint8", HALVES, 0, 255), ("int32", None, 0, 3)],
)
def test_random_input_suits_its_type(dtype, quantization, low, high):
    [values] = drawn(model_of(Tensor(dtype, (5000,), quantization)))
    assert (min(values), max(values)) == (low, high)


def test_arrays_and_lists_stand_in_for_files():
    case = model_case(PAIR, inputs=[[[1.5, 2], [3, 4]], [7, 8]])
    assert [[a.tolist() for a in s.inputs] for s in case.samples] == [
        [[[1.5, 2]], 7],
        [[[3, 4]], 8],
    ]
    assert isinstance(case.samples[0].inputs[1], np.ndarray)
    assert drawn(MODEL, inputs=SIX) == [SIX.tolist()]


@pytest.mark.parametrize("names", [("left", "right"), ("arr_0", "arr_1")])
def test_one_archive_may_hold_every_input(tmp_path, names):
    np.savez(tmp_path / "in.npz", **{names[1]: 7, names[0]: [1.0, 2.0]})
    [sample] = model_case(PAIR, inputs=[tmp_path / "in.npz"]).samples
    assert [array.tolist() for array in sample.inputs] == [[[1, 2]], 7]


def test_quantizing_inputs_or_expected_outputs_is_noted():
    case = model_case(MODEL, inputs=[SIX * 1.0], expect=[SIX * 2.0])
    assert case.samples[0].expected[0].ravel().tolist() == [10, 14, 18, 22, 26, 30]
    assert [note.split(" with")[0] for note in case.notes] == [
        "input 0: float data was quantized to int8",
        "input 0: no value clips",
        "output 0: float data was quantized to int8",
    ]


def test_the_bytes_of_a_file_go_on_unchanged(tmp_path):
    case = model_case(save(tmp_path / "kws.v2.tflite", MODEL + b"trailer"))
    assert (case.name, case.model, case.notes) == ("kws.v2", MODEL + b"trailer", ())


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (MODEL, {"inputs": [SIX, SIX]}, r"2 given for the model's 1 input\(s\): int8\[1,2,3\]"),
        (PAIR, {"inputs": [[1, 2], [3, 4]]}, "input 1 has 2 samples, and input 0 has 1"),
        (MODEL, {"inputs": [[SIX, SIX]], "expect": [SIX]}, "1 samples, and the inputs have 2"),
        (MODEL, {"inputs": [SIX], "expect": [[1, 2]]}, r"\(2 values\), and output 0.* holds 6"),
        (MODEL, {"expect": [SIX]}, "not the inputs"),
        (MODEL, {"inputs": [SIX], "samples": 5}, "5 random samples"),
        (MODEL, {"samples": 0}, "test nothing"),
        (MODEL, {"inputs": [[[1], [2, 3]]]}, "rows differ in length"),
        (MODEL, {"inputs": [["a"] * 6]}, "plain numbers"),
        (model_of(Tensor("string", (1,))), {}, "has the type string"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_that_does_not_add_up_is_refused(model, options, words):
    with pytest.raises(InputError, match=words):
        model_case(model, **options)


def test_upstream_s_own_csv_files_are_read_value_for_value():
    models = sorted(shared_model("layers").glob("*.tflite"))
    assert models
    for model in models:
        inputs = sorted(model.parent.glob(f"{model.stem}_input*.csv"))
        expect = sorted(model.parent.glob(f"{model.stem}_golden*.csv"))
        case = model_case(model, inputs=inputs, expect=expect)
        [sample] = case.samples
        for path, array in zip(inputs + expect, sample.inputs + sample.expected, strict=True):
            assert array.ravel().tolist() == np.loadtxt(path, int, delimiter=",").ravel().tolist()
        assert case.notes == ()


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_wide_state_with_two_scales_cannot_be_fed_back(dtype):
    model = model_of(Tensor(dtype, (2,), HALVES), Tensor(dtype, (2,), Quantization((1.0,), (0,))))
    with pytest.raises(InputError, match="leads output 0"):
        feedback_case(model, {0: 1})
