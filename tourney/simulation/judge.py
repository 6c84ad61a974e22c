"""A model as a judge that is asked duel by duel, for runs with latency, faults, cases or memory."""

import math
import random

import anyio

from tourney.core.judge import SCORES, Answer, CallError, Judge, Question, Verdict
from tourney.models.base import Model


class ModelJudge(Judge):
    def __init__(
        self, model: Model, latency: float, failure_rate: float, seat_bias: float, seed: int
    ) -> None:
        """With chance `seat_bias` it picks the first item without looking."""
        self.identity = repr(model)
        self._model = model
        self._latency = latency
        self._failure_rate = failure_rate
        self.seat_bias = seat_bias
        self._faults = random.Random(seed)
        self._down_until = -math.inf
        self._position = {name: position for position, name in enumerate(model.names or ())}

    def break_down(self, seconds: float) -> None:
        self._down_until = anyio.current_time() + seconds

    async def __call__(self, question: Question) -> Answer:
        if self._latency:
            await anyio.sleep(self._latency)
        if self._down_until > -math.inf and anyio.current_time() < self._down_until:
            raise CallError("the judge is down", unseen=True)
        if self._failure_rate and self._faults.random() < self._failure_rate:
            raise CallError("a simulated fault", unseen=True)
        a, b = (self._position.get(item, item) for item in (question.first, question.second))
        return Answer(self._verdict(a, b, question.seed))

    def score(self, a: int, b: int, seed: int) -> float:
        return SCORES[self._verdict(a, b, seed)]

    def _verdict(self, a: int, b: int, seed: int) -> Verdict:
        tie = self._model.tie_chance(a, b)
        luck = seed / 2**32 / (1 - self.seat_bias)
        if luck < tie:
            return Verdict.TIE
        first_wins = luck >= 1 or luck < 0.5 + self._model.margin(a, b) + tie / 2
        return Verdict.FIRST if first_wins else Verdict.SECOND
