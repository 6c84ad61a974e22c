"""Judges and checks that many tests share."""

import asyncio
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import tourney

DATA = Path(__file__).parents[2] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data sets are not beside this clone")

FALSE_ALARM = 1e-6


def most_failures(runs, rate):
    """More failures than this, at this rate a run, have a chance of at most one in a million."""
    return binom.isf(FALSE_ALARM, runs, rate)


def shortfall(model, item):
    """By how much the strongest rival beats the item."""
    return model.margin(np.arange(model.n), item).max()


async def larger(a, b):
    return max(a, b)


async def all_ties(a, b):
    return tourney.TIE


async def rock_paper_scissors(a, b):
    return a if (a - b) % 3 == 1 else b


def noisy(chance=0.7, seed=0, delays=None, calls=None):
    """The larger item wins with this chance. An answer depends on the question and its repeat alone."""
    repeats = {}

    async def judge(a, b, *case):
        question = (a, b, *case)
        repeats[question] = repeat = repeats.get(question, 0) + 1
        if calls is not None:
            calls.append(question)
        if delays:
            await asyncio.sleep(delays.random())
        return max(a, b) if random.Random(hash((seed, repeat, *question))).random() < chance else min(a, b)

    return judge


def frozen(chance, seed=0, calls=None):
    """Always gives a question the same answer. `chance(a, b)` is that of the first item."""

    async def judge(a, b, *case):
        if calls is not None:
            calls.append((a, b, *case))
        return a if random.Random(hash((seed, a, b, *case))).random() < chance(a, b) else b

    return judge


def edges(result):
    return list(result.graph.edges(data=True))
