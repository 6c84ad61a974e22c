"""The public surface. Every name here is also `tourney.<name>`."""

from tourney import models
from tourney.api.calls import probabilities, rank, top, winner
from tourney.api.estimate import estimate
from tourney.api.export import export
from tourney.api.fit import FitResult, fit
from tourney.api.journals import undo
from tourney.api.metrics import Metrics
from tourney.api.preview import Preview, preview
from tourney.api.result import Result
from tourney.api.snapshot import Snapshot
from tourney.api.tournament import Tournament
from tourney.api.training import train_rl_parwis
from tourney.engine import events
from tourney.engine.arena import Arena
from tourney.engine.budget import Budget
from tourney.engine.items import Item
from tourney.engine.judge import Verdict
from tourney.engine.standings import Row, Standings
from tourney.errors import AlgorithmError, InputError, JournalError, JudgeError, TourneyError
from tourney.formats.items import read_cases, read_items
from tourney.formats.matrix import read_matrix
from tourney.formats.ratings import read_ratings
from tourney.judges.command import Command
from tourney.judges.llm import LLM
from tourney.judges.person import Person
from tourney.stats.transitivity import transitivity
from tourney.stats.winners import (
    borda_winners,
    condorcet_winner,
    copeland_winners,
    is_epsilon_maximum,
    is_epsilon_ranking,
)

FIRST, SECOND, TIE, SKIP = Verdict

__all__ = [
    "FIRST",
    "LLM",
    "SECOND",
    "SKIP",
    "TIE",
    "AlgorithmError",
    "Arena",
    "Budget",
    "Command",
    "FitResult",
    "InputError",
    "Item",
    "JournalError",
    "JudgeError",
    "Metrics",
    "Person",
    "Preview",
    "Result",
    "Row",
    "Snapshot",
    "Standings",
    "Tournament",
    "TourneyError",
    "Verdict",
    "borda_winners",
    "condorcet_winner",
    "copeland_winners",
    "estimate",
    "events",
    "export",
    "fit",
    "is_epsilon_maximum",
    "is_epsilon_ranking",
    "models",
    "preview",
    "probabilities",
    "rank",
    "read_cases",
    "read_items",
    "read_matrix",
    "read_ratings",
    "top",
    "train_rl_parwis",
    "transitivity",
    "undo",
    "winner",
]
