"""Chooses each duel's seat and case."""

import math
from dataclasses import dataclass

from tourney.core.duel import Duel
from tourney.core.streams import Streams
from tourney.engine.answers import AnswerCache, Pair
from tourney.engine.requests import Drawing


@dataclass(slots=True)
class Draw:
    """One of a pair's questions, picked for one duel."""

    pair: Pair
    number: int
    luck: int
    """32 random bits, which turn a score into a win or a loss for an algorithm that needs one."""
    back: int
    """How many of the pair's duels had come back."""
    duel: Duel | None
    """None if it needs no call: its answer is known, or will never be."""


class QuestionSampler:
    """Its draws depend on the seed, the pair and the repeat alone, so no delay or order of events changes one."""

    def __init__(self, streams: Streams, answers: AnswerCache) -> None:
        self._streams, self._answers = streams, answers
        self._seats, self._size = answers.seats, answers.per_pair
        self._cases = answers.per_pair // answers.seats

    def peek(self, a: int, b: int, drawing: Drawing, twin: Draw | None = None, on: int | None = None) -> Draw:
        """The pair's next question, or one `on` a given case, or the case of its `twin` from the other seats."""
        pair, seats = self._answers.pair(a, b), self._seats
        seat, case, luck, seed = self._streams.duel(pair.low, pair.high, pair.repeats)
        number = seats * (case % self._cases) + seat % seats
        if twin:
            number = twin.number ^ 1
        elif on is not None:
            number = seats * on + seat % seats
        elif drawing is Drawing.IN_TURN:
            number = self._in_turn(pair)
        elif drawing is not Drawing.RANDOM and number in pair.asked:
            number = self._unasked(pair, number, seat // 2, drawing is Drawing.UNASKED_CASE)
        if number in pair.asked or pair.closed:
            return Draw(pair, number, luck, pair.back, None)
        if self._answers.deterministic:
            seat = seed = self._streams.question(pair.low, pair.high, number)
        case, swapped = divmod(number, 2) if seats == 2 else (number, seat % 2)
        first, second = (pair.high, pair.low) if swapped else (pair.low, pair.high)
        return Draw(pair, number, luck, pair.back, Duel(first, second, case, pair.repeats, seed))

    def take(self, draw: Draw) -> None:
        draw.pair.repeats += 1
        if draw.duel and self._answers.deterministic:
            draw.pair.asked.add(draw.number)

    def _unasked(self, pair: Pair, number: int, pick: int, whole_cases: bool) -> int:
        """In place of one that has been asked. With the first try, this is uniform over those that are left."""
        asked = pair.asked
        if whole_cases and number ^ 1 not in asked:
            return number
        if whole_cases:
            left = [other for other in range(self._size) if not (other in asked and other ^ 1 in asked)]
        else:
            left = [other for other in range(self._size) if other not in asked]
        return left[pick % len(left)] if left else number

    def _in_turn(self, pair: Pair) -> int:
        """Every case once, in alternating seats, and then every case from the other seats."""
        seat, start, stride, _ = self._streams.duel(pair.low, pair.high, -(2**40))
        while math.gcd(stride, self._cases) > 1:
            stride += 1
        for turn in range(pair.repeats, pair.repeats + self._size):
            lap, step = divmod(turn, self._cases)
            number = self._seats * ((start + stride * step) % self._cases) + (seat + step + lap) % self._seats
            if number not in pair.asked:
                break
        return number
