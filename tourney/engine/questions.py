"""Chooses each duel's seat and case, and remembers a deterministic judge's answers."""

from dataclasses import dataclass, field

from tourney.engine.streams import Streams


@dataclass(slots=True)
class Pair:
    """A pair's questions are numbered by case, and within it by seat unless the judge is blind to seats.

    Scores are those of its lower item.
    """

    repeats: int = 0
    asked: set[int] = field(default_factory=set)
    scores: dict[int, float] = field(default_factory=dict)
    total: float = 0.0

    def remember(self, number: int, score: float) -> None:
        self.scores[number] = score
        self.total += score


@dataclass(slots=True)
class Drawn:
    pair: Pair
    number: int
    case: int
    swapped: int
    """1 if the higher item is shown first."""
    coin: int
    seed: int


class Questions:
    def __init__(self, streams: Streams, cases: int, deterministic: bool, seat_blind: bool) -> None:
        self.deterministic = deterministic
        self.cases = cases
        self._streams = streams
        self._seats = 1 if seat_blind else 2
        self._per_pair = self._seats * max(cases, 1)
        self._pairs: dict[tuple[int, int], Pair] = {}
        self._redraws = 0

    def peek(self, a: int, b: int, fresh: bool) -> Drawn:
        """The pair's next question: uniform over all of them, or if `fresh` over those not yet asked."""
        key = (a, b) if a < b else (b, a)
        pair = self._pairs.get(key) or self._pairs.setdefault(key, Pair())
        seat, case, coin, seed = self._streams.duel(key[0], key[1], pair.repeats)
        number = self._seats * (case % (self.cases or 1)) + seat % self._seats
        if fresh and number in pair.asked and len(pair.asked) < self._per_pair:
            unasked = [other for other in range(self._per_pair) if other not in pair.asked]
            number = unasked[seat // 2 % len(unasked)]
        case, swapped = divmod(number, 2) if self._seats == 2 else (number, seat % 2)
        return Drawn(pair, number, case, swapped, coin % 2, seed)

    def preload(self, first: int, second: int, case: int, score: float) -> bool:
        """Remember the first item's score from an earlier run. False if that question is already known."""
        if not self.deterministic:
            return True
        pair = self._pairs.setdefault((min(first, second), max(first, second)), Pair())
        number = self._seats * case + (first > second) % self._seats
        if number in pair.asked:
            return False
        pair.asked.add(number)
        pair.remember(number, score if first < second else 1 - score)
        return True

    def known(self, a: int, b: int) -> tuple[float, float]:
        """The least and the most that a's share against b can be, over all of their questions."""
        pair = self._pairs.get((a, b) if a < b else (b, a))
        if pair is None:
            return 0.0, 1.0
        won = pair.total if a < b else len(pair.scores) - pair.total
        return won / self._per_pair, (won + self._per_pair - len(pair.scores)) / self._per_pair

    def redraw(self, a: int, b: int, duels: int) -> int:
        """a's wins in many more repeats, once all of the pair's questions are answered."""
        self._redraws += 1
        return int(self._streams.match(self._redraws).binomial(duels, self.known(a, b)[0]))

    def unasked(self, a: int, b: int) -> int:
        pair = self._pairs.get((a, b) if a < b else (b, a))
        return self._per_pair - (len(pair.asked) if pair else 0)
