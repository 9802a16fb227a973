"""The verdicts on models as the converter writes them, some of which TFLM itself gets wrong."""

from dataclasses import replace

import numpy as np
import pytest

from harness.backends.device import Job
from harness.boards.board import find_board
from harness.cases.model import model_case
from harness.checks.options import CheckOptions
from harness.model.builder import Builder
from harness.model.graph import Tensor
from harness.model.reader import read_graph
from harness.model.writer import write_graph
from harness.reference import interpreter, registry
from tests.checks.meddler import Meddler
from tests.converter import converted, recorded
from tests.judging import check

LENIENT = CheckOptions(strict=False)
"""It keeps what cannot run apart from what goes wrong."""
NOT_REAL = "a stored shape is not the real one"
VERDICTS = {
    "cnn_int8": ("passed",),
    "cnn_uint8_io": ("passed",),
    "cnn_16x8": ("passed",),
    "attention_int8": ("passed",),
    "lstm_fused": ("passed",),
    "mean_int8": ("passed",),
    "three_heads": ("passed",),
    "dilated_conv1d": ("failed", NOT_REAL, "tensor 13", "[1, 9, 3], and is [2, 9, 3]", "freeze"),
    "dilated_conv2d_int8": ("failed", NOT_REAL, "[1, 7, 7, 2], and is [4, 7, 7, 2]", "batch_size"),
    "space_to_batch": ("failed", NOT_REAL, "SPACE_TO_BATCH_ND"),
    "lstm_while": ("failed", "shapes change inside the loop", "unroll=True"),
    "lstm_while_long": ("failed", "shapes change inside the loop"),
    "dense_on_sequence": ("unsupported", "REDUCE_PROD", "fixed batch", "freeze"),
    "cnn_float16": ("unsupported", "float16"),
    "runtime_slice": ("unsupported", "input 1 'n'", "mask"),
    "lstm_flex": ("unsupported", "fix the batch"),
}


@pytest.mark.parametrize("name", VERDICTS)
def test_a_converted_model_gets_its_verdict_on_the_host(upstream, name):
    status, *words = VERDICTS[name]
    result = check(upstream, "host", model_case(converted(name)), LENIENT)
    assert result.status == status, result.detail
    assert [each for each in words if each not in result.detail] == []
    assert result.expected_from == ("numpy" if status == "passed" else None)


@pytest.mark.parametrize("name", [n for n, (status, *_) in VERDICTS.items() if status != "passed"])
def test_the_builtin_engine_gives_the_same_verdict(m4, name):
    status, *words = VERDICTS[name]
    result = check(m4, "m4", model_case(converted(name)), LENIENT)
    assert result.status == status
    assert words[0] in result.detail


@pytest.mark.parametrize("model", ["dilated_conv1d", "runtime_slice"])
def test_wrong_stored_shapes_get_no_predicted_figures(m4, model):
    options = CheckOptions(board=find_board("qemu-m4"))
    wrong, right = (model_case(converted(name)) for name in (model, "mean_int8"))
    assert check(m4, "m4", wrong, options).tflm is None
    assert check(m4, "m4", right, options).is_predicted


def test_a_model_of_one_layer_is_not_called_valid_with_a_wrong_stored_shape(m4):
    builder = Builder()
    taken = [builder.input(Tensor("float32", (1, 8))) for _ in range(2)]
    outputs = builder.operator("ADD", taken, [Tensor("float32", (1, 4))], "AddOptions")
    result = check(m4, "m4", model_case(write_graph(builder.graph(outputs))))
    assert result.detail.startswith(NOT_REAL)
    assert "is stored as [1, 4], and is [1, 8]" in result.detail


def test_the_garbage_that_tflm_gives_does_not_pass_as_expected_values(upstream):
    case = model_case(converted("dilated_conv1d"))
    (sample,) = case.samples
    job = Job(case.model, case.graph, (sample.inputs,))
    garbage = replace(sample, expected=upstream.execute(job).invocations[0].outputs)
    assert NOT_REAL in check(upstream, "host", replace(case, samples=(garbage,))).detail


def test_a_wrong_shape_is_found_behind_an_operator_that_the_reference_lacks(upstream, monkeypatch):
    found = registry.computation
    monkeypatch.setattr(interpreter, "computation", lambda n: None if n == "PAD" else found(n))
    result = check(Meddler(upstream), "other", model_case(converted("dilated_conv1d")))
    assert NOT_REAL in result.detail
    assert "freeze" not in result.detail  # It could not work this model out.


def test_outputs_in_the_order_of_keras_fail_and_say_so(upstream):
    expect = [recorded("three_heads", key) for key in ("speed", "angle", "load")]
    case = model_case(
        converted("three_heads"), inputs=[recorded("three_heads", "input0")], expect=expect
    )
    result = check(upstream, "host", case)
    assert result.status == "failed"
    assert "another order" in result.detail


def sliced():
    """The first n of eight values, summed. The converter stores such a slice as [1]."""
    net = Builder()
    x, n = net.input(Tensor("float32", (8,))), net.input(Tensor("int32", (1,), name="n"))
    zero = net.constant(np.zeros(1, np.int32))
    part = Tensor("float32", (1,), signature=(-1,))
    (first,) = net.operator("SLICE", [x, zero, n], [part], "SliceOptions")
    total = net.operator("SUM", [first, zero], [Tensor("float32", ())], "ReducerOptions")
    return write_graph(net.graph(total))


def test_a_shape_that_follows_an_input_fails_where_it_differs_and_warns_elsewhere(upstream):
    def verdict(*lengths):
        inputs = [np.ones((len(lengths), 8), np.float32), np.array(lengths)[:, None]]
        return check(upstream, "host", model_case(sliced(), inputs=inputs))

    wrong, right = verdict(1, 1, 3), verdict(1, 1)
    assert (wrong.status, right.status) == ("failed", "passed")
    assert "input 1 'n'" in wrong.detail
    assert "input 1 'n'" in right.warnings[0]


@pytest.mark.parametrize("seed", range(8))
def test_no_random_input_passes_such_a_model_by_luck(upstream, seed):
    assert check(upstream, "host", model_case(sliced(), seed=seed)).status == "failed"


def test_an_axis_of_length_1_that_the_file_leaves_out_is_harmless(upstream):
    net = Builder()
    x = net.input(Tensor("float32", (1, 6)))
    for _ in range(2):
        (x,) = net.operator("NEG", [x], [Tensor("float32", (6,))], "NegOptions")
    assert check(upstream, "host", model_case(write_graph(net.graph([x])))).status == "passed"


def test_an_open_input_that_is_too_small_as_stored_is_named(upstream):
    graph = read_graph(converted("cnn_int8").read_bytes())
    image = replace(graph.inputs[0], shape=(1, 1, 1, 1), signature=(-1, -1, -1, 1))
    main = replace(graph.main, tensors=(image, *graph.main.tensors[1:]))
    result = check(upstream, "host", model_case(write_graph(replace(graph, subgraphs=(main,)))))
    assert result.status == "failed"
    assert "open shape [-1, -1, -1, 1]" in result.detail
