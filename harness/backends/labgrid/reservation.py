"""Queue for a place, hold it, and free it."""

import atexit
import json
import logging
import math
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness.backends.lock import default_wait
from harness.core.errors import BoardAbsent, InputError, RigError

CLIENT = "labgrid-client"
_DEFAULT_WAIT = 3600.0
_SECONDS_TO_ANSWER = 150.0
_LOG = logging.getLogger(__name__)


def why_absent() -> str | None:
    if shutil.which(CLIENT):
        return None
    return (
        f"{CLIENT} is not on PATH. Run `pipx install labgrid`: it needs an environment of its "
        "own, as it replaces pyserial."
    )


def client_environment() -> dict[str, str]:
    """Without the variables by which the client would act on other places than ours."""
    theirs = ("LG_PLACE", "LG_ENV", "LG_STATE", "LG_INITIAL_STATE", "LG_TOKEN")
    return {name: value for name, value in os.environ.items() if name not in theirs}


def tags_in(shown: str) -> dict[str, str]:
    """From what the client shows of one place."""
    line = re.search(r"^  tags: (.*?)\s*$", shown, re.MULTILINE)
    return dict(pair.partition("=")[::2] for pair in line[1].split(", ")) if line else {}


@contextmanager
def reserved(board: str, filters: Mapping[str, str], wait: float | None) -> Iterator[str]:
    """The name of a place that has these tags, of which `name` is its own."""
    wait = default_wait(_DEFAULT_WAIT) if wait is None else wait
    pairs = [f"{key}={value}" for key, value in filters.items()]
    # Not by `spawn`, which would have it killed with us before it could free the place.
    keeper = subprocess.Popen(
        [sys.executable, "-I", Path(__file__).with_name("keeper.py"), CLIENT, *pairs],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=client_environment(),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    answers: queue.SimpleQueue[dict[str, str]] = queue.SimpleQueue()
    listener = threading.Thread(target=_listen, args=(keeper, answers), daemon=True)
    listener.start()

    def free() -> None:
        assert keeper.stdin
        keeper.stdin.close()
        listener.join()

    atexit.register(free)  # for a thread that Ctrl-C leaves behind in here
    place = None
    try:
        place = _await_place(board, filters, answers, wait)
        yield place
    finally:
        free()
        atexit.unregister(free)
        if place and not answers.empty() and (error := answers.get().get("error")):
            _LOG.warning("labgrid's place %s may not be free: %s", place, error)


def _listen(keeper: "subprocess.Popen[bytes]", answers: queue.SimpleQueue[dict[str, str]]) -> None:
    assert keeper.stdout
    with keeper.stdout:
        for line in keeper.stdout:
            answers.put(json.loads(line))
    keeper.wait()
    answers.put({})


def _await_place(
    board: str, filters: Mapping[str, str], answers: queue.SimpleQueue[dict[str, str]], wait: float
) -> str:
    deadline, holders = time.monotonic() + _SECONDS_TO_ANSWER, ""
    while time.monotonic() < deadline:
        try:
            answer = answers.get(timeout=0.5)  # On Windows, Ctrl-C does not end a wait.
        except queue.Empty:
            continue
        if "place" in answer:
            return answer["place"]
        if "waiting" not in answer:
            error = answer.get("error", "it ended")
            raise (BoardAbsent if "Could not connect" in error else RigError)(
                f"labgrid cannot reserve a place for {board}: {error}",
                "Check that LG_COORDINATOR names the coordinator, and that the exporter runs.",
            )
        holders = _holders(board, filters, answer["waiting"])
        deadline = time.monotonic() + wait
        limit = f", for up to {wait:g} s" if math.isfinite(wait) else ""
        _LOG.warning("%s waits for a place%s: %s", board, limit, holders)
    raise RigError(
        f"labgrid has no free place for {board} after {wait:g} s: {holders or 'no answer came'}",
        "Let those runs end, or set TFLM_HIL_LOCK_WAIT to the seconds to wait for them.",
    )


def _holders(board: str, filters: Mapping[str, str], listing: str) -> str:
    """labgrid would queue for ever for a place that does not exist."""
    parts = re.split(r"^Place '(.*)':\s*$", listing, flags=re.MULTILINE)
    places = dict(zip(parts[1::2], parts[2::2], strict=True))
    holders = []
    for name, shown in places.items():
        if filters.items() <= (tags_in(shown) | {"name": name}).items():
            user = re.search(r"^  acquired: (\S+/\S+)", shown, re.MULTILINE)
            holders.append(f"{name} is held by {user[1]}" if user else f"{name} is reserved")
    if not holders:
        wanted = ", ".join(f"{key}={value}" for key, value in filters.items())
        raise InputError(
            f"{board}: labgrid has no place with {wanted}",
            f"`{CLIENT} -v places` shows the tags of those it has: {', '.join(places) or 'none'}.",
        )
    return ", ".join(holders)
