"""`ClusterByDensity`: label granules by the modes of their density, then describe the clusters by boxes."""

import math

import attrs
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sklearn.neighbors import NearestNeighbors

from boxlattice._validation import validate_callable, validate_count, validate_nonnegative
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import Granules, subsample_granules
from boxlattice.strategies.base import Strategy, StrategyLike, apply_strategy
from boxlattice.strategies.default import DEFAULT_STRATEGY
from boxlattice.strategies.unsupervised.scaled_centers import compute_scaled_centers

#: A lower limit on distances in the unit cube, which keeps their logarithms finite.
_MIN_DISTANCE = 1e-12
#: The fraction of the neighbors that may be linked. Fewer disconnect thin clusters; more bridge narrow gaps.
_LINKED_FRACTION = 0.625


@attrs.frozen
class ClusterByDensity(Strategy):
    """Replace the labels by cluster numbers, and run a supervised strategy on the result.

    The density is estimated from the ``2 log2(n)`` nearest neighbors of each min-max scaled center. Mutual
    neighbors are linked in order of descending density. Two components stay apart if the mean log-density of
    each is well above that of the link between them. A cluster of fewer points than the neighbor count is
    merged into the nearest one, so there is no noise label.

    Parameters
    ----------
    strategy : callable, default=DEFAULT_STRATEGY
        Builds the boxes from the granules labeled by cluster.
    min_prominence : float, default=4.0
        The least difference in log-density that separates clusters, in units of
        ``1 / sqrt(neighbor_count * intrinsic_dimension)``. A larger value gives fewer clusters.
    max_samples : int, default=5000
        Larger inputs are subsampled to this size with a fixed seed, and the boxes describe the subsample.

    References
    ----------
    Chazal, Guibas, Oudot and Skraba, "Persistence-based clustering in Riemannian manifolds", Journal of the
    ACM 60, 2013. That method compares the peak's density with the link's; this one uses the mean.

    Levina and Bickel, "Maximum likelihood estimation of intrinsic dimension", NIPS 17, 2004.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [1], [2], [20], [21], [22]], [0] * 6)
    >>> ClusterByDensity().run(samples).support.tolist()
    [3.0, 3.0]
    """

    strategy: StrategyLike = attrs.field(default=DEFAULT_STRATEGY, validator=validate_callable)
    min_prominence: float = attrs.field(default=4.0, validator=validate_nonnegative)
    max_samples: int = attrs.field(default=5000, validator=validate_count)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not len(granules):
            return granules
        granules = subsample_granules(granules, self.max_samples)
        points, inverse = np.unique(compute_scaled_centers(granules), axis=0, return_inverse=True)
        # With so few distinct values, each is a mode.
        if len(points) <= _count_neighbors(len(granules)):
            labels = np.arange(len(points))
        else:
            weights = np.bincount(inverse, granules.support).astype(float)
            labels = _label_points(points, weights, self.min_prominence)
        labeled = Granules(granules.boxes, labels[inverse], granules.support)
        return apply_strategy(self.strategy, labeled, labeled)


def _count_neighbors(point_count: int) -> int:
    return max(2, min(int(2 * math.log2(point_count)), point_count // 5))


def _label_points(points: Floats, weights: Floats, min_prominence: float) -> Indices:
    """Return the cluster number of each of at least three distinct points."""
    neighbor_count = _count_neighbors(len(points))
    distances, neighbors = NearestNeighbors(n_neighbors=neighbor_count).fit(points).kneighbors()
    distances = np.maximum(distances, _MIN_DISTANCE)
    dimension = _estimate_dimension(distances, points.shape[1])
    log_densities = np.log(weights + weights[neighbors].sum(1)) - dimension * np.log(distances.mean(1))
    links = _find_mutual_links(distances, neighbors, log_densities)
    components = _merge_modes(
        links, log_densities, min_prominence / math.sqrt(neighbor_count * dimension), neighbor_count / 2
    )
    _merge_small_components(components, distances, neighbors)
    return np.unique([components[index] for index in range(len(points))], return_inverse=True)[1]


def _estimate_dimension(distances: Floats, axis_count: int) -> float:
    """Estimate the intrinsic dimension by maximum likelihood, between 1 and `axis_count`."""
    mean_log_ratio = np.log(distances[:, -1:] / distances[:, :-1]).mean()
    return float(1 / np.clip(mean_log_ratio, 1 / axis_count, 1))


def _find_mutual_links(distances: Floats, neighbors: Indices, log_densities: Floats) -> Indices:
    """Return the pairs of mutual near neighbors, by descending lower density."""
    count = max(2, int(_LINKED_FRACTION * distances.shape[1]))
    lengths, targets = distances[:, :count].ravel(), neighbors[:, :count].ravel()
    links = np.column_stack((np.repeat(np.arange(len(distances)), count), targets))
    order = np.lexsort((lengths, -log_densities[links].min(1)))
    # The tolerance keeps the ties of a regular grid, which rounding would break.
    is_mutual = lengths <= distances[targets, count - 1] * (1 + 1e-9)
    return np.asarray(links[order[is_mutual[order]]])


def _merge_modes(links: Indices, log_densities: Floats, threshold: float, min_size: float) -> DisjointSet:
    """Merge along each link, unless both components have `min_size` points and a prominence of `threshold`."""
    components, totals = DisjointSet(range(len(log_densities))), log_densities.tolist()
    for link, level in zip(links.tolist(), log_densities[links].min(1).tolist(), strict=True):
        first, second = components[link[0]], components[link[1]]
        if first == second:
            continue
        first_size, second_size = components.subset_size(first), components.subset_size(second)
        prominence = min(totals[first] / first_size, totals[second] / second_size) - level
        if prominence < threshold or min(first_size, second_size) < min_size:
            components.merge(first, second)
            totals[components[first]] = totals[first] + totals[second]
    return components


def _merge_small_components(components: DisjointSet, distances: Floats, neighbors: Indices) -> None:
    """Merge each component that has fewer points than the neighbor count into its nearest neighbor's."""
    neighbor_count = distances.shape[1]
    order = np.argsort(distances, axis=None, kind="stable")
    for source, target in zip(
        (order // neighbor_count).tolist(), neighbors.ravel()[order].tolist(), strict=True
    ):
        if components.subset_size(source) < neighbor_count:
            components.merge(source, target)
