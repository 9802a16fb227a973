"""Jobs on the real runner in QEMU, over a sound line."""

import zlib
from dataclasses import replace

import numpy as np
import pytest

from harness.backends.runner import driver as runner
from harness.backends.runner.batch import run_batch
from harness.backends.runner.driver import RunnerDriver
from harness.core.errors import Crashed, DeviceError, NoRoom, Refused, RigError, Unsupported
from harness.model.builder import Builder
from harness.model.graph import Tensor
from harness.toolchain.elf import read_image
from tests.firmware.scripted import (
    WHILE_LOADING,
    Deed,
    after_layers,
    assert_runs,
    script,
    scripted_board,
    started,
)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    with started(tmp_path_factory.mktemp("logs")) as driver:
        yield driver


def bytes_sent(driver, job):
    traffic = driver.link.client.traffic
    before = traffic.sent
    assert_runs(driver, job)
    return traffic.sent - before


def test_the_info_comes_from_the_greeting_and_the_image(driver):
    info = driver.info
    assert (info.engine, info.version, info.kernels) == ("scripted", "1.2", ("one", "two"))
    assert (info.operators, info.rounding) == ({"ADD", "RELU", "Scripted"}, "single")
    assert (info.unit, info.clock_hz) == ("instructions", None)
    assert info.build_id == read_image(scripted_board().image).build_id.hex()
    assert info.emulator.startswith("QEMU ") and "GCC" in info.compiler


def test_state_is_kept_between_steps_and_not_between_jobs(driver):
    for _ in range(2):
        execution = assert_runs(driver, script(layers=2, samples=3))
    assert (execution.arena_bytes, execution.model_in) == (16, "ram")


def test_hundreds_of_layers_are_counted(driver):
    (invocation,) = assert_runs(driver, script(layers=700)).invocations
    assert len(invocation.layer_counts) == 700
    assert len(set(invocation.layer_counts[1:])) == 1
    assert 0 < invocation.count - sum(invocation.layer_counts) < 700 * 30


def test_a_trace_reads_each_tensor_before_it_is_overwritten(driver):
    job = script(layers=5, samples=2, trace=True)
    for step, invocation in enumerate(assert_runs(driver, job).invocations):
        assert (invocation.count, invocation.layer_counts) == (None, ())
        assert list(invocation.tensors) == [1, 2, 3, 4, 5]
        for index, values in invocation.tensors.items():
            np.testing.assert_array_equal(values, after_layers(job, step, index))


def test_a_trace_of_one_tensor_pauses_once(driver):
    job = replace(script(layers=200), trace=frozenset([7]))
    assert_runs(driver, job)
    before = driver.link.client.traffic.received
    (invocation,) = assert_runs(driver, job).invocations
    assert driver.link.client.traffic.received - before < 400
    assert list(invocation.tensors) == [7]
    np.testing.assert_array_equal(invocation.tensors[7], after_layers(job, 0, 7))


def test_each_layer_is_checksummed_before_it_is_overwritten(driver):
    job = script(layers=5, samples=2, checksums=True)
    for step, invocation in enumerate(assert_runs(driver, job).invocations):
        assert (invocation.count, invocation.tensors) == (None, {})
        expected = {n: zlib.crc32(after_layers(job, step, n).tobytes()) for n in range(1, 6)}
        assert invocation.checksums == expected


def test_a_reset_comes_before_the_samples_that_the_job_names(driver):
    job = script(samples=4, resets=frozenset([2]))
    for outcome in (driver.execute(job), *driver.execute_batch([job, job])):
        pairs = zip(outcome.invocations, job.samples, strict=True)
        assert [(run.outputs[0] - given[0])[0] for run, given in pairs] == [1, 2, 1, 2]


def test_an_untimed_job_measures_nothing(driver):
    execution = assert_runs(driver, script(layers=3, timed=False))
    (run,) = execution.invocations
    assert (run.count, run.layer_counts, run.estimate) == (None, (), None)
    assert execution.stack_bytes is None


@pytest.mark.parametrize("fill", [0x00, 0x5A])
def test_an_unwritten_output_shows_the_fill(driver, fill):
    assert_runs(driver)
    (invocation,) = driver.execute(script(Deed.LEAVE_OUTPUT, fill=fill)).invocations
    assert invocation.outputs[0].tolist() == [fill] * 8


def test_shape_and_type_are_the_devices_and_not_the_files(driver):
    builder = Builder()
    outputs = builder.operator(
        "ADD", [builder.input(Tensor("int8", (8,)))], [Tensor("int8", (2, 2))]
    )
    (invocation,) = driver.execute(replace(script(), graph=builder.graph(outputs))).invocations
    assert (invocation.outputs[0].dtype, invocation.outputs[0].shape) == (np.uint8, (8,))


def test_an_input_of_another_size_is_never_written(driver):
    with pytest.raises(DeviceError, match=r"inputs of \[8\] bytes, but the case's have \[9\]"):
        driver.execute(replace(script(), samples=script(size=9).samples))


def test_the_arena_has_exactly_the_size_asked_for(driver):
    assert_runs(driver, script(size=50, arena_bytes=100))
    with pytest.raises(NoRoom, match="needs at least 100 bytes, and has 99\nthe script wants more"):
        driver.execute(script(size=50, arena_bytes=99))


def test_an_engine_that_needs_far_more_than_its_tensors_gets_it(driver):
    job = replace(script(Deed.COUNT_DOWN, 1, size=500_000), graph=script().graph, samples=())
    assert driver.execute(job).arena_bytes == 1_000_000


@pytest.mark.parametrize("at", [0, WHILE_LOADING])
def test_a_refusal_carries_the_devices_own_words(driver, at):
    with pytest.raises(Refused, match=r"^the script says no\nand means it$"):
        driver.execute(script(Deed.REFUSE, at=at))
    with pytest.raises(Unsupported, match=r"^the script lacks int4$"):
        driver.execute(script(Deed.UNSUPPORTED, at=at))


def test_the_log_is_kept_and_a_long_one_is_marked_as_cut(driver):
    assert assert_runs(driver, script(Deed.CHATTER, 1, samples=2)).log == "chatter\nchatter"
    log = assert_runs(driver, script(Deed.CHATTER, 1000)).log
    assert log.startswith("chatter\n" * 60) and log.endswith("...")


def test_peak_stack_follows_the_deepest_call_of_that_job_alone(driver):
    deep, shallow, deep_again = (
        assert_runs(driver, script(Deed.RECURSE, depth)).stack_bytes for depth in (120, 20, 120)
    )
    assert deep == deep_again
    assert 100 * 100 <= deep - shallow <= 100 * 128  # a frame holds 100 bytes of locals


def test_big_transfers_go_round_the_serial_line(driver):
    assert bytes_sent(driver, script(size=30_000, padding=333_000)) < 3000


def test_serial_can_be_forced_and_an_intact_model_is_not_sent_again(tmp_path):
    with started(tmp_path, serial_only=True) as driver:
        assert bytes_sent(driver, script(padding=8000)) > 8000
        assert bytes_sent(driver, script(padding=8000, arena_bytes=64)) < 4000


@pytest.mark.parametrize("job", [script(size=2000), script(padding=2000)], ids=["input", "model"])
def test_a_direct_write_that_goes_wrong_is_caught_by_the_firmwares_checksum(tmp_path, job):
    with started(tmp_path) as driver:
        write = driver.link.rig.write_ram
        driver.link.rig.write_ram = lambda at, data: write(at, data[:-1] + bytes([data[-1] ^ 1]))
        with pytest.raises(RigError, match=r"checksum|not the one that was sent"):
            driver.execute(job)


def test_a_direct_read_that_goes_wrong_is_caught_too(tmp_path):
    with started(tmp_path) as driver:
        driver.link.rig.read_ram = lambda address, size: bytes(size)
        with pytest.raises(RigError, match="checksum"):
            driver.execute(script(size=2000))


def test_a_model_is_flashed_once_when_flash_is_asked_for(tmp_path):
    with started(tmp_path, model_in="flash") as driver:
        assert assert_runs(driver, script(padding=100)).model_in == "flash"
        pid = driver.link.rig.process.pid
        assert_runs(driver, script(padding=100))
        assert driver.link.rig.process.pid == pid
        assert_runs(driver, script(layers=3))


def test_flash_on_a_backend_that_cannot_write_it_is_unsupported(tmp_path):
    with started(tmp_path, model_in="flash") as driver:
        driver.link.rig.write_flash = None
        with pytest.raises(Unsupported, match="cannot write flash"):
            driver.execute(script())


def test_a_small_board_uses_its_flash_or_says_what_is_lacking(tmp_path):
    with started(tmp_path, "qemu-m0") as driver:
        there = driver.info.memory_bytes
        assert assert_runs(driver, script(size=2000)).model_in == "ram"
        assert assert_runs(driver, script(padding=20_000)).model_in == "flash"
        assert assert_runs(driver, script(size=4000, padding=8000)).model_in == "flash"
        with pytest.raises(NoRoom, match=f"needs at least 20000 bytes, and has .* board's {there}"):
            driver.execute(script(size=10_000))
        with pytest.raises(NoRoom, match=f"needs 300020 bytes .* has {there} of RAM and a flash"):
            driver.execute(script(padding=300_000))
    with started(tmp_path, "qemu-m0", model_in="ram") as driver, pytest.raises(NoRoom):
        driver.execute(script(padding=20_000))


def test_the_wire_is_traced_on_request_only(tmp_path):
    for traced in (False, True):
        with started(tmp_path, trace_wire=traced) as driver:
            assert_runs(driver)
        assert (tmp_path / "qemu-m4.wire.log").exists() == traced
    trace = (tmp_path / "qemu-m4.wire.log").read_text()
    assert "> INVOKE" in trace and "< STARTED" in trace


def test_a_crash_among_the_samples_of_one_exchange_names_its_operator(driver):
    with pytest.raises(Crashed, match=r"during operator 1 \(RELU\)"):
        driver.execute(script(Deed.TRAP, at=1, layers=2, samples=3))


@pytest.mark.parametrize("deed", [Deed.TRAP, Deed.WRITE_AFTER_ARENA])
def test_a_crash_or_damage_that_does_not_recur_still_fails_the_job(driver, monkeypatch, deed):
    once = [script(deed, samples=3)]
    monkeypatch.setattr(runner, "run_batch", lambda link, _: run_batch(link, once))
    with pytest.raises(Crashed, match="After a restart the same samples ran well") as caught:
        driver.execute(script(samples=3))
    assert ("undefined instruction" in str(caught.value)) == (deed == Deed.TRAP)


@pytest.mark.parametrize(
    ("deed", "kind"), [(Deed.REFUSE, Refused), (Deed.UNSUPPORTED, Unsupported)]
)
def test_an_engines_error_in_one_exchange_stands_and_is_not_tried_again(
    driver, monkeypatch, deed, kind
):
    with pytest.raises(kind) as alone:
        driver.execute(script(deed))
    monkeypatch.delattr(RunnerDriver, "_step_by_step")
    with pytest.raises(kind) as together:
        driver.execute(script(deed, samples=3))
    _, among_others, last = driver.execute_batch([script(), script(deed), script()])
    assert str(together.value) == str(among_others) == str(alone.value)
    assert last.invocations


@pytest.mark.parametrize(("dtype", "is_one_exchange"), [("uint8", True), ("float32", False)])
def test_samples_whose_deadline_is_long_run_one_by_one(driver, dtype, is_one_exchange):
    job = script(samples=32, work=2_000_000)
    main = replace(job.graph.main, tensors=(*job.graph.main.tensors, Tensor(dtype, (1,))))
    (outcome,) = run_batch(driver.link, [replace(job, graph=replace(job.graph, subgraphs=(main,)))])
    assert bool(outcome) == is_one_exchange
