"""Rough-set approximations of a class by the boxes of its granules."""

import attrs
from numpy.typing import ArrayLike

from boxlattice.algebra import Region
from boxlattice.granules import Granules


@attrs.frozen
class ClassApproximation:
    """The rough set of one class, as `approximate_class` returns it.

    Parameters
    ----------
    label : object
        The class label.
    lower : Region
        The points that only boxes of this class contain.
    upper : Region
        The points that a box of this class contains.
    boundary : Region
        The points that boxes of this class and of another contain: `upper - lower`.

    Examples
    --------
    >>> approximate_class(Granules.atoms([[0], [0], [1]], ["a", "b", "a"]), "a").boundary
    Region([Hyperbox([0.0], [0.0])])
    """

    label: object
    lower: Region
    upper: Region
    boundary: Region

    def compute_accuracy(self, X: ArrayLike) -> float:
        """Compute Pawlak's accuracy of approximation by sample counts.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_axes)
            Samples of all classes, in the coordinates of the boxes.

        Returns
        -------
        float
            The number of samples in `lower` divided by the number in `upper`, which must not be 0.
        """
        upper_count = int(self.upper.contains_points(X).sum())
        if not upper_count:
            raise ValueError(f"the accuracy is undefined: no row of X is in a box of class {self.label!r}")
        return int(self.lower.contains_points(X).sum()) / upper_count


def approximate_class(granules: Granules, label: object) -> ClassApproximation:
    """Compute the lower and upper approximations of a class, and its boundary.

    Parameters
    ----------
    granules : Granules
        Labelled boxes, such as a classifier's `granules_`.
    label : object
        One of `granules.classes`.

    Returns
    -------
    ClassApproximation
        The union of the class's boxes as `upper`, and that less the other classes' boxes as `lower`.

    Examples
    --------
    >>> X = [[0], [0], [1]]
    >>> approximate_class(Granules.atoms(X, ["a", "b", "b"]), "a").compute_accuracy(X)
    0.0
    """
    if not isinstance(granules, Granules):
        raise TypeError(f"granules must be Granules, such as model.granules_, not {type(granules).__name__}")
    if label not in (classes := granules.classes.tolist()):
        raise ValueError(f"label must be one of {classes}, got {label!r}")
    is_member = granules.is_of(label)
    own, others = granules.boxes[is_member], granules.boxes[~is_member]
    # A box that meets no box of the class changes nothing, but would enlarge the operands.
    overlapping = [box for box in others if not (own & box).is_empty.all()]
    upper = Region(own)
    lower = upper - Region(overlapping, upper.ndim)
    return ClassApproximation(label, lower, upper, upper - lower)
