import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from boxlattice.ensemble import LDAProjection


def test_without_subclasses_and_shrinkage_it_matches_scikit_learn():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    X = (rng.normal(size=(600, 5)) + rng.normal(size=(3, 5))[y]) @ (np.eye(5) + rng.normal(0, 0.2, (5, 5)))
    actual = X @ LDAProjection(max_subclasses=1, shrinkage=0)(X, y)[:, ::-1]
    expected = LinearDiscriminantAnalysis(solver="eigen").fit_transform(X, y)
    assert actual.shape == expected.shape
    assert np.abs(np.corrcoef(actual.T, expected.T).diagonal(2)) == pytest.approx(1, abs=1e-4)
    assert actual.var(0).mean() == pytest.approx(1)


def test_subclasses_find_the_axis_of_a_bimodal_class():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    X = rng.normal(0, 0.3, (600, 4))
    X[:, 2] += y * rng.choice([-2, 2], 600)
    assert np.abs(LDAProjection()(X, y)[:, -1]).argmax() == 2
