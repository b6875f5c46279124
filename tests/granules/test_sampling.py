import numpy as np

from boxlattice.granules.sampling import assign_folds, resample_systematically


def test_rows_are_drawn_in_proportion_to_their_weights():
    drawn = resample_systematically(np.array([1.0, 3, 0.5, 0.5]), 100, np.random.default_rng(0))
    assert np.bincount(drawn).tolist() == [20, 60, 10, 10]


def test_folds_are_balanced_overall_and_in_each_stratum():
    strata = np.random.default_rng(0).integers(0, 3, 50)
    folds = assign_folds(strata, 4)
    for selection in (folds, *(folds[strata == stratum] for stratum in range(3))):
        assert np.ptp(np.bincount(selection, minlength=4)) <= 1
