"""The client and the real runner, frame by frame."""

import contextlib
import random
import struct
import time
import zlib
from dataclasses import replace

import pytest

from harness.backends.qemu.rig import QemuRig
from harness.backends.rig import RigSettings
from harness.wire.client import Client
from harness.wire.errors import LinkError
from harness.wire.frames import Frame
from harness.wire.line import Line
from harness.wire.messages import Layout
from harness.wire.protocol import IN_SLOT, Kind, Mode, Status
from tests.firmware.scripted import script, scripted_board

MODEL = script().model
LAYOUT = Layout(64, len(MODEL), zlib.crc32(MODEL), 160, 1, 240, 16, 0)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    rig = QemuRig(scripted_board(), RigSettings(tmp_path_factory.mktemp("logs")))
    with contextlib.closing(rig):
        yield rig.connect()


@pytest.fixture
def client(port):
    return Client(Line(port), 30)


def ask(line, frame):
    """Send one frame once. What comes back for it, up to the reply."""
    line.send(frame)
    heard, deadline = [], time.monotonic() + 30
    while not heard or heard[-1].kind not in (Kind.REPLY, Kind.GREETING):
        assert time.monotonic() < deadline
        heard += [f for f in line.receive() or () if f and f.sequence == frame.sequence]
    return heard


def test_the_greeting_describes_engine_and_memory(client):
    greeting = client.greeting
    assert (greeting.chip, greeting.engine) == ("mps2-an386", "scripted")
    assert (greeting.builtin_ops, greeting.custom_ops) == ({0, 19}, {"Scripted"})
    assert greeting.pool_address + greeting.pool_bytes == 0x2040_0000
    assert (greeting.chunk_bytes, greeting.counter_hz) == (1024, 25_000_000)


@pytest.mark.parametrize("byte", [b"\0", b"\1", b"\xff"])
def test_data_survives_at_every_edge_of_a_cobs_block(client, byte):
    for size in (1, *range(243, 256), 1024, 1025):
        client.write(3, byte * size)
        assert client.read(3, size) == byte * size


def test_zeros_are_not_sent_and_still_overwrite(client):
    draw = random.Random(2)
    data = bytes(draw.choice([0, 0, 0, draw.randrange(256)]) for _ in range(1003))
    client.write(0, b"\xff" * 1004)
    sent, resends = client.traffic.sent, client.traffic.resends
    client.write(0, data)
    assert client.traffic.sent - sent < 500 * (1 + client.traffic.resends - resends)
    assert client.read(0, 1004) == data + b"\xff"


@pytest.mark.parametrize("rest", [b"\xff", b"\xff\x01eight..."])
def test_a_sparse_write_that_is_cut_short_is_rejected(port, rest):
    line = Line(port)
    ask(line, Frame(Kind.HELLO, 7, bytes(9)))
    (reply,) = ask(line, Frame(Kind.WRITE_SPARSE, 8, struct.pack("<II", 0, 9) + rest))
    assert reply.body[0] == Status.BAD_REQUEST


def test_nine_tenths_of_the_traffic_for_a_tensor_is_payload(client):
    data = random.Random(1).randbytes(27 * 1024)
    traffic = client.traffic
    before = traffic.sent + traffic.received
    client.write(0, data)
    # A busy machine causes resends, which say nothing about the framing.
    on_wire = traffic.sent + traffic.received - before - traffic.resends * 1024
    assert len(data) / on_wire >= 0.9
    assert client.checksum(0, len(data), 30) == zlib.crc32(data)


def test_a_repeated_invoke_is_answered_again_and_not_run_again(port):
    line = Line(port)
    ask(line, Frame(Kind.HELLO, 0xFFFF_FFFD, bytes(9)))
    ask(line, Frame(Kind.WRITE, 0xFFFF_FFFE, struct.pack("<I", 64) + MODEL))
    ask(line, Frame(Kind.LOAD, 0xFFFF_FFFF, LAYOUT.pack()))
    started, reply = ask(line, Frame(Kind.INVOKE, 0, bytes(5)))
    assert (started.kind, reply.body[0]) == (Kind.STARTED, Status.OK)
    assert ask(line, Frame(Kind.INVOKE, 0, bytes(5))) == [reply]
    (output,) = ask(line, Frame(Kind.READ, 1, struct.pack("<II", LAYOUT.arena + 8, 8)))
    assert output.body[1:] == b"\1" * 8  # a second invoke would have given 2

    (late,) = ask(line, Frame(Kind.INVOKE, 0, bytes(5)))
    assert late.body[0] == Status.OUT_OF_STEP
    (unknown,) = ask(line, Frame(0x55, 2))
    assert unknown.body[0] == Status.UNKNOWN_REQUEST


def test_a_model_that_differs_from_its_checksum_is_not_loaded(client):
    client.write(64, MODEL[:-1] + b"\x01")
    assert client.load(LAYOUT, 30).status == Status.WRONG_CHECKSUM
    with pytest.raises(LinkError, match="rejected the request INVOKE"):
        client.invoke(30)


@pytest.mark.parametrize(
    "change",
    [
        {"model": 0},
        {"model_bytes": 2**32 - 1},
        {"counts": 96},
        {"layers": 0},
        {"layers": 2**29},
        {"arena": 248},
        {"arena": 176},
        {"arena_bytes": 2**32 - 16},
    ],
    ids=str,
)
def test_a_layout_that_overlaps_or_leaves_the_pool_is_rejected(client, change):
    with pytest.raises(LinkError, match="rejected the request LOAD"):
        client.load(replace(LAYOUT, **change), 30)


def test_a_write_to_anything_but_an_input_unloads_the_model(client):
    client.write(64, MODEL)
    (tensor,) = client.load(LAYOUT, 30).tensors
    client.write(tensor.location, bytes(tensor.size))
    assert client.invoke(30).status == Status.OK
    client.write(tensor.location + 1, bytes(tensor.size))
    with pytest.raises(LinkError, match="rejected the request INVOKE"):
        client.invoke(30)


def test_memory_outside_the_pool_cannot_be_reached(client):
    end = client.greeting.pool_bytes
    client.write(end - 1, b"x")
    for request in (
        lambda: client.write(end - 1, b"xy"),
        lambda: client.write(IN_SLOT, b"x"),
        lambda: client.read(end, 1),
        lambda: client.checksum(16, 2**32 - 8, 30),
    ):
        with pytest.raises(LinkError, match="rejected"):
            request()


def test_a_frame_that_is_too_long_harms_nothing(client, port):
    client.write(0, b"intact")
    port.write(Frame(Kind.WRITE, 1, b"\xee" * 3000).encode())
    assert client.read(0, 6) == b"intact"


def test_a_new_host_can_take_over_from_one_that_left_during_a_trace(client, port):
    client.write(64, MODEL)
    client.load(LAYOUT, 30)
    assert client.invoke(30, Mode(0), pause_at=1).status == Status.PAUSED
    successor = Client(Line(port), 30)
    assert successor.load(LAYOUT, 30).status == Status.OK
    assert successor.invoke(30).status == Status.OK
