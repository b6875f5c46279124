"""`LDAProjection`: Fisher's linear discriminants of random subclasses."""

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from boxlattice._validation import validate_count, validate_nonnegative, validate_seed
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import compute_group_means

_MAX_ROWS = 4000
_MAX_COLUMNS = 256
_ROWS_PER_SUBCLASS = 20


@attrs.frozen
class LDAProjection:
    """Find the linear discriminants of random subclasses, each scaled by how well it separates them.

    Subclasses represent a multimodal class, and give two classes more than one discriminant. A call
    `(points, codes)` returns a `(feature, component)` matrix. It uses the first 4,000 rows and at most 256
    random features, whose variances should be about 1.

    Parameters
    ----------
    max_components : int, default=16
        Upper limit on the number of discriminants.
    max_subclasses : int, default=5
        Upper limit on the number of subclasses per class. Each has the samples nearest to a random sample.
    shrinkage : float, default=0.4
        From 0 to 1: how far the within-subclass covariance is shrunk toward a multiple of the identity.
    seed : int, default=0
        Seed of the subclasses and of the choice of features.

    References
    ----------
    Zhu and Martinez, "Subclass discriminant analysis", IEEE TPAMI 28, 2006.

    Examples
    --------
    >>> points = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
    >>> (LDAProjection(max_subclasses=1)(points, [0, 0, 1, 1]) != 0).tolist()
    [[True], [False]]
    """

    max_components: int = attrs.field(default=16, validator=validate_count)
    max_subclasses: int = attrs.field(default=5, validator=validate_count)
    shrinkage: float = attrs.field(default=0.4, validator=[validate_nonnegative, attrs.validators.le(1)])
    seed: int = attrs.field(default=0, validator=validate_seed)

    def __call__(self, points: ArrayLike, codes: ArrayLike) -> Floats:
        points, generator = np.asarray(points)[:_MAX_ROWS], np.random.default_rng(self.seed)
        columns = np.sort(generator.permutation(points.shape[1])[:_MAX_COLUMNS])
        table = points.take(columns, 1).astype(float)
        subclasses = self._draw_subclasses(table, np.asarray(codes)[:_MAX_ROWS], generator)
        discriminants = self._compute_discriminants(table, subclasses, generator)
        projection = np.zeros((points.shape[1], discriminants.shape[1]))
        projection[columns] = discriminants / max(np.sqrt((table @ discriminants).var(0).mean()), 1e-3)
        return projection

    def _draw_subclasses(self, points: Floats, codes: Indices, generator: np.random.Generator) -> Indices:
        subclasses, start = np.empty(len(codes), np.intp), 0
        for code in np.unique(codes):
            own = points[codes == code]
            count = min(max(len(own) // _ROWS_PER_SUBCLASS, 2), self.max_subclasses)
            centers = own[generator.permutation(len(own))[:count]]
            subclasses[codes == code] = start + cdist(own, centers, "sqeuclidean").argmin(1)
            start += len(centers)
        return subclasses

    def _compute_discriminants(
        self, points: Floats, subclasses: Indices, generator: np.random.Generator
    ) -> Floats:
        means = compute_group_means(points, np.ones(len(points)), subclasses, int(subclasses.max()) + 1)[0]
        within = _compute_scatter(points - means[subclasses])
        between = _compute_scatter(means[subclasses] - points.mean(0))
        ridge = (self.shrinkage * within.diagonal().mean() + 1e-3) * np.eye(len(within))
        ratios, axes = eigh(between, (1 - self.shrinkage) * within + ridge)
        # Axes outside the span of the means, and the sign of each axis, depend on rounding errors only.
        count = int(np.clip((ratios > 1e-8).sum(), 1, self.max_components))
        ratios, axes = ratios[-count:], axes[:, -count:]
        lengths = np.sqrt((ratios + 0.02) / (ratios + 1))
        return np.asarray(axes * np.copysign(lengths, generator.normal(size=len(axes)) @ axes))


def _compute_scatter(deviations: Floats) -> Floats:
    return deviations.T @ deviations / len(deviations)
