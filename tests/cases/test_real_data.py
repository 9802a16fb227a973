"""Input as the firmware treats it, from files as people have them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.cases.readers.events import read_events
from harness.cases.readers.labelfile import read_labels
from harness.core.errors import InputError
from harness.model.graph import Quantization, Tensor
from tests.cases.models import HALVES, model_of, read, save
from tests.sign_off.files import FILES, public_data

PIXELS = FILES / "pixels.npy"
TWENTY = model_of(Tensor("int8", (1, 20), HALVES))
"""It spans -69 to 58.5."""


def inputs_of(case):
    return np.array([sample.inputs[0].ravel() for sample in case.samples])


def from_yaml(folder, keys):
    return load_cases([save(folder / "v.yaml", f"cases: [{{{keys}}}]")])[0].build()


def test_real_values_saturate_up_to_a_tenth_and_the_share_is_given():
    values = np.array([-500.0, 70.0, *range(18)])
    case = model_case(TWENTY, inputs=[values])
    assert inputs_of(case)[0, :4].tolist() == [-128, 127, 10, 12]
    assert "input 0: 2 of 20 values (10%) clip to its range of -69 to 58.5" in case.notes
    values[2] = 60
    with pytest.raises(InputError, match=r"3 of 20 values \(15%\) clip"):
        model_case(TWENTY, inputs=[values])


def test_the_last_step_of_a_range_is_no_reason_to_refuse():
    model = model_of(Tensor("int8", (4,), Quantization((1 / 256,), (-128,))))
    assert inputs_of(model_case(model, inputs=[np.ones(4)])).tolist() == [[127] * 4]


def test_expected_values_do_not_saturate():
    with pytest.raises(InputError, match=r"70\.0 is out of range"):
        model_case(TWENTY, inputs=[np.zeros(20)], expect=[np.array([70.0, *range(19)])])


def test_a_test_set_with_one_value_out_of_range_runs():
    path = public_data("diabetes_test.npz")
    case = model_case(FILES / "reg_int8.tflite", inputs=[f"{path}:x"], targets=path)
    stored = np.rint(np.load(path)["x"] / 0.027064716443419456) - 27
    assert inputs_of(case).tolist() == np.clip(stored, -128, 127).tolist()
    (use,) = case.input_use
    assert (use.values, use.clipped) == (1420, ((stored < -128) | (stored > 127)).sum())
    assert [sample.target.item() for sample in case.samples] == np.load(path)["y"].tolist()


@pytest.mark.parametrize("model", ["stripes_float_io", "stripes"])
def test_pixels_that_are_255_times_too_large_are_refused_with_their_scale(model):
    with pytest.raises(InputError, match=r"(?s)\(99\.\d+%\) clip.*\n--input-scale 1/255 would fit"):
        model_case(FILES / f"{model}.tflite", inputs=[PIXELS], input_scale=[1])
    case = model_case(FILES / f"{model}.tflite", inputs=[PIXELS], input_scale=[1 / 255])
    assert not any("levels" in note for note in case.notes)


def test_random_input_of_a_float_model_stays_in_the_range_that_it_quantizes():
    drawn = inputs_of(model_case(FILES / "stripes_float_io.tflite", samples=4))
    assert 0 <= drawn.min() < 0.05 < 0.95 < drawn.max() < 1


def test_few_levels_are_pointed_out():
    case = model_case(
        FILES / "stripes_miscalibrated.tflite", inputs=[PIXELS], input_scale=[1 / 255]
    )
    assert any("the data use 2 of 256 levels" in note for note in case.notes)


def test_a_model_with_two_signatures_says_which_one_runs():
    (note,) = model_case(FILES / "two_signatures.tflite").notes
    assert "the signature 'decode', and cannot run 'encode'" in note


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n\n", "\n,\n"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
    ],
)
def test_rows_make_windows_with_or_without_blank_lines(tmp_path, change):
    path = save(tmp_path / "w.csv", change((FILES / "windows.csv").read_text()))
    rows = np.loadtxt(FILES / "windows.csv", np.float32, delimiter=",", skiprows=1)
    assert read(path, "float32", (1, 16))[0].tolist() == rows.reshape(3, 1, 16).tolist()


def test_a_capture_gives_a_quantized_model_its_windows():
    case = model_case(FILES / "window_16.tflite", inputs=[FILES / "windows.csv"])
    assert inputs_of(case).shape == (3, 16)
    assert inputs_of(case)[1, 0] == round(-0.488 / 3.045440280402545e-05)


@pytest.mark.parametrize(
    ("text", "shape", "words"),
    [
        ("1 2\n3 4\n5 6\n\n7 8\n", (4,), "lines 1 to 3 have 3 rows"),
        ("1 2\n3 4\n5 6\n7 8\n9 1\n", (4,), "lines 1 to 5 have 5 rows"),
        ("1 2\n" * 6, (2, 3), "12 values"),
        ("1,5\n2,5\n3,5\n4,5\n", (4,), "ambiguous"),
    ],
)
def test_windows_that_are_not_whole_are_refused(tmp_path, text, shape, words):
    with pytest.raises(InputError, match=words):
        read(save(tmp_path / "w.csv", text), "float32", shape)


@pytest.mark.parametrize(
    ("shape", "real"),
    [((1, 4), [11, 0, 31, 1]), ((1, 2, 2), [11, 0, 31, 1]), ((2, 1, 3), [11, 21, 31, 1, 1.5, 2])],
)
def test_each_column_or_channel_takes_its_own_scale_and_offset(tmp_path, shape, real):
    save(tmp_path / "m.tflite", model_of(Tensor("float32", shape)))
    save(tmp_path / "x.npy", np.arange(1, len(real) + 1))
    keys = "model: m.tflite, inputs: x.npy, input_scale: [10, 1/2], input_offset: [1, -1]"
    assert inputs_of(from_yaml(tmp_path, keys)).tolist() == [real]


def test_scales_for_another_number_of_columns_are_refused():
    for scales, words in (([1] * 4, "4 scales or offsets are given for 2"), ([1] * 3, "3 scales")):
        with pytest.raises(InputError, match=words):
            model_case(
                FILES / "window_16.tflite", inputs=[FILES / "windows.csv"], input_scale=scales
            )


def test_an_image_as_a_c_array_is_one_sample():
    case = model_case(FILES / "stripes.tflite", inputs=[FILES / "image.h"], input_scale=[1 / 255])
    pixels = (FILES / "image.h").read_text().partition("{")[2].partition("}")[0].split(",")
    stored = np.rint(np.array(pixels, float) / 255 / 0.0038908112328499556) - 128
    assert inputs_of(case).tolist() == [stored.tolist()]


@pytest.mark.parametrize(
    ("source", "dtype", "values"),
    [
        ("const int8_t x[] = {0xff, 0x80, 010, 7u,};", "int8", [-1, -128, 8, 7]),
        ("float x[2][2] = {{1.f, -.5e1f}, /* 9, */ {3, 4}}; // {1}", "float32", [1, -5, 3, 4]),
        (
            "int dims[] = {2, 2, 1};\nalignas(4) short x[N] PROGMEM = {1,2,3,4};",
            "int16",
            [1, 2, 3, 4],
        ),
    ],
)
def test_a_c_array_has_the_values_that_the_compiler_gives_it(tmp_path, source, dtype, values):
    assert read(save(tmp_path / "x.h", source), dtype, (2,))[0].ravel().tolist() == values


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int x[4] = {1, 2};", r"has 2 values, and is declared as \[4\]"),
        ("int x[] = {1, 2", "truncated"),
        ("int x[] = {1,\nTWO};", "line 2: 'TWO' is not a plain number"),
        ("int a[] = {1, 2}; int b[] = {3, 4};", "FILE.h:a"),
        ("#if A\nint x[] = {1, 2};\n#else\nint x[] = {3, 4};\n#endif", "defined more than once"),
        ("extern const int x[];", "defines no array"),
    ],
)
def test_a_doubtful_c_array_is_refused(tmp_path, source, words):
    with pytest.raises(InputError, match=words):
        read(save(tmp_path / "x.h", source), "int8", (2,))


def test_one_of_several_c_arrays_is_named(tmp_path):
    save(tmp_path / "x.cc", "int a[] = {1, 2}; int b[] = {3, 4};")
    assert read(tmp_path / "x.cc:b", "int8", (2,))[0].tolist() == [[3, 4]]


def test_a_sample_may_be_named_as_a_document_is(tmp_path):
    for name in ("license.npy", "notice.npy"):
        np.save(tmp_path / name, np.load(FILES / "labels-inside/flat/s0.npy"))
    assert len(model_case(FILES / "labels-inside/f3.tflite", inputs=[tmp_path]).samples) == 2


def test_the_labels_of_a_long_stream_are_refused_as_text(tmp_path):
    (tmp_path / "labels.csv").write_text("0\n" * 1_100_000)
    with pytest.raises(InputError, match=r"as \.npy"):
        read_labels(tmp_path / "labels.csv", 1_100_000, 2)


@pytest.mark.parametrize("labels", ["labels.csv", "truth.csv"])
def test_a_folder_may_hold_its_labels_a_readme_and_system_files(tmp_path, labels):
    folder = shutil.copytree(FILES / "labels-inside" / "flat", tmp_path / "flat")
    (folder / "labels.csv").rename(folder / labels)
    for name in ("README.txt", "LICENSE", "Icon\r", "s0.npy:Zone.Identifier"):
        save(folder / name, "words")
    case = model_case(FILES / "labels-inside/f3.tflite", inputs=[folder], labels=folder / labels)
    assert [case.classes[sample.label] for sample in case.samples] == ["cat", "dog", "owl"] * 2
    assert inputs_of(case).tolist() == [
        np.load(folder / f"s{n}.npy").ravel().tolist() for n in range(6)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "start,end\n1.5,2\n3,4.25\n",
        "Recording 1\nword;End (s);Start (s)\nyes;2;1,5\n\nyes;4,25;3\n",
        "1.500000\t2.000000\they there\n3.000000\t4.250000\they there\n",
        "start,end,word\n1.5,2,a;b\n3,4.25,c\td\n",
        ",start,end\n0,1.5,2\n1,3,4.25\n",
    ],
)
def test_events_are_read_by_heading_or_from_the_two_columns_of_numbers(tmp_path, text):
    assert read_events(save(tmp_path / "e.csv", text)).tolist() == [[1.5, 2], [3, 4.25]]


@pytest.mark.parametrize(
    ("events", "keys", "words"),
    [
        ("start,duration\n0.1,0.2", "", "line 1 has"),
        ("start,end\n0.3,0.2", "", "starts at 0.3 s and ends at 0.2 s"),
        ("start,end\n100,200", "", "ends at 0.5 s\nGive the times in seconds"),
        ("start,end\n0:01,0:02", "", "line 2, column 1: '0:01' is not a time"),
        ("start,end", "max_mae: 1", "has no `targets`"),
        ("start,end", "max_missed: 0.5", "2 or 5%"),
    ],
)
def test_a_detection_that_cannot_be_meant_is_refused(tmp_path, events, keys, words):
    save(tmp_path / "e.csv", events)
    save(tmp_path / "x.npy", np.zeros((50, 16)))
    detection = "detection: {events: e.csv, frame_ms: 10, threshold: 0.5}"
    with pytest.raises(InputError, match=words):
        from_yaml(
            tmp_path, f"model: {FILES}/wake_stream.tflite, inputs: x.npy, {detection}, {keys}"
        )


@pytest.mark.parametrize(("limit", "count"), [("1", 1), ("50%", 2), ("49%", 1), ("0", 0)])
def test_a_detection_makes_a_sequence_with_its_events_in_frames(tmp_path, limit, count):
    save(tmp_path / "e.csv", "0.07,0.14\n0.201,0.229\n0.3,0.3\n0.45,9")
    save(tmp_path / "x.npy", np.zeros((50, 16)))
    keys = f"detection: {{events: e.csv, frame_ms: 10, threshold: 0.5}}, max_missed: {limit}"
    case = from_yaml(tmp_path, f"model: {FILES}/wake_stream.tflite, inputs: x.npy, {keys}")
    assert (case.keep_state, case.max_missed) == (True, count)
    assert case.events.frames.tolist() == [[7, 14], [21, 22], [30, 30], [45, 49]]


@pytest.mark.parametrize(
    ("against", "words"), [("digits_int8", "is quantized"), ("two_signatures", "its inputs are")]
)
def test_a_float_original_must_be_float_and_take_the_same_data(against, words):
    with pytest.raises(InputError, match=words):
        model_case(FILES / "digits_int8.tflite", against=FILES / f"{against}.tflite")


@pytest.mark.parametrize(
    "model",
    [
        (Path(__file__).parents[1] / "converter" / "cnn_16x8.tflite").read_bytes(),
        model_of(Tensor("uint8", (1, 2), HALVES)),
    ],
    ids=["16x8", "uint8"],
)
def test_no_quantized_model_passes_for_its_own_float_original(model):
    with pytest.raises(InputError, match="is quantized"):
        model_case(model, against=model)


def test_a_scale_of_zero_does_not_make_a_float_original_quantized():
    model = model_of(Tensor("float32", (2,)), Tensor("int32", (2,), Quantization((0.0,), (0,))))
    assert model_case(model, against=model).against.inputs == (0, 1)
