"""Batches, on real QEMU: each job's outcome is what it gives alone."""

import contextlib
import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from harness.backends.batching import MOST_BYTES, size_of
from harness.backends.device import Job, layer_outputs
from harness.backends.rig import RigSettings
from harness.backends.runner import batch
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.core.errors import DeviceError, RigError
from harness.core.shipped import VECTORS
from harness.model.builder import Builder
from harness.model.graph import Tensor
from harness.model.writer import write_graph
from harness.wire.client import Client
from tests.backends.traps import image_that_traps
from tests.support import results_in, shared_model, tflm_hil


@pytest.fixture(scope="module")
def jobs():
    cases = [source.build() for source in load_cases([VECTORS / "split_v.yaml"])]
    assert any(case.must_refuse for case in cases)
    every = (Job(case.model, case.graph, (case.samples[0].inputs,)) for case in cases)
    return [job for job in every if size_of(job) < MOST_BYTES // 3]


def facts(outcome):
    if isinstance(outcome, DeviceError):
        return type(outcome), outcome.cause
    runs = [
        (
            [(each.dtype, each.shape, each.tobytes()) for each in run.outputs],
            (run.count, run.layer_counts, run.estimate and run.estimate.cycles, run.checksums),
        )
        for run in outcome.invocations
    ]
    return runs, outcome.arena_bytes, outcome.stack_bytes


def alone(driver, job):
    try:
        return facts(driver.execute(job))
    except DeviceError as error:
        return facts(error)


def with_second_fills(jobs, **options):
    return [each for job in jobs for each in (job, replace(job, fill=0x5A, timed=False, **options))]


def test_a_batch_gives_the_outputs_counts_estimates_and_stack_of_single_jobs(m4, jobs):
    mixed = with_second_fills(jobs[::2]) + with_second_fills(jobs[1::2], checksums=True)
    mixed.insert(2, replace(jobs[0], samples=jobs[0].samples * 3))
    assert list(map(facts, m4.execute_batch(mixed))) == [alone(m4, job) for job in mixed]


def test_the_samples_of_a_job_go_in_one_exchange_and_give_what_single_requests_give(
    m4, tmp_path, monkeypatch
):
    case = model_case(shared_model("keyword_svdf.tflite"), samples=6)
    inputs = tuple(sample.inputs for sample in case.samples)
    job = Job(case.model, case.graph, inputs, resets=frozenset([4]))
    settings = RigSettings(tmp_path, serial_only=True)
    with contextlib.closing(start(find_board("qemu-m4"), settings)) as serial:
        expected = alone(serial, job)
    monkeypatch.delattr(Client, "invoke")
    assert alone(m4, job) == expected


def test_a_batch_on_the_host_gives_the_outputs_of_single_jobs(upstream, jobs):
    mixed = with_second_fills(jobs[:4], checksums=True)
    assert list(map(facts, upstream.execute_batch(mixed))) == [alone(upstream, j) for j in mixed]


@pytest.mark.parametrize("board", ["m4", "upstream"])
def test_checksums_are_those_of_the_references_layers(request, board):
    builder = Builder()
    whole = builder.input(Tensor("int16", (6,)))
    axis = builder.constant(np.array(0, np.int32))
    parts = builder.operator("SPLIT", [axis, whole], [Tensor("int16", (2,))] * 3, num_splits=3)
    (last,) = builder.operator("CONCATENATION", parts[::-1], [Tensor("int16", (6,))], axis=0)
    graph, values = builder.graph([last]), np.arange(-3, 3, dtype=np.int16) * 1000
    layers = [*np.split(values, 3), values[[4, 5, 2, 3, 0, 1]]]
    expected = {i: zlib.crc32(v.tobytes()) for i, v in zip([*parts, last], layers, strict=True)}
    job = Job(write_graph(graph), graph, ((values,),), checksums=True)
    driver = request.getfixturevalue(board)
    for outcome in [driver.execute(job), *driver.execute_batch([job, job])]:
        assert outcome.invocations[0].checksums == expected


def test_a_job_that_suits_no_batch_is_left_to_run_alone(m4, jobs):
    traced = replace(jobs[0], trace=layer_outputs(jobs[0].graph))
    first, left, last = m4.execute_batch([jobs[0], traced, jobs[1]])
    assert first and last and left is None


def test_the_second_fill_does_not_send_the_model_again(m4, jobs, monkeypatch):
    sent, write = [], batch.RequestList.write
    monkeypatch.setattr(batch.RequestList, "write", lambda *a: sent.append(a[2]) or write(*a))
    assert all(m4.execute_batch(with_second_fills(jobs[:3])))
    assert sent == [job.model for job in jobs[1:3]]  # The first goes ahead of the requests.


@pytest.mark.parametrize("part", ["write", "read"])
def test_requests_or_replies_that_were_overwritten_give_no_wrong_outcome(
    m4, jobs, monkeypatch, part
):
    def spoilt(data):
        middle = len(data) // 2
        return data[:middle] + bytes(byte ^ 0x10 for byte in data[middle:][:9]) + data[middle + 9 :]

    encode, read = batch.RequestList.encode, batch.read_replies
    if part == "write":
        monkeypatch.setattr(batch.RequestList, "encode", lambda requests: spoilt(encode(requests)))
    else:
        monkeypatch.setattr(batch, "read_replies", lambda data: read(spoilt(data)))
    outcomes = m4.execute_batch(jobs)
    assert outcomes[0] and not outcomes[-1]
    for job, outcome in zip(jobs, outcomes, strict=True):
        assert outcome is None or facts(outcome) == alone(m4, job)


def test_an_emulator_that_dies_fails_the_batch_and_comes_back(jobs, tmp_path, m4):
    with contextlib.closing(start(find_board("qemu-m4"), RigSettings(tmp_path))) as driver:
        driver.link.rig.process._child.kill()
        with pytest.raises(RigError):
            driver.execute_batch(jobs[:3])
        assert alone(driver, jobs[0]) == alone(m4, jobs[0])


def test_a_crash_in_a_batch_belongs_to_its_own_case_with_one_emulator_or_two(tmp_path, m4):
    image = image_that_traps("hk_resize_bilinear", tmp_path / "traps.elf")
    cases = [{"name": f"c{n}", "op": "EXPAND_DIMS", "shape": [n + 1], "axis": 0} for n in range(8)]
    cases[3] = {"name": "bad", "op": "RESIZE_BILINEAR", "shape": [1, 2, 2, 1], "size": [3, 3]}
    (tmp_path / "v.yaml").write_text(json.dumps({"cases": cases}))
    for workers in "12":
        tflm_hil(
            "run", "v.yaml", "--firmware", image, "-j", workers, "--out", workers, cwd=tmp_path
        )
    one, two = results_in(tmp_path / "1"), results_in(tmp_path / "2")
    assert [r["status"] for r in one] == ["passed"] * 3 + ["crashed"] + ["passed"] * 4
    assert not any(r["retries"] for r in one)
    assert [(r["case"], r["count"]) for r in two] == [(r["case"], r["count"]) for r in one]
