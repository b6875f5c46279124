"""The general fuzzy min-max network and Fuzzy ARTMAP, as parameterizations of `Online`."""

from typing import Any

import attrs

from boxlattice._validation import validate_fraction, validate_positive
from boxlattice.strategies.online.online import Online, OnlineStrategy
from boxlattice.strategies.online.roles import (
    Contract,
    MaxWidth,
    MembershipChoice,
    MinMatch,
    WeberChoice,
)


@attrs.frozen
class FuzzyMinMax(OnlineStrategy):
    """Learn the boxes of a general fuzzy min-max network (GFMM): expansion, overlap test and contraction.

    It is ``Online(MembershipChoice(gamma), MaxWidth(theta), Contract(), unlabeled_value=unlabeled_value)``.

    Parameters
    ----------
    theta : float, default=0.1
        The maximum width of a box on any axis, in training ranges, in [0, 1].
    gamma : float, default=1.0
        The slope of the membership function, > 0.
    unlabeled_value : object, default=None
        The label that marks a sample as unlabelled.

    References
    ----------
    B. Gabrys and A. Bargiela, "General fuzzy min-max neural network for clustering and classification", IEEE
    Transactions on Neural Networks 11(3), 2000.

    Examples
    --------
    >>> from boxlattice.strategies import Granules
    >>> FuzzyMinMax(theta=0.7).run(Granules.atoms([[0], [6], [10], [4]], list("aabb"))).boxes
    HyperboxArray.of([Hyperbox([0.0], [5.0]), Hyperbox([5.0], [10.0])])
    """

    theta: float = attrs.field(default=0.1, validator=validate_fraction)
    gamma: float = attrs.field(default=1.0, validator=validate_positive)
    unlabeled_value: Any = None

    def _to_online(self) -> Online:
        choice, admit = MembershipChoice(self.gamma), MaxWidth(self.theta)
        return Online(choice, admit, Contract(), unlabeled_value=self.unlabeled_value)


@attrs.frozen
class FuzzyARTMAP(OnlineStrategy):
    """Learn the categories of Fuzzy ARTMAP, with fast learning and match tracking (MT+).

    It is ``Online(WeberChoice(alpha), MinMatch(rho), match_tracking=True)``: a complement-coded weight vector is
    a box.

    Parameters
    ----------
    rho : float, default=0.75
        The baseline vigilance, in [0, 1]. A higher value gives smaller boxes.
    alpha : float, default=0.001
        The choice parameter, > 0.

    References
    ----------
    G. A. Carpenter, S. Grossberg, N. Markuzon, J. H. Reynolds and D. B. Rosen, "Fuzzy ARTMAP: a neural network
    architecture for incremental supervised learning of analog multidimensional maps", IEEE Transactions on Neural
    Networks 3(5), 1992.

    Examples
    --------
    >>> from boxlattice.strategies import Granules
    >>> FuzzyARTMAP(rho=0).run(Granules.atoms([[0], [5], [10], [1]], list("abaa"))).support.tolist()
    [2.0, 1.0, 1.0]
    """

    rho: float = attrs.field(default=0.75, validator=validate_fraction)
    alpha: float = attrs.field(default=0.001, validator=validate_positive)

    def _to_online(self) -> Online:
        return Online(WeberChoice(self.alpha), MinMatch(self.rho), match_tracking=True)
