"""Each item's chance of being the best."""

import numpy as np

from tourney.stats.arrays import Floats

_SAMPLES = 4000
_GRID = 200


def chance_of_best(mean: Floats, covariance: Floats) -> Floats:
    """For Gaussian scores with this covariance matrix, or independent ones with these variances."""
    if covariance.ndim == 1:
        return _independent(mean, np.sqrt(np.maximum(covariance, 1e-18)))
    values, vectors = np.linalg.eigh(covariance)
    noise = np.random.default_rng(0).standard_normal((_SAMPLES // 2, len(mean)))  # an integration rule
    offsets = noise @ (vectors * np.sqrt(np.maximum(values, 0))).T
    best = np.concatenate([mean + offsets, mean - offsets]).argmax(axis=1)
    return np.bincount(best, minlength=len(mean)) / _SAMPLES


def _independent(mean: Floats, sd: Floats) -> Floats:
    """Splits each step of the maximum's distribution among the items, by how much of it each causes."""
    from scipy.special import log_ndtr

    edges = np.linspace((mean - 5 * sd).max(), (mean + 5 * sd).max(), _GRID)
    contends = mean + 5 * sd >= edges[0]
    mean, sd = mean[contends], sd[contends]
    chances, below = np.zeros(len(mean)), log_ndtr((edges[0] - mean) / sd)
    for edge in edges[1:]:
        above = log_ndtr((edge - mean) / sd)
        rise = above - below
        chances += (np.exp(above.sum()) - np.exp(below.sum())) * rise / max(rise.sum(), 1e-300)
        below = above
    everyone = np.zeros(len(contends))
    everyone[contends] = chances / chances.sum()
    return everyone
