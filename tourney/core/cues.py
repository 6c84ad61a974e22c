"""A script: what happens to a run, and when."""

import math
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import TYPE_CHECKING

from tourney.core.events import Scripted
from tourney.engine.broker import Broker
from tourney.errors import InputError, suggest
from tourney.models.shifted import Shifted
from tourney.simulation.judge import ModelJudge
from tourney.simulation.script import Scheduled

if TYPE_CHECKING:
    from tourney.api.plan import Plan

_NEEDS = {
    "join": {"item"},
    "withdraw": {"item"},
    "stall": {"item", "lasting"},
    "strength": {"item", "change"},
    "outage": {"lasting"},
    "budget": {"duels"},
}


@dataclass(frozen=True)
class Cue:
    """One event of a script. It happens after `at_duel` duels, or `at_seconds` into the run."""

    do: str
    """join, withdraw, stall, strength, outage or budget."""
    at_duel: int | None = None
    at_seconds: float | None = None
    item: str | int | None = None
    """By name."""
    lasting: float | None = None
    """Seconds of a stall or an outage."""
    change: float | None = None
    """What is added to the item's log-odds against everyone."""
    duels: int | None = None
    """The new budget."""

    def __post_init__(self) -> None:
        if self.do not in _NEEDS:
            raise InputError(f"A script cannot do {self.do!r}. {suggest(str(self.do), _NEEDS)}")
        given = {each.name for each in fields(self)[1:] if getattr(self, each.name) is not None}
        if len(given & {"at_duel", "at_seconds"}) != 1:
            raise InputError(f"Say when the {self.do} happens, with either at_duel or at_seconds.")
        if given - {"at_duel", "at_seconds"} != _NEEDS[self.do]:
            raise InputError(f"A {self.do} takes {' and '.join(sorted(_NEEDS[self.do]))}, and nothing else.")
        for name in given - {"item"}:
            value, whole = getattr(self, name), name in ("at_duel", "duels")
            if (
                not isinstance(value, int if whole else int | float)
                or not math.isfinite(value)
                or (value < 0 and name != "change")
            ):
                raise InputError(
                    f"The {self.do}'s {name} is {value!r}. Give a {'whole ' * whole}number, 0 or more."
                )


def check(plan: "Plan") -> list[int]:
    """Refuse a script that cannot be played. Returns the items that are there at the start."""
    names, script = plan.roster.names, plan.script
    if not all(isinstance(cue, Cue) for cue in script):
        raise InputError("script must be a list of tourney.Cue.")
    if plan.model is None or plan.settings.goal == "probabilities":
        raise InputError("A script needs a model, and the goal winner, top or rank.")
    for cue in script:
        if cue.item is not None and str(cue.item) not in names:
            raise InputError(
                f"The script names no item of the model: {cue.item!r}. {suggest(str(cue.item), names[:50])}"
            )
        if cue.at_seconds is not None and not plan.settings.latency:
            raise InputError(
                "Without latency no time passes, so at_seconds never comes. Set latency, or use at_duel."
            )
    return _starters(names, [cue for cue in script if cue.do in ("join", "withdraw")])


def _starters(names: list[str], moves: list[Cue]) -> list[int]:
    if len({move.at_duel is None for move in moves}) > 1:
        raise InputError(
            "Time every join and withdrawal by at_duel, or all by at_seconds, so that their order is known."
        )
    moves = sorted(moves, key=lambda move: move.at_duel or move.at_seconds or 0)
    first_moves = {str(move.item): move.do for move in reversed(moves)}
    starters = [item for item, name in enumerate(names) if first_moves.get(name) != "join"]
    if len(starters) < 2:
        raise InputError(
            "The run would start with fewer than two items. Let two be there from the beginning."
        )
    present = {names[item] for item in starters}
    for move in moves:
        if (str(move.item) in present) == (move.do == "join"):
            raise InputError(f"{move.item!r} would {move.do} twice in a row. Remove one of the two.")
        present ^= {str(move.item)}
        if not present:
            raise InputError("The script withdraws every item. Leave at least one.")
    return starters


def schedule(plan: "Plan", broker: Broker) -> list[Scheduled]:
    return [
        Scheduled(
            cue.at_duel, cue.at_seconds, partial(_act, cue, plan, broker), cue.do not in ("stall", "outage")
        )
        for cue in plan.script
    ]


def _act(cue: Cue, plan: "Plan", broker: Broker) -> None:
    assert isinstance(plan.model, Shifted) and isinstance(plan.judge, ModelJudge)
    item = -1 if cue.item is None else plan.roster.names.index(str(cue.item))
    lasting, change = cue.lasting or 0, cue.change or 0
    text = {
        "join": f"{cue.item} joins",
        "withdraw": f"{cue.item} withdraws",
        "stall": f"{cue.item} stalls for {lasting:g} s",
        "strength": f"{cue.item} gets {'stronger' if change > 0 else 'weaker'} by {abs(change):g}",
        "outage": f"the judge is down for {lasting:g} s",
        "budget": f"the budget becomes {cue.duels} duels",
    }
    broker.story.emit(Scripted(text[cue.do]))
    match cue.do:
        case "join":
            broker.restart({*broker.story.present, item})
        case "withdraw":
            broker.restart({*broker.story.present} - {item})
        case "stall":
            broker.live.dispatcher.actor(item).stall(lasting)
        case "strength":
            plan.model.shift(item, change)
        case "outage":
            plan.judge.break_down(lasting)
        case "budget":
            broker.ledger.budget = replace(broker.ledger.budget, duels=cue.duels)
