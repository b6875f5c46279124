"""Agglomerative joining: the reference generator `agglomerate`, and the strategy `Agglomerate`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice
from typing import TypeVar

import attrs
import numpy as np

from boxlattice._parallel import Job, run_jobs
from boxlattice._validation import validate_callable, validate_count
from boxlattice.algebra import Joinable
from boxlattice.granules import Granules, find_first_duplicates, replace_fields
from boxlattice.strategies.base import Strategy, check_samples, emit_granules
from boxlattice.strategies.joining.criteria import CriterionLike, Pure
from boxlattice.strategies.joining.hierarchy import Hierarchy
from boxlattice.strategies.joining.pair_queue import PairQueue
from boxlattice.strategies.trace_events import Step, Verdict

T = TypeVar("T", bound=Joinable)
#: The time is at least quadratic in the number of distinct granules, so more are refused.
MAX_LEAF_COUNT = 20_000


def agglomerate(
    granules: Iterable[T], measure: Callable[[T], float], admit: Callable[[T, T, T], bool]
) -> Iterator[tuple[int, int, T]]:
    """Join the admissible pair whose join is smallest, until none is left, on any type with `|`.

    This is the definition of `Agglomerate`, and takes cubic time. Ties go to the pair whose later node is earliest,
    and then to the pair whose earlier node is latest.

    Parameters
    ----------
    granules : iterable
        Elements of a join-semilattice. They are the first nodes, and each join is the next node.
    measure : callable
        ``measure(joined) -> float``, the size of a join.
    admit : callable
        ``admit(earlier, later, joined) -> bool``.

    Yields
    ------
    earlier : int
        The index of one node.
    later : int
        The index of the other node.
    joined : object
        Their join.

    Examples
    --------
    >>> list(agglomerate([{1}, {2, 3}, {4}], len, lambda earlier, later, joined: len(joined) <= 3))
    [(0, 2, {1, 4})]
    """
    roots = dict(enumerate(granules))
    while pairs := [
        (measure(a | b), later, -earlier)
        for (earlier, a), (later, b) in combinations(roots.items(), 2)
        if admit(a, b, a | b)
    ]:
        _, later, negated = min(pairs)
        node = max(roots) + 1
        roots[node] = roots.pop(-negated) | roots.pop(later)
        yield -negated, later, roots[node]


@attrs.frozen
class Agglomerate(Strategy):
    """Repeatedly join the most similar pair of granules of one class that `admit` allows.

    The most similar pair is the one whose join has the smallest sum of widths, in units of the samples' ranges.
    Equal granules of a class are joined first, unconditionally. The result does not depend on the row order.
    More than 20,000 distinct granules are refused; reduce them first, as in ``Isolate().then(Agglomerate())``.

    Parameters
    ----------
    admit : callable, default=Pure()
        The criterion, ``admit(offer) -> bool``, as in `Join`.
    granule_count : int, default=None
        Stop when this many granules remain; more remain if no pair is admissible before. If None, do not stop early.

    References
    ----------
    .. [1] B. Gabrys, "Agglomerative Learning Algorithms for General Fuzzy Min-Max Neural Network", Journal of VLSI
       Signal Processing 32, 2002.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [1], [3], [4]], ["a", "a", "a", "b"])
    >>> Agglomerate().run(samples).support.tolist(), Agglomerate(granule_count=3).run(samples).support.tolist()
    ([3.0, 1.0], [2.0, 1.0, 1.0])
    """

    admit: CriterionLike = attrs.field(default=Pure(), validator=validate_callable)
    granule_count: int | None = attrs.field(default=None, validator=attrs.validators.optional(validate_count))

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        hierarchy = self.build_hierarchy(granules, samples)
        return hierarchy.cut(hierarchy.root_count)

    def build_hierarchy(self, granules: Granules, samples: Granules | None = None) -> Hierarchy:
        """Run the strategy, and record its joins.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules, default=None
            The training samples. If None, `granules`.

        Returns
        -------
        Hierarchy
            The joins, down to `granule_count` granules if that is set.
        """
        queue = self._create_queue(granules, check_samples(granules if samples is None else samples))
        job: Job = (1 for _ in self._join_pairs(queue))
        run_jobs("agglomerate", [job], len(queue.leaves))
        return queue.to_hierarchy()

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Trace the joins.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules
            The training samples.

        Yields
        ------
        Verdict or Emit
            A `Verdict` for each admitted join, and then an `Emit` for each output granule.
        """
        queue = self._create_queue(granules, samples)
        for pair in self._join_pairs(queue):
            yield Verdict(queue.create_offer(*pair), True, None)
        hierarchy = queue.to_hierarchy()
        yield from emit_granules(hierarchy.cut(hierarchy.root_count))

    def _create_queue(self, granules: Granules, samples: Granules) -> PairQueue:
        leaves = granules.joined(find_first_duplicates(granules.boxes, granules.codes))
        if len(leaves) > MAX_LEAF_COUNT:
            raise ValueError(
                f"Agglomerate takes at most {MAX_LEAF_COUNT:,} distinct granules, got {len(leaves):,}; "
                "reduce them first, as in Isolate().then(Agglomerate())"
            )
        # Supports do not affect the order, so that a weight of 2 is equivalent to a repeated row.
        order = replace_fields(leaves, support=np.ones(len(leaves))).ranking()
        return PairQueue(leaves[order], samples, self.admit)

    def _join_pairs(self, queue: PairQueue) -> Iterator[tuple[int, int]]:
        return islice(queue.join_pairs(), max(0, len(queue.leaves) - (self.granule_count or 1)))
