"""Choose a few terms, with coefficients that are not negative, to explain measured figures."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from harness.costs.terms import CONSTANT, Terms, complexity
from harness.model.graph import Array

_CLOSE_ENOUGH = 0.001
_DIGITS = 4
_MOSTLY = 0.8
_SPARE_BYTES = 64
_FAVOUR = 0.97
"""A term must do this much better for each block or remainder in it."""


def fit_sum(
    names: Sequence[str],
    values: Sequence[Terms],
    measured: Sequence[float],
    floor: Sequence[float] | None = None,
    most: int = 28,
    enough: float = _CLOSE_ENOUGH,
) -> dict[str, float]:
    """Least squares of the error relative to each figure, or to its `floor` if that is larger."""
    figures = np.array(measured, float)
    if not figures.any():
        return {}
    weights = 1 / np.maximum(figures, 1 if floor is None else np.maximum(floor, 1))
    columns = np.array([[each[name] for name in names] for each in values], float)
    columns *= weights[:, None]
    lengths = np.linalg.norm(columns, axis=0)
    columns /= np.where(lengths > 0, lengths, 1)
    most = max(min(most, len(figures) // 2), min(2, len(figures)))
    favour = _FAVOUR ** np.array([complexity(name) for name in names])
    chosen, solution = _select(columns, figures * weights, favour, most, enough)
    return {
        names[index]: float(f"{factor / lengths[index]:.{_DIGITS}g}")
        for index, factor in sorted(zip(chosen, solution, strict=True))
    }


def fit_bytes(
    names: Sequence[str], values: Sequence[Terms], measured: Sequence[int]
) -> dict[str, float]:
    """A sum that is nowhere below what was measured."""
    if len(set(measured)) == 1:
        return {CONSTANT: float(measured[0])} if measured[0] else {}
    fitted = fit_sum(names, values, measured, most=6, enough=1e-9)
    for trial in itertools.chain([fitted], _pairs(names, values, measured)):
        whole = {term: float(round(factor)) for term, factor in trial.items() if factor > 0.5}
        spare = [each.total(whole) - size for each, size in zip(values, measured, strict=True)]
        if min(spare) == 0 and spare.count(0) >= _MOSTLY * len(spare):
            return whole
    # The counts do not explain this kernel, so its worst ratio must hold for larger shapes too.
    fitted[CONSTANT] = fitted.get(CONSTANT, 0) + _SPARE_BYTES
    ratio = max(size / each.total(fitted) for each, size in zip(values, measured, strict=True))
    return {
        term: math.ceil(1000 * factor * max(ratio, 1)) / 1000 for term, factor in fitted.items()
    }


def _pairs(
    names: Sequence[str], values: Sequence[Terms], measured: Sequence[int]
) -> Iterator[dict[str, float]]:
    """Two terms and a constant can fit exactly where neither is the best alone.

    Only the larger half is looked at: a degenerate layer may take a cheaper branch.
    """
    larger = np.argsort(measured)[len(measured) // 2 if len(measured) > 12 else 0 :]
    columns = {name: [values[row][name] for row in larger] for name in names}
    target = np.array(measured, float)[larger]
    for pair in itertools.combinations([name for name in names if name != CONSTANT], 2):
        matrix = np.array([columns[CONSTANT], *(columns[name] for name in pair)], float).T
        solution, residual, _, _ = np.linalg.lstsq(matrix, target, rcond=None)
        if residual.size and residual[0] < 1e-3:
            yield dict(zip((CONSTANT, *pair), solution, strict=True))


def _select(
    columns: Array, target: Array, favour: Array, most: int, enough: float
) -> tuple[list[int], Array]:
    """Add the column that helps most, again and again, and drop those that then help no more.

    Among so many, some fit by chance, so each must pay for itself as in the extended BIC.
    """
    rows, count = columns.shape
    price = math.exp((math.log(rows) + math.log(count)) / rows)
    least = rows * enough**2

    def score(chosen: list[int]) -> float:
        residual = target - columns[:, chosen] @ _solve(columns, target, chosen)
        return float(max(residual @ residual, least) * price ** len(chosen))

    chosen: list[int] = []
    best, best_score, tried = chosen, math.inf, set[frozenset[int]]()
    for _ in range(4 * most):
        added = _most_helpful(columns, target, favour, chosen)
        if added is None:
            break
        chosen = _positive(columns, target, [*chosen, added])
        while len(chosen) > 1:
            fewer = _positive(columns, target, _without_weakest(columns, target, chosen))
            if frozenset(fewer) in tried or (len(chosen) <= most and score(fewer) > score(chosen)):
                break
            chosen = fewer
        if frozenset(chosen) in tried or len(chosen) > most:
            break
        tried.add(frozenset(chosen))
        if (now := score(chosen)) < best_score:
            best, best_score = chosen, now
        if now <= least * price ** len(chosen):
            break
    return best, _solve(columns, target, best)


def _solve(columns: Array, target: Array, chosen: list[int]) -> Array:
    return np.linalg.lstsq(columns[:, chosen], target, rcond=None)[0]


def _most_helpful(columns: Array, target: Array, favour: Array, chosen: list[int]) -> int | None:
    basis = np.linalg.qr(columns[:, chosen])[0]
    new = columns - basis @ (basis.T @ columns)
    lengths = np.linalg.norm(new, axis=0)
    gains = favour * np.where(lengths > 1e-6, target @ new / np.maximum(lengths, 1e-6), 0)
    # Of columns that are as good as each other, the first is the simplest.
    return int(np.argmax(gains >= gains.max() * (1 - 1e-6))) if gains.max() > 1e-12 else None


def _positive(columns: Array, target: Array, chosen: list[int]) -> list[int]:
    while chosen and (solution := _solve(columns, target, chosen)).min() <= 0:
        chosen = [index for index in chosen if index != chosen[int(solution.argmin())]]
    return chosen


def _without_weakest(columns: Array, target: Array, chosen: list[int]) -> list[int]:
    inverse = np.linalg.pinv(columns[:, chosen])
    losses = (inverse @ target) ** 2 / (inverse**2).sum(axis=1)
    return [index for index in chosen if index != chosen[int(losses.argmin())]]
