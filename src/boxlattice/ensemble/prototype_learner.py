"""`PrototypeLearner`: a forest member type of a projection, a strategy and an optimizer, and its fitted model."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxlattice._validation import validate_callable
from boxlattice.algebra import Floats, Indices, wrap_box_array
from boxlattice.ensemble.gmlvq import GMLVQ
from boxlattice.granules import Granules, wrap_granules
from boxlattice.strategies import Prototypes, StrategyLike, apply_strategy

#: Rows in the forest's scaled coordinates.
Points: TypeAlias = NDArray[np.float32]

# These limit a member's size and prediction time on a wide table.
_MAX_AXES = 64
_MAX_PROJECTED_COLUMNS = 256


class Rows(NamedTuple):
    """Training rows: scaled coordinates, class indices and weights."""

    points: Points
    codes: Indices
    weights: Floats

    def select(self, indices: Indices) -> Rows:
        """Select the rows at `indices`."""
        return Rows(self.points.take(indices, 0), self.codes[indices], self.weights[indices])


@attrs.frozen
class PrototypeLearner:
    """A member type for `HyperboxForest(estimator=...)`: projection, then strategy, then optimizer.

    A fitted member predicts by `InverseDistanceVote()` with the Euclidean distance, in a compiled float32 scan.
    It keeps the 64 axes of largest weight, and no training rows. For another distance or decision rule, use a
    `HyperboxClassifier` as the member type.

    Parameters
    ----------
    strategy : callable
        `(granules, samples) -> granules`, run on the scaled and projected samples, whose `axis_weights` are 1.
    projection : callable or None, default=None
        `(points, codes) -> matrix` of shape (n_features, n_components), such as `LDAProjection()`.
    optimizer : GMLVQ or None, default=None
        Trains the boxes, the axis weights and the projection after the strategy.

    Examples
    --------
    >>> from boxlattice.ensemble import HyperboxForest, LDAProjection
    >>> from boxlattice.strategies import Join, Shrink
    >>> member = PrototypeLearner(Join().then(Shrink(0.5)), projection=LDAProjection())
    >>> HyperboxForest(5, estimator=member).fit([[0], [1], [8], [9]], list("aabb")).predict([[9]]).tolist()
    ['b']
    """

    strategy: StrategyLike = attrs.field(validator=validate_callable)
    projection: Callable[[Points, Indices], ArrayLike] | None = attrs.field(
        default=None, validator=attrs.validators.optional(validate_callable)
    )
    optimizer: GMLVQ | None = attrs.field(
        default=None, validator=attrs.validators.optional(attrs.validators.instance_of(GMLVQ))
    )

    def __call__(self, rows: Rows, class_count: int) -> PrototypeMember:
        """Fit a member on rows in random order, whose mean weight is 1."""
        matrix = None if self.projection is None else call_projection(self.projection, rows)
        points = rows.points if matrix is None else (rows.points @ matrix).astype(np.float32)
        granules = _run_strategy(self.strategy, rows._replace(points=points), class_count)
        weights = granules.axis_weights
        if weights is None or not weights.any():
            weights = np.ones(points.shape[1])
        ranking = np.argsort(-weights, kind="stable")
        axes = ranking[: min(np.count_nonzero(weights), _MAX_AXES)]
        columns, matrix = self._select_inputs(matrix, ranking, axes)
        prototypes = attrs.evolve(
            Prototypes.from_granules(granules, axes, is_euclidean=True),
            weights=(weights[axes] / weights[axes].mean()).astype(np.float32),
            projection=matrix.astype(np.float32, "C"),
        )
        if self.optimizer is not None:
            prototypes = self.optimizer(prototypes, rows.points.take(columns, 1), rows.codes, rows.weights)
        return PrototypeMember(columns, prototypes)

    def _select_inputs(
        self, matrix: Floats | None, ranking: Indices, axes: Indices
    ) -> tuple[Indices, Floats]:
        """Return the columns that the member reads, and the initial map from those to `axes`."""
        if matrix is not None:
            columns = np.flatnonzero(matrix.any(1) | ~matrix.any())
            return columns, matrix[columns][:, axes]
        if self.optimizer is not None and self.optimizer.projection_rate:
            columns = ranking[:_MAX_PROJECTED_COLUMNS]
            return columns, np.asarray(columns[:, None] == axes, float)
        return axes, np.empty((0, len(axes)))


@attrs.frozen(eq=False)
class PrototypeMember:
    """A fitted `PrototypeLearner`."""

    #: The columns of a query that `prototypes` reads.
    columns: Indices
    prototypes: Prototypes

    @property
    def box_count(self) -> int:
        """The number of boxes."""
        return len(self.prototypes.support)

    def compute_importances(self, column_count: int) -> Floats:
        """Compute the diagonal of the metric's matrix: the squared weight of each column in the distance."""
        weights, projection = self.prototypes.weights.astype(float), self.prototypes.projection
        squares = np.square(projection * weights).sum(1) if len(projection) else np.square(weights)
        return np.bincount(self.columns, squares, column_count).astype(float)

    def predict_proba(self, points: Points) -> Points:
        """Compute the `(row, class)` probabilities."""
        return self.prototypes.predict_proba(points.take(self.columns, 1))


def call_projection(projection: Callable[[Points, Indices], ArrayLike], rows: Rows) -> Floats:
    matrix, feature_count = np.asarray(projection(rows.points, rows.codes), float), rows.points.shape[1]
    if matrix.ndim != 2 or len(matrix) != feature_count or not matrix.size or not np.isfinite(matrix).all():
        raise ValueError(
            f"the projection {projection!r} must return a finite matrix of shape ({feature_count}, "
            f"n_components), got shape {matrix.shape}"
        )
    return matrix


def _run_strategy(strategy: StrategyLike, rows: Rows, class_count: int) -> Granules:
    """Run `strategy` on the rows. The codes of the result index all the classes."""
    corners, classes = rows.points.astype(float, "C"), np.arange(class_count)
    boxes = wrap_box_array(corners, corners)
    samples = wrap_granules(boxes, rows.weights, classes, rows.codes, np.ones(boxes.ndim))
    granules = apply_strategy(strategy, samples, samples)
    if not len(granules) or (granules.classes is not classes and not np.isin(granules.labels, classes).all()):
        raise ValueError(
            f"the strategy {strategy!r} must return at least one granule, with the samples' labels"
        )
    codes = granules.labels.astype(np.intp)
    return wrap_granules(granules.boxes, granules.support, classes, codes, granules.axis_weights)
