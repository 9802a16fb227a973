"""The adapter, linked against the real library that TFLM_ROOT and TFLM_LIB name."""

import contextlib
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.backends.device import Job, layer_outputs
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.core.errors import Crashed, MemoryDamaged, NoRoom, Refused, Unsupported
from harness.core.shipped import VECTORS
from harness.model.cut import without_unused_tensors
from harness.model.graph import Graph, Operator, Subgraph, Tensor
from harness.model.writer import write_graph
from harness.reference.interpreter import Interpreter
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe
from harness.toolchain.tflm.plan import plan_tflm
from tests.judging import check
from tests.support import ROOT, need_tool, shared_model, tflm_library

KERNELS = Path(__file__).with_name("tflm_kernels")
CORE = ("depth_to_space", "expand_dims", "resize_bilinear", "space_to_depth", "split_v")
NO_INT16 = "resize-bilinear-no-int16"
VALUES = np.array([-3, 0, 1, 8], np.float32)


@contextlib.contextmanager
def linked(folder, name, tuned=False, resolver=None, operators=None, **own):
    root, library = tflm_library()
    need_tool("qemu-system-arm")
    board = find_board(name)
    recipe = Recipe(board.chip, **own)
    plan = plan_tflm(recipe, root, [library], operators=operators, tuned=tuned, resolver=resolver)
    board = board.model_copy(update={"firmware": build_image(plan.recipe, folder / "tflm.elf")})
    with contextlib.closing(start(board, RigSettings(folder))) as driver:
        yield driver


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    with linked(tmp_path_factory.mktemp("stock"), "qemu-m4") as driver:
        yield driver


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The tuned kernels and those of tflm_kernels/, on the other core that an M4 library suits."""
    sources = (KERNELS / "test_kernels.cc",)
    header = Path(tflm_library()[0], "tensorflow/lite/micro/micro_mutable_op_resolver.h")
    takes_none = "AddSplitV()" in header.read_text(encoding="utf-8")
    defines = ("ADD_TAKES_NO_KERNEL",) if takes_none else ()
    folder = tmp_path_factory.mktemp("own")
    with linked(folder, "qemu-m7", True, sources=sources, defines=defines) as driver:
        yield driver


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("failing"), (KERNELS / "failing_kernels.cc",)
    with linked(folder, "qemu-m4", operators=["ABS"], sources=sources) as driver:
        yield driver


def job(case, **options):
    return Job(case.model, case.graph, (case.samples[0].inputs,), work=10**7, **options)


def chain(*names, values=VALUES):
    """Operators in a row. All but RELU are custom ones."""
    tensors = (Tensor(values.dtype.name, values.shape),) * (len(names) + 1)
    operators = tuple(
        Operator(name, (i,), (i + 1,), is_custom=name != "RELU") for i, name in enumerate(names)
    )
    graph = Graph((Subgraph(tensors, operators, (0,), (len(names),)),))
    return Job(write_graph(graph), graph, ((values,),))


def cut_after(graph, position):
    kept = graph.main.operators[: position + 1]
    main = replace(graph.main, operators=kept, outputs=kept[-1].outputs)
    return Graph((without_unused_tensors(main),))


def core_results(driver):
    sources = load_cases([VECTORS / f"{name}.yaml" for name in CORE], 0, None)
    return [check(driver, "board", source.build()) for source in sources]


def test_the_greeting_names_tflm_and_all_its_operators(stock):
    assert stock.info.engine == "tflm"
    assert stock.info.kernels in [("reference",), ("cmsis-nn",)]
    assert {"CONV_2D", "WHILE", "SignalRfft", "CIRCULAR_BUFFER"} <= stock.info.operators
    assert len(stock.info.operators) > 100


def test_kws_costs_what_it_does_in_a_firmware_of_its_own(stock):
    result = check(stock, "board", model_case(shared_model("kws.tflite")))
    assert result.status == "passed", result.detail
    if stock.info.version != "90b983c2" or stock.info.rounding != "double":
        pytest.skip("the independent figures are for TFLM 90b983c2 with its default rounding")
    if stock.info.kernels == ("cmsis-nn",):
        assert result.count == pytest.approx(7.70e6, rel=0.01)
    else:
        assert result.count == pytest.approx(43.04e6, rel=0.01)
        assert stock.execute(job(model_case(shared_model("kws.tflite")))).arena_used == 22_772


def test_kws_matches_before_its_softmax_saturates(stock):
    graph = model_case(shared_model("kws.tflite")).graph
    assert graph.main.operators[-1].name == "SOFTMAX"
    cut = write_graph(cut_after(graph, len(graph.main.operators) - 2))
    result = check(stock, "board", model_case(cut, samples=2))
    assert result.status == "passed", result.detail


@pytest.mark.parametrize("name", ["wake_word", "mnist_lstm"])
def test_state_is_kept_between_invokes(stock, name):
    case = model_case(shared_model(f"{name}.tflite"), samples=6, sequence=True)
    result = check(stock, "board", case)
    if name == "mnist_lstm" and "cmsis-lstm-forgets-state" in result.faults:
        pytest.xfail("this CMSIS-NN forgets an LSTM's state, and gives just the predicted values")
    assert result.status == "passed", result.detail
    assert len(result.layers) == len(case.graph.main.operators)


def test_each_layer_can_be_read_in_the_usual_arena(stock):
    case = model_case(shared_model("anomaly.tflite"))
    traced = stock.execute(job(case, trace=layer_outputs(case.graph)))
    assert traced.arena_bytes == stock.execute(job(case)).arena_bytes
    for position, operator in enumerate(case.graph.main.operators):
        reference = Interpreter(cut_after(case.graph, position), rounding=stock.info.rounding)
        (expected,) = reference.invoke(case.samples[0].inputs)
        np.testing.assert_array_equal(traced.invocations[0].tensors[operator.outputs[0]], expected)


@pytest.mark.parametrize(("name", "stride"), [("sine_float", 4), ("mnist_lstm", 52)])
def test_any_arena_either_works_or_is_too_small(stock, name, stride):
    case = model_case(shared_model(f"{name}.tflite"))
    roomy, outcomes = stock.execute(job(case)), Counter()
    for size in range(1, 2 * roomy.arena_bytes, stride):
        try:
            (invocation,) = stock.execute(job(case, arena_bytes=size)).invocations
        except NoRoom:
            outcomes["too small"] += 1
        else:
            np.testing.assert_array_equal(invocation.outputs[0], roomy.invocations[0].outputs[0])
            assert size >= roomy.arena_used
            outcomes["works"] += 1
    assert len(outcomes) == 2


@pytest.mark.parametrize("name", ["sine_float", "kws", "wake_word", "mnist_lstm"])
def test_the_reported_arena_is_the_smallest_in_which_the_model_runs(stock, name):
    case = model_case(shared_model(f"{name}.tflite"))
    reported = stock.execute(job(case, timed=False)).arena_bytes
    stock.execute(job(case, timed=False, arena_bytes=reported))
    with pytest.raises(NoRoom):
        stock.execute(job(case, timed=False, arena_bytes=reported - 16))


def test_a_users_resolver_gives_the_operators_and_is_named_for_one_that_it_lacks(tmp_path):
    sources = (KERNELS / "my_resolver.cc",)
    with linked(tmp_path, "qemu-m4", resolver="app::Resolver", sources=sources) as driver:
        lacking = check(driver, "board", model_case(shared_model("kws.tflite")))
        assert lacking.status == "failed"
        assert "the resolver of app::Resolver() lacks SOFTMAX" in lacking.detail
        assert check(driver, "board", model_case(shared_model("anomaly.tflite"))).status == "passed"


def test_the_core_vectors_pass_but_for_known_bugs(stock):
    results = core_results(stock)
    assert not [(r.case, r.detail) for r in results if r.status in ("failed", "crashed", "error")]
    assert sum(result.status == "passed" for result in results) > 300


def test_the_tuned_kernels_pass_all_but_the_empty_tensors_that_tflm_declines(own):
    others = [result for result in core_results(own) if result.status != "passed"]
    assert all(r.status == "unsupported" and "dynamic tensor" in r.detail for r in others), others


def test_the_reference_for_int16_resize_bilinear_agrees_with_tflms_arithmetic(tmp_path):
    with linked(tmp_path, "qemu-m4", sources=(KERNELS / "resize_int16.cc",)) as driver:
        cases = [
            source.build() for source in load_cases([VECTORS / "resize_bilinear.yaml"], 0, None)
        ]
        sound = (
            case for case in cases if "int16" in case.name and set(case.known_bugs) <= {NO_INT16}
        )
        results = [check(driver, "board", case) for case in sound]
    assert len(results) > 20
    assert [(r.case, r.detail) for r in results if r.status != "passed"] == []


def test_a_users_kernels_run_and_are_named(own):
    assert {"tuned", "own:HALVE", "own:RELU"} <= set(own.info.kernels)
    (invocation,) = own.execute(chain("HALVE", "RELU", "TEMPORARY")).invocations
    np.testing.assert_array_equal(invocation.outputs[0], [0, 0, 0.25, 2])


def test_the_hooks_are_not_counted(own):
    few, many = (own.execute(chain(*["SPIN"] * n)).invocations[0] for n in (1, 11))
    assert set(many.layer_counts) == set(few.layer_counts)
    assert 3000 <= few.layer_counts[0] <= 3004
    assert 3000 < (many.count - few.count) / 10 < 3200


@pytest.mark.parametrize(
    ("names", "error", "words"),
    [
        ("ABORT", Crashed, r"abort\(\) was called"),
        ("ASSERT", Crashed, r"test_kernels.cc:\d+: assertion failed: node == nullptr"),
        ("CHECK", Crashed, "a check inside TFLM failed"),
        ("MALLOC", Crashed, "no heap"),
        ("OVERRUN", MemoryDamaged, "past the end"),
        ("COMPLAIN", Refused, "no: -3 4 -1099511627776 ff z -1.250000 100%"),
        ("ONE HALVE TWO", Unsupported, "(?s)ONE.*TWO"),
    ],
)
def test_each_kind_of_failure_is_told_apart(own, names, error, words):
    with pytest.raises(error, match=words):
        own.execute(chain(*names.split()))
    assert own.execute(chain("HALVE")).invocations[0].layer_counts


@pytest.mark.parametrize(
    ("name", "words"), [("PAST_INPUT", r"tensor 1 \(float32"), ("PAST_SCRATCH", "a scratch buffer")]
)
def test_a_read_past_an_operand_is_caught_when_fenced(own, name, words):
    own.execute(chain("HALVE", name))
    with pytest.raises(MemoryDamaged, match=f"past the end of {words}.* byte 1 .*operator 1"):
        own.execute(replace(chain("HALVE", name), fenced=True))


def test_a_type_that_a_kernel_lacks_is_no_refusal(own):
    with pytest.raises(Unsupported, match="Type INT8 not supported"):
        own.execute(chain("RELU", values=np.zeros(4, np.int8)))


@pytest.mark.parametrize(
    ("names", "error", "words"),
    [
        ("CHECK_TYPE", Unsupported, "Only int8/int16 is supported"),
        ("DECLINE", Unsupported, "not supported, as kernel.h says"),
        ("CHECK_SIZE", Refused, "board support/kernel.cpp The sizes differ"),
        ("CHECK_FLAG", Refused, "has_support was not true"),
        ("VENDOR_STATUS", Refused, "VENDOR_STATUS .* failed to invoke"),
        ("END_EARLY", Unsupported, "ended the invoke early"),
        ("WARN TIME_OUT", Refused, "The DMA timed out"),
        ("WARN_EARLY TIME_OUT_EARLY", Refused, "The DMA timed out"),
    ],
)
def test_only_the_failing_kernels_own_words_make_a_case_unsupported(failing, names, error, words):
    with pytest.raises(error, match=words):
        failing.execute(chain(*names.split()))


def test_a_kernel_that_was_given_without_its_parser_is_named_as_the_cause(failing):
    result = check(failing, "board", model_case(chain("RELU").model))
    assert result.status == "failed"
    assert "ignored your kernel for RELU; Replace() needs the parser" in result.detail
    assert [name for name in failing.info.kernels if "RELU" in name] == ["ignored:RELU"]


def test_names_too_long_for_the_greeting_are_named_as_the_cause(tmp_path):
    sources = (KERNELS / "long_names.cc",)
    with (
        linked(tmp_path, "qemu-m4", operators=["RELU"], sources=sources) as driver,
        pytest.raises(Unsupported, match=r"names .* take more than 255 bytes"),
    ):
        driver.execute(chain("RELU"))


def test_a_full_arena_within_an_invoke_is_no_refusal(own):
    values = np.zeros(1024, np.float32)
    needed = own.execute(chain("TEMPORARY", values=values)).arena_used
    own.execute(replace(chain("HALVE", values=values), arena_bytes=needed + 16))
    with pytest.raises(NoRoom):
        own.execute(replace(chain("TEMPORARY", values=values), arena_bytes=needed + 16))
    temporary = chain("TEMPORARY", values=values)
    own.execute(replace(temporary, arena_bytes=own.execute(temporary).arena_bytes))


def test_the_manual_shows_the_code_that_is_tested_here():
    manual = (ROOT / "docs" / "own-kernel.md").read_text(encoding="utf-8")
    example, resolver_lines = re.findall(r"```cpp\n(.*?)```", manual, re.DOTALL)
    assert example == (KERNELS / "my_kernels.cc").read_text(encoding="utf-8")
    tested = (KERNELS / "test_kernels.cc").read_text(encoding="utf-8")
    assert [line for line in resolver_lines.splitlines() if line not in tested] == []
