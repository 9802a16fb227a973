"""Verdicts on real engines. Where a fault is needed, it is put into what a real engine returned."""

import math
from dataclasses import replace

import numpy as np
import pytest

import harness
from harness.cases.case import Sample
from harness.cases.model import model_case
from harness.cases.vectors.operator import operator_case
from harness.checks.options import CheckOptions
from harness.core.errors import Crashed, InputError, MemoryDamaged, NoRoom, Refused, RigError
from harness.core.shipped import VECTORS
from harness.model.builder import Builder
from harness.model.graph import Graph, Quantization, Tensor
from harness.model.reader import read_graph
from harness.model.writer import write_graph
from harness.reference import interpreter, registry
from tests.checks.meddler import Meddler, Wrapper
from tests.checks.networks import chain
from tests.judging import check
from tests.support import UPSCALER, shared_model

RESIZE = {"dtype": "int8", "shape": [1, 4, 4, 2], "size": [7, 7]}
PAST_THE_INPUT = {"dtype": "int8", "shape": [1, 1, 1, 1], "size": [96, 96], "values": [100]}
BOTH_FLAGS = {**RESIZE, "align_corners": True, "half_pixel_centers": True, "expect": "refused"}


def resize(keys=RESIZE, **more):
    return operator_case("RESIZE_BILINEAR", "x", keys | more, 0)


def upstreams_fault():
    faults = registry.operators()["RESIZE_BILINEAR"].known_bugs
    return next(fault.name for fault in faults if fault.elements)


def flip_first(values, job):
    values.view(np.uint8)[0] ^= 1


def test_one_wrong_bit_fails_and_earns_no_count(m4):
    result = check(Meddler(m4, flip_first), "m4", resize())
    assert (result.status, result.count, result.unit) == ("failed", None, None)
    assert "1 of 98 values differ, by up to 1" in result.detail


def test_a_loosened_comparison_is_reported(m4):
    result = check(Meddler(m4, flip_first), "m4", resize(), CheckOptions(atol=1))
    assert result.status == "passed"
    assert "loosened to atol 1" in result.notes[0]


def test_a_moved_float_gets_no_error_bound_and_a_computed_one_gets_little(m4):
    moved = operator_case("EXPAND_DIMS", "x", {"dtype": "float32", "shape": [5], "axis": 0}, 0)
    assert check(Meddler(m4, flip_first), "m4", moved).status == "failed"
    assert check(Meddler(m4, flip_first), "m4", resize(dtype="float32")).status == "passed"

    def nudge(values, job):
        values[0] += 1e-4

    assert check(Meddler(m4, nudge), "m4", resize(dtype="float32")).status == "failed"


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (Refused("its words"), "failed"),
        (NoRoom("its words"), "unsupported"),
        (Crashed("its words"), "crashed"),
        (MemoryDamaged("its words"), "failed"),
        (RigError("its words"), "error"),
    ],
)
def test_each_way_of_giving_no_output_has_its_status(m4, error, status):
    result = check(Meddler(m4, error=error), "m4", resize())
    assert result.status == status
    assert "its words" in result.detail


def test_a_refusal_passes_with_the_devices_words(upstream):
    result = check(upstream, "host", resize(BOTH_FLAGS))
    assert result.status == "passed"
    assert "half_pixel_centers" in result.detail


def test_a_missing_refusal_fails(m4):
    assert check(m4, "m4", resize(expect="refused")).status == "failed"


@pytest.mark.parametrize("error", [Refused("no"), NoRoom("no"), Crashed("no")])
def test_a_firmware_that_runs_nothing_passes_no_refusal(upstream, error):
    assert check(Meddler(upstream, error=error), "x", resize(BOTH_FLAGS)).status != "passed"


def test_lacking_the_type_is_no_refusal(upstream):
    assert check(upstream, "host", resize(BOTH_FLAGS, dtype="int16")).status == "unsupported"


def test_lacking_the_operator_is_no_refusal(m4):
    case = replace(model_case(chain("SIGN")), must_refuse=True)
    assert "lacks SIGN" in check(m4, "m4", case).detail
    assert check(m4, "m4", case).status == "failed"


def test_a_known_bug_is_known_only_where_the_case_names_it(upstream):
    unnamed = check(upstream, "host", resize(PAST_THE_INPUT))
    assert (unnamed.status, unnamed.faults) == ("failed", (upstreams_fault(),))
    assert (
        check(upstream, "host", resize(PAST_THE_INPUT, known=upstreams_fault())).status == "known"
    )


def test_a_known_bug_excuses_no_other_element(upstream):
    case = resize(PAST_THE_INPUT, known=upstreams_fault())
    assert check(Meddler(upstream, flip_first), "x", case).status == "failed"


@pytest.mark.parametrize("kernels", [("reference", "tuned"), ("reference", "own:RESIZE_BILINEAR")])
def test_a_known_bug_excuses_no_other_kernel(upstream, kernels):
    case = resize(PAST_THE_INPUT, known=upstreams_fault())
    assert check(Meddler(upstream, kernels=kernels), "x", case).status == "failed"


def test_a_known_case_that_passes_says_so(m4):
    result = check(m4, "m4", resize(known={"builtin": "it used to be wrong"}))
    assert result.status == "passed"
    assert "listed as known: it used to be wrong" in result.notes[0]


@pytest.fixture
def without_sine(monkeypatch):
    """The reference has every operator of TFLM, so one is taken away."""
    found = registry.computation
    monkeypatch.setattr(interpreter, "computation", lambda n: None if n == "SIN" else found(n))


def test_the_host_never_passes_against_itself(upstream, without_sine):
    result = check(upstream, "host", model_case(chain("SIN")))
    assert result.status == "failed"
    assert "compared with itself" in result.detail


def test_upstream_supplies_what_the_reference_lacks(upstream, without_sine):
    result = check(Meddler(upstream), "other", model_case(chain("SIN")))
    assert (result.status, result.expected_from) == ("passed", "host-tflm")


def test_a_users_reference_takes_upstreams_place(upstream, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    case = model_case(chain("SIN"))
    registry.register_reference("SIN", lambda inputs, node: [np.sin(inputs[0])])
    assert (check(upstream, "host", case).status) == "passed"
    registry.register_reference("SIN", lambda inputs, node: [np.cos(inputs[0])])
    assert (check(upstream, "host", case).status) == "failed"
    registry.register_reference("SIN", lambda inputs, node: inputs[0])
    with pytest.raises(InputError, match="Return a list"):
        check(upstream, "host", case)


def test_all_missing_operators_are_named_with_the_hint(m4, upstream):
    case = model_case(chain("SIN", "RELU", "RANK", "SIGN"))
    detail = check(Meddler(m4, operators=frozenset()), "qemu-m4", case).detail
    assert all(f"lacks {names}" in detail for names in ("SIN, RELU;", "RANK, at", "SIGN, at"))
    assert "tflm-hil build -b qemu-m4 --tflm" in detail
    assert check(upstream, "host", case).detail.count("TFLM lacks") == 2
    assert check(m4, "qemu-m4", case, CheckOptions(strict=True)).status == "failed"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda: chain("FlexErf", is_custom=True), "SELECT_TF_OPS"),
        (lambda: chain("Mine", is_custom=True), "--source"),
        (lambda: chain("LOGISTIC", dtype="uint8"), "convert the model to int8"),
        (lambda: shared_model("refused_hybrid.tflite"), "hybrid quantization"),
        (lambda: shared_model("refused_ethos_u.tflite"), "Ethos-U NPU"),
    ],
)
def test_what_tflm_cannot_run_is_named_before_sending(m4, model, words):
    result = check(Meddler(m4, error=AssertionError("sent")), "m4", model_case(model()))
    assert result.status == "failed"
    assert words in result.detail


def test_dynamic_shapes_are_warned_of(upstream):
    result = check(upstream, "host", model_case(chain("RELU", signature=(1, -1))))
    assert "dynamic shapes" in result.notes[0]


def test_a_case_that_the_reference_refuses_is_bad_input(m4):
    with pytest.raises(InputError, match="expect: refused"):
        check(m4, "m4", resize(align_corners=True, half_pixel_centers=True))


def test_every_sample_is_compared(m4):
    case, seen = model_case(UPSCALER, samples=3), []

    def flip_the_third(values, job):
        seen.append(job)
        values[0] ^= len(seen) % 3 == 0

    assert "sample 2, output 0" in check(Meddler(m4, flip_the_third), "m4", case).detail


def test_state_is_kept_only_in_a_sequence(upstream):
    x = np.full((1, 3, 40), 90, np.int8)
    kept = model_case(shared_model("wake_word.tflite"), inputs=[np.stack([x] * 3)], sequence=True)
    loads = []
    spy = Meddler(upstream, lambda values, job: loads.append((job.model, len(job.samples))))
    for keep, steps in ((True, 3), (False, 1)):
        loads.clear()
        assert (
            check(spy, "x", replace(kept, keep_state=keep, resets_state=not keep)).status
            == "passed"
        )
        assert {count for model, count in loads if model == kept.model} == {steps}


@pytest.mark.parametrize(("added", "words"), [(0, "never written"), (1, "stray memory")])
def test_running_twice_tells_an_unwritten_output_from_a_stray_read(m4, added, words):
    def leak(values, job):
        values.view(np.uint8)[3] = job.fill + added

    assert words in check(Meddler(m4, leak), "m4", resize(), CheckOptions(twice=True)).detail


def test_limits_on_count_and_arena_are_gates(m4):
    free = check(m4, "m4", resize())
    exact = resize(max_count=free.count, max_arena=free.arena_bytes)
    assert check(m4, "m4", exact).status == "passed"
    for tighter in ({"max_count": free.count - 1}, {"max_arena": free.arena_bytes - 1}):
        result = check(m4, "m4", replace(exact, **tighter))
        assert result.status == "failed"
        assert f"over the {next(iter(tighter))}" in result.detail


def test_cycles_are_the_median_of_repeats_after_a_warm_up(m4):
    counts = [9000, 8000, 104, 100, 500, 102, 101]
    silicon = Meddler(m4, counts=counts, unit="cycles", clock_hz=1_000_000)
    result = check(silicon, "bench", resize())
    assert (result.count, result.count_range, result.milliseconds) == (102, (100, 500), 0.102)
    assert check(m4, "m4", resize()).milliseconds is None


def test_max_arena_is_tried_and_not_taken_from_the_engines_word(m4):
    class Modest(Wrapper):
        def execute(self, job):
            return replace(m4.execute(job), arena_bytes=16)

    result = check(Modest(m4), "m4", resize(max_arena=64))
    assert result.status == "failed"
    assert f"{result.smallest_arena_bytes:,} bytes of arena, over" in result.detail
    assert check(Modest(m4), "m4", resize(max_arena=result.smallest_arena_bytes)).status == "passed"


def test_an_error_of_the_hosts_binding_is_no_refusal(upstream):
    misfit = Sample((np.zeros(3, np.int8),))
    result = check(upstream, "host", replace(resize(expect="refused"), samples=(misfit,)))
    assert result.status == "unsupported"
    assert "package cannot run this" in result.detail


def test_an_output_that_nothing_writes_is_bad_input(m4):
    main = read_graph(chain("RESHAPE")).main
    with pytest.raises(InputError, match="nothing writes output 0"):
        check(m4, "m4", model_case(write_graph(Graph((replace(main, operators=()),)))))


def test_trouble_with_the_explanation_does_not_cost_the_verdict(m4, tmp_path):
    def flip_layers(job):
        execution = Meddler(m4, flip_first).execute(job)
        (first,) = execution.invocations
        tensors = {index: ~values for index, values in first.tensors.items()}
        return replace(execution, invocations=(replace(first, tensors=tensors, checksums={}),))

    wrong = Meddler(m4)
    wrong.execute = flip_layers
    (tmp_path / "file").touch()
    result = check(wrong, "m4", model_case(UPSCALER), CheckOptions(reproducers=tmp_path / "file"))
    assert result.status == "failed"
    assert "cannot write" in result.detail


@pytest.mark.parametrize("name", ["atol", "rtol"])
@pytest.mark.parametrize("value", [math.inf, math.nan, -1])
def test_a_tolerance_that_means_nothing_is_bad_input(name, value):
    with harness.connect("host") as device:
        with pytest.raises(InputError, match=name):
            device.check(UPSCALER, **{name: value})
        with pytest.raises(InputError, match=name):
            device.check(replace(resize(), **{name: value}))


@pytest.mark.parametrize(
    ("op", "keys", "words"),
    [
        ("RELU", {"dtype": "float32", "shape": [3], "values": [-1, -2, -3]}, "all its values"),
        ("CONV_2D", {"shape": [1, 4, 4, 2], "output_scale": 1e-8}, "saturated"),
    ],
)
def test_a_comparison_that_could_hardly_fail_warns_unless_it_is_meant(upstream, op, keys, words):
    case = operator_case(op, "x", keys)
    assert words in check(upstream, "host", case).warnings[0]
    assert not check(
        upstream, "host", operator_case(op, "x", keys | {"flat_output": True})
    ).warnings
    assert check(upstream, "host", replace(case, source=VECTORS / "x.yaml")).warnings
    assert not check(upstream, "host", resize()).warnings


def test_what_upstream_never_wrote_is_no_expected_value(upstream, monkeypatch):
    monkeypatch.setattr(interpreter, "computation", lambda name: None)
    keys = {"shape": [1, 2, 2, 1], "block_shape": [2, 2], "paddings": [[2, 0], [0, 0]]}
    case = operator_case("SPACE_TO_BATCH_ND", "x", keys)  # TFLM pads with the arena's fill.

    def flip(place):
        return Meddler(upstream, lambda values, job: np.invert.at(values, place))

    padding, pixel = (check(flip(place), "x", case) for place in (0, 1))
    assert (padding.status, padding.expected_from, pixel.status) == (
        "passed",
        "host-tflm",
        "failed",
    )
    assert "not compared" in padding.notes[0]


@pytest.mark.parametrize(("crashes_on", "status"), [(0, "crashed"), (2, "known")])
def test_a_listed_bug_excuses_no_crash_before_the_sample_that_meets_it(
    upstream, crashes_on, status
):
    net, row = Builder(), Tensor("int8", (1, 600), Quantization((0.1,), (0,)))
    shares = replace(row, quantization=Quantization((1 / 256,), (-128,)))
    y = net.operator("SOFTMAX", [net.input(row)], [shares], "SoftmaxOptions", beta=1.0)
    rows = np.full((3, 1, 600), -100, np.int8)
    rows[0, 0, 0] = rows[1, 0, 1] = 100  # Only the last is flat.

    class Crashing(Wrapper):
        def execute(self, job):
            if any(np.array_equal(inputs[0], rows[crashes_on]) for inputs in job.samples):
                raise Crashed("a hard fault")
            return self._driver.execute(job)

    case = model_case(write_graph(net.graph(y)), inputs=[rows])
    case = replace(case, known_bugs=("softmax-long-flat-row",))
    assert check(Crashing(upstream), "host", case).status == status
