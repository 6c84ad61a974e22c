"""The candidate's scores so far, and what they prove."""

import math

import numpy as np

from tourney.core.state import Comparison
from tourney.stats.arrays import Floats
from tourney.stats.gate import AboveTest, cases_to_settle, lower_limit


class Scorecard:
    """Two tests: that the candidate's share is above the lower bound, and that it is below the upper.

    Each counts a dropped duel against itself, unless failures are known to be unrelated to the outcome.
    """

    def __init__(
        self, bounds: tuple[float, float], delta: float, size: int | None, seats: int, counts_drops: bool
    ) -> None:
        self.outcome: str | None = None
        self.count = 0
        """Of cases."""
        self._bounds, self._gap = bounds, bounds[1] - bounds[0]
        self._level, self._size, self._counts_drops = -math.log(delta), size, counts_drops
        self._tests = [AboveTest(bound, self._gap, size) for bound in (bounds[0], 1 - bounds[1])]
        self._without_drops = [AboveTest(bound, self._gap, None) for bound in (bounds[0], 1 - bounds[1])]
        self._batches = [np.zeros((0, seats))]
        self._dropped = 0.0

    def add(self, duels: Floats) -> None:
        """The candidate's scores, with a row for each case and a column for each seat. NaN is a dropped duel."""
        self._batches.append(duels)
        self.count += len(duels)
        missing = np.isnan(duels)
        self._dropped += missing.mean(axis=1).sum()
        if self._dropped and (whole := duels[~missing.any(axis=1)].mean(axis=1)).size:
            for test, scores in zip(self._without_drops, (whole, 1 - whole), strict=True):
                test.add(scores)
        sides = self._sides(duels)
        if not sides[0].size:
            return
        passed, failed = (
            test.add(scores) >= self._level for test, scores in zip(self._tests, sides, strict=True)
        )
        if (passed | failed).any():
            self.outcome = "pass" if passed[(passed | failed).argmax()] else "fail"

    @property
    def progress(self) -> tuple[float, float]:
        """The evidence for passing and for failing, each as a share of what decides."""
        passing, failing = (min(test.evidence / self._level, 0.99) for test in self._tests)
        return 1.0 if self.outcome == "pass" else passing, 1.0 if self.outcome == "fail" else failing

    @property
    def held_up_by_drops(self) -> bool:
        """Whether drops are clearly more frequent than half the gap, and the other cases have long since decided."""
        frequent = self._dropped - 3 * math.sqrt(self._dropped) > self.count * self._gap / 2
        hopeless = self._dropped > 30 and self._dropped > 0.9 * self.count
        decided = max(test.evidence for test in self._without_drops) >= 2 * self._level
        return hopeless or (self._counts_drops and frequent and decided and max(self.progress) < 0.5)

    def comparison(self) -> Comparison:
        duels = np.concatenate(self._batches)
        answered, whole = duels[~np.isnan(duels)], duels[~np.isnan(duels).any(axis=1)]
        share = float(answered.mean()) if answered.size else 0.5
        low, rest = (
            lower_limit(scores, self._level + math.log(2), self._size) for scores in self._sides(duels)
        )
        points = (np.sign(whole - 0.5) + 1).sum(axis=1).astype(np.int64)  # in half points
        return Comparison(
            self.outcome,
            self._bounds,
            share,
            (min(low, share), max(1 - rest, share)),
            int((answered > 0.5).sum()),
            int((answered == 0.5).sum()),
            int((answered < 0.5).sum()),
            np.bincount(points, minlength=5).tolist() if duels.shape[1] == 2 else None,
            self.count,
            None if self.outcome else self._more(share),
        )

    def _sides(self, duels: Floats) -> list[Floats]:
        """The candidate's score on each case, and the baseline's."""
        if not self._counts_drops:
            duels = duels[~np.isnan(duels).any(axis=1)]
        return [np.nan_to_num(scores).mean(axis=1) for scores in (duels, 1 - duels)]

    def _more(self, share: float) -> int:
        """Cases that would be likely to settle it. A share from few of them is drawn towards the bounds' middle."""
        middle = sum(self._bounds) / 2
        share = middle + (share - middle) * self.count / (self.count + 20)
        side = int(share < middle)
        test, lead = self._tests[side], abs(share - self._bounds[side])
        needed = cases_to_settle(lead, self._level + 1 - test.evidence, test.variance)
        return math.ceil(float(f"{1.5 * needed:.2g}"))  # half as many again as on average
