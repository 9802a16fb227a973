"""Keeps two runs, of any users, off one physical board."""

import getpass
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.core.errors import InputError, RigError
from harness.core.file_lock import FileLock, Timeout

_DEFAULT_WAIT = 60.0


def lock_folder() -> Path:
    """One folder for the whole machine, which TMPDIR and TEMP are not."""
    if chosen := os.environ.get("TFLM_HIL_LOCK_DIR"):
        return Path(chosen)
    shared = os.environ.get("PROGRAMDATA", "C:/ProgramData") if sys.platform == "win32" else "/tmp"
    return Path(shared, "tflm-hil-locks")


@contextmanager
def hold(board: str, identities: Iterable[str], wait: float | None = None) -> Iterator[None]:
    """Hold every identity of one board: its probe's and its serial port's.

    The system frees the locks of a process that dies, so none is ever stale.
    """
    wait = default_wait() if wait is None else wait
    deadline = time.monotonic() + wait
    with ExitStack() as held:
        # Always in one order, or two runs could each hold half of a board.
        for identity in sorted(set(identities)):
            path = lock_folder() / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.lock"
            lock = FileLock(path, mode=0o666, thread_local=False)
            try:
                _make_folder(path.parent)
                lock.acquire(timeout=max(0.0, deadline - time.monotonic()))
            except Timeout:
                raise RigError(
                    f"{board} ({identity}) is still in use after {wait:g} s, by {_holder(path)}",
                    "Let that run end, or set TFLM_HIL_LOCK_WAIT to the seconds to wait for it.",
                ) from None
            except OSError as error:
                raise RigError(
                    f"cannot lock {board} in {path.parent}: {error.strerror or error}",
                    "Let every user write to that folder, or name another in TFLM_HIL_LOCK_DIR.",
                ) from None
            held.callback(lock.release)
            _record_holder(path, board)
        yield


def default_wait(seconds: float = _DEFAULT_WAIT) -> float:
    """What the user has asked for, or else `seconds`."""
    text = os.environ.get("TFLM_HIL_LOCK_WAIT")
    if not text:
        return seconds
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise InputError(f"TFLM_HIL_LOCK_WAIT is {text!r}", "Set it to a number of seconds, as in 600.")


def _make_folder(folder: Path) -> None:
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        # Not sticky: there Linux refuses to open another user's file with O_CREAT.
        folder.chmod(0o777)


def _record_holder(lock: Path, board: str) -> None:
    """Leave a note for whoever waits. It is renamed into place, since it may be another user's."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = "an unnamed user"
    with suppress(OSError):
        handle, name = tempfile.mkstemp(dir=lock.parent)
        with os.fdopen(handle, "w", encoding="utf-8") as note:
            note.write(f"{user} (process {os.getpid()}, as {board}, since {time.strftime('%X')})")
        Path(name).chmod(0o644)
        Path(name).replace(lock.with_suffix(".holder"))


def _holder(lock: Path) -> str:
    try:
        return lock.with_suffix(".holder").read_text(encoding="utf-8", errors="replace")[:200]
    except OSError:
        return "another run"
