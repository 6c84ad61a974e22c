"""A dry run: the first question and the likely bill, with nothing called and nothing written."""

import math
from dataclasses import dataclass, replace
from typing import Any, Unpack

from tourney.api.estimate import estimate
from tourney.api.plan import Items, Plan, plan
from tourney.api.tournament import Tournament
from tourney.core.goals import Compare, Winner
from tourney.core.items import Item, Roster
from tourney.core.judge import Answer, Judge, Performer, Question
from tourney.core.settings import GoalSettings, listing_settings
from tourney.errors import JudgeError
from tourney.formats.outputs import Lookup
from tourney.models import BradleyTerry, Constant
from tourney.reports.gate import reach
from tourney.stats.gate import cases_to_settle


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
    def __init__(self) -> None:
        self.heard: list[Question] = []

    async def __call__(self, question: Question) -> Answer:
        self.heard.append(question)
        raise JudgeError("this is a dry run", final=True)


@listing_settings
async def preview(items: Items, judge: Any = None, **settings: Unpack[GoalSettings]) -> Preview:
    """What a Tournament with these arguments would ask first, and roughly what it would cost."""
    planned = plan(items, judge, settings, write=False)
    spec, job, roster = planned.spec, planned.spec.job, planned.spec.roster
    real, performers = spec.policy.judge, [item.performer for item in roster.items if item.performer]
    duels = await _duels(planned, settings.get("algorithm"))
    stand_ins = [
        Item(f"<the answer that {name} gives>" if item.perform else item.value, name=name)
        for name, item in zip(roster.names, roster.items, strict=True)
    ]
    contestants = [
        (stand_in.value, item.performer)
        for stand_in, item in zip(stand_ins, roster.items, strict=True)
        if item.performer
    ]
    listener = _Eavesdropper()
    rehearsal = replace(
        spec, roster=Roster(stand_ins), policy=replace(spec.policy, judge=listener, price=None)
    )
    try:
        broker = replace(planned, spec=rehearsal).broker()
        await broker.play()
    finally:
        planned.close()
    journal = broker.resumption
    if broker.error and not listener.heard:
        raise broker.error
    notes = []
    if listener.heard and settings.get("seed") is None and not journal.answers:
        notes.append(f"That is the first question with seed {job.seed}.")
    if kept := journal.answers + journal.history * bool(job.deterministic):
        notes.append(f"The journal already holds {kept:,} answers, which are not paid again.")
    if journal.history and not job.deterministic:
        notes.append(
            f"{journal.history:,} answers of other runs will guide this one, but it plays its own duels."
        )
    if not listener.heard:
        return Preview(
            None, duels if job.simulated else (0, 0), None, job.seed, [] if job.simulated else notes
        )
    question = _with_outputs(listener.heard[0], contestants)
    each = real.price(question) or settings.get("price") or 0.0
    work = sum(performer.price(question.case) for performer in performers)
    low, high = (each * n + work * min(max(len(job.cases), 1), 2 * n / len(roster)) for n in duels)
    if (cap := job.budget.cost) is not None and cap < high:
        notes.append(
            f"At those prices the cap of {cap:g} would end the run near duel {duels[1] * cap / high:,.0f}."
        )
    if isinstance(job.goal, Compare) and (margin := reach(job)):
        notes.append(margin)
    if not all(isinstance(performer, Lookup) for performer in performers):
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
    return Preview(real.describe(question), duels, (low, high) if high else None, job.seed, notes, request)


def _with_outputs(question: Question, contestants: list[tuple[Any, Performer]]) -> Question:
    """The question with any output that is already written, in place of its stand-in."""
    written = {value: each.output(*question.case) for value, each in contestants if isinstance(each, Lookup)}
    first, second = (
        written.get(seat) or seat if isinstance(seat, str) else seat
        for seat in (question.first, question.second)
    )
    return replace(question, first=first, second=second)


async def _duels(planned: Plan, chosen: Any) -> tuple[int, int]:
    job, algorithm = planned.spec.job, planned.algorithm
    n = job.goal.n
    most = math.inf if job.budget.duels is None else job.budget.duels
    if job.deterministic:
        most = min(most, n * (n - 1) * max(len(job.cases), 1) // (1 + job.seat_blind))
    goal: dict[str, Any] = {"goal": job.goal.name, "k": job.goal.k if job.goal.takes_k else None}
    span: tuple[float, ...]
    if isinstance(job.goal, Compare):
        given, seats = job.parameters, 2 - job.seat_blind
        low, high = job.goal.bounds(given.get("require", "no-worse"), given.get("epsilon"), given.get("elo"))
        nats = 1 - math.log(given.get("delta", Compare.DELTA))
        span = tuple(seats * cases_to_settle(lead, nats) for lead in (0.3, high - low))
        most = min(most, seats * len(job.cases)) if job.cases and given.get("scope") != "listed" else most
    elif algorithm.name == "certified":
        span = estimate(n, **goal, **job.parameters)
    elif algorithm.name == "bayesian" and job.deterministic and not job.cases:
        fewest = max(n - 1, math.log2(math.perm(n, job.goal.k)))
        span = fewest, fewest * (1 if isinstance(job.goal, Winner) else 1.1)
    elif algorithm.open_ended and most < math.inf:
        span = (most,)
    else:  # simulate it on an easy field and on a level one
        limit = min(most, 10_000 * n) if not algorithm.guarantee else job.budget.duels
        arguments = {
            "algorithm": chosen or algorithm.name,
            "budget": limit,
            "seed": 0,
            **goal,
            **job.parameters,
        }
        models = Constant(n, 0.8), BradleyTerry([0.0] * n)
        span = tuple([(await Tournament(model, **arguments).run()).duels for model in models])
    return math.ceil(min(*span, most)), math.ceil(min(max(span), most))


def _span(low: float, high: float, style: str) -> str:
    return " to ".join(dict.fromkeys((format(low, style), format(high, style))))
