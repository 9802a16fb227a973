"""The `Driver` for any rig whose firmware is the runner. It decides whose fault a failure is."""

import contextlib
from collections.abc import Sequence

from harness.backends.batching import BatchDriver, CrashInBatch, is_plain
from harness.backends.builtin import link_tflm_hint
from harness.backends.device import DeviceInfo, Execution, Job, Placement
from harness.backends.rig import Rig, RigSettings
from harness.backends.runner.attempt import Attempt
from harness.backends.runner.batch import run_batch
from harness.backends.runner.counts import counts_per_tick
from harness.backends.runner.faults import describe_code, describe_fault, describe_operator
from harness.backends.runner.link import Link
from harness.core.errors import (
    Crashed,
    DeviceError,
    MemoryDamaged,
    Refused,
    RigError,
    StateLost,
    Unsupported,
)
from harness.model import schema
from harness.wire.errors import LinkError, NoAnswer, WasReset
from harness.wire.messages import Faulted, Greeting
from harness.wire.protocol import Progress

ATTEMPTS = 4
_CONFIRMING_MARGIN = 2.0
_ONLY_ONCE = "After a restart the same samples ran well, so it depends on what ran before."


class RunnerDriver(BatchDriver):
    """Starts the rig at once, and owns it from then on."""

    def __init__(
        self, rig: Rig, name: str, settings: RigSettings, model_in: Placement | None = None
    ) -> None:
        super().__init__()
        self._name = name
        self._model_in = model_in
        self._last_attempt: Attempt | None = None
        self.link = Link(rig, name, settings)
        try:
            self.info = self._describe(self._greet())
        except BaseException:
            self.close()
            raise

    def _execute_batch(self, jobs: Sequence[Job]) -> Sequence[Execution | DeviceError | None]:
        link = self.link
        # Silicon runs each case again to time it, and a bare port cannot come back from a hang.
        if not link.rig.emulator or self._model_in == "flash":
            return ()
        try:
            outcomes = run_batch(link, jobs)
        except (RigError, MemoryDamaged) as error:
            failure = self._batch_failure(error, jobs)
            link.drop()
            link.note(f"in a batch: {failure.cause}")
            raise failure from error
        except BaseException:
            link.drop()
            raise
        return [self._hinted(each) if isinstance(each, DeviceError) else each for each in outcomes]

    def _batch_failure(self, error: RigError | MemoryDamaged, jobs: Sequence[Job]) -> RigError:
        link = self.link
        if isinstance(error, Faulted):
            fault = describe_fault(error.fault, link.image, link.greeting.stack_bytes)
            during = len(jobs) == 1 and describe_operator(error.fault.progress, jobs[0].graph)
            return CrashInBatch(f"{fault}, during {during}" if during else fault)
        cause = link.rig.failure() or error.cause
        is_crash = isinstance(error, WasReset | MemoryDamaged) or link.rig.is_locked_up()
        return CrashInBatch(cause) if is_crash else RigError(cause)

    def _hinted(self, error: DeviceError) -> DeviceError:
        if type(error) is not Unsupported or self.info.engine != "builtin" or error.hint:
            return error
        hint = f"The built-in engine is not TFLM; {link_tflm_hint(self._name)}"
        return Unsupported(error.cause, hint)

    def _go_on(self, attempt: Attempt, job: Job) -> Execution:
        """An invoke changes the state, so none can be tried again."""
        try:
            return attempt.go_on(job)
        except DeviceError:
            raise
        except BaseException as error:
            self.link.drop()
            if isinstance(error, LinkError) and not self.link.is_closed:
                during = f", during {attempt.stage}" if attempt.stage else ""
                raise StateLost(f"{self.link.rig.failure() or error.cause}{during}") from error
            raise

    def _execute_alone(self, job: Job) -> Execution:
        if job.invoked and self._last_attempt:
            return self._go_on(self._last_attempt, job)
        if not (len(job.samples) > 1 and is_plain(job) and self.link.has_direct_access):
            return self._step_by_step(job)
        try:
            outcome = next(iter(self._execute_batch([job])), None)
        except RigError as error:
            # Only single requests tell in which invoke and operator it went wrong.
            execution = self._step_by_step(job)
            if isinstance(error, CrashInBatch):
                raise Crashed(f"{error.cause}\n{_ONLY_ONCE}") from error
            self._retries.append(error.cause)
            return execution
        if isinstance(outcome, DeviceError):
            raise outcome
        return outcome or self._step_by_step(job)

    def _step_by_step(self, job: Job) -> Execution:
        link = self.link
        hung_in: str | None = None
        retries: list[str] = []
        collapses: list[str | None] = []
        while len(retries) < ATTEMPTS:
            greeting = self._greet(hung_in)
            attempt = Attempt(link, job, self._model_in, _CONFIRMING_MARGIN if hung_in else 1.0)
            try:
                execution = attempt.run()
                self._last_attempt = attempt if job.stays_loaded else None
                self._retries += retries
                return execution
            except (Refused, Unsupported) as error:
                self._retries += retries
                raise self._hinted(error) from None
            except DeviceError:
                raise
            except RigError as error:
                link.drop()
                if link.is_closed:
                    raise RigError("the board was closed") from error
                failure = link.rig.failure()
                if not failure and not isinstance(error, LinkError):
                    raise
                hang = None if failure else self._find_hang(error, attempt, job, greeting)
                # A line can die just after the start was acknowledged, but hardly twice there.
                if hang and attempt.stage == hung_in:
                    raise Crashed(hang) from error
                hung_in = attempt.stage if hang else hung_in
                collapses.append(self._find_collapse(error, attempt))
                retries.append(failure or hang or error.cause)
                link.note(retries[-1])
            except BaseException:
                link.drop()  # the device may be anywhere in the job
                raise
        if collapses[0] and len(set(collapses)) == 1:
            raise Crashed(f"{collapses[0]}, in all of {ATTEMPTS} tries")
        raise link.failed(f"gave up after {ATTEMPTS} tries: {'; '.join(dict.fromkeys(retries))}")

    def close(self) -> None:
        self.link.close()

    def _greet(self, hung_in: str | None = None) -> Greeting:
        """Connect, unless connected. A port may vanish once more while a board comes back."""
        link = self.link
        for _ in range(ATTEMPTS):
            try:
                return link.greeting
            except LinkError as error:
                cause = link.rig.failure() or error.cause
            except RigError as error:
                if hung_in is None:
                    raise
                raise RigError(
                    f"the board fell silent during {hung_in} and did not come back, so either the "
                    f"engine hangs or the rig has failed: {error.cause}",
                    error.hint,
                ) from error
        raise link.not_started(cause, link.rig.when_silent)

    def _find_collapse(self, error: RigError, attempt: Attempt) -> str | None:
        """A crash that left no handler to report it. Once or twice, it could be the rig's doing."""
        if attempt.stage and isinstance(error, WasReset):
            return f"the board reset itself during {attempt.stage}"
        if attempt.stage and self.link.rig.is_locked_up():
            return f"the core locked up during {attempt.stage}: a fault within the fault handler"
        return None

    def _find_hang(
        self, error: RigError, attempt: Attempt, job: Job, greeting: Greeting
    ) -> str | None:
        """Words for the hang, if that is what the silence looks like."""
        if not isinstance(error, NoAnswer) or attempt.stage is None:
            return None
        rig = self.link.rig
        progress = pc = None
        with contextlib.suppress(RigError):
            if rig.read_ram and greeting.progress_address:
                progress = int.from_bytes(rig.read_ram(greeting.progress_address, 4), "little")
            pc = rig.program_counter()
        # A debugger sees whether the engine runs. Without one, only the acknowledgement tells.
        if not (error.started if progress is None else progress != Progress.IDLE):
            return None
        where = f", {describe_code(pc, self.link.image)}" if pc is not None else ""
        during = describe_operator(progress or 0, job.graph) or attempt.stage
        return (
            f"the firmware hung: no result within {attempt.seconds:.1f} s{where}, during {during}"
        )

    def _describe(self, greeting: Greeting) -> DeviceInfo:
        rig, image = self.link.rig, self.link.image
        builtins = {schema.OP_NAMES.get(code, f"OP_{code}") for code in greeting.builtin_ops}
        has_own_resolver = any(name.startswith("resolver:") for name in greeting.kernels)
        return DeviceInfo(
            engine=greeting.engine,
            version=greeting.engine_version,
            kernels=greeting.kernels,
            operators=None if has_own_resolver else greeting.custom_ops | builtins,
            rounding="single" if greeting.single_rounding else "double",
            build_id=greeting.build_id.hex(),
            compiler=image.compiler if image else "",
            emulator=rig.emulator,
            unit=rig.unit if counts_per_tick(rig, greeting) else None,
            clock_hz=greeting.core_hz or rig.clock_hz if rig.unit == "cycles" else None,
            memory_bytes=greeting.pool_bytes,
            image=image.path if image else None,
            is_arm=image is None or image.is_arm,
            has_helium=image.has_helium if image else None,
            no_estimates=rig.no_estimates,
            needs_estimates=rig.needs_estimates,
            notes=self.link.notes,
            linked_models=len(greeting.linked_models),
        )
