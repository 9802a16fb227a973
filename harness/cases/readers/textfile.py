"""Read a tensor's samples from CSV or text. Where two readings fit the tensor, neither is taken."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from harness.cases.readers.ranges import quantize
from harness.cases.readers.table import Row, Table, TooWide, counts_up, read_table
from harness.cases.readers.values import TargetTensor, WrongSize, squeezed, store
from harness.core import limits
from harness.core.errors import InputError
from harness.core.names import quote
from harness.model.graph import Array

_WHOLE = re.compile(r"[-+]?(?:\d{1,30}|0x[0-9a-f]{1,30})", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_COLUMN = re.compile(r"[-+]?(?:0|[1-9]\d*)(?:,\d+(?:[eE][-+]?\d+)?)?")
_SURE_FRACTION = re.compile(r"-0,|.*,0\d")
_TRUTH = {"true": "1", "false": "0"}
_MOST_HEADING_LINES = 100
_CELLS_AT_ONCE = 1 << 16
_MOST_SPARE_CELLS = 100_000


def _table(lines: list[str], target: TargetTensor) -> Table:
    if len(lines) > 2 * target.tensor.size + _MOST_HEADING_LINES:
        limits.TABLE.check(len(lines), "the file")
    try:
        return read_table(lines, widest=2 * target.tensor.size + _MOST_SPARE_CELLS)
    except TooWide as error:
        raise WrongSize(
            f"{error.cause}, and {target} holds {target.tensor.size}", _layouts(target)
        ) from None


def read_text(lines: list[str], target: TargetTensor) -> Iterator[Array]:
    """Some samples at a time, along a first axis, in the tensor's own type. It empties `lines`."""
    table = _table(lines, target)
    lines.clear()
    if table.heading:
        target.note(f"numbers were read from line {table.rows[0].line} on, below a heading")
    rows = _settle_commas(table, _settle_first_row(table, target), target)
    count = _sample_count(rows, target.tensor.shape) or _window_count(rows, table, target)
    target.limit.check(count, "the file")
    _check_decimal_marks(rows, table.delimiter, target)
    tensor = target.tensor
    step = len(rows) // count * max(1, _CELLS_AT_ONCE // tensor.size)
    parts = [rows[start : start + step] for start in range(0, len(rows), step)]
    are_whole = "float" not in tensor.dtype and all(map(_fit_int64, parts))
    may_be_stored = not are_whole and tensor.is_quantized and not target.scaling
    are_stored = may_be_stored and _are_stored((_numbers(part, False) for part in parts), target)
    for part in parts:
        values = _numbers(part, are_whole).reshape(-1, *tensor.shape)
        values = values.astype(tensor.dtype) if are_stored else values
        yield store(values, target, _place_in(part), target.scaling)


def _place_in(rows: list[Row]) -> Callable[[int], str]:
    def place(index: int) -> str:
        for row in rows:
            if index < row.width:
                break
            index -= row.width
        return f"line {row.line}, value {index + 1}"

    return place


def _sample_count(rows: list[Row], shape: tuple[int, ...]) -> int | None:
    """One sample in any layout but a transposed one, or one sample in each row."""
    size, widths = math.prod(shape), {row.width for row in rows}
    total = sum(row.width for row in rows)
    if total == size:
        tails = {math.prod(shape[axis:]) for axis in range(len(shape) + 1)}
        is_transposed = len(widths) == 1 and not widths & tails and len(rows) in tails
        return None if is_transposed else 1
    return len(rows) if widths == {size} else None


def _fits(rows: list[Row], shape: tuple[int, ...]) -> bool:
    total = len(rows) * rows[0].width
    is_whole = _are_windows(rows, shape) and total % math.prod(shape) == 0
    return is_whole or _sample_count(rows, shape) is not None


def _are_windows(rows: list[Row], shape: tuple[int, ...]) -> bool:
    size, width = math.prod(shape), rows[0].width
    tails = {math.prod(shape[axis:]) for axis in range(len(shape) + 1)}
    divides = width in tails or (len(squeezed(shape)) == 1 and size % width == 0)
    return divides and 0 < size < len(rows) * width and all(row.width == width for row in rows)


def _window_count(rows: list[Row], table: Table, target: TargetTensor) -> int:
    """Rows of one width, of which so many make a sample."""
    size, width = target.tensor.size, rows[0].width
    if not _are_windows(rows, target.tensor.shape):
        raise _wrong_count(rows, target)
    window = size // width
    starts = [n for n, row in enumerate(rows) if not n or row.line - 1 in table.blank_lines]
    # Blank lines after every row come from doubled line ends.
    for start, stop in itertools.pairwise(
        [*(starts if len(starts) < len(rows) else [0]), len(rows)]
    ):
        if (stop - start) % window:
            raise WrongSize(
                f"lines {rows[start].line} to {rows[stop - 1].line} have {stop - start} rows, "
                f"{(stop - start) * width} values, and {target} holds {size}: {window} such rows",
                "Complete the last window there, or cut it off. Blank lines go between windows.",
            )
    if target.scaling and width % target.scaling.columns:
        raise InputError(
            f"{target.scaling.columns} scales or offsets are given for {width} columns",
            "Give one for all, or one for each column.",
        )
    target.note(f"each {window} rows of {width} were taken as one sample")
    return len(rows) // window


def _wrong_count(rows: list[Row], target: TargetTensor) -> WrongSize:
    total, width = sum(row.width for row in rows), rows[0].width
    odd = next((row for row in rows if row.width != width), None)
    layout = (
        f"line {rows[0].line} has {width} and line {odd.line} has {odd.width}"
        if odd
        else f"{len(rows)} x {width}"
    )
    size = target.tensor.size
    return WrongSize(
        f"the file has {total} values ({layout}), and {target} holds {size}",
        "The table looks transposed: let the last axis run along the rows."
        if total == size
        else _layouts(target),
    )


def _layouts(target: TargetTensor) -> str:
    size = target.tensor.size
    return f"Give {size} values in all, or for many samples {size} in each row or window of rows."


def _settle_first_row(table: Table, target: TargetTensor) -> list[Row]:
    """pandas writes 0, 1, 2... over columns that have no names."""
    first, *rest = rows = table.rows
    if table.heading or not rest or first.width < 3 or not counts_up(first.cells, 0):
        return rows
    size = max(1, target.tensor.size)
    if sum(row.width for row in rest) % size:
        return rows
    if first.width % size:
        target.note(f"line {first.line} was taken for column numbers")
        return rest
    raise InputError(
        f"line {first.line} is ambiguous: 0, 1, 2... may be column numbers or a sample",
        "Delete it if it is a heading. If it is data, put a title above it.",
    )


def _settle_commas(table: Table, rows: list[Row], target: TargetTensor) -> list[Row]:
    """A single column with decimal commas has no semicolon to give it away."""
    if table.delimiter != "," or any(row.width > 1 for row in table.heading[-1:]):
        return rows
    if not all(_COLUMN.fullmatch(",".join(row.cells)) for row in rows):
        return rows
    joined = [Row.of(row.line, [",".join(row.cells)]) for row in rows]
    example = next((one for one, row in zip(joined, rows, strict=True) if one != row), None)
    is_sure = any(_SURE_FRACTION.match(row.cells[0]) for row in joined)
    if example is None or not (is_sure or _fits(joined, target.tensor.shape)):
        return rows
    is_likely = target.tensor.dtype.startswith("float") and len(rows) > 1
    if not is_sure and (_fits(rows, target.tensor.shape) or not is_likely):
        raise InputError(
            f"line {example.line} is ambiguous: {quote(example.cells[0])} may be one number or "
            f"two, and {target} holds {target.tensor.size}",
            "Use decimal points for fractions, and semicolons between columns.",
        )
    target.note("commas were read as decimal commas")
    return joined


def _check_decimal_marks(rows: list[Row], delimiter: str, target: TargetTensor) -> None:
    def having(mark: str) -> Iterator[tuple[int, str]]:
        marked = (row for row in rows if mark in row.text)
        return ((row.line, cell) for row in marked for cell in row.cells if mark in cell)

    firsts = {mark: first for mark in ".," if (first := next(having(mark), None))}
    if len(firsts) == 2:
        found = " and ".join(f"{quote(cell)} on line {line}" for line, cell in firsts.values())
        raise InputError(
            f"the file mixes decimal marks: {found}",
            "Save the numbers with one kind of decimal mark and no thousands separators.",
        )
    usual = "," if delimiter == ";" else "."
    holds_thousands = target.tensor.dtype in ("int16", "int32", "int64", "uint16", "uint32")
    for mark, (line, cell) in firsts.items():
        is_doubtful = mark != usual or holds_thousands
        if is_doubtful and all(_THOUSANDS.fullmatch(each) for _, each in having(mark)):
            raise InputError(
                f"line {line} is ambiguous: {quote(cell)} may be {cell.replace(mark, '')} "
                "or a fraction",
                "Save it without thousands separators, or with a fourth decimal.",
            )


def _plain(cell: str) -> str:
    return _TRUTH.get(cell.lower(), cell.lower())


def _whole(text: str) -> int:
    return int(text, 16 if "x" in text else 10)


def _fit_int64(rows: list[Row]) -> bool:
    """An integer tensor gets integers if all are written so, since float64 rounds large ones."""
    texts = map(_plain, set().union(*(row.cells for row in rows)))
    return all(_WHOLE.fullmatch(text) and -(2**63) <= _whole(text) < 2**63 for text in texts)


def _numbers(rows: list[Row], are_whole: bool) -> Array:
    cells = "\n".join(row.text for row in rows).split("\n")
    convert = _whole if are_whole else _float
    values = {cell: convert(_plain(cell)) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(values.get, cells), np.int64 if are_whole else np.float64, len(cells))


def _float(text: str) -> float:
    value = float.fromhex(text[:40]) if "x" in text else float(text.replace(",", "."))
    if (math.isinf(value) and "inf" not in text) or ("x" in text and len(text) > 40):
        raise InputError(f"{quote(text)} is too large for any type", "Correct the value.")
    return value


def _are_stored(parts: Iterable[Array], target: TargetTensor) -> bool:
    """`numpy.savetxt` writes stored integers as 1.0e+00, and real pixels look just the same."""
    ends = np.iinfo(target.tensor.dtype)
    may_be_real, would_differ = True, False
    for values in parts:
        if not ((values == np.rint(values)) & (values >= ends.min) & (values < ends.max + 1)).all():
            return False
        as_real, fits = quantize(values, target.tensor)
        may_be_real &= bool(fits.all())
        would_differ |= bool((as_real != values).any())
    if may_be_real and would_differ:
        raise InputError(
            f"whole numbers written as floats are ambiguous: they may be the stored values of "
            f"{target}, or real ones to quantize",
            "Write stored values without a decimal point, or save real ones as a float .npy.",
        )
    target.note(f"whole numbers written as floats were taken as stored {target.tensor.dtype}")
    return True
