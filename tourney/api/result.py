"""What a run found."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tourney.api.plan import Plan
from tourney.core.events import SetAside
from tourney.engine.broker import Broker
from tourney.engine.clarity import CLEAR
from tourney.reports.guarantee import assess
from tourney.reports.summary import summarise
from tourney.results.standings import Row, Standings
from tourney.simulation.metrics import Metrics, complete_order, fit_standings, measure
from tourney.simulation.truth import is_correct
from tourney.stats.arrays import Floats
from tourney.stats.chances import chance_of_best
from tourney.stats.signal import has_signal

if TYPE_CHECKING:
    import networkx as nx


class Result:
    """`winner`, `top` and `ranking` hold the user's objects; everything else holds their names.

    What needs a fit or a graph is worked out on first use.
    """

    def __init__(self, plan: Plan, broker: Broker) -> None:
        self.algorithm = plan.algorithm.name
        self.parameters = plan.parameters
        self.seed = plan.seed
        self.duels = broker.ledger.duels
        """Repeats from a deterministic judge's memory are not counted."""
        self.seconds = broker.seconds
        self.stopped = broker.stopped or "interrupted"
        """"done", "budget", "cycle", "exhausted", "dropped", "interrupted" or "failed"."""
        self.certified, self.guarantee = assess(plan, broker)
        self.cleared, self.claims = broker.story.progress.cleared, broker.story.progress.claims
        """How many of the pairs that the guarantee needs were proven."""
        self.missed_cues = broker.script.missed
        """How many events of the script the run ended before."""
        self.judge = broker.report()
        self.cost = self.judge.cost
        self.journal_cost = self.cost + plan.spent_before
        """What all the runs in its journal have cost."""
        self.goal = plan.settings.goal
        self._plan = plan
        self._present = broker.story.present
        self._k = min(plan.k, len(self._present))
        self._names = plan.roster.names
        self._values = plan.roster.values
        self._log = broker.log
        self._proposal = list(broker.story.proposal)
        self._missed = broker.questions.unanswered
        self._findings = broker.story.findings
        self._trace = broker.story.trace
        self._tiebreak = broker.streams.tiebreak

    @property
    def winner(self) -> Any:
        return self._values[self._first(1)[0]]

    @property
    def winner_name(self) -> str:
        return self._names[self._first(1)[0]]

    @property
    def top(self) -> list[Any]:
        return [self._values[item] for item in self._first(self._k)]

    @property
    def ranking(self) -> list[Any]:
        """All items, best first: the algorithm's answer, then the rest by score."""
        return [self._values[item] for item in self._order]

    @property
    def absent(self) -> list[str]:
        """The names that a script withdrew, or had not yet brought in. They come last in `ranking`."""
        return [self._names[item] for item in sorted(set(range(len(self._names))) - set(self._present))]

    @property
    def cycle(self) -> list[str]:
        """After stopping as "cycle": names that each beat the next, and the last the first."""
        return [self._names[self._present[item]] for item in self._findings.get("cycle", ())]

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        """The questions that were refused or failed for good: `first`, `second`, the `case` from 0, and the `cause`."""
        return [
            {
                "first": self._names[event.first],
                "second": self._names[event.second],
                "case": event.case if self._plan.cases else None,
                "cause": event.cause,
            }
            for event in self._log.notices
            if isinstance(event, SetAside)
        ]

    @cached_property
    def standings(self) -> Standings:
        standings = fit_standings(self._names, self._log, self._tiebreak)
        own, present, fit = self._findings.get("chances"), list(self._present), standings.fit
        if own or len(present) < len(self._names):
            standings.chances = np.zeros(len(self._names))
            standings.chances[present] = (
                own() if own else chance_of_best(fit.scores[present], fit.sd[present] ** 2)
            )
        return standings

    @cached_property
    def metrics(self) -> Metrics | None:
        """How the answer and the duels compare with a model's true order. None without a model."""
        model = self._plan.model
        if model is None:
            return None
        return measure(model, self._log, self._trace, self._order, self._names, self._tiebreak)

    @property
    def chance(self) -> float:
        """The winner's chance of being the best, if duels follow one score an item."""
        return float(self.standings.chances[self._first(1)[0]])

    @property
    def clear(self) -> bool:
        """Whether the winner is best with a chance of 95%, by duels that differ from coin tosses."""
        return self.chance >= CLEAR and self.signal

    @cached_property
    def signal(self) -> bool:
        """Whether the duels differ from coin tosses."""
        return has_signal(self._log.evidence())

    @cached_property
    def graph(self) -> "nx.MultiDiGraph[str]":
        """One edge a match, from its winner, with `duels`, `wins`, `losses` and `ties`."""
        return self._log.graph(self._names)

    @cached_property
    def probabilities(self) -> Floats:
        """[i, j] is the chance that the item at position i beats that at j.

        The estimates of `tourney.probabilities`. Otherwise each pair's share so far, or NaN if it never met.
        """
        estimates: Floats | None = self._findings.get("probabilities")
        return self._log.tally().shares() if estimates is None else estimates

    @cached_property
    def correct(self) -> bool | None:
        """Whether the answer is truly right, to within ε if the algorithm takes one. None without a model."""
        answer = self.probabilities if self.goal == "probabilities" else np.array(self._first(self._k))
        return is_correct(self._plan, answer, np.array(self._present))

    def rows(self) -> list[Row]:
        """The standings' rows in the order of `ranking`."""
        return [
            replace(self.standings.row(item), rank=rank) for rank, item in enumerate(self._order, start=1)
        ]

    def summary(self) -> list[str]:
        """The result in a few lines of plain words."""
        answer = [self._names[item] for item in self._first(self._k)]
        return list(summarise(self, self._plan, answer, self._findings))

    def to_json(self) -> dict[str, Any]:
        ranking = [self._names[item] for item in self._order]
        fields = (
            "certified",
            "guarantee",
            "cleared",
            "claims",
            "correct",
            "chance",
            "clear",
            "signal",
            "stopped",
            "cycle",
            "duels",
            "cost",
            "journal_cost",
            "set_aside",
            "seed",
            "algorithm",
        )
        extra: dict[str, Any] = {}
        if self.goal == "probabilities":
            known = np.where(np.isnan(self.probabilities), np.array(None), self.probabilities)
            extra = {"names": self._names, "probabilities": known.tolist()}
        return extra | {
            "winner": ranking[0],
            "top": ranking[: self._k],
            "ranking": ranking,
            **{name: getattr(self, name) for name in fields},
            "judge": asdict(self.judge) | {"first_seat_rate": self.judge.first_seat_rate},
            "standings": self.standings.to_json(),
        }

    def outcome(self) -> dict[str, Any]:
        """What a journal keeps, so that a replay ends as the run did."""
        return {
            "stopped": self.stopped,
            "certified": self.certified,
            "summary": self.summary(),
            "proposal": [] if self.stopped == "failed" else self._order if self._unplayed else self._proposal,
            "chances": self.standings.chances.round(4).tolist(),
        }

    def __str__(self) -> str:
        return "\n".join(self.summary())

    def __repr__(self) -> str:
        return (
            f"Result(winner={self.winner_name!r}, certified={self.certified}, "
            f"stopped={self.stopped!r}, duels={self.duels})"
        )

    def _first(self, count: int) -> list[int]:
        return (self._proposal if len(self._proposal) >= count and not self._unplayed else self._order)[
            :count
        ]

    @cached_property
    def _order(self) -> list[int]:
        order = complete_order(self._proposal, len(self._names), lambda: self.standings)
        if len(self._present) < len(order):  # absent items come last
            present = set(self._present)
            order.sort(key=lambda item: item not in present)
        if (
            unplayed := self._unplayed
        ):  # nothing speaks for them, and the judge would not rate those that it missed
            order.sort(key=lambda item: item in self._missed)
            order.insert(
                0, order.pop(next(place for place, item in enumerate(order) if item not in unplayed))
            )
        return order

    @cached_property
    def _unplayed(self) -> set[int]:
        """The items that a real judge gave no verdict on, if it gave any."""
        if self._plan.model:
            return set()
        tally = self._log.evidence()
        return set(range(tally.n)).difference(tally.a.tolist(), tally.b.tolist()) if len(tally.a) else set()
