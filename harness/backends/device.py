"""The seam between the checks and whatever runs a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

from harness.core.errors import DeviceError
from harness.model import schema
from harness.model.feedback import Feedback
from harness.model.graph import Array, Graph
from harness.reference.spec import Rounding

if TYPE_CHECKING:
    from harness.timing.estimate import Estimate

Unit: TypeAlias = Literal["cycles", "instructions"]
Placement: TypeAlias = Literal["ram", "flash"]

ALIGNMENT = 16
"""Of a model and an arena in a device's memory."""


@dataclass(frozen=True)
class DeviceInfo:
    """What is running, from the firmware's greeting and the backend."""

    engine: str
    """Either "builtin" or "tflm"."""
    version: str
    kernels: tuple[str, ...]
    """For TFLM, "reference" or "cmsis-nn"; then "tuned" for ours, and "own:OP" for a user's.

    "ignored:OP" is a user's that came without its parser.
    """
    operators: frozenset[str] | None
    """Builtin and custom names. None where the engine cannot list them."""
    rounding: Rounding
    build_id: str = ""
    compiler: str = ""
    emulator: str = ""
    unit: Unit | None = None
    clock_hz: int | None = None
    """The core's clock, only where it is a real one."""
    memory_bytes: int | None = None
    """The RAM that a model and its arena share."""
    image: Path | None = None
    """The ELF that runs, if the board names one."""
    is_arm: bool = True
    """Taken to be so where there is no image to tell."""
    has_helium: bool | None = None
    """None where no image tells."""
    no_estimates: str = ""
    """The reason, should an invoke lack an estimate. Empty where none is expected."""
    needs_estimates: bool = False
    """Whether the user asked for them."""
    notes: tuple[str, ...] = ()
    """What a reader of this board's results should know, such as that it is on its reset clock."""
    linked_models: int = 0
    """How many models are part of the image. Such a one runs where it lies, and is not sent."""
    batch_shares_memory: bool = False
    """Whether a job of a batch could spoil a later one unseen."""


@dataclass(frozen=True, eq=False)
class Job:
    """Load a model afresh, and invoke it once for each sample, with state kept between them."""

    model: bytes
    graph: Graph
    samples: tuple[tuple[Array, ...], ...]
    arena_bytes: int | None = None
    """Give the engine exactly this much. None: all the room there is."""
    fill: int = 0xA5
    """The byte that the arena holds before loading. On a runner, the free stack follows it."""
    trace: frozenset[int] = frozenset()
    """Outputs of the main subgraph's operators, to be read as soon as each has run."""
    work: int = 0
    """About how many operations one invoke takes; the deadline scales with it."""
    feedback: tuple[Feedback, ...] = ()
    """After the first sample, these inputs take the device's outputs of the invoke before."""
    stays_loaded: bool = False
    """The next job may go on with this model's state."""
    invoked: int = 0
    """How many samples of this sequence the jobs just before have run. The model is then not
    loaded again, and the caller feeds back the first sample. Failing that, it is `StateLost`."""
    checksums: bool = False
    """Have the device checksum each of `layer_outputs`."""
    timed: bool = True
    """Without it there are no counts, estimates or stack depth, and the job is cheaper."""
    fenced: bool = False
    """Where there is an MPU, an access past an operand or a scratch buffer is `MemoryDamaged`."""
    resets: frozenset[int] = frozenset()
    """Before these of `samples`, counted from 0, the model is reset, and nothing is fed back."""

    @property
    def is_timed(self) -> bool:
        return self.timed and not (self.trace or self.checksums or self.fenced)


def layer_outputs(graph: Graph) -> frozenset[int]:
    """What a job can trace or checksum: the main subgraph's operator outputs that hold values."""
    main = graph.main
    written = (index for operator in main.operators for index in operator.outputs if index >= 0)
    return frozenset(i for i in written if main.tensors[i].dtype in schema.NUMPY_TYPES)


@dataclass(frozen=True, eq=False)
class Invocation:
    """Types and shapes are those that the device reports, not those that the file stores."""

    outputs: tuple[Array, ...]
    count: int | None = None
    layer_counts: tuple[int, ...] = ()
    """One for each operator of the main subgraph, or none at all."""
    tensors: Mapping[int, Array] = field(default_factory=dict)
    """Those of `Job.trace`, by tensor index."""
    estimate: "Estimate | None" = None
    checksums: Mapping[int, int] = field(default_factory=dict)
    """By tensor index, `zlib.crc32` of the little-endian bytes that the operator left."""


@dataclass(frozen=True, eq=False)
class Execution:
    invocations: tuple[Invocation, ...]
    arena_bytes: int | None = None
    """The smallest arena in which the job would have run."""
    stack_bytes: int | None = None
    model_in: Placement | None = None
    log: str = ""
    arena_used: int | None = None
    """What the engine says it uses, which leaves temporary memory out."""


class Driver(Protocol):
    """A started board. One thread uses it at a time."""

    @property
    def info(self) -> DeviceInfo: ...

    def execute(self, job: Job) -> Execution:
        """Run a job, or raise a `DeviceError` or a `RigError`.

        After either, the next call brings the board back by itself.
        """

    def execute_batch(self, jobs: Sequence[Job]) -> Sequence[Execution | DeviceError | None]:
        """One outcome for each job, in few exchanges. None: run that job alone.

        Raises `RigError` if the batch as a whole failed, as when one of its jobs crashes.
        """

    def take_retries(self) -> list[str]:
        """Why jobs that ended well had to be tried again, since this was last called."""

    def close(self) -> None:
        """Release everything. Safe to call twice, and from another thread to end a job."""
