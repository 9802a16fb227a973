"""Readings become a cost table."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from harness.costs import stalls
from harness.costs.calibration.fit import fit_bytes, fit_sum
from harness.costs.calibration.measure import PathReadings
from harness.costs.calibration.memory import MemoryUse
from harness.costs.calibration.timed import Timed
from harness.costs.predict import Predictor
from harness.costs.table import INTERPRETER, CostTable, Miss, PathCost
from harness.costs.terms import CONSTANT, Sum, Terms, candidates

_PADDING = 48
"""The most that alignment adds to what the interpreter keeps."""
_WORD = 4
"""A layer's options may be a few odd bytes, which measuring can miss and the next layer pads."""
_NO_SIZES = ("rounds", "fours", "twos", "threes", "fives")
"""Counts of passes, which size no buffer and could only fit one by chance."""
_UNCHECKED_ERROR = 0.25
_NEGLIGIBLE_MISSES = 0.02
"""For each cycle. Fewer need not be fitted closely."""


def tabulate(blank: CostTable, readings: Mapping[str, PathReadings]) -> CostTable:
    """`blank` says what was measured, and has no paths yet."""
    bases = [it.base for each in readings.values() for it in each.memory if it.base is not None]
    usual = statistics.median(bases or [0])
    base = max((each for each in bases if each <= usual + _PADDING), default=0)
    paths: dict[str, PathCost] = {}
    table = replace(blank, arena_base=max(base, 0), paths=paths)

    flashes = zip(*(each.timed for each in readings.values()), strict=True)
    between = [[it for share in flash for it in share if not it.point] for flash in flashes]
    paths[INTERPRETER] = replace(_fit_time(between)[0], error=0)
    checks: list[tuple[float, int]] = []
    for path, reading in readings.items():
        shares = [[_own(it, table) for it in share if it.point] for share in reading.timed]
        cost, checked = _fit_time(shares)
        paths[path] = _with_memory(cost, reading.memory, base)
        checks += checked
    missed, whole = (
        sum(abs(predicted - real) for predicted, real in checks),
        sum(real for _, real in checks),
    )
    return replace(table, error=round(missed / whole, 3) if whole else _UNCHECKED_ERROR)


def _own(timed: Timed, table: CostTable) -> Timed:
    """Without what the subgraphs of an IF or a WHILE take, which a prediction adds again."""
    assert timed.point
    if timed.kernel.path not in ("IF", "WHILE"):
        return timed
    free = replace(table, paths={**table.paths, timed.kernel.path: PathCost({}, 0)})
    inner = Predictor(timed.point.example.graph, 0).predict(free).layers[timed.point.layer].cycles
    return replace(timed, cycles=max(0, timed.cycles - (inner or 0)))


def _is_held_out(timed: Timed) -> bool:
    return bool(timed.point and timed.point.is_held_out)


def _fit_time(shares: Sequence[Sequence[Timed]]) -> tuple[PathCost, list[tuple[float, int]]]:
    """With the cycles of each layer that was held out: by a fit to the others, and as measured."""
    everything = [timed for share in shares for timed in share]
    seen = [timed for timed in everything if not _is_held_out(timed)]
    held_out = [timed for timed in everything if _is_held_out(timed)] if seen else []
    trial = _fit_cycles(seen) if held_out else {}
    checked = [(Terms(timed.kernel.counts).total(trial), timed.cycles) for timed in held_out]
    cycles = _fit_cycles(everything)
    errors = [abs(predicted / max(real, 1) - 1) for predicted, real in checked]
    error = round(float(np.quantile(errors or [_UNCHECKED_ERROR], 0.9)), 3)
    stack = max(timed.stack for timed in everything)
    return PathCost(cycles, error, stack, misses=_fit_misses(shares, cycles)), checked


def _fit_cycles(layers: Sequence[Timed]) -> Sum:
    names, values = candidates(layers[0].kernel.nests), [Terms(it.kernel.counts) for it in layers]
    return fit_sum(names, values, [timed.cycles for timed in layers]) or {CONSTANT: 0}


def _fit_misses(shares: Sequence[Sequence[Timed]], cycles: Sum) -> dict[Miss, Sum]:
    if len(shares) < 2:
        return {}
    bare, cached = shares[0] or shares[1], shares[1] or shares[0]
    names = list(dict.fromkeys([CONSTANT, *cycles]))
    if "mixed_rows" in (kernel := cached[0].kernel).counts:
        # The loops for pairs of rows and for a last one take turns, and may evict each other.
        names += ["calls*mixed_rows*filters", "calls*rows/2*filters"]
    streams = names
    if kernel.weight_bytes:
        loops = [*names, *(["weights"] if "weights" in kernel.counts else [])]
        spilt = [f"{spill}*{name}" for spill in stalls.SPILLS for name in loops if name != CONSTANT]
        streams = [*loops, *spilt]

    def fit(share: Sequence[Timed], kind: str, terms: Sequence[str] = names) -> Sum:
        values = [
            Terms({**it.kernel.counts, **stalls.spills(it.kernel, stalls.DATA_CACHE_BYTES)})
            for it in share
        ]
        floor = [_NEGLIGIBLE_MISSES * timed.cycles for timed in share]
        return fit_sum(terms, values, [it.misses.get(kind, 0) for it in share], floor, 6, 0.03)

    misses: dict[Miss, Sum] = {
        "jumps": fit(bare, "jumps"),
        "lines": fit(bare, "lines"),
        "data": fit(bare, "data"),
        "mixed": fit([*bare, *cached], "mixed"),
        "cached_jumps": fit(cached, "jumps"),
        "cached_lines": fit(cached, "lines"),
        "cached_data": fit(cached, "data", streams),
    }
    return {kind: terms for kind, terms in misses.items() if terms}


def _with_memory(cost: PathCost, uses: Sequence[MemoryUse], base: int) -> PathCost:
    counts = uses[0].point.kernel.counts
    # Buffers are whole blocks of 16 bytes, of elements of 1, 2, 4 or 8.
    blocks = [
        f"{name}^{block}" for name in counts if name not in _NO_SIZES for block in (16, 8, 4, 2, 1)
    ]
    values = [Terms(each.point.kernel.counts) for each in uses]
    # What only the first layer of its kind takes is counted for each.
    firsts = [0 if each.base is None else max(0, each.base - base) for each in uses]
    kept = [it.persistent + first + _WORD for it, first in zip(uses, firsts, strict=True)]
    return replace(
        cost,
        persistent=fit_bytes([CONSTANT, *blocks], values, kept),
        scratch=fit_bytes([CONSTANT, *blocks], values, [each.scratch for each in uses]),
    )
