"""Say why no greeting came, from what did."""

import re
from collections import Counter
from collections.abc import Container

from harness.wire.errors import NoGreeting, Silence
from harness.wire.frames import FrameReader
from harness.wire.protocol import Kind

_TEXT = frozenset(range(0x20, 0x7F)) | frozenset(b"\t\r\n\x1b")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TIME = re.compile(r"^\W*\w?\W*[\d:.,]+")
_BOOT = re.compile(r"rst:0x|ESP-ROM:|\b(re)?booting\b|\breset (reason|cause)", re.IGNORECASE)
_PANIC = re.compile(
    r"guru meditation|panic|abort\(\)|assert.*fail|\bfatal\b|\b(hard|bus|usage|mpu)? ?fault\b|"
    r"stack overflow|brownout|mbedos error|watchdog.*triggered|wdt.?(reset|timeout)",
    re.IGNORECASE,
)
_RECENT_BYTES = 32768
_LONG_RUN, _SHORT_RUN = 200, 16
_SHOWN_LINES, _SHOWN_WIDTH, _SHOWN_BYTES = 4, 120, 20


def may_be_booting(came: bytes) -> bool:
    """Whether the latest bytes are a program's messages, and it has not begun again and again."""
    recent = came[-_RECENT_BYTES:]
    return _is_text(recent[-256:]) and not _is_stuck(recent) and _starts(_lines(recent)) < 3


def diagnose(seconds: float, heard: Container[int], came: bytes, *, talks_on: bool) -> NoGreeting:
    """`heard` holds the kinds of the frames that came whole."""
    wanted = f"wanted the runner's greeting within {round(seconds, 1):g} s"
    if not came.strip(b"\0") and len(came) < _SHORT_RUN:  # A line that falls low reads as a zero.
        return Silence(
            f"the link is dead: {wanted}, but {'only zeros' if came else 'not one byte'} came",
            "Check that the board has power and runs the runner, and that this is its port.",
        )
    if Kind.HELLO in heard:
        return NoGreeting(
            f"the line only echoes: {wanted}, but our own bytes came back",
            "Check that TX is not joined to RX, and that the board runs the runner.",
        )
    mended = FrameReader().feed(came.replace(b"\r\n", b"\n"))
    if Kind.GREETING not in heard and any(each and each.kind == Kind.GREETING for each in mended):
        return NoGreeting(
            f"the firmware sends LF as CR LF: {wanted}, and it came with a CR before each LF",
            "Let hil_port_write() go to the UART's driver, and not through stdout or a console.",
        )
    if any(kind in heard for kind in Kind):
        return NoGreeting(
            f"the line garbles frames: {wanted}, but only other frames of a runner came",
            "Check the cable, that no other program uses the port, and that hil_port_read() does "
            "not read from a console, which turns CR into LF.",
        )
    if _is_stuck(came):
        return _stuck(wanted, came)
    return _from_text(wanted, came, talks_on) or NoGreeting(
        f"the baud rate seems wrong: {wanted}, but bytes came that are neither frames nor text: "
        f"{came[:_SHOWN_BYTES].hex(' ')}",
        "Set `baud` in the board's YAML to the firmware's rate; the shipped ports use 115200.",
    )


def _stuck(wanted: str, came: bytes) -> NoGreeting:
    cause = f"the line repeats one byte: {wanted}, but {came[-1]:#04x} came {_run(came):,} times"
    if came[-1] == 0:
        return Silence(cause, "Its TX may be held low, or `baud` be far above the firmware's rate.")
    return NoGreeting(cause, "The USB bridge or the probe is stuck: unplug it, and plug it in.")


def _from_text(wanted: str, came: bytes, talks_on: bool) -> NoGreeting | None:
    lines = _lines(came)
    panic = next((at for at, line in enumerate(lines) if _PANIC.search(line)), None)
    # A bootloader and its application may print the same banner.
    if (starts := _starts(lines)) > (2 if panic is None else 1):
        at = panic if panic is not None else _line_before_a_restart(lines)
        return NoGreeting(
            f"the board is in a boot loop: {wanted}, but it started {starts} times, and said"
            + _quoted(lines[at:]),
            "Mend what that names. Too little stack, RAM or power are the usual causes.",
        )
    if panic is not None:
        return NoGreeting(
            f"the firmware crashes as it starts: {wanted}, but it said{_quoted(lines[panic:])}",
            "Mend what that names. Too little stack or RAM are the usual causes.",
        )
    # A boot ROM may have spoken first, at another rate.
    if not lines or not _is_text(came[-256:]):
        return None
    if talks_on and _moves_on(lines):
        return NoGreeting(
            f"the board has not finished booting: {wanted}, but it still talks"
            + _quoted(lines[-_SHOWN_LINES:]),
            "Raise `boot_timeout`. If that is not the runner's boot, run `tflm-hil flash`.",
        )
    last = list(dict.fromkeys(lines[-_SHOWN_LINES:]))
    return NoGreeting(
        f"other firmware is running: {wanted}, but this text came{_quoted(last)}",
        "Put the runner on the board with `tflm-hil flash`."
        + " If it is only slow to start, raise `boot_timeout`." * talks_on,
    )


def _lines(came: bytes) -> list[str]:
    text = _COLOUR.sub("", came.decode(errors="replace"))
    return [line.strip()[:_SHOWN_WIDTH] for line in re.split(r"[\r\n\0]", text) if line.strip()]


def _moves_on(lines: list[str]) -> bool:
    """A boot says new things, however few. A main loop repeats itself with other numbers."""
    said = [re.sub(r"\d+", "", line) for line in lines]
    return len(set(said[1:-1])) > 2 or len(set(said)) == len(said) > 1


def _starts(lines: list[str]) -> int:
    """How often one banner, or one panic, has come."""
    banners = Counter(line for line in lines if _BOOT.search(line))
    panics = Counter(_TIME.sub("", line) for line in lines if _PANIC.search(line))
    return max([*banners.values(), *panics.values()], default=0)


def _line_before_a_restart(lines: list[str]) -> int:
    banner, _ = Counter(line for line in lines if _BOOT.search(line)).most_common(1)[0]
    first = lines.index(banner)
    return max(first, lines.index(banner, first + 1) - _SHOWN_LINES + 1)


def _quoted(lines: list[str]) -> str:
    shown = [repr(line) for line in lines[:_SHOWN_LINES]]
    return f": {shown[0]}" if len(shown) == 1 else ":" + "".join(f"\n  {line}" for line in shown)


def _is_text(data: bytes) -> bool:
    decoded = data.decode(errors="replace")
    odd = sum(ord(each) not in _TEXT and not each.isalpha() for each in decoded)
    return odd <= 0.1 * len(decoded)


def _run(came: bytes) -> int:
    return len(came) - len(came.rstrip(came[-1:]))


def _is_stuck(came: bytes) -> bool:
    """A few dots are a program that waits for something."""
    run = _run(came)
    return run >= _LONG_RUN or (run == len(came) >= _SHORT_RUN and came[-1:] != b".")
