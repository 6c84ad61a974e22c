"""RL PARWiS: a table learnt by Q-learning chooses the leader's rival."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tourney.algorithms.bhandari.parwis import BHANDARI, challenge_the_leader, most_disruptive
from tourney.algorithms.catalog import algorithm
from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.engine.arena import Arena
from tourney.errors import InputError
from tourney.stats.arrays import Floats, Ints

State = tuple[int, int, int]
"""How close the runner-up is, how often it has met the leader, and how much of the budget is left."""

STATES = (4, 3, 3)
ACTIONS = 5
"""Action 0 is PARWiS's own choice of rival. Actions 1 to 4 are the items now ranked 2 to 5."""

BUNDLED_TABLE = Path(__file__).with_suffix(".json")
_FIX = "Give what tourney.train_rl_parwis() returns, or the path of a JSON file that holds it."


@algorithm("rl-parwis", open_ended=True, source=BHANDARI)
async def rl_parwis(arena: Arena, *, table: dict[str, Any] | str | Path | None = None) -> int:
    """PARWiS, with the leader's rival chosen by a table learnt by Q-learning.

    `table` is what `tourney.train_rl_parwis` returns, or the path of its JSON. The bundled one comes
    from that call's defaults. States, actions and rewards are reconstructed from the paper's outline.
    """
    values = _values(BUNDLED_TABLE if table is None else table)
    return await follow(Scoreboard(arena), lambda state, actions: greedy(values, state, actions))


async def follow(board: Scoreboard, policy: Callable[[State, list[int]], int]) -> int:
    """Play PARWiS, with `policy(state, possible actions)` choosing each duel after the opening."""

    def rival(scores: Floats, ranking: Ints) -> int:
        leader, *runners_up = ranking[:ACTIONS].tolist()
        rivals: list[int] = [most_disruptive(board, scores, leader, "markov"), *runners_up]
        actions = [action for action, item in enumerate(rivals) if board.open[leader, item]]
        return rivals[policy(_state(board, scores, leader, runners_up[0]), actions)]

    return await challenge_the_leader(board, rival)


def greedy(values: Floats, state: State, actions: list[int]) -> int:
    """The action of highest value. The first wins a tie, so an untrained table plays plain PARWiS."""
    return max(actions, key=values[state].__getitem__)


def _state(board: Scoreboard, scores: Floats, leader: int, second: int) -> State:
    arena = board.arena
    left = max(arena.horizon - arena.spent, 0)
    after_opening = max(arena.horizon - arena.n + 1, 1)
    # Ratios such as 1/2 are common, and rounding in the solver must not decide their side.
    closeness = 4 * scores[second] / scores[leader] + 1e-9
    meetings = board.wins[leader, second] + board.wins[second, leader]
    return min(3, int(closeness)), min(2, int(meetings)), min(2, 3 * left // after_opening)


def _values(table: object) -> Floats:
    place = "table"
    if isinstance(table, str | Path):
        place = f"table {str(table)!r}"
        try:
            table = json.loads(Path(table).read_bytes())
        except OSError as error:
            raise InputError(f"{place}: {error.strerror}. {_FIX}") from error
        except ValueError as error:
            raise InputError(f"{place} is not valid JSON: {error}. {_FIX}") from error
    if not isinstance(table, Mapping) or "values" not in table:
        raise InputError(f"{place} has no key 'values'. {_FIX}")
    shape = (*STATES, ACTIONS)
    wrong = f"{place}: 'values' must hold {' × '.join(map(str, shape))} finite numbers. {_FIX}"
    try:
        values = np.array(table["values"], dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(wrong) from error
    if values.shape != shape or not np.isfinite(values).all():
        raise InputError(wrong)
    return values
