"""How many duels a guarantee costs, beside the published algorithms."""

import numpy as np

import tourney
from benchmarks.common import MATRICES, header, repeat, row
from tourney.models import BradleyTerry, Constant, GroupsOfFive, NoSTI

WINNER_ROWS = {
    "constant 0.6, n = 15": Constant(15),
    "constant 0.6, n = 100": Constant(100),
    "groups of five, n = 25": GroupsOfFive(25),
    "groups of five, n = 100": GroupsOfFive(100),
    "no-STI, q = 0.001": NoSTI(0.001),
    "Bradley-Terry, n = 20": 20,
    "Bradley-Terry, n = 100": 100,
}


async def trial(seed, model, algorithm, epsilon=0.05, delta=0.1):
    """A number in place of a model is a new Bradley-Terry instance of that size for each seed."""
    model = BradleyTerry.normal(model, seed=seed) if isinstance(model, int) else model
    result = await tourney.winner(model, algorithm=algorithm, epsilon=epsilon, delta=delta, seed=seed)
    wrong = model.margin(np.arange(model.n), result.winner).max() > epsilon
    return result.duels, wrong and result.certified


def winner(scale):
    """Mean duels for a winner at ε = 0.05 and δ = 0.1."""
    header("Model", "`seq-eliminate`", "`knockout`", "`certified`", "Fewer by", "Wrong while certified")
    for name, model in (WINNER_ROWS | {path.stem: tourney.read_matrix(path) for path in MATRICES}).items():
        *published, (ours, wrong) = (
            repeat(trial, 300 * scale, model, algorithm).mean(axis=0)
            for algorithm in ("seq-eliminate", "knockout", "certified")
        )
        costs = [duels for duels, _ in published]
        row(name, *(f"{duels:,.0f}" for duels in (*costs, ours)), f"{min(costs) / ours:.1f}×", f"{wrong:.1%}")


PARTS = [winner]
