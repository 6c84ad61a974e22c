"""What a gate costs, beside the pentanomial GSPRT that engine testers use, and on an LLM's recorded verdicts."""

import math

import numpy as np

import tourney
from benchmarks.common import DATA, header, repeat, row
from benchmarks.fields import judge_of, real_fields, true_shares
from tourney.algorithms.gate.scorecard import Scorecard

BOUNDS = (0, 5)
DRAWS = 0.5
MOST = 150_000


def share_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))


async def both_games(seed, elo):
    """Both tests read the same games. The GSPRT is the normal approximation, with both errors at 5%."""
    wins, (low, high) = share_of(elo) - DRAWS / 2, map(share_of, BOUNDS)
    games = np.random.default_rng(seed).choice([1, 0.5, 0], (MOST, 2), p=[wins, DRAWS, 1 - wins - DRAWS])
    card = Scorecard((low, high), 0.05, None, seats=2, counts_drops=True)
    while not card.outcome:
        card.add(games[card.count : card.count + max(1, card.count // 50)])
    pairs, count = games.mean(axis=1), np.arange(1, MOST + 1)
    mean = pairs.cumsum() / count
    variance = np.maximum((pairs**2).cumsum() / count - mean**2, 1e-9)
    ratio = count * (high - low) * (2 * mean - low - high) / (2 * variance)
    stop = int(((np.abs(ratio) >= math.log(19)) & (count >= 20)).argmax())
    return 2 * (stop + 1), 2 * card.count, card.outcome == "pass"


def games(scale):
    """Mean games with bounds of 0 and 5 Elo, δ = 0.05, and half of the games drawn."""
    header("True Elo", "GSPRT", "`compare`", "Ratio", "Passed")
    for elo in (0, 2.5, 5, 20, 50, -20, -50):
        theirs, ours, passed = repeat(both_games, 500 * scale, elo).mean(axis=0)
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
