"""Bradley-Terry scores under a Gaussian prior: P(a beats b) = 1 / (1 + exp(score b - score a))."""

import math
from functools import cached_property

import numpy as np

from tourney.errors import InputError
from tourney.stats.arrays import Floats, Ints
from tourney.stats.pair_graph import Laplacian, PairGraph
from tourney.stats.score_error import decisive_shares, score_variance, skew
from tourney.stats.tally import Tally

# The hyperprior: as if one more item had been seen, this far out. Erring wide protects the intervals.
_USUAL_SPREAD = 2.5
_USUAL_ITEMS = 1.0
_NARROWEST, _WIDEST = 0.001, 100.0


class Fit:
    """`scores` (natural log, centred), the prior's `spread`, and each item's label in `islands`.

    Items with different labels are linked by no chain of duels: only the prior relates their scores.
    """

    def __init__(self, scores: Floats, spread: float, precision: Laplacian, *, learned: bool) -> None:
        self.scores = scores
        self.spread = spread
        self.islands: Ints = precision.graph.islands
        self._precision = precision
        self._learned = learned

    @cached_property
    def sd(self) -> Floats:
        """The root-mean-square error of each centred score."""
        variance = score_variance(self._precision) + skew(self.scores, self._precision) ** 2
        if self._learned:
            variance += _variance_from_spread(self.scores, self._precision)
        return np.sqrt(variance)


def bradley_terry(tally: Tally, *, spread: float | None = None) -> Fit:
    """The most probable scores under a prior of sd `spread`, which None learns from the duels.

    A tie is half a win. A spread of 30 gives maximum likelihood, where that exists.
    """
    if spread is not None and not _NARROWEST <= spread <= _WIDEST:
        raise InputError(
            f"spread is {spread}. Give a number from {_NARROWEST:g} to {_WIDEST:g}, "
            "or leave it out to learn it from the duels."
        )
    graph = PairGraph(tally)
    scores = np.zeros(tally.n)
    learned = spread is None
    if spread is None:
        spread, scores = _learn_spread(graph)
    scores, precision = posterior_mode(graph, spread, scores, tolerance=1e-5)
    return Fit(scores, float(spread), precision, learned=learned)


def posterior_mode(
    graph: PairGraph, spread: float, scores: Floats, *, tolerance: float
) -> tuple[Floats, Laplacian]:
    """Newton's method from `scores`, until a step is within `tolerance`. Gives the mode and its precision."""
    ridge = spread**-2
    slope, precision = _derivatives(graph, scores, ridge)
    for _ in range(200):
        step = precision.solve(slope, tolerance=1e-3)
        length = np.abs(step).max(initial=0)
        if length <= tolerance:
            return scores + step, precision
        while True:
            del precision  # or a long log holds two at once
            slope, precision = _derivatives(graph, scores + step, ridge)
            # A step that moves no gap by more than 1 always gains; a longer one must not pass the top.
            if length <= 0.5 or slope @ step >= 0:
                break
            step, length = step / 2, length / 2
        scores = scores + step
    return scores, precision


def _derivatives(graph: PairGraph, scores: Floats, ridge: float) -> tuple[Floats, Laplacian]:
    """The gradient of the log posterior, and minus its Hessian."""
    surprise, information = np.empty(len(graph.pairs.a)), np.empty(len(graph.pairs.a))
    for rows, pairs in graph.pairs.blocks():
        odds = np.exp(np.minimum(scores[pairs.a] - scores[pairs.b], 300))
        lose = 1 / (1 + odds)
        win = odds * lose
        halves = pairs.ties / 2
        won, lost = pairs.wins + halves, pairs.losses + halves
        surprise[rows] = won * lose - lost * win  # unlike won - duels * win, precise when win is nearly 1
        information[rows] = (won + lost) * win * lose
    return graph.centred(graph.net(surprise) - ridge * scores), Laplacian(graph, information, ridge)


def _learn_spread(graph: PairGraph) -> tuple[float, Floats]:
    """The spread that its own scores imply, by the secant method on its logarithm, and those scores."""
    scores = np.zeros(graph.n)
    low, high = math.log(_NARROWEST), math.log(_WIDEST)
    guess, last_guess, last_excess = 0.0, 0.0, 0.0
    for attempt in range(30):
        scores, precision = posterior_mode(graph, math.exp(guess), scores, tolerance=0.05)
        excess = math.log(_implied_spread(scores, precision)) - guess
        del precision
        decline = (last_excess - excess) / (guess - last_guess) if attempt else 0.7
        move = min(max(excess / max(decline, 0.02), -1), 1)
        if abs(move) < 0.01 or high - low < 0.02:
            break
        low, high = (guess, high) if excess > 0 else (low, guess)
        last_guess, last_excess = guess, excess
        guess = guess + move if low < guess + move < high else (low + high) / 2
    return math.exp(guess), scores


def _implied_spread(scores: Floats, precision: Laplacian) -> float:
    """MacKay's update: the scores' sum of squares over the number of scores that the duels determine.

    Each island is counted as if its duels were spread evenly over its pairs, which needs no inverse.
    """
    graph, ridge = precision.graph, precision.ridge
    free = 1 - 1 / graph.island_size
    information = precision.degrees
    noise = graph.degrees(decisive_shares(graph.pairs) * precision.weights)
    total = information + ridge * np.maximum(free, 0.5)
    determined = free @ ((information**2 + ridge * free * noise) / total**2)
    # The mode alone understates a wide spread when each item has few duels.
    squares = max(float(scores @ (scores + 2 * skew(scores, precision))), 0.0)
    return math.sqrt((squares + _USUAL_ITEMS * _USUAL_SPREAD**2) / (determined + _USUAL_ITEMS))


def _variance_from_spread(scores: Floats, precision: Laplacian) -> Floats:
    """What doubt about a learned spread adds: the delta method on its logarithm."""
    sensitivity = 2 * precision.ridge * precision.solve(scores, tolerance=1e-2)
    determined = precision.degrees / precision.diagonal
    return np.asarray(sensitivity**2 / (2 * (determined @ determined + _USUAL_ITEMS)), dtype=np.float64)
