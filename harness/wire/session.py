"""One request at a time, sent again until its reply has come whole."""

import time
from dataclasses import dataclass

from harness.wire.errors import LinkError, NoAnswer, WasReset
from harness.wire.frames import Frame
from harness.wire.line import Line
from harness.wire.messages import Fault, Faulted, Records
from harness.wire.protocol import Kind, Status, Tag

_SHORTEST_WAIT = 0.02
_LONGEST_WAIT = 2.0
_ENGINE_POLL = 0.25
_PROMPT_RESENDS = 8
"""How often garbling may cause an early resend. After that only the timer does."""
_SLOWEST_BYTE = 0.002
"""Seconds, as at 4800 baud."""
_FIRST_BYTE_SECONDS = _SLOWEST_BYTE / 8
_MOST_FAILURES = 3
_SHORT_REPLY_BYTES = 16
_RUNS_ENGINE = (Kind.LOAD, Kind.INVOKE, Kind.RESUME, Kind.RESET)
_REJECTIONS = {
    Status.BAD_REQUEST.value: "rejected",
    Status.OUT_OF_STEP.value: "is in another session, and ignored",
}


class UnknownRequest(LinkError):
    """The firmware's port lacks this request. The session goes on."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    log: str


class Session:
    """`patience` is how many seconds may pass before a request counts as lost."""

    def __init__(self, line: Line, sequence: int, patience: float) -> None:
        self._line = line
        self._sequence = sequence
        self._patience = patience
        self._byte_seconds = _FIRST_BYTE_SECONDS

    def exchange(self, kind: Kind, body: bytes, seconds: float | None = None) -> Reply:
        """`seconds` is for a request that makes the device work, and replaces the patience."""
        self._sequence = (self._sequence + 1) & 0xFFFF_FFFF
        request = Frame(kind, self._sequence, body)
        listener = _Listener(request)
        line, begun = self._line, time.monotonic()
        received_before = received_at_sending = line.traffic.received
        size = line.send(request) + _SHORT_REPLY_BYTES
        allowed = (seconds or self._patience) + size * _SLOWEST_BYTE
        wait = _SHORTEST_WAIT + 3 * size * self._byte_seconds
        last_activity, sent_at, resends, failures = begun, begun, 0, 0

        while True:
            frames = line.receive()
            now = time.monotonic()
            if frames is not None:
                last_activity = now
                if reply := listener.hear(frames):
                    if not resends and seconds is None:
                        size += line.traffic.received - received_before
                        self._learn((now - begun) / size)
                    return reply
            # After a stall of our own, the reply may be waiting: only silence ends the wait.
            if now - begun > allowed and (frames is None or now - begun > 2 * allowed):
                raise NoAnswer(
                    f"wanted a reply to {kind.name} within {allowed:.1f} s, but none came to "
                    f"{resends + 1} sendings ({line.traffic.received - received_before} bytes did)",
                    started=listener.started,
                )
            is_working = listener.started and not (listener.garbled or line.is_within_frame)
            timed_out = now - last_activity > (max(wait, _ENGINE_POLL) if is_working else wait)
            # Not while either side is still sending: a polled UART would lose that one too.
            is_quiet = frames is None and now - sent_at > size * self._byte_seconds
            prompted = listener.garbled and is_quiet and resends < _PROMPT_RESENDS
            if timed_out or prompted:
                if timed_out:
                    # A busy device reads nothing, so a long invoke must not fill the line's buffer.
                    wait = max(wait, min(2 * wait, _LONGEST_WAIT), (now - begun) / 8)
                    if not resends and seconds is None:
                        self._learn(4 * self._byte_seconds)
                # Bytes came, and were no reply. The device gives a raised rate up in the same way.
                failures += line.traffic.received > received_at_sending
                received_at_sending = line.traffic.received
                if failures >= _MOST_FAILURES and line.fall_back():
                    self._byte_seconds = _FIRST_BYTE_SECONDS
                listener.garbled = False
                resends += 1
                line.traffic.resends += 1
                line.send(request, again=True)
                last_activity = sent_at = time.monotonic()

    def _learn(self, byte_seconds: float) -> None:
        """Follow the line's real speed, so that a loss costs little and a slow line no resends."""
        self._byte_seconds += (min(byte_seconds, _SLOWEST_BYTE) - self._byte_seconds) / 4


class _Listener:
    """Sorts out what comes back for one request."""

    def __init__(self, request: Frame) -> None:
        self.started = False
        self.garbled = False
        self._request = request
        self._log = b""

    def hear(self, frames: list[Frame | None]) -> Reply | None:
        for frame in frames:
            if frame is None or frame.kind == Kind.GARBLED:
                self.garbled = True
            elif frame.sequence != self._request.sequence:
                continue
            elif frame.kind == Kind.STARTED:
                self.started, self.garbled = True, False
            elif frame.kind == Kind.LOG:
                self._log = frame.body
            elif frame.kind == Kind.FAULT and self._has_log(records := Records(frame.body)):
                raise Faulted(Fault.parse(records), self._log.decode(errors="replace"))
            elif frame.kind == Kind.REPLY and (reply := self._accept(frame.body)):
                return reply
        return None

    def _accept(self, body: bytes) -> Reply | None:
        name = Kind(self._request.kind).name
        if not body:
            raise LinkError(f"the firmware's reply to {name} is empty")
        if body[0] == Status.NO_SESSION:
            raise WasReset(f"the board was reset during {name}")
        if body[0] == Status.UNKNOWN_REQUEST:
            raise UnknownRequest(f"the firmware does not know the request {name}")
        if body[0] in _REJECTIONS:
            raise LinkError(f"the firmware {_REJECTIONS[body[0]]} the request {name}")
        if self._request.kind in _RUNS_ENGINE and not self._has_log(Records(body[1:])):
            return None
        return Reply(body[0], body[1:], self._log.decode(errors="replace"))

    def _has_log(self, records: Records) -> bool:
        """Without its log a refusal would lose its words, so it is asked for again."""
        is_whole = records.number(Tag.LOG_BYTES) == len(self._log)
        self.garbled |= not is_whole
        return is_whole
