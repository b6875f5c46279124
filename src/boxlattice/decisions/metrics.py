"""The `distance` parameter, bound to the fitted granules and axis weights.

A `Metric` gives a decision rule all that it needs of a distance: the matrix, a nearest-box search, and Lipschitz
constants for certified radii. A new kind of distance is a subclass, and a case in `create_metric`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from boxlattice._kernels.distances import compute_distance_matrix
from boxlattice.algebra import (
    Corners,
    DistanceName,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    Measure,
    MeasureTargets,
    check_distance,
    compute_axis_excess,
    compute_finite_range,
    ignore_overflow,
    wrap_box_array,
)
from boxlattice.decisions.nearest_search import (
    IndexedSearch,
    MatrixSearch,
    MeasureSearch,
    NeighborSearch,
    Search,
    clip_points,
    compute_block_size,
)
from boxlattice.decisions.sql_plans import SqlDistance
from boxlattice.granules import Granules, compute_midpoints
from boxlattice.tabular import format_value

DistanceFunction: TypeAlias = Callable[[HyperboxArray, Granules, Floats], ArrayLike]
DistanceLike: TypeAlias = DistanceName | Measure | DistanceFunction
_UNIT_PROBE_COUNT = 32


def validate_metric_parameters(distance: Any, scale: Any) -> None:
    if not callable(distance):
        check_distance(distance)
    if scale is not None and not (isinstance(scale, str) and scale == "range"):
        raise ValueError(f"scale must be 'range' or None, got {scale!r}")


def create_metric(distance: DistanceLike, granules: Granules, weights: Floats) -> Metric:
    if not callable(distance):
        return BuiltinMetric(distance, granules, weights, granules.boxes.hull())
    if isinstance(distance, Measure):
        low, high = compute_finite_range(granules.boxes.lower, granules.boxes.upper)
        return MeasureMetric(
            distance, granules, weights, max_move=float((high * weights - low * weights).max()) or 1.0
        )
    metric_type = InclusionMetric if distance is inclusion_distance else CallableMetric
    return metric_type(distance, granules, weights)


def format_callable(function: object) -> str:
    return format_value(getattr(function, "__name__", type(function).__name__))


@attrs.frozen(eq=False)
class Metric(ABC):
    """A distance from queries to `granules`, under one weight per axis. A NaN coordinate adds no distance."""

    distance: Any
    granules: Granules
    weights: Floats
    #: The box to which point queries are clipped first, if any.
    domain: Hyperbox | None = None

    #: Whether the distance is not known to be 0 exactly inside a box.
    is_opaque: ClassVar[bool] = False
    #: Whether `compute_slopes` can be finite, which a certified radius requires.
    has_slopes: ClassVar[bool] = True
    #: Whether the distance is the weighted L1 distance that the spatial index computes.
    is_indexed: ClassVar[bool] = False
    #: The clause that ends "A row outside every rule takes the nearest" in a printed note.
    nearest_clause: ClassVar[str] = ""

    @property
    @abstractmethod
    def name(self) -> str:
        """The distance's name in a printed note."""

    @abstractmethod
    def compute_matrix(self, queries: Corners) -> Floats:
        """The `(query, granule)` distances."""

    @abstractmethod
    def compute_slopes(self, point: Floats) -> Floats:
        """For each granule, the distance's Lipschitz constant in the weighted L1 norm, or infinity."""

    def plan_sql(self) -> SqlDistance:
        """This distance in SQL. Raises `ValueError` if SQL cannot express it."""
        raise ValueError(f"SQL cannot express the distance {self.name}")

    def estimate_unit(self) -> float:
        """How much this distance varies per unit of the papers' D."""
        return 1.0

    def create_search(self, indices: Indices) -> NeighborSearch:
        """A search for the nearest of `granules[indices]`."""
        return self.create_matrix_search(indices)

    def create_matrix_search(self, indices: Indices) -> MatrixSearch:
        return MatrixSearch(self.compute_matrix, indices, compute_block_size(self.granules.boxes))

    def create_zero_distance_search(self, indices: Indices) -> Search:
        """Like `create_search`, but the result is arbitrary (and not 0) if no distance is 0."""
        return self.create_search(indices)

    def replace_boxes(self, boxes: HyperboxArray) -> Self:
        """The same metric, with the same `domain`, to other boxes."""
        return attrs.evolve(self, granules=self.granules.with_boxes(boxes))

    def compute_point_distances(self, point: Floats) -> Floats:
        points = point[None]
        return np.asarray(self.compute_matrix((points, points))[0])

    @ignore_overflow
    def compute_axis_distances(self, point: Floats, index: int) -> Floats:
        """Each axis's term in the papers' D from the unclipped `point` to the granule `index`."""
        boxes = self.granules.boxes
        return 2 * compute_axis_excess(point, point, boxes.lower[index], boxes.upper[index], self.weights)


@attrs.frozen(eq=False)
class BuiltinMetric(Metric):
    """`"mean"`, `"max"` or `"sup"`: on points, twice the weighted L1 distance to the box."""

    is_indexed = True

    @property
    def name(self) -> str:
        return "D"

    def compute_matrix(self, queries: Corners) -> Floats:
        boxes, (lower, upper) = self.granules.boxes, clip_points(queries, self.domain)
        return compute_distance_matrix(lower, upper, boxes.lower, boxes.upper, self.weights, self.distance)

    def compute_slopes(self, point: Floats) -> Floats:
        return np.full(len(self.granules), 2.0)

    def plan_sql(self) -> SqlDistance:
        return SqlDistance("2 * $excess")

    def create_search(self, indices: Indices, max_distance: float = np.inf) -> IndexedSearch:
        boxes = self.granules.boxes
        return IndexedSearch(boxes, indices, self.weights, self.domain, self.distance, max_distance)

    def create_zero_distance_search(self, indices: Indices) -> Search:
        return self.create_search(indices, max_distance=0.0)


@attrs.frozen(eq=False)
class CallableMetric(Metric):
    """A callable `(queries, granules, weights) -> (query, granule)` matrix."""

    is_opaque: ClassVar[bool] = True
    has_slopes: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return format_callable(self.distance)

    def compute_matrix(self, queries: Corners) -> Floats:
        """On an axis where a query is NaN, the callable receives 0 for the query, the bounds and the weight.

        The axis then adds nothing, whether or not the callable uses `weights`.
        """
        is_missing = np.isnan(queries[0])
        if not is_missing.any():
            return self._call_distance(wrap_box_array(*queries), self.granules, self.weights)
        matrix, boxes = np.empty((len(is_missing), len(self.granules))), self.granules.boxes
        patterns, pattern_indices = np.unique(is_missing, axis=0, return_inverse=True)
        for index, pattern in enumerate(patterns):
            has_pattern = pattern_indices.ravel() == index
            points, lower, upper, weights = (
                np.where(pattern, 0.0, values)
                for values in (queries[0][has_pattern], boxes.lower, boxes.upper, self.weights)
            )
            granules = self.granules.with_boxes(wrap_box_array(lower, upper))
            matrix[has_pattern] = self._call_distance(wrap_box_array(points, points), granules, weights)
        return matrix

    def compute_slopes(self, point: Floats) -> Floats:
        return np.full(len(self.granules), np.inf)

    @ignore_overflow
    def estimate_unit(self) -> float:
        """The ratio of the two distances' standard deviations, between the granules of largest support."""
        indices = self.granules.ranking()[:_UNIT_PROBE_COUNT]
        boxes = self.granules.boxes[indices]
        probes = compute_midpoints(boxes)
        deviation = self.compute_matrix((probes, probes))[:, indices].std()
        reference = HyperboxArray.points(probes).pairwise(boxes, weights=self.weights).std()
        return float(deviation / reference) if reference > 0 and 0 < deviation / reference < np.inf else 1.0

    def _call_distance(self, queries: HyperboxArray, granules: Granules, weights: Floats) -> Floats:
        matrix = np.asarray(self.distance(queries, granules, weights), dtype=np.float64)
        if matrix.shape != (shape := (len(queries), len(granules))):
            raise ValueError(f"the distance {self.distance!r} must return shape {shape}, not {matrix.shape}")
        if np.isnan(matrix).any():
            raise ValueError(f"the distance {self.distance!r} returned NaN")
        return matrix


@attrs.frozen(eq=False, slots=False)
class MeasureMetric(CallableMetric):
    """A `Measure`, which is compiled, and whose slopes are derived from its formula."""

    #: The weighted size of the moves for which the slopes hold. A square, for example, has no global slope.
    max_move: float = 1.0

    has_slopes = True

    def compute_matrix(self, queries: Corners) -> Floats:
        return self._targets.compute_matrix(queries)

    @ignore_overflow
    def compute_slopes(self, point: Floats) -> Floats:
        # No radius exceeds the move that can bring another class's distance to 0, so this keeps it in `max_move`.
        min_slopes = np.abs(self.compute_point_distances(point)) / self.max_move
        return np.asarray(np.maximum(self._targets.compute_slopes(point, self.max_move), min_slopes))

    def create_search(self, indices: Indices) -> NeighborSearch:
        return MeasureSearch(self._create_targets(indices), indices)

    def compute_axis_distances(self, point: Floats, index: int) -> Floats:
        """Each axis's term in a sum. In a maximum or a minimum, the axes that attain it have equal shares."""
        terms = self._targets.compute_axis_terms(point, index)
        if self.distance.reduction != "sum":
            extremum = (np.fmax if self.distance.reduction == "max" else np.fmin).reduce(terms)
            terms = np.where(terms == extremum, extremum / max(1, (terms == extremum).sum()), 0.0)
        return np.where(np.isnan(terms), 0.0, terms)

    def _create_targets(self, indices: Indices | slice) -> MeasureTargets:
        boxes = self.granules.boxes
        return MeasureTargets(self.distance, (boxes.lower[indices], boxes.upper[indices]), self.weights)

    @cached_property
    def _targets(self) -> MeasureTargets:
        return self._create_targets(slice(None))


@attrs.frozen(eq=False)
class InclusionMetric(CallableMetric):
    """`inclusion_distance`, which is `growth / (valuation + growth)` where `growth` is half of D."""

    is_opaque = False
    has_slopes = True
    nearest_clause = ", which is the one that includes it to the highest degree"

    def plan_sql(self) -> SqlDistance:
        # An unbounded box has a NULL width, and the distance 0.
        return SqlDistance(f"COALESCE($excess / ({len(self.weights)} + $width + $excess), 0)")

    @ignore_overflow
    def compute_slopes(self, point: Floats) -> Floats:
        return 1 / _compute_valuations(self.granules.boxes, self.weights * ~np.isnan(point))


@ignore_overflow
def inclusion_distance(queries: HyperboxArray, granules: Granules, weights: Floats) -> Floats:
    """Compute one minus `query.inclusion(box)` with weighted widths, as a `distance` for a classifier.

    Parameters
    ----------
    queries : HyperboxArray of shape (query_count, ndim)
        The points or boxes to classify.
    granules : Granules
        The model's boxes.
    weights : ndarray of shape (ndim,)
        The weight of each axis.

    Returns
    -------
    ndarray of shape (query_count, granule_count)
        Distances between 0, for a query inside the box, and 1.

    Examples
    --------
    >>> granules = Granules(HyperboxArray([[0]], [[2]]), ["a"])
    >>> inclusion_distance(HyperboxArray.points([[1], [3]]), granules, np.ones(1)).tolist()
    [[0.0], [0.25]]
    """
    boxes = granules.boxes
    if queries.all_atomic:
        growth = queries.pairwise(boxes, weights=weights) / 2
    else:
        # A join grows by the lower corner's excess below the box plus the upper corner's excess above it.
        floors = wrap_box_array(boxes.lower, np.full(boxes.shape, np.inf))
        ceilings = wrap_box_array(np.full(boxes.shape, -np.inf), boxes.upper)
        growth = (queries.pairwise(floors, "sup", weights) + queries.pairwise(ceilings, "sup", weights)) / 2
    return np.asarray(np.fmin(growth / (_compute_valuations(boxes, weights) + growth), 1.0))


def _compute_valuations(boxes: HyperboxArray, weights: Floats) -> Floats:
    return np.asarray(boxes.ndim + np.nansum(boxes.widths * weights, 1))
