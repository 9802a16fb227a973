"""Sizes, counts, times and other numbers as people write them."""

import contextlib
import math
import re
from collections.abc import Mapping
from fractions import Fraction

from harness.core.errors import InputError
from harness.core.names import quote

_AMOUNT = re.compile(
    r"(?:0x(?P<hex>[0-9a-f_]{1,20})|(?P<decimal>\d{1,20}(?:\.\d{1,20})?(?:e\+?\d{1,2})?))"
    r"\s*(?P<unit>[a-z]*)",
    re.IGNORECASE | re.ASCII,
)
_GROUPED = re.compile(r"\d{1,3}(?:[,_ ]\d{3})+(?![\d.,])", re.ASCII)
_PERCENT = re.compile(r"(\d{1,6}(?:\.\d*)?|\.\d+)\s*%", re.ASCII)

# K and M alone are binary, as in a linker script.
_BYTES = {"": 1, "b": 1, "byte": 1, "bytes": 1, "k": 2**10, "kib": 2**10, "m": 2**20, "mib": 2**20}
_COUNTS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_HERTZ = {**_COUNTS, "hz": 1, "khz": 10**3, "mhz": 10**6}


def parse_size(text: str) -> int:
    """Bytes, from `24576`, `0x6000`, `24K` or `24 KiB`."""
    if match := re.fullmatch(r"\s*([\d.]{1,20})\s*([km])b\s*", text, re.IGNORECASE):
        raise InputError(
            f"{quote(text)} is ambiguous: a kB is 1000 bytes to some and 1024 to others",
            f"Write `{match[1]} {match[2].upper()}iB`, or the number of bytes.",
        )
    return _parse(text, _BYTES, "size", "Write it as 24576, 0x6000 or 24 KiB.")


def parse_count(text: str) -> int:
    """Cycles or instructions, from `8000000`, `8e6` or `8 M`."""
    return _parse(text, _COUNTS, "count", "Write it as 8000000, 8e6 or 8 M.")


def parse_frequency(text: str) -> int:
    """Hertz, from `4000000` or `4 MHz`."""
    return _parse(text, _HERTZ, "frequency", "Write it as 4000000 or 4 MHz.")


def parse_milliseconds(text: str) -> float:
    """From `100`, `2.5 ms`, `500 us` or `1 s`."""
    if match := re.fullmatch(r"([\d_.]+(?:e[-+]?\d+)?)\s*([muµμ]?s)?", text.strip(), re.I):
        with contextlib.suppress(ValueError):
            unit = (match[2] or "ms").lower()
            if math.isfinite(time := float(match[1]) * {"s": 1000, "ms": 1}.get(unit, 1e-3)):
                return time
    raise InputError(f"{quote(text)} is not a time", "Write it as 100, 2.5 ms or 500 us.")


def parse_real(text: str) -> float:
    """From `0.5`, `-1e-3` or `1/255`."""
    above, slash, below = text.replace("\u2212", "-").partition("/")
    try:
        value = float(above) / float(below if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{quote(text)} is not a number", "Write it as 0.5, -1e-3 or 1/255.")
    return value


def parse_percent(text: str) -> float:
    """A fraction, from `5%`. A bare number other than 0 could mean either, so it is refused."""
    text = text.strip()
    if match := _PERCENT.fullmatch(text):
        return float(f"{match[1]}e-2")
    if re.fullmatch(r"0+(\.0*)?", text):
        return 0.0
    if re.fullmatch(r"\d*\.?\d+", text[:40]):
        number = float(text[:40])
        as_fraction = f" or {number * 100:g}%" if number < 10 else ""
        raise InputError(
            f"{quote(text)} is ambiguous: it may be a fraction or a percentage",
            f"Write it with a percent sign: {text[:40]}%{as_fraction}.",
        )
    raise InputError(f"{quote(text)} is not a percentage", "Write it as 5% or 0.5%.")


def _parse(text: str, units: Mapping[str, int], kind: str, hint: str) -> int:
    plain = " ".join(text.split())
    grouped = _GROUPED.match(plain)
    # Before a unit, the comma of `1,500 M` may be a decimal one.
    if grouped and ("," not in plain or units.get(plain[grouped.end() :].strip().lower()) == 1):
        plain = re.sub(r"\D", "", grouped[0]) + plain[grouped.end() :]
    match = _AMOUNT.fullmatch(plain)
    if match is None or match["unit"].lower() not in units:
        raise InputError(f"{quote(text)} is not a {kind}", hint)
    number = int(match["hex"].replace("_", "") or "0", 16) if match["hex"] else match["decimal"]
    amount = Fraction(number) * units[match["unit"].lower()]
    if amount.denominator != 1:
        raise InputError(f"{quote(text)} is not a whole number", hint)
    return int(amount)
