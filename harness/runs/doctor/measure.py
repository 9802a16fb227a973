"""The steps that measure a running board: its line and its counter."""

import random
import time
from fractions import Fraction

from harness.backends.runner.counts import counts_per_tick
from harness.backends.runner.link import Link
from harness.core.errors import RigError
from harness.wire.session import UnknownRequest

_LINE_BYTES = 8192
_FIRST_TURNS = 100_000
_MOST_TURNS = 2**31
_LOOP_SECONDS = 0.5
_CYCLES_A_TURN = (0.9, 40)
"""From a Cortex-M7, which issues both instructions at once, to uncached flash at full speed."""
_CLOCK_TOLERANCE = 0.1


def check_line(link: Link) -> str:
    """Send bytes of every value through the line itself, and read them back."""
    client = link.client
    data = random.Random(0).randbytes(min(_LINE_BYTES, client.greeting.pool_bytes))
    garbled, resends, begun = client.traffic.garbled, client.traffic.resends, time.monotonic()
    client.write(0, data)
    came = client.read(0, len(data))
    speed = 2 * len(data) / (time.monotonic() - begun)
    garbled, resends = client.traffic.garbled - garbled, client.traffic.resends - resends
    if came != data:
        raise RigError(
            "the board's RAM gave back other bytes than it was sent",
            "Check that the port's linker script lists only RAM that this chip has.",
        )
    rate = f" at {client.line.baud} baud" if client.line.baud else ""
    found = f"{speed / 1000:.1f} kB/s{rate}; {garbled} garbled frames, {resends} sent again"
    if garbled:
        raise RigError(
            f"the line damages bytes: {found}",
            "Runs stay right, but are slow. Check the cable and its ground, and lower `max_baud`. "
            "On a J-Link, turn its drive off with MSDDisable.",
        )
    return found


def check_counter(link: Link, clock_hz: int | None) -> tuple[str, int | None]:
    """What was found, and the core's clock as the host's own clock sees it."""
    if link.rig.unit is None:
        return "not checked: the board has no `unit`", None
    if link.greeting.chip == "posix":
        return "not checked: the runner on a desktop counts nothing", None
    if not link.greeting.counter:
        raise _stopped("the firmware found at start-up that it does not advance")
    if (per_tick := counts_per_tick(link.rig, link.greeting)) is None:
        return "not checked: this emulator's timer has no known rate", None
    try:
        turns, count, seconds = _time_loop(link, per_tick)
    except UnknownRequest:
        return "not checked: this firmware has no loop of known length", None
    if count <= 0:
        raise _stopped(f"it did not advance during {turns:,} turns of a loop")

    each = count / turns
    found = f"{each:.2f} {link.rig.unit} for each turn of a loop of two instructions"
    least, most = _CYCLES_A_TURN if link.rig.unit == "cycles" else (1.98, 2.02)
    if not least <= each <= most:
        raise RigError(
            f"the counter runs at the wrong rate: {found}",
            "Check `counter_hz` and `core_hz` in the port, and the board's `unit`.",
        )
    if link.rig.unit != "cycles":
        return found, None
    hertz = round(count / seconds)
    found += f"; {hertz / 1e6:.3g} MHz by this computer's clock"
    if clock_hz is None:
        return f"{found}. Set `clock:` to get milliseconds", hertz
    if abs(hertz / clock_hz - 1) > _CLOCK_TOLERANCE:
        raise RigError(
            f"the core does not run at {clock_hz / 1e6:g} MHz: {found}",
            "Milliseconds would be wrong. Check `clock:`, or the clock that the port sets up.",
        )
    return found, clock_hz


def _time_loop(link: Link, per_tick: Fraction) -> tuple[int, int, float]:
    """Turns, count and seconds: of a long loop less a short one, so that overheads cancel."""

    def run(turns: int) -> tuple[int, float]:
        begun = time.monotonic()
        ticks = link.client.time_loop(turns, link.rig.patience + 2 * turns / link.rig.speed)
        return round(ticks * per_tick), time.monotonic() - begun

    turns, (short_count, short_seconds) = _FIRST_TURNS, run(1)
    while True:
        count, seconds = run(1 + turns)
        is_long = link.rig.unit != "cycles" or seconds - short_seconds > _LOOP_SECONDS
        if is_long or count <= short_count or 4 * turns > _MOST_TURNS:
            return turns, count - short_count, seconds - short_seconds
        turns *= 4


def _stopped(how: str) -> RigError:
    return RigError(
        f"the counter is stopped: {how}",
        "Values can be checked, but nothing is counted. Close any other debugger, which may turn "
        "the DWT off. A chip with neither DWT nor SysTick needs a port with a timer.",
    )
