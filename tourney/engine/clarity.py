"""When a run that is limited only in money or time has learned enough."""

from collections.abc import Sequence

import numpy as np

from tourney.stats.arrays import Floats, Ints
from tourney.stats.bradley_terry import bradley_terry
from tourney.stats.signal import has_signal
from tourney.stats.tally import Tally

CLEAR = 0.95
_LEVEL = 0.1  # a gap in score too small to pay for: the better item wins 52.5% of duels
_SURELY = 0.995


def is_clear(
    tally: Tally, cases: Ints | None, proposal: Sequence[int], k: int, chances: Floats | None
) -> bool:
    """Whether the first k items, and their order if they are all, are probably right or surely as good as any."""
    from scipy.special import ndtr

    if tally.n < 2:
        return True
    fit = bradley_terry(tally, cases=cases)
    order = np.array(list(dict.fromkeys([*proposal, *np.argsort(-fit.scores).tolist()])))
    if k == tally.n:
        upper, lower = order[:-1], order[1:]
    else:  # each item against the nearest on the other side of the cut
        upper = np.concatenate([order[: k - 1], np.full(tally.n - k, order[k - 1])])
        lower = np.concatenate([np.full(k - 1, order[k]), order[k:]])
    gap = fit.scores[upper] - fit.scores[lower]
    sd = np.hypot(fit.sd[upper], fit.sd[lower]) * np.sqrt(tally.n / (tally.n - 1))  # centring shrinks each sd
    if ndtr(-(gap + _LEVEL) / sd).sum() <= 1 - _SURELY:
        return True
    right = chances[order[0]] if chances is not None and k == 1 else 1 - ndtr(-gap / sd).sum()
    return bool(right >= CLEAR) and has_signal(tally)
