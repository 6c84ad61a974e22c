"""A model as a judge that is asked duel by duel, for runs with latency, cases or memory."""

import anyio

from tourney.engine.judge import Answer, Judge, Question, Verdict
from tourney.models.base import Model


class ModelJudge(Judge):
    def __init__(self, model: Model, latency: float = 0.0) -> None:
        self.identity = repr(model)
        self._model = model
        self._latency = latency
        self._position = {name: position for position, name in enumerate(model.names or ())}

    async def __call__(self, question: Question) -> Answer:
        if self._latency:
            await anyio.sleep(self._latency)
        a, b = (self._position.get(item, item) for item in (question.first, question.second))
        tie = self._model.tie_chance(a, b)
        luck = question.seed / 2**32
        if luck < tie:
            return Answer(Verdict.TIE)
        return Answer(Verdict.FIRST if luck < 0.5 + self._model.margin(a, b) + tie / 2 else Verdict.SECOND)
