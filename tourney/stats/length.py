"""Whether verdicts go by the length of the outputs, and strengths with length held equal."""

import math
from dataclasses import dataclass

import numpy as np

from tourney.stats.arrays import Floats, Ints
from tourney.stats.logistic import logistic

FALSE_ALARM = 0.02
_SPREAD = 3.0  # of the priors, which keep the fit finite when length explains every verdict
_LENGTH_SPREAD = 100.0  # wide, or the strengths would take up what length explains
_LEAST_CASES = 6  # z is at most the root of the number of cases, so fewer can show nothing


@dataclass(frozen=True)
class Contests:
    """A row for each pair a < b and case. Repeats are averaged, since they share their texts."""

    a: Ints
    b: Ints
    case: Ints
    gap: Floats
    """a's length less b's, over their sum."""
    share: Floats
    """a's mean score."""


@dataclass(frozen=True)
class LengthBias:
    z: float
    """Above zero if longer outputs do better."""

    @property
    def p_value(self) -> float:
        return math.erfc(abs(self.z) / math.sqrt(2))

    @property
    def found(self) -> bool:
        return self.p_value <= FALSE_ALARM


def contests(first: Ints, second: Ints, case: Ints, gap: Floats, score: Floats) -> Contests:
    """From single duels, with `gap` and `score` as the first seat sees them."""
    turned = first > second
    a, b = np.minimum(first, second), np.maximum(first, second)
    keys = (a * (b.max() + 1) + b) * (case.max() + 1) + case
    _, kept, rows = np.unique(keys, return_index=True, return_inverse=True)
    gap, score = np.where(turned, -gap, gap), np.where(turned, 1 - score, score)
    return Contests(a[kept], b[kept], case[kept], _means(rows, gap), _means(rows, score))


def length_bias(met: Contests) -> LengthBias | None:
    """Does a system do better against one rival on the cases where its output is relatively longer?

    This is the score test of a length term in a logistic model with an intercept for each pair, and a
    variance clustered by case. It fits no slope, so separation does not harm it. None if too few cases vary.
    """
    _, pairs, sizes = np.unique(met.a * (met.b.max() + 1) + met.b, return_inverse=True, return_counts=True)
    terms = (met.gap - _means(pairs, met.gap)[pairs]) * (met.share - _means(pairs, met.share)[pairs])
    restored = np.sqrt(sizes / np.maximum(sizes - 1, 1))  # centring took a degree of freedom from each pair
    by_case = np.bincount(met.case, terms * restored[pairs])
    if np.count_nonzero(np.abs(by_case) > 1e-12) < _LEAST_CASES:
        return None
    return LengthBias(float(terms.sum() / np.linalg.norm(by_case)))


def win_rates(met: Contests, *, equal_length: bool) -> dict[int, float]:
    """Each item's mean chance against the others, by Bradley-Terry.

    With `equal_length` the model has a term for the gap in length, which is zero in the prediction.
    """
    items, seats = np.unique(np.concatenate([met.a, met.b]), return_inverse=True)
    n, ones = len(items), np.ones(len(met.gap))
    length = met.gap / (np.sqrt(np.mean(met.gap**2)) or 1) * equal_length
    columns = np.vstack([seats.reshape(2, -1), np.full(len(ones), n)])
    values = np.array([ones, -ones, length])
    weights = np.zeros(n + 1)
    ridge = np.append(np.full(n, _SPREAD**-2), _LENGTH_SPREAD**-2)
    for _ in range(200):
        chance = logistic((weights[columns] * values).sum(axis=0))
        slope = np.bincount(columns.ravel(), (values * (met.share - chance)).ravel()) - weights * ridge
        curvature = np.diag(ridge)
        np.add.at(curvature, (columns[:, None], columns), values[:, None] * values * chance * (1 - chance))
        step = np.linalg.solve(curvature, slope)
        size = np.abs(step).max()
        weights += step / max(1, size)
        if size < 1e-8:
            break
    rates = (logistic(weights[:n, None] - weights[:n]).sum(axis=1) - 0.5) / (n - 1)
    return dict(zip(items.tolist(), rates.tolist(), strict=True))


def _means(groups: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))
