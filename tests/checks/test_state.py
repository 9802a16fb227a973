"""State between invokes: in the model, or handed from an output to an input."""

import json
from dataclasses import replace

import numpy as np
import pytest

import harness
from harness.backends.device import Execution
from harness.cases.export import write_case
from harness.cases.feedback import feedback_case
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.cases.vectors.operator import operator_case
from harness.core.errors import DeviceError, InputError
from harness.model.builder import Builder
from harness.model.graph import Graph, Operator, Quantization, Signature, Subgraph, Tensor
from harness.model.writer import write_graph
from tests.checks.meddler import Wrapper
from tests.converter import converted
from tests.judging import check
from tests.sign_off.files import FILES
from tests.support import shared_model


class Forgetful(Wrapper):
    """A real engine that is loaded afresh for each invoke."""

    def execute(self, job):
        runs = [self._driver.execute(replace(job, samples=(sample,))) for sample in job.samples]
        return Execution(tuple(run.invocations[0] for run in runs))


@pytest.fixture(scope="module")
def host(upstream):
    with harness.connect("host") as device:
        yield device


def test_an_engine_that_forgets_fails_by_default_at_the_lstm(upstream):
    case = model_case(shared_model("denoise_lstm.tflite"))
    assert check(upstream, "host", case).status == "passed"
    result = check(Forgetful(upstream), "x", case)
    assert result.status == "failed"
    assert "it forgets its state" in result.detail
    assert "first wrong layer: 0, UNIDIRECTIONAL_SEQUENCE_LSTM" in result.detail


def test_state_that_does_not_reach_the_outputs_is_seen_in_the_layers(upstream):
    delay = operator_case("READ_VARIABLE", "x", {"shape": [4]}).graph
    main, shape = delay.main, Tensor("int32", (1,))
    hide = Operator(
        "SHAPE", main.outputs, (len(main.tensors),), {"out_type": "int32"}, "ShapeOptions"
    )
    main = Subgraph((*main.tensors, shape), (*main.operators, hide), main.inputs, hide.outputs)
    case = model_case(write_graph(Graph((main,))))
    assert check(upstream, "host", case).status == "passed"
    result = check(Forgetful(upstream), "x", case)
    assert result.status == "failed"
    assert "not every layer does" in result.detail


def test_the_sequence_leaves_the_count_as_it_was(m4):
    case = model_case(shared_model("wake_word.tflite"))
    with_sequence, without = (
        check(m4, "m4", replace(case, resets_state=not b)) for b in (True, False)
    )
    assert "right over a sequence" in " ".join(with_sequence.notes)
    assert with_sequence.count == without.count > 0


def upstreams_stream(path, inputs):
    from tflite_micro import runtime

    interpreter = runtime.Interpreter.from_bytes(path.read_bytes(), arena_size=1 << 20)
    outputs = []
    for sample in inputs:
        interpreter.set_input(sample, 0)
        interpreter.invoke()
        outputs.append(interpreter.get_output(0).copy())
    return np.stack(outputs)


def test_a_stream_gives_upstreams_outputs(host):
    path = shared_model("wake_word.tflite")
    inputs = np.random.default_rng(0).integers(-128, 128, (60, 1, 3, 40), np.int8)
    wanted = upstreams_stream(path, inputs)
    assert len(np.unique(wanted)) > 1
    np.testing.assert_array_equal(host.stream(path, inputs)[0], wanted, strict=True)
    with harness.connect("qemu-m4") as board:
        np.testing.assert_array_equal(board.stream(path, inputs)[0], wanted, strict=True)


def test_inputs_without_sequence_say_that_the_state_was_reset_and_what_explains_it(upstream):
    path = shared_model("denoise_lstm.tflite")
    inputs = np.random.default_rng(0).integers(-128, -100, (3, 1, 1, 257), np.int8)
    case = model_case(path, inputs=[inputs], expect=[upstreams_stream(path, inputs)])
    result = check(upstream, "host", case)
    assert result.status == "failed"
    assert "reset before each sample" in " ".join(result.notes)
    assert "Add --sequence" in result.detail
    assert check(upstream, "host", replace(case, keep_state=True)).status == "passed"


def test_a_model_that_tflm_gets_wrong_gives_no_outputs(host):
    with pytest.raises(DeviceError, match="stored shape"):
        host.run(converted("space_to_batch"), np.zeros((1, 6, 4, 2), np.float32))


def running_sum(dtype="float32", state_in=None, state_out=None):
    """(x, total) to (total + x, total - x)."""
    net = Builder()
    x, total = (net.input(Tensor(dtype, (1, 2), state_in)) for _ in range(2))
    (after,) = net.operator("ADD", [total, x], [Tensor(dtype, (1, 2), state_out)], "AddOptions")
    (y,) = net.operator("SUB", [total, x], [Tensor(dtype, (1, 2), state_in)], "SubOptions")
    names = Signature("serving_default", ("x", "total"), ("next", "y"))
    return write_graph(replace(net.graph([after, y]), signature=names))


X = np.array([[[1, 2]], [[3, 4]], [[5, 6]]], np.float32)
Y = np.array([[[-1, -2]], [[-2, -2]], [[-1, 0]]], np.float32)


@pytest.mark.parametrize("pairs", [{0: 1}, {"next": "total"}, {"output0": "input1"}])
def test_feedback_hands_an_output_to_the_next_invoke(host, pairs):
    totals, y = host.stream(running_sum(), X, feedback=pairs)
    assert (totals.tolist(), y.tolist()) == (np.cumsum(X, axis=0).tolist(), Y.tolist())


def test_the_state_may_start_from_the_first_sample_of_its_own_data(host):
    totals, _ = host.stream(running_sum(), X, np.full_like(X, 10), feedback={0: 1})
    assert totals.tolist() == (10 + np.cumsum(X, axis=0)).tolist()


def test_an_archive_may_hold_the_start_of_the_state_or_not(host, tmp_path):
    for start, more in ((10, {"total": np.full_like(X, 10)}), (0, {})):
        np.savez(tmp_path / "data.npz", x=X, **more)
        totals, _ = host.stream(running_sum(), tmp_path / "data.npz", feedback={0: 1})
        assert totals.tolist() == (start + np.cumsum(X, axis=0)).tolist()


def test_state_is_requantized_where_the_converter_gave_it_two_scales(host):
    model = running_sum("int8", Quantization((1.0,), (3,)), Quantization((0.5,), (-7,)))
    _, y = host.stream(model, (X + 3).astype(np.int8), feedback={0: 1})
    assert (y - 3).tolist() == Y.tolist()


@pytest.mark.parametrize("board", ["upstream", "m4"])
@pytest.mark.parametrize("data", [{}, {"inputs": [X]}, {"inputs": [X], "expect": [Y]}])
def test_a_feedback_case_fails_when_the_state_is_dropped(request, board, data):
    driver, case = request.getfixturevalue(board), feedback_case(running_sum(), {0: 1}, **data)
    assert check(driver, board, case).status == "passed"
    dropped = check(Forgetful(driver), board, case)
    assert dropped.status == "failed"
    assert "forgets its state" in dropped.detail


@pytest.mark.parametrize("sequence", [None, True, False])
def test_feedback_says_so_when_it_overrules_sequence(sequence):
    case = feedback_case(running_sum(), {0: 1}, sequence=sequence)
    assert case.keep_state
    assert any("is not applied" in note for note in case.notes) == (sequence is False)


def test_an_exported_feedback_case_replays(upstream, tmp_path):
    case = feedback_case(running_sum(), {0: 1}, inputs=[X], expect=[Y])
    path = write_case(case, [sample.expected for sample in case.samples], tmp_path)
    again = load_cases([path])[0].build()
    assert again.feedback == case.feedback
    assert check(upstream, "host", again).status == "passed"


@pytest.mark.parametrize(
    ("model", "pairs", "words"),
    [
        (running_sum, {2: 1}, "output '2', which the model does not have"),
        (running_sum, {0: "state"}, r"input 1 \(total\)"),
        (running_sum, {0: 1, 1: 1}, "feeds input 1 twice"),
        (lambda: converted("cnn_int8"), {0: 0}, "one type and size"),
    ],
)
def test_feedback_that_cannot_be_is_bad_input(model, pairs, words):
    with pytest.raises(InputError, match=words):
        feedback_case(model(), pairs)


@pytest.mark.parametrize(("key", "status"), [("", "failed"), (", sequence: false", "passed")])
def test_a_case_in_yaml_has_its_state_checked_by_default(upstream, tmp_path, key, status):
    model = json.dumps(str(FILES / "wake_stream.tflite"))
    (tmp_path / "own.yaml").write_text(f"cases:\n  - {{model: {model}{key}, flat_output: true}}\n")
    case = load_cases([tmp_path / "own.yaml"])[0].build()
    assert check(Forgetful(upstream), "forgetful", case).status == status
