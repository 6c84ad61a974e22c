"""What a gate costs, beside the pentanomial GSPRT that engine testers use, and on an LLM's recorded verdicts."""

import math
import random

import numpy as np

import tourney
from benchmarks.common import DATA, header, repeat, row
from benchmarks.fields import judge_of, real_fields, true_shares

BOUNDS = (0, 5)
DRAWS = 0.5


def share_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))


async def gate_games(seed, elo):
    rng, wins = random.Random(seed), share_of(elo) - DRAWS / 2

    async def game(a, b):
        luck = rng.random()
        return "new" if luck < wins else tourney.TIE if luck < wins + DRAWS else "old"

    gate = await tourney.compare("old", "new", game, elo=BOUNDS, seed=seed)
    return gate.duels, gate.outcome == "pass"


async def gsprt_games(seed, elo):
    """The normal approximation of the log-likelihood ratio, on pairs of games, with both errors at 5%."""
    wins, (low, high) = share_of(elo) - DRAWS / 2, map(share_of, BOUNDS)
    games = np.random.default_rng(seed).choice([1, 0.5, 0], (150_000, 2), p=[wins, DRAWS, 1 - wins - DRAWS])
    pairs, count = games.mean(axis=1), np.arange(1, 150_001)
    mean = pairs.cumsum() / count
    variance = np.maximum((pairs**2).cumsum() / count - mean**2, 1e-9)
    ratio = count * (high - low) * (2 * mean - low - high) / (2 * variance)
    stop = int(((np.abs(ratio) >= math.log(19)) & (count >= 20)).argmax())
    return 2 * (stop + 1), ratio[stop] > 0


def games(scale):
    """Mean games with bounds of 0 and 5 Elo, δ = 0.05, and half of the games drawn."""
    header("True Elo", "GSPRT", "`compare`", "Ratio", "Passed")
    for elo in (0, 2.5, 5, 10, 20, 50, -20, -50):
        theirs = repeat(gsprt_games, 1000 * scale, elo)[:, 0].mean()
        ours, passed = repeat(gate_games, 300 * scale, elo).mean(axis=0)
        row(elo, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.2f}", f"{passed:.1%}")


async def vicuna_calls(seed, baseline, candidate):
    judge = judge_of(real_fields()["vicuna80, GPT-4"])
    gate = await tourney.compare(baseline, candidate, judge, cases=range(80), deterministic=True, seed=seed)
    return gate.duels, gate.outcome == "pass", gate.outcome == "fail"


def vicuna(scale):
    """The default gate on GPT-4's verdicts, for each ordered pair whose share is outside 0.3 to 0.7."""
    if not DATA.is_dir():
        return
    names, shares = (
        ("bard", "claude", "gpt35", "gpt4", "vicuna-13b"),
        true_shares(real_fields()["vicuna80, GPT-4"]),
    )
    header("Candidate", "Baseline", "Share", "Calls", "Passed", "Failed")
    for candidate, baseline in np.argwhere(np.abs(shares - 0.5) > 0.2).tolist():
        calls, passed, failed = repeat(vicuna_calls, 100 * scale, baseline, candidate).mean(axis=0)
        share = f"{shares[candidate, baseline]:.2f}"
        row(names[candidate], names[baseline], share, f"{calls:.0f}", f"{passed:.0%}", f"{failed:.0%}")


PARTS = [games, vicuna]
