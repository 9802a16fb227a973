"""Holds a place until its standard input closes, which happens however the harness ends.

    python keeper.py CLIENT KEY=VALUE...

It answers with lines of JSON: perhaps `waiting`, and then `place` or `error`. It imports nothing
of the harness, to start quickly.
"""

import contextlib
import json
import re
import signal
import subprocess
import sys
import threading

_SECONDS = 60.0


class _Failed(Exception):
    pass


class _Reservation:
    def __init__(self, client: str) -> None:
        self._client = client
        self._token = ""
        self._place = ""
        self.ended = threading.Event()

    def take(self, filters: list[str]) -> None:
        shown = self._ask("reserve", *filters)
        self._token = _field("token", shown)
        if _field("state", shown) == "waiting":
            _say(waiting=self._ask("--verbose", "places"))
            if not (shown := self._wait()):
                return
        # Named first, since the coordinator may have acted on a request that then fails.
        self._place = _field("main", shown.rpartition("allocations:")[2])
        self._ask("--place", self._place, "acquire")
        _say(place=self._place)

    def give_up(self) -> None:
        for arguments, is_due in (
            (["--place", f"+{self._token}", "release"], self._place),
            (["cancel-reservation", self._token], self._token),
        ):
            if is_due:
                try:
                    self._ask(*arguments)
                except _Failed as error:
                    _say(error=str(error))

    def _wait(self) -> str:
        """The client's polling keeps the reservation from expiring."""
        with self._start("wait", self._token) as child:
            while not self.ended.is_set():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return _checked(child, child.communicate(timeout=0.2)[0])
            child.kill()
        return ""

    def _ask(self, *arguments: str) -> str:
        with self._start(*arguments) as child:
            try:
                return _checked(child, child.communicate(timeout=_SECONDS)[0])
            except subprocess.TimeoutExpired:
                child.kill()
                raise _Failed(f"no answer came within {_SECONDS:g} s") from None

    def _start(self, *arguments: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [self._client, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def _checked(child: "subprocess.Popen[str]", said: str) -> str:
    if child.returncode:
        raise _Failed(said.strip()[-600:])
    return said


def _field(name: str, shown: str) -> str:
    if found := re.search(rf"^ *{name}: (\S+)\s*$", shown, re.MULTILINE):
        return found[1]
    raise _Failed(f"its answer has no `{name}`: {shown.strip()[-600:]}")


def _say(**message: str) -> None:
    with contextlib.suppress(OSError):
        print(json.dumps(message), flush=True)


def main(client: str, *filters: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    reservation = _Reservation(client)

    def watch() -> None:
        sys.stdin.read()
        reservation.ended.set()

    threading.Thread(target=watch).start()
    try:
        reservation.take(list(filters))
    except (_Failed, OSError) as error:
        _say(error=str(error))
    reservation.ended.wait()
    reservation.give_up()


if __name__ == "__main__":
    main(*sys.argv[1:])
