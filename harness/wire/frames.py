"""Frames: kind, sequence number, body and CRC-32, in COBS between two zero bytes."""

import struct
import zlib
from dataclasses import dataclass

from cobs import cobs

_HEAD = struct.Struct("<BI")
_CRC = struct.Struct("<I")
MAX_FRAME_BYTES = 1 << 20
"""Far more than a device sends. It bounds what a line without zeros can make us hold."""


@dataclass(frozen=True)
class Frame:
    kind: int
    sequence: int
    body: bytes = b""

    def encode(self) -> bytes:
        """The leading zero cuts the frame off from any noise before it."""
        content = _HEAD.pack(self.kind, self.sequence) + self.body
        return b"\0%b\0" % cobs.encode(content + _CRC.pack(zlib.crc32(content)))


class FrameReader:
    """Finds frames in a stream, however it is cut up."""

    def __init__(self) -> None:
        self._pending = b""

    @property
    def is_within_frame(self) -> bool:
        return bool(self._pending)

    def feed(self, data: bytes) -> list[Frame | None]:
        """The frames that `data` completes, with None for each garbled one."""
        *complete, pending = (self._pending + data).split(b"\0")
        frames = [_decode(encoded) for encoded in complete if encoded]
        if len(pending) > MAX_FRAME_BYTES:
            frames.append(None)
            pending = b""
        self._pending = pending
        return frames


def _decode(encoded: bytes) -> Frame | None:
    try:
        decoded = cobs.decode(encoded)
    except cobs.DecodeError:
        return None
    content, crc = decoded[: -_CRC.size], decoded[-_CRC.size :]
    if len(content) < _HEAD.size or _CRC.pack(zlib.crc32(content)) != crc:
        return None
    kind, sequence = _HEAD.unpack_from(content)
    return Frame(kind, sequence, content[_HEAD.size :])
