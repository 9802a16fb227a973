"""The nRF51 port on QEMU, behind a line that carries bytes only between equal baud rates."""

import contextlib

import pytest

from harness.backends.qemu.rig import QemuRig
from harness.backends.rig import RigSettings
from harness.boards.board import find_board
from harness.wire.baud import faster_rates
from harness.wire.client import Client
from harness.wire.frames import Frame, FrameReader
from harness.wire.line import Line
from harness.wire.protocol import Kind
from tests.backends.faulty_line import BaudLine
from tests.firmware.scripted import scripted_board

UART_BAUDRATE = 0x4000_2524
RATES = {0x01D7_E000: 115_200, 0x075F_7000: 460_800, 0x1000_0000: 1_000_000}
"""Nordic's values for that register."""
DATA = bytes(range(256)) * 2


class Wire(BaudLine):
    def __init__(self, rig):
        def rate():
            return RATES.get(int.from_bytes(rig.read_ram(UART_BAUDRATE, 4), "little"), 115_200)

        super().__init__(rig.connect(), rate)
        self.kinds = []

    def write(self, data):
        self.kinds += [frame.kind for frame in FrameReader().feed(data)]
        return super().write(data)


@pytest.fixture
def wire(tmp_path):
    with contextlib.closing(QemuRig(scripted_board("qemu-m0"), RigSettings(tmp_path))) as rig:
        yield Wire(rig)


def connect(wire, rates):
    client = Client(Line(wire), 30, faster_bauds=rates)
    assert_carries(client)
    return client


def assert_carries(client):
    client.write(0, DATA)
    assert client.read(0, len(DATA)) == DATA


@pytest.mark.parametrize(
    ("clean_to", "left"), [(1_000_000, [1_000_000, 460_800]), (500_000, [460_800]), (115_200, [])]
)
def test_the_highest_clean_rate_is_kept_and_the_others_are_not_tried_again(wire, clean_to, left):
    wire.clean_to, rates = clean_to, faster_rates(115_200, 1_000_000)
    connect(wire, rates)
    assert rates == left
    assert wire.baudrate == wire.device_rate() == [*left, 115_200][0]


def test_a_line_that_goes_bad_falls_back_within_the_session(wire):
    client = connect(wire, [1_000_000])
    wire.clean_to, wire.kinds = 115_200, []
    assert_carries(client)
    assert wire.baudrate == wire.device_rate() == 115_200
    assert Kind.HELLO not in wire.kinds


def test_a_new_host_is_heard_by_a_board_that_was_left_at_a_high_rate(wire):
    connect(wire, [1_000_000])
    wire.baudrate = 115_200
    connect(wire, None)
    assert wire.device_rate() == 115_200


def test_firmware_that_offers_no_other_rate_is_not_asked(tmp_path):
    with contextlib.closing(QemuRig(find_board("qemu-rv32"), RigSettings(tmp_path))) as rig:
        port = rig.connect()
        port.baudrate, sent, write = 115_200, [], port.write
        port.write = lambda data: (sent.extend(FrameReader().feed(data)), write(data))
        assert connect(port, [1_000_000]).greeting.max_baud == 0
    assert port.baudrate == 115_200
    assert Kind.SET_BAUD not in {frame.kind for frame in sent if isinstance(frame, Frame)}


def test_the_rates_lie_between_the_first_and_the_boards_limit():
    assert faster_rates(115_200, 921_600) == [921_600, 460_800]
    assert faster_rates(115_200, 115_200) == []
    assert faster_rates(2_000_000, 1_000_000) == []
