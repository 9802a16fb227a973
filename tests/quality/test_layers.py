"""The pairs in `spoilt/` were trained briefly on the synthetic data beside them, and converted.

One layer of each was spoilt: an outlier by multiplying one channel by 120 and dividing the next
layer's weights by it, and the others by narrowing or widening one calibrated range.
"""

from dataclasses import replace

import numpy as np
import pytest

from harness.cases.model import model_case
from harness.cases.readers.modelfile import read_model
from harness.model.writer import write_graph
from harness.quality.layers import layer_losses
from tests.sign_off.files import DIGITS, FILES, on_litert, public_data

SPOILT = FILES / "spoilt"


def pair(name, original=None):
    against = original or SPOILT / f"{name}_float.tflite"
    data = [f"{SPOILT / name}.npz:x"]
    return model_case(SPOILT / f"{name}_int8.tflite", inputs=data, against=against)


@pytest.mark.parametrize(
    ("name", "layer", "cause"),
    [
        ("separable", 0, "its output has one channel, 1,"),
        ("dense", 1, "its output uses 6 of 256 levels"),
        ("residual", 2, "its output clips on"),
        ("torch", 3, "its output has one channel,"),
        ("conv1d", 5, "its output has one channel, 4,"),
    ],
)
def test_the_spoilt_layer_is_named_with_its_cause(name, layer, cause):
    losses = layer_losses(pair(name))
    assert (losses.worst_layer, losses.notes) == (layer, ())
    assert losses.cause.startswith(cause)


def test_the_outlier_and_the_noise_are_those_that_litert_shows():
    images = np.load(public_data("digits_test.npz"))["x"][:64, np.newaxis]
    quantized, original = (DIGITS / f"digits_{kind}.tflite" for kind in ("int8", "float"))
    case = model_case(quantized, inputs=[images], against=original)
    losses = layer_losses(case)
    right = on_litert(original, images, 11)
    noisy = on_litert(quantized, [sample.inputs[0] for sample in case.samples], 11)
    snr_db = 10 * np.log10((right**2).sum() / ((right - noisy) ** 2).sum())
    peaks = right.reshape(-1, 16).max(0)
    ratio = peaks.max() / np.sort(peaks)[-2]
    assert (losses.worst_layer, losses.layers[1].snr_db) == (1, pytest.approx(snr_db, abs=0.05))
    assert f"one channel, {peaks.argmax()}, that reaches {ratio:.0f} times" in losses.cause
    assert 100 < ratio < 200


def test_random_data_and_a_few_samples_show_no_cause():
    model, original = (SPOILT / f"dense_{kind}.tflite" for kind in ("int8", "float"))
    for data in ({"samples": 32}, {"inputs": [np.load(SPOILT / "dense.npz")["x"][:3]]}):
        losses = layer_losses(model_case(model, against=original, **data))
        assert losses.worst_layer is not None and not losses.cause


def test_layers_are_paired_without_their_names():
    _, graph = read_model(SPOILT / "residual_float.tflite")
    main = replace(graph.main, tensors=tuple(replace(t, name="") for t in graph.main.tensors))
    nameless = write_graph(replace(graph, subgraphs=(main,), signature=None))
    assert layer_losses(pair("residual", nameless)) == layer_losses(pair("residual"))


def test_weights_that_share_a_scale_with_an_outlier_are_blamed():
    _, graph = read_model(SPOILT / "dense_float.tflite")
    tensors, index = list(graph.main.tensors), graph.main.operators[2].inputs[1]
    weights = tensors[index].data.copy()
    weights[3] = -400  # Its inputs are positive, so the RELU keeps this channel at 0.
    tensors[index] = replace(tensors[index], data=weights)
    original = replace(graph, subgraphs=(replace(graph.main, tensors=tuple(tensors)),))
    _, graph = read_model(SPOILT / "dense_int8.tflite")
    tensors, index = list(graph.main.tensors), graph.main.operators[2].inputs[1]
    scale = replace(tensors[index].quantization, scales=(400 / 127,), zero_points=(0,))
    stored = np.rint(weights / scale.scale).astype(np.int8)
    tensors[index] = replace(tensors[index], data=stored, quantization=scale)
    model = write_graph(replace(graph, subgraphs=(replace(graph.main, tensors=tuple(tensors)),)))
    data = [f"{SPOILT}/dense.npz:x"]
    losses = layer_losses(model_case(model, inputs=data, against=write_graph(original)))
    assert losses.worst_layer == 2
    assert losses.cause.startswith("its weights have one channel, 3,")


def test_another_model_than_the_original_is_pointed_out():
    case = model_case(FILES / "digits_int8.tflite", against=DIGITS / "digits_float.tflite")
    assert "other weights in layer 1" in layer_losses(case).notes[0]
