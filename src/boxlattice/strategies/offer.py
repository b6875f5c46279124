"""The argument of a criterion, which trace events also record."""

import attrs

from boxlattice.algebra import Hyperbox
from boxlattice.granules import Granules, Label


@attrs.frozen
class Offer:
    """A proposed join, which a criterion admits or rejects.

    Parameters
    ----------
    box : Hyperbox
        The box that is being grown.
    candidate : Hyperbox
        The box that is proposed for it.
    joined : Hyperbox
        ``box | candidate``.
    label : object
        The class of both boxes.
    support : float
        The sum of their supports.
    samples : Granules
        The training samples of all classes.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[0], [1], [5]], ["a", "a", "a"])
    >>> Join(admit=lambda offer: offer.joined.diagonal <= 2).run(samples).support.tolist()
    [2.0, 1.0]
    """

    box: Hyperbox
    candidate: Hyperbox
    joined: Hyperbox
    label: Label
    support: float
    samples: Granules = attrs.field(repr=False)
