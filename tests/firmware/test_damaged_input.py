"""Damaged models and damaged frames, fed to the firmware under the sanitizers."""

import struct
import subprocess
import zlib
from random import Random

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from harness.wire.client import Client
from harness.wire.frames import Frame, FrameReader
from harness.wire.line import Line
from harness.wire.messages import Layout
from harness.wire.protocol import Kind, Status
from tests.firmware.native import OPERATORS
from tests.firmware.sanitized import sanitized_program, sanitized_rig, sound_case

MODEL_AT, COUNTS_AT, ARENA_AT, ARENA_BYTES = 256, 8192, 9216, 16384
SECONDS = 60


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def layout_of(model):
    return Layout(MODEL_AT, len(model), zlib.crc32(model), COUNTS_AT, 8, ARENA_AT, ARENA_BYTES, 0)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with sanitized_rig(tmp_path_factory) as rig:
        yield Client(Line(rig.connect()), patience=SECONDS)
        rig.failure()


def load(client, model):
    client.write(MODEL_AT, model)
    return client.load(layout_of(model), SECONDS)


def assert_runs_or_says_why(client, model):
    outcome = load(client, model)
    if outcome.status == Status.OK:
        outcome = client.invoke(SECONDS)
    if outcome.status != Status.OK:
        assert outcome.status in (Status.REFUSED, Status.UNSUPPORTED, Status.NO_ROOM)
        assert outcome.log.endswith("\n")


WORDS = (*range(-2, 71), *[-(2**31), -4096, 255, 2**16, 2**30, 2**31 - 1] * 10)


@pytest.mark.parametrize("op", OPERATORS)
def test_a_damaged_model_runs_or_is_turned_down_with_a_reason(client, op):
    random = Random(op)
    for _ in range(50):
        model = bytearray(sound_case(op).model)
        for _ in range(random.randint(1, 3)):
            word = struct.pack("<i", random.choice(WORDS))
            patch = random.choice([word, random.randbytes(random.randint(1, 2))])
            at = random.randrange(len(model) // len(patch)) * len(patch)
            model[at : at + len(patch)] = patch
        assert_runs_or_says_why(client, bytes(model))


def test_a_model_cut_short_anywhere_is_refused_or_has_lost_nothing_that_is_read(client):
    model = sound_case("SPLIT_V").model
    statuses = [load(client, model[:size]).status for size in range(1, len(model) + 1)]
    first_whole = statuses.index(Status.OK)
    assert first_whole > len(model) - 64
    assert set(statuses[:first_whole]) == {Status.REFUSED}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return sanitized_program(tmp_path_factory)


def session(requests):
    """Frames that greet, load a model, and then make the requests."""
    model = sound_case("SPACE_TO_DEPTH").model
    opening = [
        (Kind.HELLO, bytes(8)),
        (Kind.WRITE, struct.pack("<I", MODEL_AT) + model),
        (Kind.LOAD, layout_of(model).pack()),
    ]
    return [
        Frame(kind, number, body).encode()
        for number, (kind, body) in enumerate(opening + requests, start=1)
    ]


def replies(program, frames):
    """It greets twice at the end, since one greeting only ends a traced invoke."""
    nonce = b"the end!"
    line = b"".join(frames) + 2 * Frame(Kind.HELLO, 9999, nonce).encode()
    done = subprocess.run([program], input=line, capture_output=True, timeout=SECONDS, check=False)
    assert done.returncode == 0, done.stderr.decode()
    heard = FrameReader().feed(done.stdout)
    assert None not in heard
    assert heard[-1].kind == Kind.GREETING
    assert heard[-1].body.startswith(nonce)
    return [frame for frame in heard if frame.kind == Kind.REPLY]


PLACES = st.sampled_from([0, MODEL_AT, COUNTS_AT, ARENA_AT, 4 << 20, 2**31, 2**32 - 64])
NUMBERS = st.builds(lambda place, step: struct.pack("<I", place + step), PLACES, st.integers(0, 63))
BODIES = st.builds(
    lambda numbers, rest: b"".join(numbers) + rest,
    st.lists(NUMBERS, max_size=7),
    st.binary(max_size=24),
)
KINDS = st.sampled_from([kind for kind in Kind if kind < Kind.GREETING]) | st.integers(0, 255)


@seeded(120)
@given(requests=st.lists(st.tuples(KINDS, BODIES), min_size=4, max_size=20))
def test_no_sound_frame_brings_the_runner_down_whatever_it_asks(program, requests):
    assert replies(program, session(requests))[1].body[0] == Status.OK


@pytest.mark.parametrize("place", [MODEL_AT, ARENA_AT])
@pytest.mark.parametrize("paused", [False, True])
def test_a_write_over_the_loaded_model_or_the_engines_records_is_harmless(program, place, paused):
    overwrite = (Kind.WRITE, struct.pack("<I", place) + b"\x7f" * 400)
    pausing = (Kind.INVOKE, struct.pack("<BI", 0, 1))
    requests = [pausing, overwrite, (Kind.RESUME, bytes(4))] if paused else [overwrite]
    heard = replies(program, session([*requests, (Kind.TENSOR, bytes(4)), (Kind.INVOKE, bytes(5))]))
    assert Status.BAD_REQUEST in [frame.body[0] for frame in heard]


@seeded(120)
@given(data=st.data())
def test_a_damaged_frame_is_never_carried_out_and_its_resending_is(program, data):
    *opening, write, read = session(
        [(Kind.WRITE, bytes(4) + b"written!"), (Kind.READ, struct.pack("<II", 0, 8))]
    )
    start = data.draw(st.integers(1, len(write) - 2))
    end = data.draw(st.integers(start, len(write) - 1))
    noise = data.draw(st.binary(max_size=6) | st.just(b"\xff" * 20000))
    damaged = write[:start] + noise + write[end:]
    assume(write not in damaged)
    peek = Frame(Kind.READ, len(opening) + 1, struct.pack("<II", 0, 8)).encode()
    assert replies(program, [*opening, damaged, peek])[-1].body[1:] == bytes(8)
    assert replies(program, [*opening, damaged, write, read])[-1].body[1:] == b"written!"
