"""The `host` board: upstream TFLM from the `tflite-micro` package, in a child process."""

import contextlib
import importlib.metadata
import io
import os
import pickle
import platform
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harness.backends.batching import BatchDriver, CrashInBatch
from harness.backends.device import DeviceInfo, Execution, Invocation, Job, layer_outputs
from harness.backends.rig import RigSettings
from harness.core.errors import (
    Crashed,
    DeviceError,
    MemoryDamaged,
    NoRoom,
    Refused,
    RigError,
    StateLost,
    Unsupported,
)
from harness.model import compression, memory_plan, schema
from harness.model.graph import Graph, Operator, Subgraph
from harness.model.writer import write_graph

_PACKAGE = "tflite-micro"
_WORKER = Path(__file__).with_name("worker.py")
_SLOWEST_WORK_RATE = 2e6
_LARGEST_PLAN = 1 << 28

# TFLM has one error status, so only its words tell a limit from a refusal.
_NO_OPERATOR = re.compile(r"Didn't find op|Failed to get registration|Unsupported builtin op")
_NO_ROOM = re.compile(r"Failed to (allocate|resize) (temp |tail )?(memory|buffer)|Arena size")
_NO_TYPE = re.compile(
    r"not (currently |yet )?supported|unsupported|only supports|does not support", re.I
)


class Unusable(Unsupported):
    """The Python binding gave up. TFLM itself may well have accepted the model."""


def why_absent() -> str | None:
    """Why this machine has no `host` board, with the fix."""
    try:
        importlib.metadata.version(_PACKAGE)
    except importlib.metadata.PackageNotFoundError:
        if sys.version_info >= (3, 15):
            return f"the {_PACKAGE} package exists for Python up to 3.14 only; use an older Python"
        if sys.platform == "linux" and platform.machine() == "x86_64":
            return f"the {_PACKAGE} package is not installed; run: pip install --pre {_PACKAGE}"
        return (
            f"the {_PACKAGE} package exists for Linux x86-64 only, and this is "
            f"{platform.system()} {platform.machine()}"
        )
    return None


class HostDriver(BatchDriver):
    """It gives values and no counts. Its arena says nothing about a board's, so none is given."""

    def __init__(self, settings: RigSettings) -> None:
        super().__init__()
        if reason := why_absent():
            raise RigError(f"there is no host board: {reason}")
        version = importlib.metadata.version(_PACKAGE)
        self.info = DeviceInfo(
            "tflm", version, ("reference",), None, "double", batch_shares_memory=True
        )
        self._log = settings.log_dir / "host.log"
        self._worker: subprocess.Popen[bytes] | None = None
        self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("ab") as log:
            # The worker ends when its standard input closes, however this process ends.
            worker = self._worker = subprocess.Popen(
                [sys.executable, "-P", str(_WORKER)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        self._exchange(worker, None)
        return worker

    def _exchange(self, worker: subprocess.Popen[bytes], request: object) -> bytes:
        assert worker.stdin and worker.stdout
        try:
            if request is not None:
                pickle.dump(request, worker.stdin)
                worker.stdin.flush()
            reply: bytes = pickle.load(worker.stdout)
        except BaseException as error:
            self.close()  # A reply that is left unread would pass for the next one.
            if isinstance(error, OSError | EOFError | ValueError | pickle.UnpicklingError):
                raise RigError(
                    f"the process that runs {_PACKAGE} ended", f"Its log is {self._log}."
                ) from None
            raise
        return reply

    def _ask(self, *jobs: Job, read_only: bool = True) -> list[dict[str, Any]]:
        """A reply for each, or a single one if their process died."""
        if self._worker and self._worker.poll() is not None:
            self.close()
        if jobs and jobs[0].invoked and not self._worker:
            raise StateLost(f"the process that runs {_PACKAGE} ended")
        # A trace supplies expected values, which are no worse for a write into the model.
        requests = [_request(job) | {"read_only": read_only and not job.trace} for job in jobs]
        sent = self._exchange(self._worker or self._start(), requests)
        stream, replies = io.BytesIO(sent), []
        while stream.tell() < len(sent):
            replies.append(pickle.load(stream))
        return replies

    def _execute_batch(self, jobs: Sequence[Job]) -> list[Execution | DeviceError | None]:
        outcomes: list[Execution | DeviceError | None] = []
        if len(replies := self._ask(*jobs)) != len(jobs):
            death = _death(replies[0]["status"], jobs[0], "")
            is_crash = isinstance(death, Crashed) and replies[0]["status"] != -signal.SIGALRM
            raise CrashInBatch(death.cause) if is_crash else RigError("TFLM gave no result")
        for job, reply in zip(jobs, replies, strict=True):
            try:
                outcomes.append(self._execution(job, reply))
            except DeviceError as error:
                outcomes.append(error)
        return outcomes

    def _execute_alone(self, job: Job) -> Execution:
        return self._execution(job, {} if job.graph.is_compressed else self._ask(job)[0])

    def _execution(self, job: Job, reply: dict[str, Any]) -> Execution:
        if job.graph.is_compressed:
            raise Unsupported(f"the {_PACKAGE} package {compression.LACKING}", compression.HINT)
        if "samples" not in reply:
            raise self._error(job, reply)
        invocations = tuple(
            Invocation(
                tuple(map(np.asarray, outputs)),
                tensors={index: np.asarray(values) for index, values in tensors.items()},
                checksums=checksums,
            )
            for outputs, tensors, checksums in reply["samples"]
        )
        return Execution(invocations, log=reply["log"].strip())

    def _error(self, job: Job, reply: dict[str, Any]) -> DeviceError | RigError:
        log = reply["log"].strip()
        has_faulted = reply.get("status") == -signal.SIGSEGV
        if has_faulted and not job.invoked and "status" not in self._ask(job, read_only=False)[0]:
            return MemoryDamaged("the kernel wrote into the model, which would fault in flash")
        if "status" in reply:
            return _death(reply["status"], job, log)
        if "unusable" in reply:
            return Unusable(f"the {_PACKAGE} package cannot run this: {reply['unusable']}")
        if _NO_OPERATOR.search(log) and (missing := self._missing_operators(job.graph)):
            return Unsupported(f"this TFLM lacks {', '.join(missing)}")
        if _NO_ROOM.search(log):
            return NoRoom(log)
        words = log or reply["refused"]
        is_limit = _NO_TYPE.search(words) or _NO_OPERATOR.search(words)
        return Unsupported(words) if is_limit else Refused(words)

    def _missing_operators(self, graph: Graph) -> list[str]:
        """TFLM stops at the first operator that it lacks, so offer it each one alone."""
        kinds = {op.name: op.is_custom for sub in graph.subgraphs for op in sub.operators}
        missing = []
        for name, is_custom in kinds.items():
            alone = Graph((Subgraph((), (Operator(name, (), (), is_custom=is_custom),), (), ()),))
            if _NO_OPERATOR.search(self._ask(Job(write_graph(alone), alone, ()))[0]["log"]):
                missing.append(name)
        return missing

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.kill()
            with contextlib.suppress(OSError), worker:
                pass  # Leaving the block closes the pipes and reaps the process.


def _request(job: Job) -> dict[str, Any]:
    main = job.graph.main
    layers = layer_outputs(job.graph) if job.trace or job.checksums else frozenset()
    keeps_layers = bool(job.trace or layers.difference(main.outputs))
    handles = (node.operator for node in job.graph.nodes if node.operator.name == "VAR_HANDLE")
    return {
        # The package shows layers after the invoke, when a plan has had them overwritten.
        "model": memory_plan.without_plan(job.model) if keeps_layers else job.model,
        "variables": len({handle.options.get("shared_name") for handle in handles}),
        "feedback": [tuple(each) for each in job.feedback],
        "samples": job.samples,
        "resets": job.resets,
        "stays_loaded": job.stays_loaded,
        "goes_on": bool(job.invoked),
        "outputs": main.outputs,
        "keeps_layers": keeps_layers,
        "traced": sorted(layers & job.trace),
        "checksummed": sorted(layers) if job.checksums else [],
        "arena_bytes": job.arena_bytes or _ample_arena(job),
        "fill": job.fill,
        "seconds": _deadline(job),
    }


def _ample_arena(job: Job) -> int:
    """Room for every tensor at once, with scratch buffers of wider types and book-keeping."""
    tensors = [tensor for subgraph in job.graph.subgraphs for tensor in subgraph.tensors]
    planned = min(max([0, *memory_plan.offsets(job.graph)]), _LARGEST_PLAN)
    return (
        planned + 256 * 1024 + sum(1024 + 8 * t.size * schema.item_bytes(t.dtype) for t in tensors)
    )


def _deadline(job: Job) -> int:
    return 10 + int(len(job.samples) * job.work / _SLOWEST_WORK_RATE)


def _death(status: int, job: Job, log: str) -> DeviceError | RigError:
    words = f"\n{log}" if log else ""
    if status == -signal.SIGALRM:
        return Crashed(f"TFLM hung: no result within {_deadline(job)} s{words}")
    if -status in (signal.SIGKILL, signal.SIGTERM):
        return RigError("the process that runs TFLM was killed from outside", "Check free memory.")
    if status < 0:
        return Crashed(f"TFLM died of {signal.Signals(-status).name}{words}")
    return Crashed(f"TFLM ended its process with status {status}{words}")
