"""`bottom_up` on one class, where a kernel finds the offers that pass the built-in criteria and Python the rest."""

import numpy as np

from boxlattice._kernels.join.candidate_queue import build_queue
from boxlattice._kernels.join.criterion import CompiledCriterion
from boxlattice._kernels.join.offer_filter import (
    EQUAL,
    MAX_OFFER_COUNT,
    OUTSIDE,
    RESUME,
    create_filter_state,
    find_offers,
)
from boxlattice._parallel import Job
from boxlattice.algebra import Indices, wrap_box
from boxlattice.granules import Granules, Label
from boxlattice.strategies.joining.split_criterion import SplitCriterion
from boxlattice.strategies.offer import Offer


def join_filtered_offers(
    granules: Granules,
    rows: Indices,
    label: Label,
    samples: Granules,
    criterion: SplitCriterion,
    compiled: CompiledCriterion,
    group_ids: Indices,
) -> Job:
    """Join the granules at `rows`, in order; `group_ids` gets the seed row of each one's box."""
    queue = build_queue(granules.boxes.lower, granules.boxes.upper, rows)
    state = create_filter_state(2 * granules.boxes.ndim)
    boxes, supports, row_list = list(granules.boxes[rows]), granules.support[rows].tolist(), rows.tolist()
    for seed, seed_row in enumerate(row_list):
        if group_ids[seed_row] >= 0:
            continue
        group_ids[seed_row] = seed_row
        box, support, start, lookahead = boxes[seed], supports[seed], seed + 1, 1
        yield 1
        while start < len(rows):
            count = find_offers(queue, compiled, state, group_ids, seed, start, lookahead)
            # The offers after one that enlarges the box are obsolete, so the lookahead grows only while none does.
            lookahead, member_count = min(4 * lookahead, MAX_OFFER_COUNT), 0
            for position, relation in state.offers[:count].tolist():
                if relation == RESUME:
                    start = position
                    break
                candidate, joined, total = boxes[position], box, support + supports[position]
                if criterion.user_criteria and relation != EQUAL:
                    if relation == OUTSIDE:
                        joined = wrap_box(
                            np.minimum(box.lower, candidate.lower), np.maximum(box.upper, candidate.upper)
                        )
                    if not criterion.is_admitted_by_user(
                        Offer(box, candidate, joined, label, total, samples)
                    ):
                        continue
                group_ids[row_list[position]] = seed_row
                box, support, member_count = joined, total, member_count + 1
                if relation == OUTSIDE:
                    start, lookahead = position + 1, 1
                    break
            yield member_count
