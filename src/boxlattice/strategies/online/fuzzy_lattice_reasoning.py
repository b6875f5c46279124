"""Fuzzy lattice reasoning (FLR): each granule joins the box of highest inclusion that passes the vigilance test."""

from collections.abc import Iterable

import attrs

from boxlattice._kernels.online_learning import TOLERANCE
from boxlattice._validation import validate_fraction
from boxlattice.algebra import Hyperbox, HyperboxArray
from boxlattice.granules import Granules
from boxlattice.lattices import compute_inclusion
from boxlattice.strategies.online.online import Online, OnlineStrategy
from boxlattice.strategies.online.roles import InclusionChoice, MinInclusion
from boxlattice.strategies.trace_events import BoxUpdate


def fuzzy_lattice_reasoning(granules: Iterable[Hyperbox], rho: float) -> list[int]:
    """Group the granules of one class by fuzzy lattice reasoning, in their own units.

    A box is eligible for a granule if ``compute_inclusion(box, granule) > rho``. The granule joins the eligible box
    with the largest ``compute_inclusion(granule, box)``, or starts a new box if there is none.

    Parameters
    ----------
    granules : iterable of Hyperbox
        Bounded boxes, in the order of presentation.
    rho : float
        The vigilance, in [0, 1].

    Returns
    -------
    list of int
        For each granule, the index of its box, in order of creation.

    References
    ----------
    .. [1] V. G. Kaburlasos, I. N. Athanasiadis and P. A. Mitkas, "Fuzzy lattice reasoning (FLR) classifier and its
       application for ambient ozone estimation", International Journal of Approximate Reasoning 45(1), 2007.

    Examples
    --------
    >>> fuzzy_lattice_reasoning([Hyperbox.point([x]) for x in (0.0, 1.0, 0.2)], rho=0.8)
    [0, 1, 0]
    """
    if not (boxes := list(granules)):
        return []
    strategy = Online(
        choice=lambda offer: compute_inclusion(offer.candidate, offer.box),
        admit=lambda offer: compute_inclusion(offer.box, offer.candidate) > rho + TOLERANCE,
    )
    steps = strategy.steps(Granules(HyperboxArray.of(boxes), [0] * len(boxes)))
    return [step.index for step in steps if isinstance(step, BoxUpdate)]


@attrs.frozen
class Reason(OnlineStrategy):
    """Run `fuzzy_lattice_reasoning` on each class, with the hull of the samples scaled to the unit cube.

    It is ``Online(InclusionChoice(), MinInclusion(rho))``.

    Parameters
    ----------
    rho : float
        The vigilance, in [0, 1]. A higher value gives smaller boxes.

    References
    ----------
    .. [1] V. G. Kaburlasos, I. N. Athanasiadis and P. A. Mitkas, "Fuzzy lattice reasoning (FLR) classifier and its
       application for ambient ozone estimation", International Journal of Approximate Reasoning 45(1), 2007.

    Examples
    --------
    >>> Reason(rho=0.8).run(Granules.atoms([[0], [10], [2]], ["a", "a", "a"])).boxes
    HyperboxArray.of([Hyperbox([0.0], [2.0]), Hyperbox([10.0], [10.0])])
    """

    rho: float = attrs.field(validator=validate_fraction)

    def _to_online(self) -> Online:
        return Online(InclusionChoice(), MinInclusion(self.rho))
