"""The runner's requests, as methods."""

import struct

import numpy as np

from harness.wire.baud import open_session
from harness.wire.errors import LinkError
from harness.wire.line import Line
from harness.wire.messages import Layout, Outcome, Records, TensorInfo, invoke_body
from harness.wire.protocol import Kind, Mode, Tag

_U32 = struct.Struct("<I")
_SPAN = struct.Struct("<II")


class Client:
    """Greets the device on `line`. Any failure is a `RigError`, and ends this client's use.

    `patience` is in seconds. The caller keeps the port, and closes it.
    """

    def __init__(
        self,
        line: Line,
        patience: float,
        faster_bauds: list[int] | None = None,
        boot_timeout: float = 0.0,
    ) -> None:
        self.line = line
        self.traffic = line.traffic
        self.greeting, self._session = open_session(
            line, patience, faster_bauds or [], boot_timeout
        )

    def write(self, location: int, data: bytes) -> None:
        chunk = self.greeting.chunk_bytes
        for at in range(0, len(data), chunk):
            self._session.exchange(*self._shortest_write(location + at, data[at : at + chunk]))

    def read(self, location: int, size: int) -> bytes:
        chunk = self.greeting.chunk_bytes
        spans = (_SPAN.pack(location + at, min(chunk, size - at)) for at in range(0, size, chunk))
        data = b"".join(self._session.exchange(Kind.READ, span).body for span in spans)
        if len(data) != size:
            raise LinkError(f"wanted {size} bytes of the device's memory, but {len(data)} came")
        return data

    def checksum(self, location: int, size: int, seconds: float) -> int:
        """The CRC-32 of the device's memory, as `zlib.crc32` gives it."""
        reply = self._session.exchange(Kind.CHECKSUM, _SPAN.pack(location, size), seconds)
        return Records(reply.body).number(Tag.CHECKSUM)

    def tensor(self, index: int) -> TensorInfo | None:
        """A tensor of the main subgraph, if the engine can show it."""
        reply = self._session.exchange(Kind.TENSOR, _U32.pack(index))
        value = Records(reply.body).first(Tag.TENSOR)
        return TensorInfo.parse(value) if value else None

    def load(self, layout: Layout, seconds: float) -> Outcome:
        return self._run(Kind.LOAD, layout.pack(), seconds)

    def invoke(self, seconds: float, mode: Mode = Mode.TIMED, pause_at: int = 0) -> Outcome:
        """Unless timed, it is PAUSED once `pause_at` layers have ended, until `resume`."""
        return self._run(Kind.INVOKE, invoke_body(mode, pause_at), seconds)

    def resume(self, seconds: float, pause_at: int = 0) -> Outcome:
        return self._run(Kind.RESUME, _U32.pack(pause_at), seconds)

    def reset(self, seconds: float) -> Outcome:
        """Reset the model's state. The chip is not reset."""
        return self._run(Kind.RESET, b"", seconds)

    def batch(self, requests: int, size: int, replies: int, room: int, seconds: float) -> int:
        """Serve the requests that lie in the pool. Returns the bytes of their replies."""
        body = _SPAN.pack(requests, size) + _SPAN.pack(replies, room)
        reply = self._session.exchange(Kind.BATCH, body, seconds)
        return Records(reply.body).number(Tag.REPLY_BYTES)

    def time_loop(self, turns: int, seconds: float) -> int:
        """The counter's ticks for so many turns of a loop of two instructions."""
        reply = self._session.exchange(Kind.TIME_LOOP, _U32.pack(turns), seconds)
        return int.from_bytes(reply.body, "little")

    def _shortest_write(self, location: int, data: bytes) -> tuple[Kind, bytes]:
        """Over half of a small model is zeros, and a small case spends its time on the line."""
        plain = _U32.pack(location) + data
        bitmap = np.packbits(np.frombuffer(data, np.uint8), bitorder="little").tobytes()
        sparse = _SPAN.pack(location, len(data)) + bitmap + data.replace(b"\0", b"")
        if len(sparse) < len(plain):
            return Kind.WRITE_SPARSE, sparse
        return Kind.WRITE, plain

    def _run(self, kind: Kind, body: bytes, seconds: float) -> Outcome:
        reply = self._session.exchange(kind, body, seconds)
        return Outcome.parse(reply.status, Records(reply.body), reply.log)
