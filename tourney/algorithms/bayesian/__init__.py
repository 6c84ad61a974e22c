"""`bayesian`: the most that a fixed budget can buy."""

from tourney.algorithms.catalog import algorithm
from tourney.engine.arena import Arena, Concede

FEWEST_ROUNDS = 8  # more concurrency than this allows would leave nothing to adapt to


@algorithm("bayesian", goals=("winner", "top", "rank"), open_ended=True, source="tourney")
async def bayesian(arena: Arena) -> None:
    """Keep a belief about every score, and play the duel that would teach the most about the goal.

    A judge that repeats itself and has no cases is not asked what its answers already imply.
    """
    from tourney.algorithms.bayesian.advisers import advisers_for  # scipy is slow to load

    if arena.n == 1:
        return
    advisers = advisers_for(arena)
    at_once = min(arena.concurrency, max(1, arena.n // 2, arena.horizon // FEWEST_ROUNDS))
    while True:
        advisers = [adviser for adviser in advisers if adviser.consistent]
        advisers[0].announce()
        pairs = advisers[0].pairs(at_once)
        if not pairs:
            raise Concede("exhausted", advisers[0].when_exhausted)
        scores = await arena.gather(*[arena.score(a, b) for a, b in pairs])
        for adviser in advisers:
            for (a, b), score in zip(pairs, scores, strict=True):
                adviser.learn(a, b, score)
