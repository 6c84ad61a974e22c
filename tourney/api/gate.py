"""What a comparison found."""

from functools import cached_property
from typing import Any

from tourney.api.result import Result
from tourney.core.goals import elo_of
from tourney.core.state import Comparison
from tourney.reports.gate import brief
from tourney.reports.markdown import markdown
from tourney.results.certificate import gate_outcome

_JSON_FIELDS = (
    "outcome",
    "share",
    "interval",
    "elo",
    "elo_interval",
    "bounds",
    "wins",
    "ties",
    "losses",
    "pairs",
    "more",
)


class Gate(Result):
    """A result with an `outcome`. Every figure is the candidate's."""

    @property
    def outcome(self) -> str:
        """One of "pass", "fail" and "undecided"."""
        return gate_outcome(self.record)

    @property
    def share(self) -> float:
        return self._found.share

    @property
    def interval(self) -> tuple[float, float]:
        """It holds the true share with probability 1 - δ, whenever the run stopped."""
        return self._found.interval

    @property
    def elo(self) -> float:
        return elo_of(self.share)

    @property
    def elo_interval(self) -> tuple[float, float]:
        return elo_of(self.interval[0]), elo_of(self.interval[1])

    @property
    def bounds(self) -> tuple[float, float]:
        return self._found.bounds

    @property
    def wins(self) -> int:
        return self._found.wins

    @property
    def ties(self) -> int:
        return self._found.ties

    @property
    def losses(self) -> int:
        return self._found.losses

    @property
    def pairs(self) -> list[int] | None:
        """How many cases it scored 0, ½, 1, 1½ and 2 on, from both seats. None if one seat was played."""
        return self._found.pairs

    @property
    def more(self) -> int | None:
        """If undecided, about how many more cases, or pairs of duels, would be likely to settle it."""
        return self._found.more

    def markdown(self) -> str:
        """A short summary, fit for a pull request."""
        return markdown(brief(self.record, self.guarantee, self.judge.set_aside))

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _JSON_FIELDS} | super().to_json()

    def __repr__(self) -> str:
        return f"Gate(outcome={self.outcome!r}, share={self.share:.3f}, duels={self.duels})"

    @cached_property
    def _found(self) -> Comparison:
        return self.record.comparison
