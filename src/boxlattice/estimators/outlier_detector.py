"""The scikit-learn novelty detector: a row far from the boxes of the training rows is an outlier."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from boxlattice._kernels.distances import compute_distance_matrix
from boxlattice.algebra import Bools, Corners, Floats, Indices, compute_axis_excess, ignore_overflow
from boxlattice.estimators.unsupervised import UnsupervisedEstimator, get_axis_weights
from boxlattice.explain import Coverage, OutlierExplanation, Rules
from boxlattice.granules import Granules
from boxlattice.strategies import Bisect, StrategyLike, compute_scaled_centers
from boxlattice.tabular import RowAdapter

#: The number of distances in one block of queries.
_BLOCK_DISTANCE_COUNT = 2**19
_MAX_DISTANCE = 1e300
_NOTE = "The rules describe the training rows. A row is an outlier if it is far from the nearest rules."


class HyperboxOutlierDetector(OutlierMixin, UnsupervisedEstimator):  # type: ignore[misc]
    """A novelty detector that covers the training rows by boxes, and scores a row by its distance to them.

    `X` may be an array, a DataFrame or a `HyperboxArray`, with missing values, categories and dates.

    Parameters
    ----------
    strategy : callable, default=None
        Any callable ``(granules, samples) -> granules``. It receives the rows under the label "inlier".
        None means ``Bisect()``.
    contamination : float, default=0.1
        The fraction of the training rows that `predict` flags, in (0, 0.5]. Tied scores can lower it.

    Attributes
    ----------
    granules_ : Granules
        The boxes. Their `axis_weights` are the strategy's, or else the inverse standard deviations.
    offset_ : float
        The `contamination` quantile of the training rows' scores.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (feature_count,)
        The column names, if they are all strings.

    Examples
    --------
    >>> model = HyperboxOutlierDetector().fit([[value] for value in range(40)])
    >>> model.predict([[20], [70]]).tolist()
    [1, -1]
    """

    offset_: float
    _default_strategy = Bisect()
    #: The interval of cumulative support, nearest box first, over which a score averages the distance.
    _support_window: tuple[float, float]
    #: The distance that an unseen category, or another value in a constant column, adds.
    _novel_value_distance: float

    def __init__(self, strategy: StrategyLike | None = None, contamination: float = 0.1) -> None:
        self.strategy = strategy
        self.contamination = contamination

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the boxes, and set `offset_`.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (sample_count, feature_count)
            The training rows, most of which should be inliers.
        y : object, default=None
            Ignored.

        Returns
        -------
        HyperboxOutlierDetector
            This estimator.
        """
        if not isinstance(self.contamination, Real) or not 0 < float(self.contamination) <= 0.5:
            raise ValueError(f"contamination must be a number in (0, 0.5], got {self.contamination!r}")
        encoding, samples, granules = self._run_strategy(X, "inlier")
        if not len(granules := granules[granules.support > 0]):
            raise ValueError("the strategy returned only granules of support 0")
        if granules.axis_weights is None:
            granules = granules.with_axis_weights(_compute_inverse_deviations(samples))
        window = _select_support_window(granules, len(samples))
        distances = _compute_mean_distances(granules, (samples.boxes.lower, samples.boxes.upper), window)
        self.offset_ = float(np.quantile(-distances, float(self.contamination)))
        # About the z-score of a value that occurs in just one training row.
        self._support_window, self._novel_value_distance = window, math.sqrt(len(samples))
        self._set_fit_result(encoding, granules, samples.boxes.hull())
        return self

    def score_samples(self, X: Any) -> Floats:
        """Compute the negated mean distance from each row to its nearest boxes.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to score.

        Returns
        -------
        ndarray of shape (query_count,)
            Scores of at most 0. Lower is more abnormal.
        """
        return self._compute_scores(*self._read_queries(X))

    def decision_function(self, X: Any) -> Floats:
        """Compute ``score_samples(X) - offset_``.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to score.

        Returns
        -------
        ndarray of shape (query_count,)
            Negative for an outlier.
        """
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Indices:
        """Predict whether each row is an inlier.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to test.

        Returns
        -------
        ndarray of shape (query_count,)
            1 for an inlier and -1 for an outlier.
        """
        return np.where(self.decision_function(X) < 0, -1, 1)

    def rules(self) -> Rules:
        """Get the boxes as rules in the table's names and units.

        Returns
        -------
        Rules
            The rules, largest support first, with all their bounds.
        """
        self._check_fitted()
        coverage = Coverage(self.granules_, None)
        return Rules.of(self.granules_, self.encoding_.columns, self._space.hull, _NOTE, coverage=coverage)

    @ignore_overflow
    def explain(self, x: Any) -> OutlierExplanation:
        """Name the features in which one row lies outside the nearest box.

        The nearest box has the least sum of the square roots of the row's distances on each axis.

        Parameters
        ----------
        x : sequence, Series, mapping or table of one row
            The row's values.

        Returns
        -------
        OutlierExplanation
            The score, the nearest rule, and the distance from it in each such feature.
        """
        self._check_fitted()
        queries, is_unseen = self._read_queries(RowAdapter.read(x, self.encoding_, type(self).__name__).table)
        boxes, score = self.granules_.boxes, float(self._compute_scores(queries, is_unseen)[0])
        excess = compute_axis_excess(*queries, boxes.lower, boxes.upper, get_axis_weights(self.granules_))
        # The square root favors one large excess over several small ones, which isolates an abnormal feature.
        nearest = int(np.sqrt(excess).sum(1).argmin())
        distances = (
            self._space.sum_per_column(excess[nearest]) + self._penalize_novel_values(queries, is_unseen)[0]
        )
        order = np.argsort(-distances, kind="stable")[: np.count_nonzero(distances)]
        outside = {self.encoding_.names[index]: float(distances[index]) for index in order}
        return OutlierExplanation(
            score < self.offset_, score, self.offset_, self.rules().of_granule(nearest), outside
        )

    def _compute_scores(self, queries: Corners, is_unseen: Bools) -> Floats:
        distances = _compute_mean_distances(self.granules_, queries, self._support_window)
        return np.asarray(0.0 - distances - self._penalize_novel_values(queries, is_unseen).sum(1))

    def _penalize_novel_values(self, queries: Corners, is_unseen: Bools) -> Floats:
        """Return the `(row, column)` distances of the values that have no scale in the training rows."""
        hull = self._space.hull
        is_outside = (queries[0] < hull.lower) | (queries[1] > hull.upper)
        is_novel = is_unseen | (is_outside & (hull.lower == hull.upper))
        return np.logical_or.reduceat(is_novel, self._space.first_axes, 1) * self._novel_value_distance


@ignore_overflow
def _compute_inverse_deviations(samples: Granules) -> Floats:
    """Return the inverse standard deviation of each axis, or 0 for a constant axis."""
    # Sorting makes the rounding independent of the row order.
    deviations = np.sort(compute_scaled_centers(samples), 0).std(0)
    return np.minimum(samples.unit_weights / np.where(deviations > 0, deviations, 1.0), np.finfo(float).max)


def _select_support_window(granules: Granules, sample_count: int) -> tuple[float, float]:
    """Skip the support of one default leaf, and take that of the next two.

    A training row lies in its own box and a new row seldom does, so including the nearest leaf would make
    `offset_` too strict for new rows. A box of larger support fills the window alone.
    """
    default = Bisect()
    leaf_size = max(default.leaf_size, math.ceil(sample_count / default.leaf_count))
    start = min(leaf_size / sample_count, 1 / 3) * float(granules.support.sum())
    return start, 3 * start


def _compute_mean_distances(granules: Granules, queries: Corners, window: tuple[float, float]) -> Floats:
    """Average each query's distances to the boxes, sorted, over the interval `window` of cumulative support."""
    boxes, weights = granules.boxes, get_axis_weights(granules)
    count = min(int(np.searchsorted(np.sort(granules.support).cumsum(), window[1])) + 1, len(granules))
    means, block_size = np.empty(len(queries[0])), 1 + _BLOCK_DISTANCE_COUNT // len(granules)
    for start in range(0, len(means), block_size):
        rows = slice(start, start + block_size)
        matrix = compute_distance_matrix(
            queries[0][rows], queries[1][rows], boxes.lower, boxes.upper, weights, "mean"
        )
        nearest = np.argpartition(matrix, count - 1)[:, :count]
        nearest = np.take_along_axis(nearest, np.take_along_axis(matrix, nearest, 1).argsort(), 1)
        overlaps = np.diff(np.clip(granules.support[nearest].cumsum(1), *window), prepend=window[0])
        distances = np.minimum(np.take_along_axis(matrix, nearest, 1), _MAX_DISTANCE)
        # The box distance of a point is twice its excess.
        means[rows] = (overlaps / (window[1] - window[0]) * distances).sum(1) / 2
    return means
