"""Print duelpy's duels a second of processor time. Runs in duelpy's own environment."""

import contextlib
import json
import random
import sys
import time

import numpy as np
from duelpy.algorithms import BeatTheMeanBanditPAC, BinarySearchRanking, SequentialElimination
from duelpy.algorithms.active_ranking import ActiveRanking
from duelpy.feedback import FeedbackMechanism
from duelpy.util.sorting import MergeSort


class TimeUp(Exception):
    pass


class Constant(FeedbackMechanism):
    """The lower index wins with chance p, until the time is up."""

    def __init__(self, n, p, seconds):
        super().__init__(list(range(n)))
        self.p, self.duels, self.random = p, 0, random.Random(0).random
        self.deadline = time.process_time() + seconds

    def duel(self, i, j):
        # Reading the clock at every duel would slow the peer down.
        if self.duels % 256 == 0 and time.process_time() > self.deadline:
            raise TimeUp
        self.duels += 1
        return (self.random() < self.p) == (i < j)


def seq_eliminate(model, rng, epsilon, delta):
    SequentialElimination(model, random_state=rng, epsilon_upper=epsilon, failure_probability=delta).run()


def merge_rank(model, rng, epsilon, delta):
    """duelpy has MERGE-RANK only as a step of BINARY-SEARCH-RANKING, so this joins the same two parts."""
    n = model.get_num_arms()
    compare = BinarySearchRanking(model, random_state=rng)._merge_compare_function
    tolerance = epsilon / int(np.ceil(np.log2(n)))
    sort = MergeSort(rng.permutation(n).tolist(), lambda a, b: compare(a, b, tolerance, delta / n**2), rng)
    while not sort.is_finished():
        sort.step()


def active_ranking(model, rng, epsilon, delta):
    ActiveRanking(model, random_state=rng, failure_probability=delta).run()


def btm_pac(model, rng, epsilon, delta):
    BeatTheMeanBanditPAC(model, random_state=rng, epsilon=epsilon, failure_probability=delta).run()


def rate(algorithm, n, p, seconds, epsilon, delta):
    run = {f.__name__: f for f in (seq_eliminate, merge_rank, active_ranking, btm_pac)}
    start, model, rng = time.process_time(), Constant(n, p, seconds), np.random.RandomState(0)
    with contextlib.suppress(TimeUp):
        while True:
            run[algorithm.replace("-", "_")](model, rng, epsilon, delta)
    return model.duels / (time.process_time() - start)


if __name__ == "__main__":
    print(json.dumps([rate(**case) for case in json.load(sys.stdin)]))
