"""Children that cannot outlive the harness."""

import atexit
import concurrent.futures.thread  # noqa: F401, for its fork handlers: see `harness.core.fork`
import contextlib
import ctypes
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from harness.core.fork import FORK_LOCK

if sys.platform == "win32":
    from harness.backends import windows_job

Child: TypeAlias = "subprocess.Popen[bytes]"
_Request: TypeAlias = "tuple[Callable[[], Child], Future[Child]]"

_PR_SET_PDEATHSIG = 1
_WINDOWS_EXCEPTIONS = 0xC000_0000
_POLL_SECONDS = 0.1

_children: "set[Child]" = set()
_lock = threading.Lock()


def spawn(command: Sequence[str | Path], **options: Any) -> Child:
    """Start a child as `subprocess.Popen` would, from any thread. End it with `stop`.

    It is killed when the harness exits and, on Linux and Windows, however the harness dies.
    Ctrl-C reaches only the harness, so it is never mistaken for a child's crash.
    """
    words = [str(word) for word in command]
    options.setdefault("stdin", subprocess.DEVNULL)
    if sys.platform == "win32":
        options["creationflags"] = windows_job.CREATION_FLAGS
    else:
        options["start_new_session"] = True
    if sys.platform == "linux":
        options["preexec_fn"] = _die_with_parent()

    def start() -> Child:
        with FORK_LOCK:
            child = subprocess.Popen(words, **options)
        _children.add(child)
        if sys.platform == "win32":
            windows_job.enclose(child)
        return child

    started: Future[Child] = Future()
    with _lock:
        _spawn_queue(os.getpid()).put((start, started))
    return started.result()


def stop(child: Child, grace: float = 0.0) -> None:
    """Give a child `grace` seconds to end by itself, then kill it and its own children.

    Safe to call twice, and from any thread. The caller closes the pipes that it asked for.
    """
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(grace)
    if sys.platform == "win32":
        windows_job.end(child)
    if child.poll() is None:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
    _children.discard(child)


def wait_for(child: Child, seconds: float) -> int | None:
    """Its status, or None if it still runs. Ctrl-C ends this wait, and on Windows not Popen's."""
    deadline = time.monotonic() + seconds
    while child.poll() is None and (left := deadline - time.monotonic()) > 0:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(min(left, _POLL_SECONDS))
    return child.returncode


def describe_exit(code: int) -> str:
    """Such as "was killed by SIGSEGV" or "exited with status 1"."""
    if code >= _WINDOWS_EXCEPTIONS:
        return f"was ended by the exception {code:#x}"
    if code >= 0:
        return f"exited with status {code}"
    try:
        return f"was killed by {signal.Signals(-code).name}"
    except ValueError:
        return f"was killed by signal {-code}"


@cache
def use_one_blas_thread() -> None:
    """Call it before boards run side by side. It costs least before NumPy is imported.

    On Linux `spawn` forks. That ends OpenBLAS's own threads, and a matrix product that was
    waiting for them would wait for ever.
    """
    if sys.platform == "linux" and "numpy" not in sys.modules:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    elif sys.platform == "linux":
        from threadpoolctl import threadpool_limits

        threadpool_limits(1, user_api="blas")


def _die_with_parent() -> Callable[[], None]:
    # Looked up before the fork: the child must not need a lock that another thread held.
    prctl = ctypes.CDLL(None).prctl
    parent = os.getpid()
    kill = ctypes.c_ulong(signal.SIGKILL)

    def arm() -> None:
        prctl(_PR_SET_PDEATHSIG, kill)
        if os.getppid() != parent:
            os._exit(1)

    return arm


@cache
def _spawn_queue(pid: int) -> "queue.SimpleQueue[_Request]":
    """Linux sends the death signal when the forking *thread* ends, so one that never ends forks.

    A forked copy of the harness has no such thread, hence one for each process id.
    """
    requests: queue.SimpleQueue[_Request] = queue.SimpleQueue()

    def serve() -> None:
        while True:
            start, started = requests.get()
            try:
                started.set_result(start())
            except Exception as error:
                started.set_exception(error)

    threading.Thread(target=serve, name="spawner", daemon=True).start()
    return requests


@atexit.register
def _stop_all() -> None:
    for child in list(_children):
        stop(child)
