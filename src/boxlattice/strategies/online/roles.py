"""The built-in choices, criteria and repair of `Online`. Widths are in training ranges; a size is their sum."""

import attrs
import numpy as np

from boxlattice._kernels.online_learning import TOLERANCE
from boxlattice._validation import validate_fraction, validate_positive
from boxlattice.algebra import Floats, Hyperbox
from boxlattice.granules import Granules, scale_to_range
from boxlattice.strategies.joining.criteria import Criterion
from boxlattice.strategies.offer import Offer


def _compute_widths(box: Hyperbox, samples: Granules) -> Floats:
    return scale_to_range(box.upper, box.lower, samples.unit_weights)


def compute_size(box: Hyperbox, samples: Granules) -> float:
    """Sum the widths of `box`, in the ranges of `samples`."""
    return float(_compute_widths(box, samples).sum())


def _compute_inclusion(box: Hyperbox, offer: Offer) -> float:
    """The valuation `ndim + size` of `box`, over that of the joined box."""
    return (box.ndim + compute_size(box, offer.samples)) / (
        box.ndim + compute_size(offer.joined, offer.samples)
    )


@attrs.frozen
class InclusionChoice:
    """The choice of fuzzy lattice reasoning: ``(ndim + size(box)) / (ndim + size(joined))``.

    Examples
    --------
    >>> from boxlattice.strategies import Online
    >>> len(Online(InclusionChoice(), MaxWidth(0.5)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    def __call__(self, offer: Offer) -> float:
        return _compute_inclusion(offer.box, offer)


@attrs.frozen
class MembershipChoice:
    """The choice of fuzzy min-max networks: ``1 - min(1, gamma * e)``, with the candidate's largest excess `e`.

    Parameters
    ----------
    gamma : float, default=1.0
        The slope, > 0.

    Examples
    --------
    >>> from boxlattice.strategies import Online
    >>> len(Online(MembershipChoice(), MaxWidth(0.5)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    gamma: float = attrs.field(default=1.0, validator=validate_positive)

    def __call__(self, offer: Offer) -> float:
        box, joined, weights = offer.box, offer.joined, offer.samples.unit_weights
        excess = (
            scale_to_range(joined.upper, box.upper, weights),
            scale_to_range(box.lower, joined.lower, weights),
        )
        return 1 - min(1.0, self.gamma * float(np.max(excess)))


@attrs.frozen
class WeberChoice:
    """The Weber-law choice function of Fuzzy ART: ``(ndim - size(joined)) / (alpha + ndim - size(box))``.

    Parameters
    ----------
    alpha : float, default=0.001
        The choice parameter, > 0. A higher value favors small boxes.

    Examples
    --------
    >>> from boxlattice.strategies import Online
    >>> len(Online(WeberChoice(), MinMatch(0.5)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    alpha: float = attrs.field(default=0.001, validator=validate_positive)

    def __call__(self, offer: Offer) -> float:
        size, joined_size = (compute_size(box, offer.samples) for box in (offer.box, offer.joined))
        return (offer.box.ndim - joined_size) / (self.alpha + offer.box.ndim - size)


@attrs.frozen
class MinInclusion(Criterion):
    """The vigilance test of fuzzy lattice reasoning: ``(ndim + size(candidate)) / (ndim + size(joined)) > rho``.

    Parameters
    ----------
    rho : float
        The vigilance, in [0, 1].

    Examples
    --------
    >>> from boxlattice.strategies import Online
    >>> len(Online(InclusionChoice(), MinInclusion(0.8)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    rho: float = attrs.field(validator=validate_fraction)

    def __call__(self, offer: Offer) -> bool:
        return _compute_inclusion(offer.candidate, offer) > self.rho + TOLERANCE


@attrs.frozen
class MaxWidth(Criterion):
    """The expansion test of fuzzy min-max networks: the joined box is at most `theta` wide on every axis.

    Parameters
    ----------
    theta : float
        The maximum width in training ranges, in [0, 1].

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> len(Join(admit=MaxWidth(0.5)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    theta: float = attrs.field(validator=validate_fraction)

    def __call__(self, offer: Offer) -> bool:
        return bool(_compute_widths(offer.joined, offer.samples).max() <= self.theta + TOLERANCE)


@attrs.frozen
class MinMatch(Criterion):
    """The vigilance test of Fuzzy ART: ``1 - size(joined) / ndim >= rho``.

    Parameters
    ----------
    rho : float
        The vigilance, in [0, 1].

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> len(Join(admit=MinMatch(0.5)).run(Granules.atoms([[0], [9], [1]], list("aaa"))))
    2
    """

    rho: float = attrs.field(validator=validate_fraction)

    def __call__(self, offer: Offer) -> bool:
        return 1 - compute_size(offer.joined, offer.samples) / offer.box.ndim >= self.rho - TOLERANCE


@attrs.frozen
class Contract:
    """The overlap test and contraction of fuzzy min-max networks, on the axis of the smallest overlap.

    Intervals that overlap in part are cut at the middle of the overlap. Of two nested intervals, the outer one
    loses its shorter end and the overlap. As in the published test, whose inequalities are strict, boxes that
    share a bound on some axis do not count as overlapping. Axes that are constant in the samples are ignored.

    Examples
    --------
    >>> Contract()(Hyperbox([0], [6]), Hyperbox([4], [9]), Granules.atoms([[0], [9]], ["a", "b"]))
    (Hyperbox([0.0], [5.0]), Hyperbox([5.0], [9.0]))
    """

    def __call__(self, box: Hyperbox, other: Hyperbox, samples: Granules) -> tuple[Hyperbox, Hyperbox]:
        weights = samples.unit_weights
        lower, upper = np.array([box.lower, other.lower]), np.array([box.upper, other.upper])
        # Row i is the overlap that is removed if box i ends up below the other.
        overlaps = scale_to_range(upper, lower[::-1], weights)
        is_overlapping = (overlaps.min(0) > 0) & (lower[0] != lower[1]) & (upper[0] != upper[1])
        if not (weights.any() and is_overlapping[weights > 0].all()):
            return box, other
        smallest = np.where(weights > 0, overlaps.min(0), np.inf)
        axis = np.argmax(smallest <= smallest.min() + TOLERANCE)
        low, high = lower[:, axis], upper[:, axis]
        is_partial = (low[0] < low[1]) == (high[0] < high[1])
        below = int(high[1] < high[0] if is_partial else overlaps[1, axis] < overlaps[0, axis] - TOLERANCE)
        above = 1 - below
        if is_partial:
            high[below] = low[above] = high[below] / 2 + low[above] / 2
        elif high[below] > high[above]:
            high[below] = low[above]
        else:
            low[above] = high[below]
        return Hyperbox(lower[0], upper[0]), Hyperbox(lower[1], upper[1])
