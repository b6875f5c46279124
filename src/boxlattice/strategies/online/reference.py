"""The reference definition of online learning, which also runs a user's roles."""

from collections.abc import Callable, Generator, Iterator
from functools import cmp_to_key
from typing import Any, TypeAlias

import attrs
import numpy as np

from boxlattice._kernels.online_learning import MATCH_TRACKING_EPSILON, TOLERANCE
from boxlattice.algebra import Hyperbox
from boxlattice.granules import Granule, Granules, Label
from boxlattice.strategies.offer import Offer
from boxlattice.strategies.online.roles import compute_size
from boxlattice.strategies.trace_events import BoxUpdate, Emit, Step, Verdict

ChoiceLike: TypeAlias = Callable[[Offer], float]
AdmitLike: TypeAlias = Callable[[Offer], bool]
RepairLike: TypeAlias = Callable[[Hyperbox, Hyperbox, Granules], tuple[Hyperbox, Hyperbox]]


@attrs.define
class _Category:
    """A box that is being learned, and the indices of the granules that joined it."""

    box: Hyperbox
    label: Label
    support: float
    members: list[int]


def learn_online(
    granules: Granules,
    samples: Granules,
    choice: ChoiceLike,
    admit: AdmitLike,
    repair: RepairLike | None = None,
    *,
    match_tracking: bool = False,
    unlabeled_value: Any = None,
) -> Iterator[Step]:
    """Visit each granule once: it joins the admitted box of highest `choice`, or starts a new box.

    This is the reference definition of `Online`.

    Parameters
    ----------
    granules : Granules
        The granules, in the order of presentation.
    samples : Granules
        The training samples, which the roles receive.
    choice, admit, repair : callable
        The roles; see `Online`.
    match_tracking : bool, default=False
        See `Online`.
    unlabeled_value : object, default=None
        See `Online`.

    Yields
    ------
    Step
        A `Verdict` for each offer and a `BoxUpdate` for each change, then an `Emit` for each labelled box.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [9], [1]], ["a", "a", "a"])
    >>> steps = learn_online(samples, samples, lambda offer: 0, lambda offer: offer.joined.diagonal < 2)
    >>> [step.box for step in steps if isinstance(step, Emit)]
    [Hyperbox([0.0], [1.0]), Hyperbox([9.0], [9.0])]
    """
    categories: list[_Category] = []
    for row, granule in enumerate(granules):
        is_compatible = [
            category.label == granule.label or unlabeled_value in (category.label, granule.label)
            for category in categories
        ]
        offers = {
            index: _make_offer(category, granule, samples)
            for index, category in enumerate(categories)
            if match_tracking or is_compatible[index]
        }
        index = yield from _select_offer(offers, is_compatible, choice, admit)
        if index is None:
            categories.append(_Category(*granule, [row]))
            yield BoxUpdate(len(categories) - 1, granule.label, granule.box, "created")
            continue
        category, offer = categories[index], offers[index]
        label = granule.label if category.label == unlabeled_value else category.label
        category.box, category.label, category.support = offer.joined, label, offer.support
        category.members.append(row)
        yield BoxUpdate(index, label, offer.joined, "joined")
        if repair is not None and offer.joined != offer.box:
            yield from _repair_pairs(categories, index, repair, samples, label == unlabeled_value)
    for category in categories:
        if category.label != unlabeled_value:
            yield Emit(category.label, category.box, category.support, np.array(category.members))


def _make_offer(category: _Category, granule: Granule, samples: Granules) -> Offer:
    joined, support = category.box | granule.box, category.support + granule.support
    return Offer(category.box, granule.box, joined, category.label, support, samples)


def _select_offer(
    offers: dict[int, Offer], is_compatible: list[bool], choice: ChoiceLike, admit: AdmitLike
) -> Generator[Step, None, int | None]:
    """Return the key of the first offer, by descending `choice`, that is admitted and has a compatible label."""
    scores, max_size = {index: float(choice(offer)) for index, offer in offers.items()}, np.inf
    if np.isnan(list(scores.values())).any():
        raise ValueError(f"the choice {choice!r} returned NaN")

    def compare_scores(a: int, b: int) -> int:
        return (scores[b] > scores[a] + TOLERANCE) - (scores[a] > scores[b] + TOLERANCE)

    for index in sorted(offers, key=cmp_to_key(compare_scores)):
        offer = offers[index]
        is_match = bool(admit(offer)) and compute_size(offer.joined, offer.samples) <= max_size
        yield Verdict(offer, is_match and is_compatible[index], None)
        if is_match and is_compatible[index]:
            return index
        if is_match:
            max_size = compute_size(offer.joined, offer.samples) - MATCH_TRACKING_EPSILON * offer.box.ndim
    return None


def _repair_pairs(
    categories: list[_Category], index: int, repair: RepairLike, samples: Granules, is_unlabeled: bool
) -> Iterator[BoxUpdate]:
    """Repair the box at `index` against each box of another label; an unlabelled box against all the others."""
    own = categories[index]
    for other_index, other in enumerate(categories):
        if other is own or (other.label == own.label and not is_unlabeled):
            continue
        match repair(own.box, other.box, samples):
            case (Hyperbox() as own_box, Hyperbox() as other_box) if own_box and other_box:
                for changed_index, box in ((index, own_box), (other_index, other_box)):
                    if box != (category := categories[changed_index]).box:
                        category.box = box
                        yield BoxUpdate(changed_index, category.label, box, "repaired")
            case result:
                raise ValueError(
                    f"the repair {repair!r} must return two non-empty Hyperboxes, got {result!r}"
                )
