"""A dry run: the first question and the likely bill, with nothing called and nothing written."""

import math
from dataclasses import dataclass, replace
from typing import Any

from tourney.api.estimate import estimate
from tourney.api.plan import Items, Plan
from tourney.api.tournament import Tournament
from tourney.core.items import Item, Roster
from tourney.core.judge import Answer, Judge, Question
from tourney.errors import JudgeError
from tourney.models import BradleyTerry, Constant


@dataclass(frozen=True)
class Preview:
    question: str | None
    """Exactly what the judge would be asked first. None if it would be asked nothing."""
    duels: tuple[int, int]
    cost: tuple[float, float] | None
    seed: int
    notes: list[str]
    request: str | None = None
    """Exactly what a contestant in that question would be sent. None if neither is sent anything."""

    def summary(self) -> list[str]:
        lines = [f"Expect about {_span(*self.duels, ',')} duels."]
        if self.cost:
            lines.append(
                f"They would cost about {_span(*self.cost, ',.3g')}, if every reply used its whole limit."
            )
        return [*lines, *self.notes]


class _Eavesdropper(Judge):
    def __init__(self, judge: Judge) -> None:
        self.seat_blind = judge.seat_blind
        self.heard: list[Question] = []

    async def __call__(self, question: Question) -> Answer:
        self.heard.append(question)
        raise JudgeError("this is a dry run", final=True)


async def preview(items: Items, judge: Any = None, **settings: Any) -> Preview:
    """What a Tournament with these arguments would ask first, and roughly what it would cost."""
    plan = Plan(items, judge, settings, write=False)
    real, performers = plan.judge, [item.performer for item in plan.roster.items if item.performer]
    duels = await _duels(plan)
    stand_ins = [
        Item(f"<the answer that {name} gives>" if item.perform else item.value, name=name)
        for name, item in zip(plan.roster.names, plan.roster.items, strict=True)
    ]
    contestants = [
        (stand_in.value, item.performer)
        for stand_in, item in zip(stand_ins, plan.roster.items, strict=True)
        if item.performer
    ]
    plan.judge = listener = _Eavesdropper(real)
    plan.roster, plan.settings = Roster(stand_ins), replace(plan.settings, price=None)
    try:
        broker = plan.broker()
        await broker.run(plan.play)
    finally:
        plan.close()
    if broker.error and not listener.heard:
        raise broker.error
    notes = []
    if listener.heard and settings.get("seed") is None and not plan.resumed:
        notes.append(f"That is the first question with seed {plan.seed}.")
    if kept := plan.resumed + plan.history * plan.deterministic:
        notes.append(f"The journal already holds {kept:,} answers, which are not paid again.")
    if plan.history and not plan.deterministic:
        notes.append(
            f"{plan.history:,} answers of other runs will guide this one, but it plays its own duels."
        )
    if not listener.heard:
        return Preview(None, duels if plan.model else (0, 0), None, plan.seed, [] if plan.model else notes)
    question = listener.heard[0]
    each = real.price(question) or settings.get("price") or 0.0
    work = sum(performer.price(question.case) for performer in performers)
    low, high = (each * n + work * min(max(len(plan.cases), 1), 2 * n / len(plan.roster)) for n in duels)
    if (cap := plan.budget.cost) is not None and cap < high:
        notes.append(
            f"At those prices the cap of {cap:g} would end the run near duel {duels[1] * cap / high:,.0f}."
        )
    if performers:
        notes.append(
            "The items' answers are not written yet, so the cost leaves out the judge's reading of them."
        )
    requests = (
        performer.describe(question.case)
        for seat in (question.first, question.second)
        for value, performer in contestants
        if value is seat
    )
    request = next(filter(None, requests), None)
    return Preview(real.describe(question), duels, (low, high) if high else None, plan.seed, notes, request)


async def _duels(plan: Plan) -> tuple[int, int]:
    n, settings, algorithm = len(plan.roster), plan.settings, plan.algorithm
    most = math.inf if plan.budget.duels is None else plan.budget.duels
    if plan.deterministic:
        most = min(most, n * (n - 1) * max(len(plan.cases), 1) // (1 + plan.judge.seat_blind))
    goal = {"goal": settings.goal, "k": settings.k}
    span: tuple[float, ...]
    if algorithm.name == "certified":
        span = estimate(n, **goal, **plan.parameters)  # type: ignore[arg-type]
    elif algorithm.name == "bayesian" and plan.deterministic and not plan.cases:
        fewest = max(n - 1, math.log2(math.perm(n, plan.k)))
        span = fewest, fewest * (1.1 if settings.goal != "winner" else 1)
    elif algorithm.open_ended and most < math.inf:
        span = (most,)
    else:  # simulate it on an easy field and on a level one
        limit = min(most, 10_000 * n) if not algorithm.guarantee else plan.budget.duels
        arguments = {"algorithm": settings.algorithm, "budget": limit, "seed": 0, **goal, **plan.parameters}
        models = Constant(n, 0.8), BradleyTerry([0.0] * n)
        span = tuple([(await Tournament(model, **arguments).run()).duels for model in models])
    return math.ceil(min(*span, most)), math.ceil(min(max(span), most))


def _span(low: float, high: float, style: str) -> str:
    return " to ".join(dict.fromkeys((format(low, style), format(high, style))))
