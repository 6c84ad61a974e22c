import numpy as np
import pytest

from tourney.models import BradleyTerry, Contextual, parwis_level, parwis_uniform


@pytest.mark.parametrize("explained", [0, 0.3, 1])
def test_features_explain_their_share(explained):
    """Each tolerance is over 6 standard errors: a false alarm in under one run in a million."""
    model = Contextual(40_000, explained, spread=2)
    residual = np.linalg.lstsq(model.features, model.scores)[1][0] / model.n
    assert model.scores.std() == pytest.approx(2, abs=0.05)
    assert 1 - residual / model.scores.var() == pytest.approx(explained, abs=0.025)


def test_uninformative_features_leave_the_plain_scores():
    assert list(Contextual(9, 0, seed=3).scores) == list(BradleyTerry.normal(9, seed=3).scores)


def test_the_parwis_instances():
    *rest, best = np.sort(np.exp(parwis_uniform(50).scores))
    assert best == pytest.approx(100) and rest[0] > 0 and rest[-1] <= 75
    model = parwis_level(10, best=70)
    assert sorted(model.matrix()[model.order[0]]) == pytest.approx([0.5] + [0.7] * 9)
