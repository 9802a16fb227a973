"""What the declaration of a C array says about where the compiler puts it."""

import re
from dataclasses import dataclass

_ALIGNMENT = 16
_PLAIN_WORDS = re.compile(
    r"const|constexpr|static|extern|inline|volatile|unsigned|signed|char|byte|std|array"
    r"|u?int8(_t)?|u8|__attribute__|used|unused|weak"
)
_ALIGNED = re.compile(r"align\w*+\s*+(?:\(\s*+(\d{1,9})\s*+\))?", re.IGNORECASE)


@dataclass(frozen=True)
class Declaration:
    """Where a macro or a section hides the answer, the array is taken to be right."""

    name: str = ""
    length: str = ""
    """What stands between its brackets."""
    is_in_ram: bool = False
    alignment: int = _ALIGNMENT

    def notes(self, size: int) -> list[str]:
        problems = []
        if self.is_in_ram:
            problems.append(f"is not const, so its {size:,} bytes are copied to RAM at startup")
        if self.alignment < _ALIGNMENT:
            how = "not aligned" if self.alignment == 1 else f"aligned to {self.alignment} only"
            problems.append(f"is {how}, and TFLM needs a multiple of {_ALIGNMENT}")
        right = f"alignas({_ALIGNMENT}) const unsigned char {self.name}[]"
        note = f"the array `{self.name}` {'; it '.join(problems)}. Declare it as: {right}"
        return [note] if problems else []


def declaration_before(code: str, start: int) -> Declaration:
    """`code` has no comments or strings, and the array's values begin at `start`."""
    before = code[max(0, start - 600) : start].rstrip().rstrip("{").rstrip().removesuffix("=")
    *earlier, text = re.split(r"[;{}]|^\s*#.*$", before, flags=re.MULTILINE)
    found = re.search(r"\b(\w++)\s*+\[\s*+(\w*+)\s*+\]", text) or re.search(r"(\w++)()\s*+$", text)
    if found is None:
        return Declaration()
    name, length = found.groups()
    rest = re.sub(r"<[^<>]*+>", " ", text[: found.start()] + " " + text[found.end() :])
    aligned = _ALIGNED.search(rest)
    words = [word for word in re.findall(r"\b[A-Za-z_]\w*+", rest) if not _ALIGNED.search(word)]
    # Attributes are often chosen by an #if just before, or stand on an earlier declaration.
    is_hidden = "align" in "".join(earlier[-3:]).lower() and "=" not in "".join(earlier[-3:])
    is_plain = bool(words) and all(map(_PLAIN_WORDS.fullmatch, words))
    is_in_ram = is_plain and "*" not in rest and not {"const", "constexpr"} & set(words)
    if aligned:
        return Declaration(name, length, is_in_ram, int(aligned[1] or _ALIGNMENT))
    return Declaration(name, length, is_in_ram, 1 if is_plain and not is_hidden else _ALIGNMENT)
