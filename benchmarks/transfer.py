"""How long a big model takes to reach qemu-m4, and how much of the serial traffic is payload.

python -m benchmarks.transfer
"""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness.backends.rig import RigSettings
from harness.backends.runner.driver import RunnerDriver
from harness.backends.start import open_rig
from harness.boards.board import find_board

_MODEL_BYTES = 333_000
_TENSOR_BYTES = 96 * 96 * 3
_SMALL_SIZES = (16, 64, 256, 1024, 4096)


def _started(settings: RigSettings) -> closing[RunnerDriver]:
    return closing(RunnerDriver(open_rig(find_board("qemu-m4"), settings), "qemu-m4", settings))


def _seconds(driver: RunnerDriver, size: int, repeats: int) -> float:
    """To send that many bytes, with the firmware's check of their CRC."""
    data = random.Random(size).randbytes(size)
    begun = time.perf_counter()
    for _ in range(repeats):
        driver.link.write(0, data)
    seconds = (time.perf_counter() - begun) / repeats
    if not driver.link.holds(0, data):
        raise SystemExit("the data did not arrive")
    return seconds


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        _started(RigSettings(Path(folder), serial_only=True)) as serial,
        _started(RigSettings(Path(folder))) as direct,
    ):
        direct.link.rig.direct_from = 1
        print(f"{'bytes':>8} {'serial ms':>10} {'direct ms':>10} {'direct/serial':>14}")
        for size in (*_SMALL_SIZES, _MODEL_BYTES):
            repeats = 1 if size == _MODEL_BYTES else 20
            slow, fast = _seconds(serial, size, repeats), _seconds(direct, size, repeats)
            print(f"{size:8} {slow * 1e3:10.1f} {fast * 1e3:10.1f} {fast / slow:14.3f}")

        client = serial.link.client
        tensor = random.Random(0).randbytes(_TENSOR_BYTES)
        for direction, move in (
            ("to", lambda: client.write(0, tensor)),
            ("from", lambda: client.read(0, len(tensor))),
        ):
            before = client.traffic.sent + client.traffic.received
            move()
            on_wire = client.traffic.sent + client.traffic.received - before
            print(
                f"{len(tensor)} bytes {direction} the device: {on_wire} on the wire, both ways; "
                f"{len(tensor) / on_wire:.1%} payload"
            )


if __name__ == "__main__":
    main()
