"""The rules and the verdict, on recorded evidence and with no board."""

from dataclasses import replace

import numpy as np
import pytest

from harness.cases.model import model_case
from harness.cases.user_bug import UserBug
from harness.cases.vectors.operator import operator_case
from harness.checks import verdict
from harness.checks.compare.tolerance import UserTolerance
from harness.checks.finding import CannotRun, Crash, Failure, OverLimit, RigFailure, Unchecked
from harness.checks.options import CheckOptions
from harness.checks.result import Figures
from harness.checks.rules import errors, flat, known, limits, notes, tflm, values
from harness.core.errors import Crashed, NoRoom, Unsupported
from harness.model.builder import Builder
from harness.model.graph import Quantization, Tensor
from harness.model.writer import write_graph
from tests.checks.networks import chain
from tests.checks.recorded import device, evidence, execution
from tests.support import UPSCALER

BUILTIN = device(engine="builtin", kernels=())
SAME = {"scale": 1, "zero_point": 0, "output_scale": 1, "output_zero_point": 0}


def relu(*given):
    keys = {"dtype": "int8", "shape": [len(given)], "values": list(given)}
    return operator_case("RELU", "x", keys | SAME)


def int8(*given):
    return np.array(given, np.int8)


def test_right_values_give_no_finding_and_a_wrong_one_gives_its_size():
    assert not list(values.check(evidence(relu(-3, 5, 9), int8(0, 5, 9))))
    (wrong,) = values.check(evidence(relu(-3, 5, 9), int8(0, 7, 9)))
    assert (wrong.max_error, wrong.wrong_values) == (2, 1)


def test_a_value_that_holds_each_fill_was_never_written():
    (wrong,) = values.check(evidence(relu(1, 5), int8(1, -91), second=execution(int8(1, 90))))
    assert "never written" in wrong.text
    assert "-91" not in wrong.text
    (wrong,) = values.check(evidence(relu(1, 5), int8(1, -91), second=execution(int8(1, -91))))
    assert "got -91" in wrong.text


def test_a_value_that_is_right_with_one_fill_only_is_wrong():
    (wrong,) = values.check(evidence(relu(1, 5), int8(1, 5), second=execution(int8(1, 6))))
    assert "stray memory" in wrong.text


def test_a_wrong_layer_is_found_behind_right_outputs_and_a_hidden_one_is_unchecked():
    case = model_case(chain("NEG", "RELU", shape=(2,)), inputs=[[1.0, -2.0]])
    right = {1: np.float32([-1, 2]), 2: np.float32([0, 2])}
    assert not list(values.check(evidence(case, layers=[right])))
    (wrong,) = values.check(evidence(case, layers=[right | {1: np.float32([-7, 2])}]))
    assert wrong.layer.position == 0
    (gap,) = values.check(evidence(case, layers=[{2: right[2]}]))
    assert isinstance(gap, Unchecked)


@pytest.mark.parametrize(
    ("given", "is_flat"), [((-1, -2), True), ((4, 4), True), ((-1, 2), False), ((4,), False)]
)
def test_several_values_that_are_all_the_same_check_nothing(given, is_flat):
    case = relu(*given)
    parts = [flat.flatness(evidence(case))]
    assert bool(list(flat.check(case, parts))) == is_flat
    assert not list(flat.check(replace(case, flat_output=True), parts))
    assert not list(flat.check(case, [*parts, ""]))


@pytest.mark.parametrize(("atol", "rtol", "spans"), [(228, 0, True), (227, 0, False), (0, 5, True)])
def test_a_tolerance_may_not_span_the_type(atol, rtol, spans):
    seen = evidence(relu(50, 100), tolerance=UserTolerance(atol, rtol))
    assert any(isinstance(each, Unchecked) for each in flat.tolerance(seen)) == spans


@pytest.mark.parametrize(
    ("bug", "got", "is_excused"),
    [({}, 6, True), ({}, 7, False), ({"max_error": 2}, 7, True), ({"symptom": "crash"}, 6, False)],
)
def test_a_users_bug_excuses_one_step_unless_it_says_more(bug, got, is_excused):
    case = replace(relu(1, 5), known_reasons={"m4": UserBug(reason="ours", **bug)})
    (wrong,) = values.check(evidence(case, int8(1, got)))
    found = known.excused(wrong, case, BUILTIN, "m4")
    assert bool(found.excuse) == is_excused
    narrow = f'known: {{m4: {{reason: "ours", symptom: values, max_error: {got - 5}}}}}'
    assert is_excused or found.remarks[-1].endswith(narrow)
    assert not known.excused(wrong, case, BUILTIN, "m7").excuse


def test_a_bare_reason_excuses_no_crash():
    case = replace(relu(1, 5), known_reasons={"m4": UserBug(reason="ours")})
    crash = errors.check(Crashed("a hard fault"), case, BUILTIN)
    assert not known.excused(crash, case, BUILTIN, "m4").excuse


def rescaling_relu6(*given):
    """TFLM's RELU6 ignores the output's own scale."""
    net = Builder()
    x = net.input(Tensor("int8", (2,), Quantization((0.1,), (0,))))
    (x,) = net.operator("RELU", [x], [Tensor("int8", (2,), Quantization((0.1,), (0,)))])
    y = net.operator("RELU6", [x], [Tensor("int8", (2,), Quantization((0.05,), (0,)))])
    return model_case(write_graph(net.graph(y)), inputs=[int8(*given)])


def test_a_known_bug_of_tflms_counts_only_where_its_values_differ():
    (predicted,) = tflm.wrong_values(evidence(rescaling_relu6(0, 30)), BUILTIN)
    assert (predicted.bugs[0].name, predicted.max_error) == ("relu6-output-quantization", 30)
    harmless = evidence(rescaling_relu6(0, -30))
    assert not list(tflm.wrong_values(harmless, BUILTIN))
    assert [each.names for each in tflm.possible(harmless, frozenset())] == [
        ("relu6-output-quantization",)
    ]


@pytest.mark.parametrize("has_helium", [True, False])
def test_a_bug_of_the_helium_kernels_is_predicted_only_for_a_core_with_helium(has_helium):
    row = {"shape": [1, 1, 7, 4], "filter": [1, 2], "stride": [1, 3], "padding": "VALID"}
    info = replace(BUILTIN, has_helium=has_helium)
    found = tflm.wrong_values(evidence(operator_case("CONV_2D", "x", row)), info)
    assert [each.bugs[0].name for each in found] == ["cmsis-conv-row-unwritten"] * has_helium


def even_filter():
    """The stamps are [1, 2, 3, 4] and, two rows down, ten times that. The padding is one row."""
    keys = {"shape": [1, 2, 1, 1], "values": [1, 10], "filters": 1, "bias": "none"}
    keys |= {"filter": [4, 1], "stride": [2, 1], "weights": [1, 2, 3, 4], "weight_scale": 1}
    case = operator_case("TRANSPOSE_CONV", "x", SAME | keys)
    return replace(case, known_bugs=("cmsis-transpose-conv-padding",))


def test_todays_tflm_is_predicted_to_lose_rows_of_an_even_filter():
    (predicted,) = tflm.wrong_values(evidence(even_filter()), BUILTIN)
    assert predicted.bugs[0].name == "cmsis-transpose-conv-padding"
    assert predicted.differences[0].expected.ravel().tolist() == [2, 13, 24, 30]
    assert predicted.differences[0].actual.ravel().tolist()[:3] == [12, 23, 34]


@pytest.mark.parametrize(("got", "is_known"), [([12, 23, 34, 7], True), ([12, 23, 35, 7], False)])
def test_rows_that_a_known_bug_leaves_unwritten_may_hold_anything(got, is_known):
    case = even_filter()
    (wrong,) = values.check(evidence(case, np.array(got, np.int8).reshape(1, 4, 1, 1)))
    assert known.excused(wrong, case, device(kernels=("cmsis-nn",)), "m4").is_listed is is_known


def test_only_a_users_model_of_several_operators_on_arm_is_held_to_tflm():
    several = rescaling_relu6(0, 30)
    assert tflm.is_held_to_tflm(several, BUILTIN)
    assert not tflm.is_held_to_tflm(several, replace(BUILTIN, is_arm=False))
    assert not tflm.is_held_to_tflm(several, device())
    assert not tflm.is_held_to_tflm(model_case(chain("RELU")), BUILTIN)


@pytest.mark.parametrize(
    ("op", "error", "only_builtin"),
    [
        ("RELU", Unsupported(""), True),
        ("RELU", NoRoom(""), False),
        ("SIGN", Unsupported(""), False),
    ],
)
def test_what_only_the_built_in_engine_lacks_is_told_apart(op, error, only_builtin):
    assert errors.check(error, model_case(chain(op)), BUILTIN).only_builtin == only_builtin


def test_a_limit_is_met_exceeded_or_unmeasured():
    case = replace(relu(1), max_count=10, max_ram=100, max_flash=1)
    over, unmeasured = sorted(
        limits.check(case, Figures(count=11, unit="instructions", ram_bytes=100)),
        key=lambda each: not isinstance(each, OverLimit),
    )
    assert (over.text, unmeasured.limit) == (
        "11 instructions, over the max_count of 10",
        "max_flash",
    )


LACKS = CannotRun("", only_builtin=True)


@pytest.mark.parametrize(
    ("findings", "is_own", "options", "status"),
    [
        ([], True, {}, "passed"),
        ([CannotRun("")], False, {}, "unsupported"),
        ([CannotRun("")], False, {"strict": True}, "failed"),
        ([CannotRun("")], True, {"is_named": False}, "failed"),
        ([CannotRun("")], True, {"strict": False}, "unsupported"),
        ([CannotRun("", excuse="too small")], True, {"strict": True}, "known"),
        ([LACKS], True, {}, "failed"),
        ([LACKS], True, {"is_named": False}, "unsupported"),
        ([LACKS], True, {"is_named": False, "strict": True}, "failed"),
        ([Crash("", excuse="ours")], True, {}, "known"),
        ([Crash("", excuse="ours")], True, {"no_known": True}, "crashed"),
        ([Crash("", excuse="ours"), OverLimit("")], True, {}, "failed"),
        ([Crash("", excuse="ours"), RigFailure("")], True, {}, "error"),
        ([Failure(""), RigFailure("")], True, {}, "failed"),
    ],
)
def test_findings_and_options_become_a_status(findings, is_own, options, status):
    assert verdict.status(findings, is_own, CheckOptions(**options)) == status


@pytest.mark.parametrize(
    ("linked", "place", "count"), [(1, "ram", 1), (1, "flash", 0), (0, "ram", 0)]
)
def test_a_model_that_is_not_the_one_in_the_firmware_is_noted(linked, place, count):
    seen = evidence(case := model_case(UPSCALER))
    seen = replace(seen, first=replace(seen.first, model_in=place))
    assert len(list(notes.placement(case, seen, device(linked_models=linked)))) == count


def is_excused_crash(case, bug):
    case = replace(case, known_bugs=(bug,))
    crash = errors.check(Crashed("a hard fault"), case, device())
    return bool(known.excused(crash, case, device(), "m4").excuse)


@pytest.mark.parametrize(("dividend", "is_known"), [(0, True), (100, False)])
def test_a_listed_bug_excuses_a_crash_only_on_values_that_meet_it(dividend, is_known):
    keys = {"shape": [1], "values": [dividend], "other_values": [100], "other_scale": 1}
    case = operator_case("DIV", "x", SAME | keys | {"other_zero_point": 0})
    assert is_excused_crash(case, "div-long-shift") == is_known


@pytest.mark.parametrize(("scores", "is_known"), [([0, 0], True), ([100, -100], False)])
def test_the_values_that_meet_a_bug_are_those_of_its_own_layer(scores, is_known):
    """The row is flat where the first layer passes nothing but zeros."""
    net, row = Builder(), Tensor("int8", (1, 600), Quantization((0.1,), (0,)))
    x = net.operator("RELU", [net.input(row)], [row])
    shares = replace(row, quantization=Quantization((1 / 256,), (-128,)))
    y = net.operator("SOFTMAX", x, [shares], "SoftmaxOptions", beta=1.0)
    given = np.resize(int8(*scores) - int8(0, 20), (1, 600))
    case = model_case(write_graph(net.graph(y)), inputs=[given])
    assert is_excused_crash(case, "softmax-long-flat-row") == is_known


@pytest.mark.parametrize(("index", "is_known"), [(4, True), (3, False)])
def test_a_bug_that_needs_an_invalid_index_excuses_no_crash_on_a_valid_one(index, is_known):
    net = Builder()
    operands = [net.constant(np.float32([1, 2, 3, 4])), net.input(Tensor("int32", (1,)))]
    y = net.operator("GATHER", operands, [Tensor("float32", (1,))], "GatherOptions", axis=0)
    case = model_case(write_graph(net.graph(y)), inputs=[np.int32([index])])
    assert is_excused_crash(case, "gather-unchecked-index") == is_known
