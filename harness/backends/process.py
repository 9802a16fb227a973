"""Children that cannot outlive the harness."""

import atexit
import contextlib
import ctypes
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

Child: TypeAlias = "subprocess.Popen[bytes]"
_Order: TypeAlias = "tuple[Callable[[], Child], Future[Child]]"

_PR_SET_PDEATHSIG = 1

_children: "set[Child]" = set()
_lock = threading.Lock()


def spawn(command: Sequence[str | Path], **options: Any) -> Child:
    """Start a child as `subprocess.Popen` would, from any thread. End it with `stop`.

    It is killed when the harness exits and, on Linux, however the harness dies. It has a session
    of its own, so Ctrl-C reaches only the harness and is never mistaken for a child's crash.
    """
    words = [str(word) for word in command]
    options.setdefault("stdin", subprocess.DEVNULL)
    if sys.platform != "win32":
        options["start_new_session"] = True
    if sys.platform == "linux":
        options["preexec_fn"] = _die_with_parent()

    def start() -> Child:
        child = subprocess.Popen(words, **options)
        _children.add(child)
        return child

    started: Future[Child] = Future()
    with _lock:
        _orders(os.getpid()).put((start, started))
    return started.result()


def stop(child: Child, grace: float = 0.0) -> None:
    """Give a child `grace` seconds to end by itself, then kill it and its own children.

    Safe to call twice, and from any thread. The caller closes the pipes that it asked for.
    """
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(grace)
    if child.poll() is None:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
    _children.discard(child)


def describe_exit(code: int) -> str:
    """Such as "was killed by SIGSEGV" or "exited with status 1"."""
    if code >= 0:
        return f"exited with status {code}"
    try:
        return f"was killed by {signal.Signals(-code).name}"
    except ValueError:
        return f"was killed by signal {-code}"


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
def _orders(pid: int) -> "queue.SimpleQueue[_Order]":
    """Linux sends the death signal when the forking *thread* ends, so one that never ends forks.

    A forked copy of the harness has no such thread, hence one for each process id.
    """
    orders: queue.SimpleQueue[_Order] = queue.SimpleQueue()

    def serve() -> None:
        while True:
            start, started = orders.get()
            try:
                started.set_result(start())
            except Exception as error:
                started.set_exception(error)

    threading.Thread(target=serve, name="spawner", daemon=True).start()
    return orders


@atexit.register
def _stop_all() -> None:
    for child in list(_children):
        stop(child)
