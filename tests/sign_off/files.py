"""The models and data of the sign-off tests, and figures that are worked out without our code."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.support import ROOT, lacking

FILES = ROOT / "tests" / "sign_off" / "data"
DIGITS = ROOT / "examples" / "digits"  # FILES' digits models, but with an outlier channel


def public_data(name):
    """Data sets of others stay outside the repository."""
    path = ROOT.parent / "shared" / "cases" / "sign-off" / name
    return path if path.exists() else lacking(f"{name} is absent from ../shared/cases/sign-off")


def wake_stream(frames, every, seed=0):
    """Unit noise, in which a word adds 1 for 14 frames; and the first frame of each word."""
    features = np.random.default_rng(seed).standard_normal((frames, 16), np.float32)
    starts = np.arange(every // 2, frames - 30, every)
    for start in starts:
        features[start : start + 14] += 1
    return features, starts


def on_litert(model, samples, index=None):
    """The real values of one tensor, by default the output, after each invoke of one loading."""
    interpreter = Interpreter(
        str(model),
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    (given,) = interpreter.get_input_details()
    index = interpreter.get_output_details()[0]["index"] if index is None else index
    scale, zero = interpreter.get_tensor_details()[index]["quantization"]
    made = []
    for sample in samples:
        interpreter.set_tensor(given["index"], sample.reshape(given["shape"]))
        interpreter.invoke()
        made.append((interpreter.get_tensor(index).astype(float) - zero) * (scale or 1))
    return np.array(made)


def on_tflm(model, samples):
    """The real outputs that TFLM's own Python package gives for real inputs, on one loading."""
    interpreter = pytest.importorskip("tflite_micro").runtime.Interpreter.from_file(str(model))
    given, made = interpreter.get_input_details(0), interpreter.get_output_details(0)
    (step, zero), (scale, offset) = (
        (each["scales"][0], each["zero_points"][0])
        for each in (given["quantization_parameters"], made["quantization_parameters"])
    )
    outputs = []
    for sample in np.clip(np.rint(samples / step) + zero, -128, 127).astype(np.int8):
        interpreter.set_input(sample.reshape(given["shape"]), 0)
        interpreter.invoke()
        outputs.append(interpreter.get_output(0).ravel())
    return (np.array(outputs, float) - offset) * float(scale)


def counted(scores, frames, threshold):
    """Misses and false accepts by their definition, frame by frame."""
    high = [False, *(score >= threshold for score in scores)]
    hits = [n for n in range(len(scores)) if high[n + 1] and not high[n]]
    missed = sum(not any(a <= n <= b for n in hits) for a, b in frames)
    return missed, sum(not any(a <= n <= b for a, b in frames) for n in hits)
