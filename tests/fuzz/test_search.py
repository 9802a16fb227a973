import math
from dataclasses import replace

import pytest
from hypothesis import given, settings

from harness.backends.device import DeviceInfo, Execution, Invocation
from harness.backends.rig import RigSettings
from harness.cases.vectors.operator import find_operator
from harness.checks.check import Checker
from harness.checks.evidence import FIRST_FILL
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.checks.result import Result
from harness.core.errors import Crashed, InputError, RigError, Unsupported
from harness.fuzz.draw import operator_cases
from harness.fuzz.files import finding_result
from harness.fuzz.search import Search
from harness.reference import registry
from harness.reference.interpreter import Interpreter
from harness.reference.registry import operators
from tests.checks.meddler import Wrapper


class Planted(Wrapper):
    """A board that computes rightly, until `fault` raises or damages the output."""

    def __init__(self, fault, **info):
        self.info = replace(DeviceInfo("builtin", "", (), None, "double"), **info)
        self.fault = fault
        self.jobs = []

    def execute(self, job):
        self.jobs.append(job)
        interpreter = Interpreter(job.graph)
        runs = [interpreter.invoke(sample) for sample in job.samples]
        return Execution(
            tuple(Invocation(tuple(self.fault(each.copy()) for each in run)) for run in runs)
        )


@pytest.fixture
def search(tmp_path):
    def make(driver, op="EXPAND_DIMS", **more):
        judge = Checker(driver, "board", Oracle(RigSettings(tmp_path)), CheckOptions())
        return Search(find_operator(op), driver.info, judge.check, **more)

    return make


def wrong_past_16(output):
    if output.dtype == "int8":
        output.reshape(-1)[16:] ^= 1
    return output


def two_faults(output):
    if output.dtype == "int16" and output.ndim > 2:
        raise Crashed(f"bus fault at 0x{output.size:08x} in copy")
    return wrong_past_16(output)


def test_a_sound_board_runs_every_example_and_nothing_is_found(search):
    outcome = search(Planted(lambda output: output)).run(50, seed=0)
    assert (outcome.ran, outcome.passed, outcome.findings) == (50, 50, {})


def test_it_goes_on_after_a_crash_and_a_finding_and_groups_what_is_alike(search):
    outcome = search(Planted(two_faults)).run(120, seed=0)
    found = {finding.result.status: finding for finding in outcome.findings.values()}
    assert outcome.ran == 120
    assert len(outcome.findings) == 2
    assert min(finding.count for finding in found.values()) > 1
    assert sum(finding.count for finding in found.values()) >= outcome.ran - outcome.passed
    assert found["crashed"].keys["shape"] == [1, 1]
    assert 17 <= math.prod(found["failed"].keys["shape"]) <= 20
    assert not any(finding.is_known for finding in found.values())


def test_a_fault_that_turns_up_while_shrinking_gets_a_name_of_its_own(search):
    def crashes_once_shrunk(output):
        if output.size == 1 and running.outcome.findings:
            raise Crashed("bus fault")
        return wrong_past_16(output) if output.size > 1 else output

    running = search(Planted(crashes_once_shrunk))
    findings = running.run(60, seed=0).findings.values()
    assert {finding.result.status for finding in findings} == {"failed", "crashed"}
    assert len({finding.case.name for finding in findings}) == len(findings)


def test_a_seed_repeats_its_search_exactly_and_another_seed_does_not(search):
    def sent(seed):
        driver = Planted(wrong_past_16)
        search(driver).run(30, seed)
        return [(job.model, job.samples[0][0].tobytes()) for job in driver.jobs]

    assert sent(1) == sent(1) != sent(2)


def test_only_the_types_that_the_board_has_are_drawn(search):
    def int8_only(output):
        if output.dtype != "int8":
            raise Unsupported(f"no {output.dtype}")
        return output

    outcome = search(Planted(int8_only, operators=frozenset({"EXPAND_DIMS"}))).run(30, seed=0)
    assert (outcome.dtypes, outcome.passed, outcome.unsupported) == (("int8",), 30, 0)
    assert outcome.lacking == {"float32": "no float32", "int16": "no int16"}


def test_an_operator_that_the_firmware_lacks_is_not_sent(search):
    driver = Planted(None, operators=frozenset({"ADD"}))
    assert search(driver).run(30, seed=0).ran == 0
    assert driver.jobs == []


def test_cases_fit_a_small_memory(search):
    driver = Planted(lambda output: output, memory_bytes=4096)
    search(driver, "RESIZE_BILINEAR").run(60, seed=0)
    sizes = [
        len(job.model) + sum(4 * t.size for t in job.graph.main.tensors) for job in driver.jobs
    ]
    assert 1024 < max(sizes) < 4096


def test_a_rig_failure_is_no_finding_and_loses_none(search):
    def fails_later(output):
        if running.outcome.ran >= 40:
            raise RigError("the port is gone")
        return wrong_past_16(output)

    running = search(Planted(fails_later))
    with pytest.raises(RigError, match="the port is gone"):
        running.run(100, seed=0)
    assert [finding.result.symptom for finding in running.outcome.findings.values()] == [
        "wrong-value"
    ]


def test_a_known_bug_is_told_as_such_and_costs_no_shrinking(search, upstream, monkeypatch):
    sent = []
    monkeypatch.setattr(upstream, "execute", counted(upstream.execute, sent))
    (finding,) = search(upstream, "ZEROS_LIKE").run(60, seed=0).findings.values()
    assert (finding.is_known, finding.result.faults) == (True, ("zeros-like-ignores-zero-point",))
    assert sum(job.fill == FIRST_FILL for job in sent) < 80


def counted(execute, sent):
    return lambda job: sent.append(job) or execute(job)


def test_a_bug_that_upstream_has_fixed_is_no_longer_known():
    listed = set()

    def check(case):
        listed.update(case.known_bugs)
        return Result("", "", "", (), "passed")

    info = DeviceInfo("tflm", "", ("cmsis-nn",), None, "double")
    Search(operators()["TRANSPOSE_CONV"], info, check).run(60, seed=0)
    assert {"cmsis-transpose-conv-activation", "cmsis-transpose-conv-padding"} <= listed
    assert "transpose-conv-ignores-activation" not in listed


class WrongWhen(Planted):
    """Its fault says from the job whether the last invoke's first output is wrong."""

    def execute(self, job):
        is_wrong, self.fault = self.fault, lambda output: output
        *right, last = super().execute(job).invocations
        self.fault = is_wrong
        if is_wrong(job):
            last = Invocation((~last.outputs[0].view(f"u{last.outputs[0].itemsize}"),))
        return Execution((*right, last))


@pytest.mark.parametrize(
    ("is_wrong", "operators_and_invokes"),
    [
        (lambda job: len(job.graph.nodes) > 1, (2, 1)),
        (lambda job: len(job.samples) > 1, (1, 2)),
    ],
)
def test_a_bug_that_needs_a_chain_or_a_second_invoke_is_found_and_shrunk_to_that(
    search, is_wrong, operators_and_invokes
):
    offered = frozenset({"TRANSPOSE", "RELU", "PAD"})
    findings = search(WrongWhen(is_wrong, operators=offered), "TRANSPOSE").run(20, seed=0).findings
    assert findings
    for finding in findings.values():
        assert (len(finding.case.graph.nodes), len(finding.case.samples)) == operators_and_invokes
        assert set(finding.case.graph.op_names) <= offered
        assert not finding.is_vector


def test_cases_that_reach_new_code_are_favoured(search):
    def visits(guided):
        """To a path that int16 of rank 5 alone takes, and that has code for each size."""
        sizes = []

        def note(output):
            if (output.dtype, output.ndim) == ("int16", 5):
                sizes.append(output.size)
            return output

        driver = Planted(note, operators=frozenset({"TRANSPOSE"}))
        search(driver, "TRANSPOSE", reached=lambda: guided * len(set(sizes))).run(100, seed=0)
        return len(sizes)

    assert visits(guided=True) > 2 * visits(guided=False)


@settings(max_examples=20, deadline=None, database=None, derandomize=True)
@given(operator_cases("split_v", dtypes=["INT16"], max_elements=64))
def test_the_strategy_gives_a_users_test_valid_cases_of_the_type_and_size_asked(case):
    (values,) = case.samples[0].inputs
    assert (values.dtype, values.size <= 64) == ("int16", True)
    assert sum(part.size for part in Interpreter(case.graph).invoke([values])) == values.size


def test_the_strategy_names_a_type_that_the_operator_lacks():
    with pytest.raises(InputError, match="SPACE_TO_DEPTH has no int64 cases"):
        operator_cases("SPACE_TO_DEPTH", dtypes=["int64"])


OFFERED = frozenset({"TRANSPOSE", "RELU", "SPLIT_V", "CONCATENATION"})


@pytest.mark.parametrize("other", ["RELU", "CONCATENATION"])
def test_what_another_operator_does_wrong_alone_is_not_reported(search, other):
    driver = WrongWhen(lambda job: other in job.graph.op_names, operators=OFFERED)
    outcome = search(driver, "TRANSPOSE").run(40, seed=0)
    assert (outcome.findings, outcome.passed, outcome.fail_alone) == ({}, 40, {other})


def test_a_fault_of_the_planner_is_found_as_a_vector_with_its_graph(search):
    def has_an_unread_input(job):
        main = job.graph.main
        return bool({*main.inputs} - {index for op in main.operators for index in op.inputs})

    driver = WrongWhen(has_an_unread_input, operators=OFFERED)
    findings = search(driver, "TRANSPOSE").run(60, seed=0).findings.values()
    assert findings
    for finding in findings:
        assert finding.keys["graph"] in ("unread-input", "input-is-output")


def test_a_custom_operator_is_fuzzed_against_its_registered_reference(search, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    registry.register_reference("HALVE", lambda inputs, node: [inputs[0] / 2])

    def loses_the_tail(output):
        output.reshape(-1)[16:] = 99
        return output

    driver = Planted(loses_the_tail, operators=frozenset({"HALVE"}))
    outcome = search(driver, "HALVE").run(20, seed=0)
    (finding,) = outcome.findings.values()
    assert (outcome.dtypes, finding.result.status) == (("float32",), "failed")
    assert 17 <= math.prod(finding.keys["shape"]) <= 20


def test_a_failure_that_only_the_probe_for_a_type_meets_is_reported(search):
    driver = WrongWhen(lambda job: job.model == driver.jobs[0].model)
    outcome = search(driver).run(3, seed=0)
    (finding,) = outcome.findings.values()
    assert (outcome.passed, finding.result.status, finding.count) == (3, "failed", 0)
    assert "no example failed like this" in finding_result(finding, "").notes[-2]


def test_a_failure_beside_a_known_bug_is_not_grouped_with_it_and_is_shrunk():
    def check(case):
        status = "failed" if case.graph.inputs[0].size > 40 else "known"
        return Result("", "", case.name, (), status, symptom="wrong-value", faults=("a-bug",))

    info = DeviceInfo("tflm", "", (), frozenset({"NEG"}), "double")
    findings = Search(operators()["NEG"], info, check).run(20, seed=0).findings.values()
    sizes = {finding.result.status: finding.input_values for finding in findings}
    assert sizes.keys() == {"known", "failed"}
    assert 41 <= sizes["failed"] <= 45
