"""Noticing a judge that repeats itself, such as a cached one, whose repeats are no new evidence."""

from collections import Counter

# With 5% of noise, a judge gives 60 unchanged repeats in about 2% of runs.
_REPEATS = 60
# Lopsided pairs never change either, so some of the repeats must be of pairs whose questions disagree.
_REPEATS_OF_SPLIT_PAIRS = 20


class RepeatDetector:
    """Such a judge never changes an answer, although the seats or cases of a pair disagree."""

    def __init__(self, watching: bool) -> None:
        self.watching = watching
        """False once an answer has changed, or the judge has been found to repeat itself."""
        self.found = False
        self.unchanged = 0
        self.split: tuple[int, int] | None = None
        """A pair whose questions have had different answers."""
        self._first_scores: dict[tuple[int, int], float] = {}
        self._split_pairs: set[tuple[int, int]] = set()
        self._repeats: Counter[tuple[int, int]] = Counter()
        self._of_split_pairs = 0

    def observe(self, pair: tuple[int, int], score: float, before: float | None) -> bool:
        """Take in an answer, and that which the same question had `before`. True if this one settles it."""
        if before is None:
            if self._first_scores.setdefault(pair, score) != score and pair not in self._split_pairs:
                self.split = pair
                self._split_pairs.add(pair)
                self._of_split_pairs += self._repeats[pair]
        elif before == score:
            self.unchanged += 1
            self._repeats[pair] += 1
            self._of_split_pairs += pair in self._split_pairs
        else:
            self.watching = False
            return False
        self.found = self.unchanged >= _REPEATS and self._of_split_pairs >= _REPEATS_OF_SPLIT_PAIRS
        self.watching = not self.found
        return self.found
