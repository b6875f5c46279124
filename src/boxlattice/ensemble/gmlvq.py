"""`GMLVQ`: the optimizer of a forest member, which learns a linear projection together with the boxes."""

import math

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice._validation import validate_nonnegative, validate_seed
from boxlattice.algebra import Floats, Indices
from boxlattice.granules import resample_systematically
from boxlattice.strategies import LearningRates, Prototypes

#: The training budget per sample and pass. A member with more boxes gets fewer steps.
_OPERATIONS_PER_STEP = 16_000


@attrs.frozen
class GMLVQ:
    """Train a `PrototypeLearner` by generalized matrix learning vector quantization.

    The loss is that of the strategy `GLVQ`, under the Euclidean distance. A linear map from the features to the
    boxes' axes is learned as well, which a strategy cannot return.

    Parameters
    ----------
    bound_rate : float, default=0.3
        Initial learning rate of the bounds. All rates decay linearly to 0.
    weight_rate : float, default=0.05
        Initial learning rate of the axis weights.
    projection_rate : float, default=0.05
        Initial learning rate of the projection.
    passes : float, default=4
        Number of passes over the samples, reduced in proportion for a member of many boxes.
    seed : int, default=0
        Seed of the order in which samples are visited.

    References
    ----------
    Schneider, Biehl and Hammer, "Adaptive relevance matrices in learning vector quantization", Neural
    Computation 21, 2009.

    Examples
    --------
    >>> from boxlattice.ensemble import HyperboxForest, PrototypeLearner
    >>> from boxlattice.strategies import GrowTree, Shrink
    >>> member = PrototypeLearner(GrowTree().then(Shrink()), optimizer=GMLVQ(passes=10))
    >>> HyperboxForest(5, estimator=member).fit([[0], [1], [8], [9]], list("aabb")).predict([[0]]).tolist()
    ['a']
    """

    bound_rate: float = attrs.field(default=0.3, validator=validate_nonnegative)
    weight_rate: float = attrs.field(default=0.05, validator=validate_nonnegative)
    projection_rate: float = attrs.field(default=0.05, validator=validate_nonnegative)
    passes: float = attrs.field(default=4, validator=validate_nonnegative)
    seed: int = attrs.field(default=0, validator=validate_seed)

    def __call__(
        self, prototypes: Prototypes, points: NDArray[np.float32], codes: Indices, weights: Floats
    ) -> Prototypes:
        passes = self.passes * min(1, _OPERATIONS_PER_STEP / prototypes.operations_per_row)
        order = resample_systematically(
            weights, math.ceil(len(points) * passes), np.random.default_rng(self.seed)
        )
        rates = LearningRates(self.bound_rate, self.weight_rate, self.projection_rate)
        return prototypes.train(points, codes, order, rates)
