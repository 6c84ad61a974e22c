"""Chooses each duel's seat and case."""

from dataclasses import dataclass

from tourney.core.duel import Duel
from tourney.core.streams import Streams
from tourney.engine.answers import AnswerCache, Pair


@dataclass(slots=True)
class Draw:
    """One of a pair's questions, picked for one duel."""

    pair: Pair
    number: int
    coin: int
    """Settles a tie, for an algorithm that needs a winner."""
    back: int
    """How many of the pair's duels had come back."""
    duel: Duel | None
    """None if it needs no call: its answer is known, or will never be."""


class QuestionSampler:
    """Its draws depend on the seed, the pair and the repeat alone, so no delay or order of events changes one."""

    def __init__(self, streams: Streams, answers: AnswerCache) -> None:
        self._streams, self._answers = streams, answers

    def peek(self, a: int, b: int, fresh: bool) -> Draw:
        """The pair's next question: uniform over all of them, or if `fresh` over those not yet asked."""
        answers = self._answers
        pair, seats, size = answers.pair(a, b), answers.seats, answers.per_pair
        seat, case, coin, seed = self._streams.duel(pair.low, pair.high, pair.repeats)
        number = seats * (case % (size // seats)) + seat % seats
        if fresh and number in pair.asked and len(pair.asked) < size:
            unasked = [other for other in range(size) if other not in pair.asked]
            number = unasked[seat // 2 % len(unasked)]
        if number in pair.asked or pair.closed:
            return Draw(pair, number, coin % 2, pair.back, None)
        case, swapped = divmod(number, 2) if seats == 2 else (number, seat % 2)
        if answers.deterministic:
            seed = self._streams.question(pair.low, pair.high, number)
        first, second = (pair.high, pair.low) if swapped else (pair.low, pair.high)
        return Draw(pair, number, coin % 2, pair.back, Duel(first, second, case, pair.repeats, seed))

    def take(self, draw: Draw) -> None:
        draw.pair.repeats += 1
        if draw.duel and self._answers.deterministic:
            draw.pair.asked.add(draw.number)
