"""The findings of the 2018 paper, and how its algorithms grow."""

import asyncio
import time

import numpy as np

import tourney
from benchmarks.common import header, repeat, row
from tourney.algorithms.falahatgar.approx_prob import approx_prob
from tourney.models import BradleyTerry, Constant, GroupsOfFive, Jigsaw, NoSTI


async def trial(seed, model, algorithm, **settings):
    start = time.process_time()
    result = await tourney.Tournament(model, algorithm=algorithm, seed=seed, **settings).run()
    seconds = time.process_time() - start
    return result.duels, not result.correct, seconds


def findings(scale):
    """Mean duels, and the share of wrong answers, at ε = 0.05 and δ = 0.1."""
    models = {"constant, n = 100": Constant(100), "groups of five, n = 25": GroupsOfFive(25)}
    models |= {f"no-STI, q = {q}": NoSTI(q) for q in (0.01, 0.001, 0.0001)}
    header("Algorithm", *models)
    for name in ("seq-eliminate", "knockout", "soft-seq-elim", "near-opt-max", "opt-max", "mallows-mpi"):
        runs = (30 if name == "mallows-mpi" else 300) * scale
        means = [repeat(trial, runs, model, name, budget=10**13).mean(axis=0) for model in models.values()]
        row(f"`{name}`", *(f"{duels:.2g}, {wrong:.0%}" for duels, wrong, _ in means))


async def _pairs(seed, n):
    """APPROX-PROB's own step, given a right ranking as its theorem assumes."""
    model = BradleyTerry.normal(n, seed=seed)

    async def estimate(arena):
        await approx_prob(arena, model.order[::-1], 0.05)

    return (await tourney.winner(model, algorithm=estimate, seed=seed)).graph.number_of_edges()


def growth(scale):
    """How the cost grows over two decades of n, at ε = 0.05 and δ = 0.1."""
    header("Measure", "Smallest n", "10 times", "100 times")

    def line(name, smallest, cost):
        row(f"{name}, from n = {smallest}", *(f"{cost(smallest * times):,.0f}" for times in (1, 10, 100)))

    def duels(model, name):
        return repeat(trial, 2 * scale, model, name)[:, 0].mean()

    line("`opt-max` duels / n, constant", 300, lambda n: duels(Constant(n), "opt-max") / n)
    line("`approx-prob` pairs / n, Bradley-Terry", 30, lambda n: repeat(_pairs, 2, n).mean() / n)
    for name in ("brute-force", "certified"):
        line(f"`{name}` duels / n, jigsaw", 3, lambda n, name=name: duels(Jigsaw(n), name) / n)


def speed(scale):
    """One run at ε = 0.05 and δ = 0.1."""
    header("Algorithm", "Model", "Duels", "Seconds")
    for name, goal, model in [
        ("opt-max", "winner", Constant(100)),
        ("merge-rank", "rank", Constant(100)),
        ("binary-search-ranking", "rank", Constant(100)),
        ("binary-search-ranking", "rank", BradleyTerry.normal(100)),
        ("opt-binary-search-ranking", "rank", BradleyTerry.normal(100)),
        ("approx-prob", "probabilities", BradleyTerry.normal(100)),
    ]:
        duels, _, seconds = np.median(
            [asyncio.run(trial(s, model, name, goal=goal)) for s in range(3)], axis=0
        )
        row(f"`{name}`", type(model).__name__ + ", n = 100", f"{duels:.2g}", f"{seconds:.3f}")


PARTS = [findings, growth, speed]
