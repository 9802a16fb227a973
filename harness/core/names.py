"""Help with a name that is not known."""

import difflib
from collections.abc import Iterable

from harness.core.errors import InputError

_MOST_CHOICES = 200
_MOST_LISTED = 30


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that was most likely meant, if any is close."""
    by_lower = {each.lower(): each for each in valid}
    close = difflib.get_close_matches(name[:100].lower(), by_lower, n=1)
    return by_lower[close[0]] if close else None


def suggest(name: str, valid: Iterable[str]) -> str:
    """A hint: the nearest name, and all of them unless that would be a wall of text."""
    names = sorted(valid)
    close = nearest(name, names)
    listed = ", ".join(names[:_MOST_CHOICES])
    more = f" and {len(names) - _MOST_CHOICES:,} more" if len(names) > _MOST_CHOICES else ""
    choices = f"Choose from: {listed}{more}." if names else "There is none to choose from."
    if close is None:
        return choices
    question = f"Did you mean `{close}`?"
    return question if len(names) > _MOST_LISTED else f"{question} {choices}"


def unknown(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """Such as "unknown board 'qemu-m5'", with `suggest` as the hint."""
    return InputError(f"unknown {kind} {quote(name)}", suggest(name, valid))


def quote(value: object) -> str:
    """A user's value for a message: short, and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
