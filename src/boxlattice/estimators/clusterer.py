"""The scikit-learn clusterer: a row belongs to the cluster of the nearest box."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from boxlattice.algebra import Corners, Indices
from boxlattice.decisions import create_metric
from boxlattice.estimators.unsupervised import UnsupervisedEstimator, get_axis_weights
from boxlattice.explain import Rules
from boxlattice.granules import Granules
from boxlattice.strategies import ClusterByDensity, StrategyLike

_NOTE = (
    "The class is the cluster number. A row that meets several rules takes the first. "
    "A row outside every rule takes the nearest."
)


class HyperboxClusterer(ClusterMixin, UnsupervisedEstimator):  # type: ignore[misc]
    """A clusterer that finds the number of clusters, and describes each cluster by boxes.

    `X` may be an array, a DataFrame or a `HyperboxArray`, with missing values, categories and dates.

    Parameters
    ----------
    strategy : callable, default=None
        Any callable ``(granules, samples) -> granules``. It receives the rows under the label "unlabeled". If it
        returns other labels, boxes with equal labels form a cluster; otherwise each box is a cluster.
        None means ``ClusterByDensity()``.

    Attributes
    ----------
    labels_ : ndarray of shape (sample_count,)
        The cluster of each training row, as from `predict`. Clusters are numbered from 0 by descending size.
    granules_ : Granules
        The boxes in order of precedence, labeled by cluster. A box's support counts the rows assigned to it.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (feature_count,)
        The column names, if they are all strings.

    Examples
    --------
    >>> model = HyperboxClusterer().fit([[0], [1], [2], [3], [20], [21], [22]])
    >>> model.labels_.tolist(), model.predict([[18]]).tolist()
    ([0, 0, 0, 0, 1, 1, 1], [1])
    """

    labels_: Indices
    _default_strategy = ClusterByDensity()

    def __init__(self, strategy: StrategyLike | None = None) -> None:
        self.strategy = strategy

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters and their boxes.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (sample_count, feature_count)
            The training rows.
        y : object, default=None
            Ignored.

        Returns
        -------
        HyperboxClusterer
            This estimator.
        """
        encoding, samples, granules = self._run_strategy(X, "unlabeled")
        if granules.axis_weights is None:
            granules = granules.with_axis_weights(samples.unit_weights)
        granules = granules[granules.ranking()]
        clusters = np.arange(len(granules)) if granules.is_of("unlabeled").all() else granules.codes
        nearest = _find_nearest_boxes(granules, (samples.boxes.lower, samples.boxes.upper))
        support = np.bincount(nearest, minlength=len(granules))
        labels = _renumber_by_size(clusters, support)
        labeled = Granules(granules.boxes, labels, support).with_axis_weights(get_axis_weights(granules))
        self.labels_ = labels[nearest]
        self._set_fit_result(encoding, labeled[support > 0], samples.boxes.hull())
        return self

    def predict(self, X: Any) -> Indices:
        """Assign each row to the cluster of the nearest box.

        Parameters
        ----------
        X : array-like, DataFrame or HyperboxArray of shape (query_count, feature_count)
            The rows to assign.

        Returns
        -------
        ndarray of shape (query_count,)
            The cluster numbers.
        """
        queries, _ = self._read_queries(X)
        return np.asarray(self.granules_.labels[_find_nearest_boxes(self.granules_, queries)], np.intp)

    def rules(self) -> Rules:
        """Get the boxes as rules in the table's names and units.

        Returns
        -------
        Rules
            The rules in order of precedence. A rule's label is its cluster number.
        """
        self._check_fitted()
        ranking = np.arange(len(self.granules_))
        return Rules.of(self.granules_, self.encoding_.columns, self._space.hull, _NOTE, ranking=ranking)


def _find_nearest_boxes(granules: Granules, queries: Corners) -> Indices:
    """Return the index of each query's nearest box; a tie goes to the first."""
    metric = create_metric("mean", granules, get_axis_weights(granules))
    return metric.create_search(np.arange(len(granules))).find_nearest(queries)[0]


def _renumber_by_size(clusters: Indices, support: Indices) -> Indices:
    """Replace each box's cluster number by the cluster's rank in descending total support."""
    return np.argsort(np.argsort(-np.bincount(clusters, support), kind="stable"))[clusters]
