"""The logistic function, for paths that should not wait for scipy to load."""

import numpy as np

from tourney.stats.arrays import Floats


def logistic(x: Floats) -> Floats:
    return 0.5 + np.tanh(x / 2) / 2
