"""Names and logs come from outside, and must stay text wherever they are shown."""

import hashlib
import re

# Control characters, line and direction overrides, lone surrogates, and what XML forbids.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*(/[a-z0-9_-]+)*")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(/|$)")
_LONGEST = 120


def clean(text: str) -> str:
    """With each unsafe character spelt out. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return clean(text).replace("\n", "\\n").replace("\t", "\\t")


def folder_name(name: str) -> str:
    """One path component, different for each name, even where the file system ignores case."""
    if _PLAIN_NAME.fullmatch(name) and len(name) <= _LONGEST and not _WINDOWS_DEVICE.match(name):
        return name.replace("/", ".")
    readable = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:_LONGEST] or "case"
    return f"{readable}+{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:12]}"
