"""Names and logs come from outside, and must stay text wherever they are shown."""

import re

# Control characters, line and direction overrides, lone surrogates, and what XML forbids.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def clean(text: str) -> str:
    """With each unsafe character spelt out. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return clean(text).replace("\n", "\\n").replace("\t", "\\t")
