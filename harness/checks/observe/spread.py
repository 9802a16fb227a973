"""Run the parts of a large data set on several emulators of one board."""

import collections
import contextlib
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor

from harness.backends.device import DeviceInfo, Driver
from harness.cases.case import Case
from harness.cases.samples import batches
from harness.checks.evidence import FIRST_FILL
from harness.checks.observe.batch import Outcome, Outcomes
from harness.checks.observe.jobs import run_samples, work
from harness.core.errors import DeviceError, RigError

_LEAST_WORK = 10**8
"""Operations in all the samples: about a second on QEMU, which is worth starting another."""


class Spread:
    """`start` gives one more emulator like that of `info`. A data set gets `count` of them."""

    def __init__(self, start: Callable[[], Driver], count: int, info: DeviceInfo) -> None:
        self._start = start
        self._count = count
        self._info = info
        self._started: collections.deque[Driver] = collections.deque()
        self._retries: collections.deque[str] = collections.deque()
        self._is_closed = False

    def pays_for(self, case: Case) -> bool:
        return not case.keep_state and work(case.graph) * len(case.samples) >= _LEAST_WORK

    def parts(self, case: Case) -> Generator[tuple[Case, Outcomes], None, None]:
        """Each in order, with the outcome of its first job. The first part is the caller's."""
        ahead: collections.deque[tuple[Case, Future[Outcome] | None]] = collections.deque()
        pool, own, ended = ThreadPoolExecutor(self._count), threading.local(), threading.Event()
        try:
            for number, part in enumerate(batches(case)):
                ahead.append((part, pool.submit(self._run, own, ended, part) if number else None))
                if len(ahead) > 2 * self._count:
                    yield _awaited(*ahead.popleft())
            while ahead:
                yield _awaited(*ahead.popleft())
        finally:
            ended.set()
            self._stop()
            pool.shutdown(cancel_futures=True)
            self._stop()

    def _run(self, own: threading.local, ended: threading.Event, part: Case) -> Outcome:
        """None leaves the part to the caller's emulator."""
        try:
            if not hasattr(own, "driver"):
                own.driver = None
                own.driver = self._start()
                self._started.append(own.driver)
            # The image may have been linked again since the run began.
            if ended.is_set() or self._is_closed or not own.driver or own.driver.info != self._info:
                return None
            outcome: Outcome = run_samples(own.driver, part, fill=FIRST_FILL)
        except DeviceError as error:
            outcome = error
        except RigError as error:
            if own.driver and not ended.is_set():
                self._retries.append(error.cause)
            return None
        self._retries.extend(own.driver.take_retries())
        return outcome

    def take_retries(self) -> list[str]:
        return [self._retries.popleft() for _ in range(len(self._retries))]

    def close(self) -> None:
        """Safe to call from another thread."""
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                with contextlib.suppress(RigError):
                    self._started.pop().close()


def _awaited(part: Case, ran: Future[Outcome] | None) -> tuple[Case, Outcomes]:
    return part, {"first": ran.result()} if ran else {}
