"""`Isolate`: top-down granulation, which dispatches to a kernel or to the reference algorithm."""

from collections.abc import Iterator

import attrs
import numpy as np

from boxlattice._kernels.partition import node_stack
from boxlattice._kernels.partition.gini import partition_by_gini
from boxlattice._kernels.partition.per_class import isolate_class
from boxlattice._kernels.partition.shared import partition_shared
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import Job, run_jobs
from boxlattice._validation import validate_callable, validate_nonnegative
from boxlattice.algebra import Indices
from boxlattice.granules import Granules, find_first_duplicates, find_pure
from boxlattice.strategies.base import CoveringStrategy, Strategy
from boxlattice.strategies.incremental import UpdateTraits
from boxlattice.strategies.isolation.pivots import Centre, Gini, MeetCorner, PivotLike
from boxlattice.strategies.isolation.random_split import RandomSplit, partition_by_random_splits
from boxlattice.strategies.isolation.reference import shared_top_down, top_down
from boxlattice.strategies.isolation.user_pivot import isolate_by_pivot, partition_shared_by_pivot
from boxlattice.strategies.trace_events import Emit, Step, record_groups

_COMPILED_PIVOTS: dict[type, int] = {MeetCorner: node_stack.MEET_CORNER, Centre: node_stack.CENTER}


@attrs.frozen
class Isolate(CoveringStrategy):
    """Split space recursively until each class's granules are separated from the other classes.

    The boxes are the hulls of the final cells. They do not depend on the row order, and are sorted by
    descending support. Purity and disjointness hold at `margin=0`.

    Parameters
    ----------
    margin : float, default=0.0
        Distance by which each bound is moved outward at the end (the paper's xi).
    pivot : callable, default=MeetCorner()
        `(own, others) -> point`: the point at which a cell is split into orthants.
    disjoint : bool, default=False
        If True, all classes share one partition, so that boxes of different classes never intersect. From depth
        100 of that partition on, `MeetCorner` and `Gini` split at the median, which prevents quadratic time.

    References
    ----------
    "Isolation-based hyperbox granular classification computing", Algorithms 1 and 2.

    Examples
    --------
    >>> Isolate(margin=0.25).run(Granules.atoms([[0], [1], [2]], ["a", "a", "b"])).boxes
    HyperboxArray.of([Hyperbox([-0.25], [1.25]), Hyperbox([1.75], [2.25])])
    """

    margin: float = attrs.field(default=0.0, validator=validate_nonnegative)
    pivot: PivotLike = attrs.field(default=MeetCorner(), validator=validate_callable)
    disjoint: bool = False

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not len(granules):
            return granules
        group_ids = np.empty(len(granules), np.intp)
        is_atomic = granules.boxes.all_atomic and samples.boxes.all_atomic
        run_jobs("isolate", self._create_jobs(granules, samples, is_atomic, group_ids), len(granules))
        if self.disjoint and not (is_atomic and granules is samples):
            group_ids = _ungroup_overlaps(granules, samples, group_ids)
        isolated = granules.joined(group_ids)
        if not is_atomic:
            isolated = isolated.joined(find_first_duplicates(isolated.boxes, isolated.codes))
        isolated = isolated[isolated.ranking()]
        return isolated.with_boxes(isolated.boxes.expand(self.margin)) if self.margin else isolated

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Run the reference algorithm one step at a time.

        Parameters
        ----------
        granules : Granules
            The granules to group.
        samples : Granules
            The training samples.

        Yields
        ------
        Step
            Each `Meet`, `Split` and `Emit`.
        """
        steps = self._run_reference(granules, samples)
        if not (granules is samples and samples.boxes.all_atomic):
            # Non-atomic boxes may be regrouped after the last split, so they are emitted only then.
            yield from (step for step in steps if not isinstance(step, Emit))
            yield from Strategy.trace(self, granules, samples)
            return
        for step in steps:
            yield attrs.evolve(step, box=step.box.expand(self.margin)) if isinstance(step, Emit) else step

    def _get_update_traits(self) -> UpdateTraits:
        return UpdateTraits(
            requires_purity=True,
            accepts_proxy_samples=type(self.pivot) in (MeetCorner, Centre, Gini, RandomSplit),
            is_disjoint=self.disjoint,
            is_slow_on_boxes=True,
        )

    def _run_reference(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        if self.disjoint:
            return shared_top_down(granules, self.pivot)
        return top_down(granules, samples, self.pivot)

    def _create_jobs(
        self, granules: Granules, samples: Granules, is_atomic: bool, group_ids: Indices
    ) -> list[Job]:
        """Create the jobs that fill `group_ids`, compiled if the pivot has a kernel."""
        lower, upper = granules.boxes.lower, granules.boxes.upper
        if self.disjoint and type(self.pivot) is Gini:
            return [partition_by_gini(lower, upper, granules.codes, granules.support, group_ids)]
        if self.disjoint and type(self.pivot) is RandomSplit:
            return [_group_by_random_splits(granules, self.pivot, group_ids)]
        if (pivot_id := _COMPILED_PIVOTS.get(type(self.pivot))) is None:
            if self.disjoint:
                return [partition_shared_by_pivot(granules, self.pivot, group_ids)]
            if is_atomic:
                return [isolate_by_pivot(granules, samples, self.pivot, group_ids)]
            return [record_groups(self._run_reference(granules, samples), group_ids)]
        bounds = to_signed_bounds(lower, upper)
        if self.disjoint:
            return [partition_shared(bounds, granules.codes, granules.support, pivot_id, group_ids)]
        sample_bounds = (
            bounds if granules is samples else to_signed_bounds(samples.boxes.lower, samples.boxes.upper)
        )

        def isolate_label(label: object, rows: Indices) -> Job:
            others = np.flatnonzero(~samples.is_of(label))
            yield from isolate_class(bounds, rows, sample_bounds, others, pivot_id, is_atomic, group_ids)

        return [isolate_label(label, rows) for label, rows in granules.by_class()]


def _group_by_random_splits(granules: Granules, pivot: RandomSplit, group_ids: Indices) -> Job:
    """Set each group id to the first row of the same leaf and class."""
    keys = partition_by_random_splits(granules, pivot).leaf_indices * len(granules.classes) + granules.codes
    _, first_rows, groups = np.unique(keys, return_index=True, return_inverse=True)
    group_ids[:] = first_rows[groups]
    yield len(granules)


def _ungroup_overlaps(granules: Granules, samples: Granules, group_ids: Indices) -> Indices:
    """Dissolve each group whose hull intersects another class, as it can if boxes extend beyond their cell."""
    hulls = granules.joined(group_ids)
    is_pure = find_pure(hulls, hulls) & find_pure(hulls, samples)
    groups = np.unique(group_ids, return_inverse=True)[1]
    return np.where(is_pure[groups], group_ids, find_first_duplicates(granules.boxes, granules.codes))
