"""Read a tensor's samples from an array in C source, as firmware holds its test data."""

import math
import re

import numpy as np

from harness.cases.readers.values import TargetTensor, WrongSize
from harness.core.errors import InputError
from harness.core.names import quote, unknown
from harness.model.graph import Array

_COMMENT = re.compile(r"//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_ARRAY = re.compile(r"\b(\w++)\s*+((?:\[[^][;]{0,80}+\]\s*+){1,8}+)[^;{}]{0,200}+\{([^;]*+)(;?)")
_WHOLE = re.compile(r"[-+]?(?:0x[0-9a-f]{1,15}|(0[0-7]{1,20})|0|[1-9]\d{0,17})(?=[ul]*$)", re.I)
_REAL = re.compile(r"[-+]?(?:(?:\d++\.\d*+|\.\d++)(?:e[-+]?\d++)?|\d++e[-+]?\d++)(?=[fl]?$)", re.I)
_SIGNED = {r"\b(int8_t|q7_t|signed\s+char)\b": "int8", r"\b(int16_t|q15_t)\b": "int16"}


def read_c_array(source: str, name: str | None, target: TargetTensor) -> Array:
    """With its samples along a first axis. Without a `name`, the only array of a size that fits."""
    code = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), source)
    defined = list(_ARRAY.finditer(code))
    arrays = {match[1]: match for match in defined}
    if not arrays:
        raise InputError("this C source defines no array", "Give the file that has its values.")
    if name is not None and name not in arrays:
        raise unknown("array", name, list(arrays))
    size = max(1, target.tensor.size)
    names = [name] if name else list(arrays)
    if len(names) > 1:
        fitting = (match[1] for match in defined if len(_items(match)) % size == 0)
        names = list(dict.fromkeys(fitting)) or names
    if len(names) > 1:
        raise InputError(
            f"it is not clear which of its arrays is meant: {quote(names)}",
            f"Name one after the file, as in FILE.h:{names[0]}.",
        )
    if len({tuple(_items(match)) for match in defined if match[1] == names[0]}) > 1:
        raise InputError(
            f"the array `{names[0]}` is defined more than once, with different values",
            "Keep one, or give the output of `cc -E` with your build's macros.",
        )
    values = _values(arrays[names[0]])
    if not values.size or values.size % size:
        raise WrongSize(
            f"the array `{names[0]}` has {values.size} values, and {target} holds {size}",
            "Give one sample, or a whole number of them. Bytes of a wider type are not read.",
        )
    return values.reshape(-1, size)


def _items(array: re.Match[str]) -> list[str]:
    items = (item.strip("{} \t\r\n") for item in array[3].split(","))
    return list(filter(None, items))


def _values(array: re.Match[str]) -> Array:
    name, items = array[1], _items(array)
    if not array[4] or not array[3].rstrip().endswith("}"):
        raise InputError(f"the array `{name}` is truncated: no `}};` ends it", "Copy it again.")
    lengths = [length.strip() for length in re.findall(r"\[(.*?)\]", array[2], re.DOTALL)]
    if all(map(str.isdecimal, lengths)) and math.prod(map(int, lengths)) != len(items):
        raise InputError(
            f"the array `{name}` has {len(items)} values, and is declared as {array[2].strip()}",
            "Write every value, zeros too.",
        )
    numbers = {item: _literal(item, array) for item in dict.fromkeys(items)}
    values = np.array([numbers[item] for item in items])
    before = array.string[max(0, array.start() - 200) : array.start()]
    declared = re.split(r"[;}]|#.*\n", before)[-1]
    if re.search(r"\b(float|double|float32_t)\b", declared):
        return values.astype(np.float64)
    for pattern, dtype in _SIGNED.items():
        # 0xff is how a dump writes -1.
        is_dump = values.dtype.kind == "i" and (abs(values) <= np.iinfo(f"u{dtype}").max).all()
        if is_dump and re.search(pattern, declared):
            return values.astype(dtype)
    return values


def _literal(item: str, array: re.Match[str]) -> float:
    if whole := _WHOLE.match(item):
        return int(whole[0], 8 if whole[1] else 0)
    if real := _REAL.match(item):
        return float(real[0])
    line = array.string.count("\n", 0, array.string.index(item, array.start(3))) + 1
    raise InputError(
        f"line {line}: {quote(item)} is not a plain number",
        "Write the values out, or give the output of `cc -E`.",
    )
