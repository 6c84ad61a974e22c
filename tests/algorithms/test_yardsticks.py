import numpy as np
import pytest

import tourney
from tests.support import most_failures
from tourney.models import Constant


@pytest.mark.asyncio
@pytest.mark.parametrize(("name", "published"), [("seq-eliminate", 72_000), ("knockout", 75_000)])
async def test_keeps_its_bound_at_its_known_cost(name, published):
    """False alarm: one in a million. The cost's 5% is over ten standard errors."""
    runs = 100
    results = [await tourney.winner(Constant(100), algorithm=name, seed=seed) for seed in range(runs)]
    assert sum(result.winner != 0 for result in results) <= most_failures(runs, 0.1)
    assert np.mean([result.duels for result in results]) == pytest.approx(published, rel=0.05)
