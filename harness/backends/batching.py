"""What the drivers share that can run many small jobs in one exchange."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from harness.backends.device import Execution, Job
from harness.core.errors import DeviceError, RigError, StateLost
from harness.model import schema
from harness.model.graph import Graph

MOST_BYTES = 64 * 1024
"""Of a job's model, inputs and outputs together. A larger job spends its time elsewhere."""


class CrashInBatch(RigError):
    """The firmware crashed or damaged memory, in which job is not known."""


class BatchDriver(ABC):
    def __init__(self) -> None:
        self._loaded: tuple[bytes, int] | None = None
        """The model that stayed loaded, and how often it has been invoked."""
        self._retries: list[str] = []

    def execute_batch(self, jobs: Sequence[Job]) -> list[Execution | DeviceError | None]:
        places = [
            place for place, job in enumerate(jobs) if is_plain(job) and size_of(job) <= MOST_BYTES
        ]
        outcomes: dict[int, Execution | DeviceError | None] = {}
        if len(places) > 1:
            self._loaded = None
            outcomes.update(
                zip(places, self._execute_batch([jobs[i] for i in places]), strict=False)
            )
        return [outcomes.get(place) for place in range(len(jobs))]

    def execute(self, job: Job) -> Execution:
        loaded, self._loaded = self._loaded, None
        if job.invoked and loaded != (job.model, job.invoked):
            raise StateLost(f"the model is no longer loaded after {job.invoked:,} invokes")
        execution = self._execute_alone(job)
        if job.stays_loaded:
            self._loaded = job.model, job.invoked + len(job.samples)
        return execution

    def take_retries(self) -> list[str]:
        """Why jobs that ended well had to be tried again, since this was last called."""
        taken, self._retries = self._retries, []
        return taken

    @abstractmethod
    def _execute_alone(self, job: Job) -> Execution: ...

    @abstractmethod
    def _execute_batch(self, jobs: Sequence[Job]) -> Sequence[Execution | DeviceError | None]:
        """The outcomes of the first so many. None stands for one that must run alone.

        Raises `RigError` if the batch as a whole failed.
        """


def size_of(job: Job) -> int:
    return len(job.model) + input_bytes(job) + len(job.samples) * output_bytes(job.graph)


def input_bytes(job: Job) -> int:
    return sum(values.nbytes for sample in job.samples for values in sample)


def output_bytes(graph: Graph) -> int:
    """Of one invoke, by the stored shapes."""
    return sum(abs(tensor.size) * schema.item_bytes(tensor.dtype) for tensor in graph.outputs)


def is_plain(job: Job) -> bool:
    """Whether all its requests are known in advance."""
    is_special = job.trace or job.feedback or job.stays_loaded or job.invoked
    return bool(job.samples) and not is_special and job.arena_bytes is None
