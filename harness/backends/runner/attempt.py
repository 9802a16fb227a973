"""One try at a job, from sending the model to reading the last output."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from harness.backends.device import Execution, Invocation, Job, Placement
from harness.backends.runner.counts import begin_estimates
from harness.backends.runner.faults import describe_damage, describe_fault, describe_operator
from harness.backends.runner.invocation import execution_of, invocation_of, mode_of
from harness.backends.runner.layout import MemoryPlan, arena_too_small, plans
from harness.backends.runner.link import CHECKSUM_COST, Link
from harness.core.errors import Crashed, DeviceError, MemoryDamaged, NoRoom, Refused, Unsupported
from harness.model import schema
from harness.model.feedback import fed_back
from harness.model.graph import Array, describe
from harness.wire.errors import LinkError
from harness.wire.messages import Faulted, Greeting, Outcome, TensorInfo
from harness.wire.protocol import IN_SLOT, NOWHERE, Status

# Instructions, generously: a float multiply-add, or an exponential, on a core without an FPU.
_WORK_COST = 150
_ELEMENT_COST = 1500
_FILL_COST = 4


class Attempt:
    """`slack` multiplies every deadline."""

    def __init__(self, link: Link, job: Job, model_in: Placement | None, slack: float) -> None:
        self.stage: str | None = None
        """Such as "invoke 2", while the engine has been asked to run and has not answered."""
        self.seconds = 0.0
        """The deadline for that."""
        self._link = link
        self._job = job
        self._model_in = model_in
        self._slack = slack
        self._calls: list[Outcome] = []

    def run(self) -> Execution:
        self._plan, self._loaded = self._load()
        return self.go_on(self._job)

    def go_on(self, job: Job) -> Execution:
        """Invoke the model that `run` has loaded."""
        self._job, plan, loaded = job, self._plan, self._loaded
        self._calls = [replace(loaded, log="") if job.invoked else loaded]
        invocations: list[Invocation] = []
        for number, sample in enumerate(job.samples, job.invoked + 1):
            previous = invocations[-1].outputs if invocations else None
            if len(invocations) in job.resets:
                previous, cost = None, CHECKSUM_COST * len(job.model)
                self._accept(
                    plan, self._call("the reset", self._link.client.reset, cost), "the reset"
                )
            self._send_inputs(loaded.tensors, fed_back(self._job.feedback, sample, previous))
            invocations.append(self._invoke(plan, invoke_stage(job, number)))
        return execution_of(job, plan.place, self._calls, invocations)

    def _load(self) -> tuple[MemoryPlan, Outcome]:
        link = self._link
        plan, *others = plans(self._job, link.greeting, self._model_in, bool(link.rig.write_flash))
        while True:
            needed = 0
            try:
                outcome = self._load_as(plan)
                needed = outcome.arena_used
                return plan, self._accept(plan, outcome, "loading")
            except DeviceError as error:
                # An engine cannot always tell that it ran out of room, so it gets all there is
                # before any failure stands. Flash wears, and is used only if it may well help.
                others = [
                    other
                    for other in others
                    if other.place == plan.place
                    or (isinstance(error, NoRoom) and needed <= other.room)
                ]
                if not others:
                    raise
                plan = others.pop(0)

    def _load_as(self, plan: MemoryPlan) -> Outcome:
        link, model, layout = self._link, self._job.model, plan.layout
        if plan.place == "flash":
            link.model_in_ram = None
            if layout.model == IN_SLOT and link.rig.write_flash and not self._slot_holds(model):
                link.rig.write_flash(link.greeting.slot_address, model)
                link.drop()
        else:
            link.send_model(layout.model, model)
        cost = _FILL_COST * layout.arena_bytes + CHECKSUM_COST * 2 * len(model)
        outcome = self._call("loading", partial(link.client.load, layout), cost)
        if outcome.status == Status.WRONG_CHECKSUM:
            raise LinkError(f"the model in the board's {plan.place} is not the one that was sent")
        return outcome

    def _slot_holds(self, model: bytes) -> bool:
        try:
            return self._link.holds(IN_SLOT, model)
        except Faulted:
            return False  # Flash with ECC faults when it is read after a write that was cut short.

    def _call(self, stage: str, request: Callable[[float], Outcome], cost: int) -> Outcome:
        """Have the engine run. `cost` is the runner's own share, in instructions."""
        link, job = self._link, self._job
        cost += engine_cost(job, link.greeting)
        least = link.rig.least_deadline or link.rig.patience
        self.stage, self.seconds = stage, self._slack * (least + cost / link.rig.speed)
        try:
            outcome = request(self.seconds)
        except Faulted as error:
            fault = describe_fault(error.fault, link.image, link.greeting.stack_bytes, job.graph)
            during = describe_operator(error.fault.progress, job.graph) or stage
            self.stage = None
            link.drop()
            kind = MemoryDamaged if error.fault.damage else Crashed
            raise kind(f"{fault}, during {during}\n{error.log}".strip()) from error
        self.stage = None
        self._calls.append(outcome)
        return outcome

    def _accept(self, plan: MemoryPlan, outcome: Outcome, stage: str) -> Outcome:
        if outcome.status == Status.OK:
            return outcome
        if outcome.status == Status.DAMAGED:
            self._link.drop()  # nobody knows what else was overwritten
            words = f"during {stage}, {describe_damage(outcome)}\n{outcome.log.strip()}"
            raise MemoryDamaged(words.strip())
        if error := engine_error(outcome, stage, plan, self._link.greeting):
            raise error
        raise LinkError(f"the firmware ended {stage} with the unknown status {outcome.status}")

    def _send_inputs(self, tensors: Sequence[TensorInfo], sample: Sequence[Array]) -> None:
        sizes, wanted = [values.nbytes for values in sample], [tensor.size for tensor in tensors]
        if sizes != wanted:
            raise DeviceError(
                f"the engine has inputs of {wanted} bytes, but the case's have {sizes}"
            )
        for tensor, values in zip(tensors, sample, strict=True):
            if tensor.size and tensor.location & IN_SLOT:
                raise DeviceError("the engine put an input outside the board's RAM for models")
            self._link.write(tensor.location, little_endian(values))

    def _invoke(self, plan: MemoryPlan, stage: str) -> Invocation:
        link, job = self._link, self._job
        client, operators = link.client, job.graph.main.operators
        cost = CHECKSUM_COST * len(job.model)
        pauses = (n for n, op in enumerate(operators, 1) if job.trace.intersection(op.outputs))
        traced: dict[int, Array] = {}
        begin_estimates(link.rig, client.greeting, plan.layout)
        invoke = partial(client.invoke, mode=mode_of(job), pause_at=next(pauses, 0))
        outcome = self._call(stage, invoke, cost)
        while outcome.status == Status.PAUSED:
            for index in filter(job.trace.__contains__, operators[outcome.layers - 1].outputs):
                tensor = client.tensor(index)
                if tensor and schema.TYPE_NAMES.get(tensor.type_code) in schema.NUMPY_TYPES:
                    traced[index] = self._read(tensor)
            outcome = self._call(stage, partial(client.resume, pause_at=next(pauses, 0)), cost)
        outputs = tuple(map(self._read, self._accept(plan, outcome, stage).tensors))
        table = partial(link.read, plan.layout.counts)
        return replace(invocation_of(link, job, outcome, outputs, table), tensors=traced)

    def _read(self, tensor: TensorInfo) -> Array:
        return tensor_values(tensor, self._link.read)


def engine_error(
    outcome: Outcome, stage: str, plan: MemoryPlan, greeting: Greeting
) -> DeviceError | None:
    words = outcome.log.strip()
    match outcome.status:
        case Status.REFUSED:
            return Refused(words or f"the engine failed during {stage}, and gave no reason")
        case Status.UNSUPPORTED:
            return Unsupported(words or "the engine lacks something, and does not say what")
        case Status.NO_ROOM:
            return arena_too_small(plan, greeting, outcome.arena_used, words)
    return None


def invoke_stage(job: Job, number: int) -> str:
    return f"invoke {number}" if job.invoked + len(job.samples) > 1 else "the invoke"


def engine_cost(job: Job, greeting: Greeting) -> int:
    """The most instructions that a call of the engine can need."""
    elements = sum(abs(t.size) for t in job.graph.main.tensors if t.data is None)
    # Shapes that promise more than the board can hold will never be computed.
    return _ELEMENT_COST * min(elements, 4 * greeting.pool_bytes) + _WORK_COST * job.work


def little_endian(values: Array) -> bytes:
    return values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()


def tensor_values(tensor: TensorInfo, read: Callable[[int, int], bytes]) -> Array:
    """`read` gives the device's bytes, by location and size."""
    name = schema.TYPE_NAMES.get(tensor.type_code, f"type {tensor.type_code}")
    is_plain = name in schema.NUMPY_TYPES
    dtype = np.dtype(name if is_plain else "uint8")
    shape = tensor.shape if is_plain else (tensor.size,)
    size = math.prod(shape) * dtype.itemsize
    if min(shape, default=0) < 0 or size > tensor.size:
        raise DeviceError(f"the engine gives {describe(name, shape)} in {tensor.size} bytes")
    if size and tensor.location == NOWHERE:
        raise DeviceError(f"the engine put {describe(name, shape)} outside its arena and model")
    data = read(tensor.location, size)
    return np.frombuffer(data, dtype.newbyteorder("<")).astype(dtype).reshape(shape)
