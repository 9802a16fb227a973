"""Run many small jobs, or the samples of one, in one exchange with the runner.

Each job makes the requests that it would make alone, with its model and arena in the same places,
so its counts are the same. Requests and replies lie at the end of the pool, as frames: a job that
writes over another's makes them garbled, and never wrong.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from harness.backends.batching import input_bytes, output_bytes
from harness.backends.device import Execution, Invocation, Job
from harness.backends.runner.attempt import (
    engine_cost,
    engine_error,
    invoke_stage,
    little_endian,
    tensor_values,
)
from harness.backends.runner.counts import begin_estimates
from harness.backends.runner.invocation import execution_of, invocation_of, mode_of
from harness.backends.runner.layout import (
    COUNT_BYTES,
    LONG_GUARD_BYTES,
    MemoryPlan,
    plans,
    with_fences,
)
from harness.backends.runner.link import CHECKSUM_COST, Link
from harness.core.errors import DeviceError, MemoryDamaged, Unsupported
from harness.model.graph import Array
from harness.wire.batch import RequestList, read_replies
from harness.wire.messages import Layout, Outcome, Records, TensorInfo, invoke_body
from harness.wire.protocol import IN_SLOT, Kind, Status
from harness.wire.session import Reply

_REPLY_BYTES = 1024
"""For each sample, beside its outputs and counts: the log and the frames' heads."""
_INTEGER_INVOKES = 8
"""So many fit the deadline of one invoke, which allows for floats on a core without an FPU."""
_LONGEST_WAIT = 120
"""Seconds. A job with a longer deadline runs step by step, so that a hang is found sooner."""


@dataclass(frozen=True)
class _Planned:
    job: Job
    plan: MemoryPlan
    reply_bytes: int
    """At the most."""

    @property
    def layout(self) -> Layout:
        return self.plan.layout


@dataclass(frozen=True)
class _Requests:
    """A job's, by their numbers in the list."""

    planned: _Planned
    every: range
    load: int
    resets: Sequence[int]
    invokes: Sequence[int]
    """Each is followed by the request that reads the outputs."""


def run_batch(link: Link, jobs: Sequence[Job]) -> list[Execution | DeviceError | None]:
    """An outcome for each job. After an error, none of them counts."""
    if len(jobs) > 1 and link.rig.estimator and link.rig.estimator.target.flash:
        return []  # The plugin takes one model at a time as lying in flash.
    outcomes: list[Execution | DeviceError | None] = []
    while rest := jobs[len(outcomes) :]:
        planned = list(_fitting(link, rest))
        invokes = sum(len(each.job.samples) for each in planned)
        outcomes += _exchange(link, planned) if invokes > 1 else [None]
    return outcomes


def _exchange(link: Link, planned: Sequence[_Planned]) -> list[Execution | DeviceError | None]:
    requests, greeting = RequestList(link.greeting.chunk_bytes), link.greeting
    first = planned[0]
    held = [first.job.model, *(each.job.model for each in planned)]
    asked = [_ask(requests, each, model) for each, model in zip(planned, held, strict=False)]
    encoded = requests.encode()
    room = sum(each.reply_bytes for each in planned)
    replies_at = greeting.pool_bytes - room
    requests_at = replies_at - len(encoded)
    link.send_model(first.layout.model, first.job.model)
    link.model_in_ram = None
    link.write(requests_at, encoded, is_checked_later=True)
    begin_estimates(link.rig, greeting, first.layout)
    cost = sum(_cost(each.job, link) for each in planned) + 8 * CHECKSUM_COST * room
    seconds = (link.rig.least_deadline or link.rig.patience) + cost / link.rig.speed
    used = link.client.batch(requests_at, len(encoded), replies_at, room, seconds)
    replies = read_replies(link.read(replies_at, min(used, room), is_checked_later=True))
    if any(reply.status == Status.DAMAGED for reply in replies.values()):
        raise MemoryDamaged("the engine wrote outside its arena")
    outcomes = list(_outcomes(link, asked, replies))
    if len(outcomes) == len(planned) and isinstance(outcomes[-1], Execution):
        link.model_in_ram = planned[-1].job.model
    return outcomes + [None] * (len(planned) - len(outcomes))


def _cost(job: Job, link: Link) -> int:
    """The most instructions that its invokes can need."""
    invokes = len(job.samples)
    if invokes > 1 and not any(t.dtype.startswith("float") for t in job.graph.main.tensors):
        invokes = -(-invokes // _INTEGER_INVOKES)
    return invokes * engine_cost(job, link.greeting)


def _fitting(link: Link, jobs: Sequence[Job]) -> Iterator[_Planned]:
    """The first jobs, whose arenas leave room for all their requests and replies."""
    top = taken = 0
    last: _Planned | None = None
    for job in jobs:
        if last and last.job.model == job.model and last.job.graph is job.graph:
            layout = with_fences(replace(last.layout, fill=job.fill), job, link.greeting)
            plan = replace(last.plan, layout=layout)
        else:
            try:
                plan = plans(job, link.greeting, None, can_flash=False)[0]
            except Unsupported:
                return
        layout, samples = plan.layout, len(job.samples)
        is_slow = samples > 1 and _cost(job, link) > _LONGEST_WAIT * link.rig.speed
        if layout.model & IN_SLOT or is_slow:
            return
        # With room for outputs that are larger than their stored shapes say.
        replies = samples * (
            _REPLY_BYTES + layout.layers * COUNT_BYTES + 2 * output_bytes(job.graph)
        )
        top = max(top, layout.arena + layout.arena_bytes + LONG_GUARD_BYTES + layout.fence_bytes)
        taken += replies + 2 * (len(job.model) + input_bytes(job)) + samples * _REPLY_BYTES
        if top + taken > link.greeting.pool_bytes:
            return
        yield (last := _Planned(job, plan, replies))


def _ask(requests: RequestList, planned: _Planned, held: bytes | None) -> _Requests:
    """`held` is the model that the job before has left in place. Each load checks its CRC."""
    job, first, resets, invokes = planned.job, len(requests), [], []
    if job.model != held:
        requests.write(planned.layout.model, job.model)
    load = requests.add(Kind.LOAD, planned.layout.pack())
    for number, sample in enumerate(job.samples):
        if number in job.resets:
            resets.append(requests.add(Kind.RESET))
        for index, values in enumerate(sample):
            requests.write_input(index, little_endian(values))
        invokes.append(requests.add(Kind.INVOKE, invoke_body(mode_of(job))))
        requests.add(Kind.READ_OUTPUTS)
    return _Requests(planned, range(first, len(requests)), load, resets, invokes)


def _outcomes(
    link: Link, asked: Sequence[_Requests], replies: Mapping[int, Reply]
) -> Iterator[Execution | DeviceError | None]:
    """The estimates come in order, so each timed invoke must take its own or end the outcomes."""
    for each in asked:
        job = each.planned.job
        if not all(number in replies for number in each.every):
            return
        loaded = _outcome(replies[each.load])
        if loaded.status != Status.OK:
            yield _refusal(link, each.planned.plan, loaded)
            continue
        sizes = [tensor.size for tensor in loaded.tensors]
        fits = all(sizes == [values.nbytes for values in sample] for sample in job.samples)
        failed = next((number for number in each.every if replies[number].status), None)
        if failed is not None or not fits:
            for number in each.invokes if job.is_timed else ():
                if link.rig.estimator and replies[number].status != Status.BAD_REQUEST:
                    link.rig.estimator.take(0)
            yield _failure(link, each, failed, replies) if fits else None
            continue
        runs = [_outcome(replies[number]) for number in each.invokes]
        try:
            invocations = tuple(
                _invocation(link, each.planned, ran, replies[number + 1].body)
                for ran, number in zip(runs, each.invokes, strict=True)
            )
        except DeviceError:
            return
        yield execution_of(job, "ram", [loaded, *runs], invocations)


def _outcome(reply: Reply) -> Outcome:
    return Outcome.parse(reply.status, Records(reply.body), reply.log)


def _refusal(link: Link, plan: MemoryPlan, loaded: Outcome) -> DeviceError | None:
    """TFLM cannot always tell that it ran out of room, so its refusal is tried again with more."""
    is_sure = link.greeting.engine == "builtin" and loaded.log.strip()
    if not is_sure or loaded.status == Status.NO_ROOM:
        return None
    return engine_error(loaded, "loading", plan, link.greeting)


def _failure(
    link: Link, asked: _Requests, number: int | None, replies: Mapping[int, Reply]
) -> DeviceError | None:
    """An engine's error stands. If the job ran again, one that does not recur would be lost."""
    if number is None or number not in (*asked.invokes, *asked.resets):
        return None
    stage, planned = "the reset", asked.planned
    if number in asked.invokes:
        stage = invoke_stage(planned.job, asked.invokes.index(number) + 1)
    return engine_error(_outcome(replies[number]), stage, planned.plan, link.greeting)


def _invocation(link: Link, planned: _Planned, ran: Outcome, body: bytes) -> Invocation:
    data = io.BytesIO(body)
    table = data.read(planned.layout.layers * COUNT_BYTES)

    def take(tensor: TensorInfo) -> Array:
        if len(stored := data.read(tensor.size)) != tensor.size:
            raise DeviceError("the outputs are cut short")
        return tensor_values(tensor, lambda _, size: stored[:size])

    outputs = tuple(map(take, ran.tensors))
    return invocation_of(link, planned.job, ran, outputs, lambda size: table[:size])
