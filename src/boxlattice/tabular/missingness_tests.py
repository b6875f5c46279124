"""Statistical tests of whether the class depends on which values are missing."""

import numpy as np
import pandas as pd
from scipy import special

from boxlattice.algebra import Bools, Floats, Indices, ignore_overflow, wrap_box_array
from boxlattice.granules import Granules, compute_sample_unit, find_first_duplicates

#: The probability that a test selects any column of a table whose values are missing completely at random.
#: It is low because an indicator axis that is selected by chance can cost a percentage point of accuracy.
_SIGNIFICANCE_LEVEL = 0.001
# These bound the time of the interaction test, which grows with rows * indicators * features * classes.
_MAX_INTERACTION_TERMS = 2**28
_MAX_INTERACTION_ROWS = 8192
_MIN_INTERACTION_ROWS = 64


def find_informative_columns(missing_mask: Bools, samples: Granules, is_tested_pair: Bools) -> Bools:
    """Find the columns of `missing_mask` that predict the class, alone or with an axis of `samples`.

    `is_tested_pair` has shape `(column, axis)`. It must exclude a column's own values, which depend on its
    missingness through the fill value.
    """
    features, support = samples.boxes.lower, samples.support / compute_sample_unit(samples)
    codes = np.unique(samples.codes, return_inverse=True)[1]
    if not codes.any():
        return np.zeros(missing_mask.shape[1], bool)
    counts = np.array(
        [[np.bincount(codes, support * rows) for rows in (mask, ~mask)] for mask in missing_mask.T]
    )
    p_values = np.fmin(
        _test_independence(counts), _test_interactions(missing_mask, features, is_tested_pair, codes, support)
    )
    # A few rows cannot reach significance, even if missingness alone separates their classes.
    separates_classes = counts.min(1).max(1) == 0
    return np.asarray(separates_classes | (p_values * len(p_values) < _SIGNIFICANCE_LEVEL))


@ignore_overflow
def _test_independence(counts: Floats) -> Floats:
    """Compute each column's G-test p-value from `counts` of shape `(column, missing or present, class)`."""
    expected = counts.sum(2, keepdims=True) * (counts.sum(1, keepdims=True) / counts[0].sum())
    statistics = 2 * special.rel_entr(counts, expected).sum((1, 2))
    return np.asarray(special.chdtrc(counts.shape[2] - 1, np.maximum(statistics, 0)))


@ignore_overflow
def _test_interactions(
    missing_mask: Bools, features: Floats, is_tested_pair: Bools, codes: Indices, support: Floats
) -> Floats:
    """Compute Bonferroni-adjusted p-values of score tests on products of indicator, feature and class.

    This detects a dependence such as exclusive or, under which each class has the same missing fraction.
    """
    # With two classes, the second gives the same scores as the first.
    class_count = 1 if codes.max() == 1 else int(codes.max()) + 1
    test_count = class_count * features.shape[1]
    row_count = min(_MAX_INTERACTION_ROWS, _MAX_INTERACTION_TERMS // (test_count * missing_mask.shape[1]))
    if row_count < _MIN_INTERACTION_ROWS:
        return np.ones(missing_mask.shape[1])
    rows = np.random.default_rng(0).permutation(len(codes))[:row_count]
    weights = support[rows]
    indicators, features, classes = (
        values - weights / weights.sum() @ values
        for values in (
            missing_mask[rows],
            _scale_to_unit_range(features[rows]),
            codes[rows, None] == np.arange(class_count),
        )
    )
    indicator_variances, squared_features = weights / weights.sum() @ indicators**2, features**2
    max_scores = np.zeros(missing_mask.shape[1])
    for residuals in classes.T:
        products = indicators.T * residuals
        # With few missing values either variance estimate can be far too small, so the larger is used.
        pooled_variances = np.outer(indicator_variances, residuals**2 * weights @ squared_features)
        variances = np.maximum(products**2 * weights @ squared_features, pooled_variances)
        scores = np.abs(products * weights @ features) / np.sqrt(variances)
        max_scores = np.fmax(max_scores, np.fmax.reduce(scores, 1, where=is_tested_pair, initial=0))
    return np.asarray(2 * special.ndtr(-max_scores) * test_count)


def _scale_to_unit_range(features: Floats) -> Floats:
    """Scale each feature to [0, 1], by halves to avoid overflow; a constant or unbounded one becomes 0."""
    offsets = features / 2 - features.min(0) / 2
    return np.asarray(np.nan_to_num(offsets / offsets.max(0)))


def find_separating_columns(missing_mask: Bools, points: Floats, codes: Indices) -> Bools:
    """Find the columns of `missing_mask` that differ between equal `points` of different classes.

    Without their indicators, no boxes could classify all those training rows correctly.
    """
    is_selected = np.zeros(missing_mask.shape[1], bool)
    if not len(is_selected):
        return is_selected
    groups = find_first_duplicates(wrap_box_array(points, points), np.zeros(len(points), np.intp))
    for index, is_missing in enumerate(missing_mask.T):
        if not (is_mixed := _find_varying_groups(codes, groups)).any():
            break
        if (is_mixed & _find_varying_groups(is_missing, groups)).any():
            is_selected[index], groups = True, pd.factorize(2 * groups + is_missing)[0]
    return is_selected


def _find_varying_groups(values: Indices | Bools, groups: Indices) -> Bools:
    representatives = np.empty(groups.max() + 1, values.dtype)
    representatives[groups] = values
    return np.bincount(groups, values != representatives[groups]) > 0
