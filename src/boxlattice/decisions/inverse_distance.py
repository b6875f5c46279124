"""`InverseDistanceVote`: class scores by inverse distance weighting, the rule of the forest's built-in members.

`strategies.lvq.prototypes` computes the same scores with a compiled scan.
"""

from typing import TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice._validation import validate_nonnegative
from boxlattice.algebra import Floats
from boxlattice.decisions.scoring import ScoringRule
from boxlattice.decisions.sql_plans import SqlPlan, plan_inverse_distance_vote
from boxlattice.granules import Granules

_Float = TypeVar("_Float", np.float32, np.float64)
#: The offset of the box of largest support.
_MIN_OFFSET = 1e-4


@attrs.frozen
class InverseDistanceVote(ScoringRule):
    """Score each class by the distance to its nearest box, raised to a negative power.

    Each distance is increased by `1e-4 * (support / max_support) ** (-1 / power)`, so that the scores of boxes
    that contain the query are proportional to their supports.

    Parameters
    ----------
    power : float, default=8.0
        The exponent, at least 1. A larger value favors the nearest class more.

    References
    ----------
    Shepard, "A two-dimensional interpolation function for irregularly-spaced data", ACM Conference, 1968.

    Examples
    --------
    >>> granules = Granules.atoms([[0], [3]], ["a", "b"])
    >>> InverseDistanceVote(power=2)(np.array([[1.0, 2.0]]), granules).round(2).tolist()
    [[1.0, 0.25]]
    """

    power: float = attrs.field(default=8.0, validator=[validate_nonnegative, attrs.validators.ge(1)])

    def __call__(self, distances: Floats, granules: Granules) -> Floats:
        distances = np.clip(
            distances + compute_support_offsets(granules.support, self.power), _MIN_OFFSET, 1e300
        )
        class_distances = [
            distances[:, granules.codes == code].min(1, initial=np.inf)
            for code in range(len(granules.classes))
        ]
        return score_class_distances(np.column_stack(class_distances), self.power)

    def _plan_sql(self, granules: Granules, vote_weights: Floats) -> SqlPlan:
        offsets = compute_support_offsets(granules.support, self.power)
        constants = {"distance_offset": offsets, "vote_weight": vote_weights}
        return SqlPlan(plan_inverse_distance_vote(), constants, {"power": self.power})

    def describe(self) -> str:
        """State how the rules decide.

        Returns
        -------
        str
            The sentence that is printed under the rules.
        """
        return (
            "A row takes the class of the nearest rule; each distance is slightly increased, "
            "and more so for a rule of less support."
        )


def compute_support_offsets(support: Floats, power: float) -> Floats:
    """Compute the amount that is added to the distance to each box."""
    return np.asarray(_MIN_OFFSET * np.maximum(support / (support.max() or 1), 1e-12) ** (-1 / power))


def score_class_distances(distances: NDArray[_Float], power: float) -> NDArray[_Float]:
    """Convert positive `(query, class)` distances to scores, of which each query's maximum is 1."""
    ratios = distances.min(1, keepdims=True) / distances
    # Squaring is several times faster than `power`, and the forest does this for every member.
    return np.asarray(np.square(np.square(np.square(ratios))) if power == 8 else ratios**power)
