import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from boxlattice import presets
from boxlattice.experiments.scoring import make_stratified_folds, score_folds
from boxlattice.experiments.threshold_search import HBGRC_THRESHOLDS, ThresholdSearch, score_thresholds


def test_hbgrc_thresholds_match_paper_1():
    assert (len(HBGRC_THRESHOLDS), HBGRC_THRESHOLDS[0], HBGRC_THRESHOLDS[-1]) == (51, 0, 0.5)


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_score_thresholds_matches_separate_fits(load):
    X, y = load(return_X_y=True)
    split = make_stratified_folds(y, 2)[0]
    expected = [
        score_folds(presets.hbgrc(rho), X, y, [split], warm_up=False)["accuracy"][0]
        for rho in HBGRC_THRESHOLDS
    ]
    assert score_thresholds(presets.hbgrc, HBGRC_THRESHOLDS, X, y, split).tolist() == expected


def test_search_rejects_threshold_that_joins_across_other_class():
    X = np.concatenate([np.linspace(0, 0.1, 30), np.linspace(0.45, 0.55, 30), np.linspace(0.9, 1, 30)])[
        :, None
    ]
    y = np.repeat([0, 1, 0], 30)
    search = ThresholdSearch(presets.hbgrc, (0.2, 1.0)).fit(X, y)
    assert (search.rho_, search.score(X, y)) == (0.2, 1)


def test_search_uses_subsample_and_refits_on_all_rows():
    fit_row_counts = []

    def create_recording_model(rho):
        model = presets.hbgrc(rho)
        fit = model.fit
        model.fit = lambda X, y: fit_row_counts.append(len(y)) or fit(X, y)
        return model

    ThresholdSearch(create_recording_model, (0.1, 0.2), max_row_count=60).fit(*load_iris(return_X_y=True))
    assert fit_row_counts == [40, 40, 150]
