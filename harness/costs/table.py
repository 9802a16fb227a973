"""The cost table: what was measured of one build of TFLM on one core."""

import functools
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field, with_config

from harness.core import cache, shipped
from harness.core.errors import InputError
from harness.core.names import quote
from harness.core.overwrite import FileKind
from harness.core.stored import read_json
from harness.costs import terms
from harness.model.schema import OP_CODES

FORMAT = 1
KIND = FileKind("a cost table", rb'\s*\{\s*"format":\s*\d+,\s*"library"')
INTERPRETER = "interpreter"
"""The path of what runs before, between and after the layers."""

_FOLDER = shipped.BOARDS / "costs"
_STRICT = with_config(ConfigDict(extra="forbid"))
_Amount: TypeAlias = Annotated[float, Field(ge=0, le=1e12)]
_Bytes: TypeAlias = Annotated[int, Field(ge=0, le=1 << 32)]
_Sum: TypeAlias = Mapping[Annotated[str, Field(pattern=terms.PATTERN)], _Amount]
Miss: TypeAlias = Literal[
    "jumps", "lines", "data", "mixed", "cached_jumps", "cached_lines", "cached_data"
]


@_STRICT
@dataclass(frozen=True)
class PathCost:
    cycles: Annotated[_Sum, Field(min_length=1)]
    error: _Amount
    """90% of this path's shapes that the fit did not see were within this fraction."""
    stack: _Bytes = 0
    persistent: _Sum = field(default_factory=dict)
    """The bytes that a layer keeps in the arena."""
    scratch: _Sum = field(default_factory=dict)
    misses: Mapping[Miss, _Sum] = field(default_factory=dict)
    """How often it waits for flash. See `stalls`."""


@_STRICT
@dataclass(frozen=True)
class Code:
    """What is linked if a model has any of these operators. With none, it always is."""

    operators: tuple[str, ...]
    flash: _Bytes
    ram: _Bytes = 0


@dataclass(frozen=True, eq=False)
class CostTable:
    library: str
    compiler: str
    flags: str
    core: str
    """Whose prices the cycles are, such as cortex-m4. Empty if they were counted on silicon."""
    measured_on: str
    """That board, whose flash and caches are then part of the cycles."""
    has_fpu: bool
    error: _Amount
    """The errors on all the layers that the fit did not see, as a fraction of their cycles."""
    arena_base: _Bytes
    """What the interpreter keeps in the arena for any model."""
    paths: Mapping[str, PathCost]
    code: tuple[Code, ...]


def read_table(path: Path) -> CostTable:
    hint = "Make one with tflm-hil calibrate."
    table = read_json(path, CostTable, "cost table", FORMAT, hint)
    linked = {name for code in table.code for name in code.operators}
    if strays := linked - {name.partition(" ")[0] for name in table.paths} - OP_CODES.keys():
        raise InputError(f"{path}: `code` names {quote(min(strays))}, which is no operator", hint)
    return table


@functools.cache
def table_for(core: str) -> CostTable | None:
    """The shipped table of a core such as cortex-m4."""
    path = next((path for path in _FOLDER.glob("*.json") if path.stem == core), None)
    return cache.remembered(lambda: read_table(path), "costs", core) if path else None


def table_text(table: CostTable) -> str:
    """JSON with a line for each path, so that two tables can be compared."""
    compact = functools.partial(json.dumps, separators=(",", ":"))
    head = {"format": FORMAT, **asdict(table)}
    paths = [
        f"{compact(name)}:{compact({key: it for key, it in cost.items() if it != {}})}"
        for name, cost in sorted(head.pop("paths").items())
    ]
    code = map(compact, head.pop("code"))
    lines = [f"{compact(key)}: {compact(value)}" for key, value in head.items()]
    lines += ['"paths": {\n' + ",\n".join(paths) + "\n}", '"code": [\n' + ",\n".join(code) + "\n]"]
    return "{\n" + ",\n".join(lines) + "\n}\n"
