"""Bottom-up granulation (paper 1): the reference generator `bottom_up`, and the strategy `Join`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

import attrs
import numpy as np

from boxlattice._kernels.index.range_query import create_search
from boxlattice._kernels.join.bottom_up import join_class
from boxlattice._parallel import Job, run_jobs, set_temporarily, thread_count
from boxlattice._validation import validate_callable
from boxlattice.algebra import Hyperbox, Indices, Joinable
from boxlattice.granules import Granules, Label, find_witness_index, get_sample_index
from boxlattice.strategies.base import CoveringStrategy
from boxlattice.strategies.incremental import UpdateTraits
from boxlattice.strategies.joining.cold_start import is_join_pure, reserve_interpreted_join
from boxlattice.strategies.joining.criteria import CriterionLike, Pure, evaluate_criterion
from boxlattice.strategies.joining.filtered_join import join_filtered_offers
from boxlattice.strategies.joining.orders import BUILT_IN_ORDERS, AsGiven, OrderLike
from boxlattice.strategies.joining.split_criterion import split_criterion
from boxlattice.strategies.offer import Offer
from boxlattice.strategies.trace_events import Emit, Step, Verdict, record_groups

T = TypeVar("T", bound=Joinable)


def bottom_up(granules: Iterable[T], admit: Callable[[T, T, T], bool]) -> Iterator[tuple[T, list[int]]]:
    """Join the granules of one class greedily: Algorithm 1 of paper 1, on any type with `|`.

    The first granule starts a box, which joins each later granule that `admit` allows. The rejected granules
    are the input of the next round.

    Parameters
    ----------
    granules : iterable
        Elements of a join-semilattice, in the order in which they are offered.
    admit : callable
        ``admit(box, candidate, joined) -> bool``. A candidate that equals the box is admitted without a call.

    Yields
    ------
    box : object
        The join of one group.
    members : list of int
        The indices of its granules.

    References
    ----------
    .. [1] "Nonparametric Hyperbox Granular Computing Classification Algorithms", Information, 2019.

    Examples
    --------
    >>> list(bottom_up([{1}, {2, 3}, {4}], lambda box, candidate, joined: len(joined) <= 2))
    [({1, 4}, [0, 2]), ({2, 3}, [1])]
    """
    uncovered = list(enumerate(granules))
    while uncovered:
        (first, box), *candidates = uncovered
        members, uncovered = [first], []
        for index, candidate in candidates:
            joined = box | candidate
            if candidate == box or admit(box, candidate, joined):
                box = joined
                members.append(index)
            else:
                uncovered.append((index, candidate))
        yield box, members


@attrs.define
class _WeightedBox:
    """A box with a support, which a join sums."""

    box: Hyperbox
    support: float = attrs.field(eq=False)

    def __or__(self, other: _WeightedBox) -> _WeightedBox:
        return _WeightedBox(self.box | other.box, self.support + other.support)


@attrs.frozen
class Join(CoveringStrategy):
    """Grow the boxes of each class by joining its granules in `order`, where `admit` allows (paper 1).

    The result is that of `bottom_up` on each class. The built-in criteria run in a compiled kernel, and in
    a conjunction with them, yours is called only for the offers that they admit.

    Parameters
    ----------
    order : callable, default=AsGiven()
        ``order(granules, samples) -> indices``, called once per class; returns a permutation of its granules.
    admit : callable, default=Pure()
        The criterion, ``admit(offer) -> bool``. Yours replaces `Pure()`; to keep both, pass ``Pure() & yours``.

    References
    ----------
    .. [1] "Nonparametric Hyperbox Granular Computing Classification Algorithms", Information, 2019.

    Examples
    --------
    >>> Join().run(Granules.atoms([[0], [1], [2], [3]], ["a", "a", "b", "a"])).boxes
    HyperboxArray.of([Hyperbox([0.0], [1.0]), Hyperbox([3.0], [3.0]), Hyperbox([2.0], [2.0])])
    """

    order: OrderLike = attrs.field(default=AsGiven(), validator=validate_callable)
    admit: CriterionLike = attrs.field(default=Pure(), validator=validate_callable)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        queues, group_ids = dict(self._order_classes(granules, samples)), np.full(len(granules), -1)
        criterion = split_criterion(self.admit)
        if criterion.user_criteria and criterion.tolerance is None and criterion.rho is None:
            create_jobs = self._create_reference_jobs
        elif criterion.user_criteria or criterion.tolerance:
            create_jobs = self._create_filtered_jobs
        elif type(self.admit) is Pure and reserve_interpreted_join(granules, samples):
            create_jobs = self._create_interpreted_jobs
        else:
            create_jobs = self._create_compiled_jobs
        with set_temporarily(thread_count, 1 if criterion.user_criteria else thread_count.get()):
            run_jobs("join", list(create_jobs(granules, queues, samples, group_ids)), len(granules))
        # A group's id is the index of its first member. The output is sorted by that member's queue position.
        positions = np.empty_like(group_ids)
        positions[np.concatenate([group_ids[:0], *queues.values()])] = np.arange(len(granules))
        return granules.joined(positions[group_ids])

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Trace the reference algorithm.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules
            The training samples.

        Yields
        ------
        Verdict or Emit
            A `Verdict` for each offer, and an `Emit` for each completed box.
        """
        for label, rows in self._order_classes(granules, samples):
            verdicts: list[Verdict] = []
            for emit in self._grow_boxes(granules, rows, label, samples, verdicts):
                yield from verdicts
                yield emit
                verdicts.clear()

    def _get_update_traits(self) -> UpdateTraits:
        tolerance, _, user_criteria = split_criterion(self.admit)
        is_built_in = not user_criteria and type(self.order) in BUILT_IN_ORDERS
        return UpdateTraits(
            # A user's criterion may test purity in its own way.
            requires_purity=tolerance is not None or not is_built_in,
            accepts_proxy_samples=is_built_in and not tolerance,
            tolerance=tolerance or 0.0,
        )

    def _order_classes(self, granules: Granules, samples: Granules) -> Iterator[tuple[Label, Indices]]:
        """Yield each label, with the indices of its granules in `order`."""
        for label, rows in granules.by_class():
            if type(self.order) is AsGiven:
                yield label, rows
                continue
            order = np.asarray(self.order(granules[rows], samples))
            if order.dtype.kind not in "iu" or not np.array_equal(np.sort(order), np.arange(len(rows))):
                raise ValueError(f"the order {self.order!r} must return each of 0 to {len(rows) - 1} once")
            yield label, rows[order]

    def _grow_boxes(
        self, granules: Granules, rows: Indices, label: Label, samples: Granules, log: list[Verdict] | None
    ) -> Iterator[Emit]:
        """Run `bottom_up` on `granules[rows]`, appending each verdict to `log` unless it is `None`."""

        def is_admitted(box: _WeightedBox, candidate: _WeightedBox, joined: _WeightedBox) -> bool:
            offer = Offer(box.box, candidate.box, joined.box, label, joined.support, samples)
            admitted = evaluate_criterion(self.admit, offer)
            if log is not None:
                needs_witness = not admitted and split_criterion(self.admit).tolerance is not None
                index = find_witness_index(offer.joined, label, samples) if needs_witness else None
                log.append(Verdict(offer, admitted, None if index is None else samples[index]))
            return admitted

        queue = [_WeightedBox(box, support) for box, _, support in granules[rows]]
        for group, members in bottom_up(queue, is_admitted):
            yield Emit(label, group.box, group.support, rows[members])

    def _create_reference_jobs(
        self, granules: Granules, queues: dict[Label, Indices], samples: Granules, group_ids: Indices
    ) -> Iterator[Job]:
        for label, rows in queues.items():
            yield record_groups(self._grow_boxes(granules, rows, label, samples, None), group_ids)

    def _create_interpreted_jobs(
        self, granules: Granules, queues: dict[Label, Indices], samples: Granules, group_ids: Indices
    ) -> Iterator[Job]:
        """Run `bottom_up` under `Pure` without any kernel."""

        def join_label(label: Label, rows: Indices) -> Job:
            admit = partial(is_join_pure, samples.boxes[~samples.is_of(label)])
            for _, members in bottom_up(granules.boxes[rows], admit):
                group_ids[rows[members]] = rows[members[0]]
                yield len(members)

        return (join_label(label, rows) for label, rows in queues.items())

    def _create_filtered_jobs(
        self, granules: Granules, queues: dict[Label, Indices], samples: Granules, group_ids: Indices
    ) -> Iterator[Job]:
        criterion = split_criterion(self.admit)
        for label, compiled in zip(queues, criterion.compile_classes(list(queues), samples), strict=True):
            yield join_filtered_offers(
                granules, queues[label], label, samples, criterion, compiled, group_ids
            )

    def _create_compiled_jobs(
        self, granules: Granules, queues: dict[Label, Indices], samples: Granules, group_ids: Indices
    ) -> Iterator[Job]:
        criterion, boxes = split_criterion(self.admit), granules.boxes
        obstacles, limit = criterion.select_obstacles(samples), criterion.create_limit(samples)
        index = get_sample_index(obstacles)
        for label, rows in queues.items():
            search = create_search(index, ~obstacles.is_of(label))
            yield join_class(boxes.lower, boxes.upper, rows, index, search, limit, group_ids)
