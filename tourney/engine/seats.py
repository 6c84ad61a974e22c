"""Whether it pays to play each case from both seats."""

_PRIOR_COUPLES = 20
_USUAL_CASE_EFFECT = 0.3  # the correlation that a shared case brings, until couples have been seen


class SeatEffect:
    """Learns how an item's scores on one case, from its two seats, go together.

    Above 0 the case decides, and a second seat mostly repeats the first. Below 0 the seat decides, and the
    mean of both varies less than that of two unrelated duels.
    """

    def __init__(self, has_cases: bool) -> None:
        self._case_effect = _USUAL_CASE_EFFECT * has_cases
        self._latest: dict[tuple[int, int, int], float] = {}
        self._totals: dict[tuple[int, int], tuple[int, float]] = {}
        self._duels = self._repeats = self._couples = 0
        self._first_seat_lead = self._squares = self._couple_squares = 0.0

    def observe(self, low: int, high: int, number: int, score: float) -> None:
        """The lower item's score on a question, whose number is odd if it sat second."""
        self._duels += 1
        self._first_seat_lead += 0.5 - score if number % 2 else score - 0.5
        count, total = self._totals.get((low, high), (0, 0.0))
        self._totals[low, high] = count + 1, total + score
        if count:
            self._repeats += 1
            self._squares += (score - total / count) ** 2 * count / (count + 1)
        if (mirror := self._latest.pop((low, high, number ^ 1), None)) is None:
            self._latest[low, high, number] = score
        else:
            self._couples += 1
            self._couple_squares += (score - mirror) ** 2 / 2

    @property
    def correlation(self) -> float:
        if self._squares < 1e-9:
            return 0.0
        variance = self._squares / self._repeats
        bias = max(0.0, (self._first_seat_lead / self._duels) ** 2 / variance - 2 / self._duels)
        expected = _PRIOR_COUPLES * (self._case_effect - bias)
        return max(
            -1.0,
            (expected + self._couples - self._couple_squares / variance) / (_PRIOR_COUPLES + self._couples),
        )
