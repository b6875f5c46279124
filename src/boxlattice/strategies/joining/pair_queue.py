"""The fast form of `agglomerate`: a heap that has, for each root, its best pair with an earlier root.

A pair's size and admissibility never change, so each node goes through its partners once, in ascending size.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from boxlattice._kernels.join.nearest_partners import Nodes, find_partners
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice.granules import Granules
from boxlattice.strategies.joining.criteria import CriterionLike
from boxlattice.strategies.joining.hierarchy import Hierarchy
from boxlattice.strategies.joining.split_criterion import split_criterion
from boxlattice.strategies.offer import Offer

# A node's successive searches return twice as many partners, up to this number.
_MAX_PARTNER_COUNT = 128


class PairQueue:
    """The state of one agglomeration of `leaves`."""

    def __init__(self, leaves: Granules, samples: Granules, admit: CriterionLike) -> None:
        self.leaves, self._samples, self._criterion = leaves, samples, split_criterion(admit)
        self._compiled = list(self._criterion.compile_classes(leaves.classes.tolist(), samples))
        self._granules = list(leaves)
        bounds = to_signed_bounds(leaves.boxes.lower, leaves.boxes.upper)
        self._nodes = Nodes(
            np.vstack((bounds, bounds)),
            np.concatenate((leaves.codes, np.full(len(leaves), -1))),
            samples.unit_weights.copy(),
            np.empty(bounds.shape[1]),
        )
        self._heap: list[tuple[float, int, int, Iterator[tuple[float, int]]]] = []
        self._children: list[tuple[int, int]] = []
        self._sizes: list[float] = []

    def join_pairs(self) -> Iterator[tuple[int, int]]:
        """Make the joins one by one, and yield the earlier and the later node of each."""
        codes, criterion = self._nodes.codes, self._criterion
        for node in range(len(self.leaves)):
            self._push_next_pair(node, self._iterate_partners(node))
        while self._heap:
            size, node, partner, partners = heapq.heappop(self._heap)
            if codes[node] < 0:
                continue
            if codes[partner] < 0 or (
                criterion.user_criteria
                and not criterion.is_admitted_by_user(self.create_offer(partner, node))
            ):
                self._push_next_pair(node, partners)
            else:
                self._add_join(partner, node, size)
                yield partner, node

    def create_offer(self, earlier: int, later: int) -> Offer:
        """Create the offer to join two nodes."""
        a, b = self._granules[earlier], self._granules[later]
        return Offer(a.box, b.box, a.box | b.box, a.label, a.support + b.support, self._samples)

    def to_hierarchy(self) -> Hierarchy:
        """Return the joins made so far."""
        return Hierarchy(self.leaves, np.array(self._children, np.intp).reshape(-1, 2), np.array(self._sizes))

    def _add_join(self, earlier: int, later: int, size: float) -> None:
        node, offer = len(self._granules), self.create_offer(earlier, later)
        bounds, codes = self._nodes.bounds, self._nodes.codes
        self._granules.append(self._granules[later]._replace(box=offer.joined, support=offer.support))
        bounds[node] = np.maximum(bounds[earlier], bounds[later])
        codes[node], codes[earlier], codes[later] = codes[later], -1, -1
        self._children.append((earlier, later))
        self._sizes.append(size)
        self._push_next_pair(node, self._iterate_partners(node))

    def _push_next_pair(self, node: int, partners: Iterator[tuple[float, int]]) -> None:
        for size, partner in partners:
            if self._nodes.codes[partner] >= 0:
                heapq.heappush(self._heap, (size, node, partner, partners))
                return

    def _iterate_partners(self, node: int) -> Iterator[tuple[float, int]]:
        """Yield the size and index of each earlier root that passes the built-in criteria, in ascending size."""
        criterion, size, partner, capacity = self._compiled[self._nodes.codes[node]], -1.0, 0, 1
        while True:
            sizes, partners = np.empty(capacity), np.empty(capacity, np.int64)
            count = find_partners(self._nodes, criterion, node, size, partner, sizes, partners)
            for rank in range(count):
                size, partner = sizes.item(rank), partners.item(rank)
                yield size, partner
            if count < capacity:
                return
            capacity = min(2 * capacity, _MAX_PARTNER_COUNT)
