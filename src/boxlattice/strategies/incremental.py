"""Incremental update of granules that cover their samples, behind the `update` method of the built-in strategies.

1. Keep the granules that contain no batch sample of another class, or that are still within the purity tolerance,
   and discard the rest.
2. Find the samples, old or new, that no kept granule of their class covers.
3. Run the steps of the strategy on those samples and on the kept granules of their classes. If there are many and the
   first step is disjoint, the discarded granules are split instead of dissolved, and the later steps are
   deferred to the next checkpoint.
4. Recompute the supports from the assignment of samples to granules, and store it for the next batch.

A step takes part by declaring its `UpdateTraits`.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from boxlattice.algebra import Bools, Indices
from boxlattice.granules import (
    Granules,
    find_containing_boxes,
    find_pure,
    get_sample_index,
    is_within_tolerance,
    replace_fields,
    reuse_sample_index,
    wrap_granules,
)
from boxlattice.strategies.box_repair import split_contradicted_groups

#: A kept box with at least this many samples may replace them as an obstacle.
MIN_PROXY_SAMPLE_COUNT = 256
#: A step that `is_slow_on_boxes` regroups the kept boxes only if there are at most this many.
MAX_REGROUPED_BOX_COUNT = 500
#: With more kept boxes than this, the steps after a disjoint first step run only at checkpoints.
MAX_EAGER_BOX_COUNT = 2000
#: Checkpoints are spaced geometrically, so the amortized number of boxes regrouped per row is constant.
CHECKPOINT_BITS = 3
#: A smaller sample index is rebuilt for each batch.
MIN_CACHED_INDEX_SIZE = 4096
#: The attribute in which an update's result caches the index of its samples for the next batch. The index affects
#: only the running time, so a saved or pickled copy, which lacks it, resumes identically.
_INDEX_ATTRIBUTE = "_stream_index"


class UpdateTraits(NamedTuple):
    """The properties of a step that an incremental update depends on."""

    #: Whether a sample of another class invalidates a box of this step.
    requires_purity: bool
    #: Whether `samples` may contain a box instead of the samples inside it. A user's role must see them all.
    accepts_proxy_samples: bool
    #: Whether the boxes come from one partition of all classes, which a subset of the samples cannot restore.
    is_disjoint: bool = False
    #: Whether the step is much slower on boxes than on points.
    is_slow_on_boxes: bool = False
    #: The fraction of the weight in a box that other classes may have.
    tolerance: float = 0.0


_Step: TypeAlias = tuple[Callable[[Granules, Granules], Granules], UpdateTraits]


def concatenate_samples(seen_samples: Granules, batch: Granules) -> Granules:
    """Return all samples, with the `class_weights` of `batch`, or else those of `seen_samples`."""
    samples = seen_samples + batch
    for source in (batch, seen_samples):
        if source.class_weights is not None and len(source.classes) == len(samples.classes):
            return replace_fields(samples, class_weights=source.class_weights)
    return samples


def resume_steps(
    steps: Sequence[_Step], granules: Granules, samples: Granules, seen_count: int
) -> Granules | None:
    """Update the `granules` of `samples[:seen_count]` with the other samples, or return `None` to request a refit."""
    last_traits, batch = steps[-1][1], samples[seen_count:]
    if last_traits.is_disjoint or not math.isclose(
        granules.support.sum(), samples.support[:seen_count].sum()
    ):
        return None
    index = vars(granules).get(_INDEX_ATTRIBUTE)
    # The empty prefix gives the granules the class codes of `samples`.
    assignments, granules = granules.assignments, samples[:0] + granules
    if assignments is None:
        assignments = find_containing_boxes(samples[:seen_count], granules)
    if (assignments < 0).any():
        raise ValueError("the model's boxes do not cover its samples, so its strategy was changed; call fit")
    is_kept = find_pure(granules, batch) if last_traits.requires_purity else np.ones(len(granules), bool)
    for row in np.flatnonzero(~is_kept) if last_traits.tolerance else ():
        box, label, _ = granules[row]
        is_kept[row] = is_within_tolerance(box, label, samples, last_traits.tolerance)
    kept, kept_indices = granules[is_kept], np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    previous_groups = np.concatenate((assignments, len(granules) + np.arange(len(batch))))
    assignments = np.concatenate((kept_indices[assignments], find_containing_boxes(batch, kept)))
    if len(uncovered_indices := np.flatnonzero(assignments < 0)):
        uncovered = samples[uncovered_indices]
        obstacles, inputs = _select_obstacles(steps, kept, assignments, samples), uncovered
        if obstacles is samples and last_traits.requires_purity and len(samples) >= MIN_CACHED_INDEX_SIZE:
            if index is not None:
                reuse_sample_index(samples, index)
            index = get_sample_index(samples)
        # A part of a box that is within a tolerance need not be within it.
        can_split = samples.boxes.all_atomic and not any(traits.tolerance for _, traits in steps)
        if steps[0][1].is_disjoint and len(kept) > MAX_EAGER_BOX_COUNT and can_split:
            inputs = split_contradicted_groups(uncovered, previous_groups[uncovered_indices], batch)
            steps = steps if _is_checkpoint(seen_count, len(samples)) else steps[:1]
        regrouped, is_replaced = _run_steps(steps, kept, inputs, obstacles)
        group_indices = find_containing_boxes(kept[is_replaced] + uncovered, regrouped)
        if (group_indices < 0).any():
            return None
        kept, assignments = (
            kept[~is_replaced] + regrouped,
            _reassign_samples(assignments, is_replaced, group_indices),
        )
    updated = _update_support(kept, assignments, samples)
    vars(updated)[_INDEX_ATTRIBUTE] = index
    return updated


def _reassign_samples(assignments: Indices, is_replaced: Bools, group_indices: Indices) -> Indices:
    """Convert `assignments` into indices of the kept boxes that are not replaced, followed by the new boxes.

    `group_indices` has the new box of each replaced box, and then of each sample whose assignment is -1.
    """
    remaining_count, replaced_count = np.count_nonzero(~is_replaced), np.count_nonzero(is_replaced)
    box_indices = np.empty(len(is_replaced) + 1, np.intp)
    box_indices[np.flatnonzero(~is_replaced)] = np.arange(remaining_count)
    box_indices[np.flatnonzero(is_replaced)] = remaining_count + group_indices[:replaced_count]
    reassigned = box_indices[assignments]
    reassigned[assignments < 0] = remaining_count + group_indices[replaced_count:]
    return reassigned


def _is_checkpoint(seen_count: int, sample_count: int) -> bool:
    """Return whether the batch passes one of the `2**CHECKPOINT_BITS` evenly spaced row counts per doubling."""
    shift = max(0, sample_count.bit_length() - 1 - CHECKPOINT_BITS)
    return seen_count >> shift != sample_count >> shift


def _run_steps(
    steps: Sequence[_Step], kept: Granules, uncovered: Granules, obstacles: Granules
) -> tuple[Granules, Bools]:
    """Run the steps on the uncovered samples; return the new boxes, and the mask of `kept` that they replace.

    The kept boxes enter at the first step that accepts them.
    """
    # Only the classes that have uncovered samples can change.
    is_affected = np.bincount(uncovered.codes, minlength=len(kept.classes))[kept.codes] > 0
    granules, is_replaced = uncovered, np.zeros(len(kept), bool)
    has_many_boxes = np.count_nonzero(is_affected) > MAX_REGROUPED_BOX_COUNT
    for strategy, traits in steps:
        if not (is_replaced.any() or traits.is_disjoint or (traits.is_slow_on_boxes and has_many_boxes)):
            granules, is_replaced = kept[is_affected] + granules, is_affected
        granules = strategy(granules, obstacles)
    return granules, is_replaced


def _select_obstacles(
    steps: Sequence[_Step], kept: Granules, assignments: Indices, samples: Granules
) -> Granules:
    """Return the samples or, if a few boxes contain most of them, those boxes and the remaining samples.

    A box that is disjoint from a proxy is disjoint from its samples, so the cost of the purity tests
    does not grow with the stream.
    """
    is_proxy = np.bincount(assignments + 1, minlength=len(kept) + 1)[1:] >= MIN_PROXY_SAMPLE_COUNT
    remaining_indices = np.flatnonzero(~np.append(is_proxy, False)[assignments])
    if 2 * len(remaining_indices) > len(samples) or not all(step[1].accepts_proxy_samples for step in steps):
        return samples
    return kept[is_proxy] + samples[remaining_indices]


def _update_support(granules: Granules, assignments: Indices, samples: Granules) -> Granules:
    """Sum the sample weights of each granule, and drop the granules that have no sample."""
    support = np.bincount(assignments, samples.support, len(granules)).astype(float)
    is_used = support > 0
    return wrap_granules(
        granules.boxes[is_used],
        support[is_used],
        samples.classes,
        granules.codes[is_used],
        assignments=(np.cumsum(is_used) - 1)[assignments],
    )
