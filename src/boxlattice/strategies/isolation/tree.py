"""`GrowTree`: the leaves of a decision tree as boxes, with the tree's feature importances and split bounds."""

import attrs
import numpy as np

from boxlattice._kernels.partition.random_splits import Partition
from boxlattice._validation import validate_callable, validate_nonnegative
from boxlattice.algebra import Floats, wrap_box_array
from boxlattice.granules import Granules, replace_fields
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.isolation.pivots import PivotLike, compute_gini_purity
from boxlattice.strategies.isolation.random_split import RandomSplit, partition_by_random_splits
from boxlattice.strategies.isolation.reference import call_pivot, group_by_orthant, split_off_majority


@attrs.frozen
class GrowTree(Strategy):
    """Grow a decision tree until its leaves are pure, and return the hull of each leaf.

    On points, `GrowTree(RandomSplit())` has the boxes of `Isolate(pivot=RandomSplit(), disjoint=True)`,
    unsorted. Unlike `Isolate`, it can use what the splits reveal about the axes. A box takes the side of its
    lower corner, so the hulls of intervals may overlap.

    Parameters
    ----------
    pivot : callable, default=RandomSplit()
        `(own, others) -> point`: where a node is split. `RandomSplit` is compiled.
    relevance_power : float, default=0.0
        Each axis weight is multiplied by the Gini impurity that the splits on that axis removed, raised to this
        power. The weights start as the input's `axis_weights`, or else as the inverse ranges.
    open_bounds : bool, default=False
        If True, each bound that no split created becomes infinite, so that a box ignores irrelevant axes.

    Examples
    --------
    >>> samples = Granules.atoms([[0, 5], [0, 5], [4, 5]], ["a", "a", "b"])
    >>> leaves = GrowTree(relevance_power=0.5, open_bounds=True).run(samples)
    >>> leaves.boxes.upper.tolist(), leaves.axis_weights.tolist()
    ([[0.0, inf], [inf, inf]], [0.25, 0.0])
    """

    pivot: PivotLike = attrs.field(default=RandomSplit(), validator=validate_callable)
    relevance_power: float = attrs.field(default=0.0, validator=validate_nonnegative)
    open_bounds: bool = False

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not len(granules):
            return granules
        if type(self.pivot) is RandomSplit:
            partition = partition_by_random_splits(granules, self.pivot)
        else:
            partition = partition_by_pivot(granules, self.pivot)
        class_count = len(granules.classes)
        keys, groups = np.unique(partition.leaf_indices * class_count + granules.codes, return_inverse=True)
        leaves = granules.joined(groups)
        boxes, weights = leaves.boxes, granules.axis_weights
        if self.open_bounds:
            has_lower, has_upper = partition.has_split_bound[keys // class_count].transpose(2, 0, 1)
            boxes = wrap_box_array(
                np.where(has_lower, boxes.lower, -np.inf), np.where(has_upper, boxes.upper, np.inf)
            )
        if self.relevance_power and partition.gains.any():
            relevance = (partition.gains / partition.gains.max()) ** self.relevance_power
            weights = relevance * (samples.unit_weights if weights is None else weights)
        assignments = groups if granules is samples else None
        return replace_fields(leaves, boxes=boxes, axis_weights=weights, assignments=assignments)


def partition_by_pivot(granules: Granules, pivot: PivotLike) -> Partition:
    """Grow the tree of any pivot in plain Python. A split on several axes divides its gain equally."""
    partition = Partition.allocate(*granules.boxes.shape)
    nodes = [(np.arange(len(granules)), np.zeros((granules.boxes.ndim, 2), bool))]
    while nodes:
        rows, has_bound = nodes.pop()
        node = granules[rows]
        partition.leaf_indices[rows], partition.has_split_bound[rows[0]] = rows[0], has_bound
        if (node.codes == node.codes[0]).all():
            continue
        point = call_pivot(pivot, *split_off_majority(node))
        is_above = node.boxes.lower >= point
        if not (is_split := np.asarray(is_above.any(0) & ~is_above.all(0))).any():
            continue
        children = list(group_by_orthant(node, point).values())
        gain = sum(_compute_purity(node[child]) for child in children) - _compute_purity(node)
        partition.gains[is_split] += max(float(gain), 0) / is_split.sum()
        for child in children:
            new_bounds = np.column_stack((is_above[child[0]], ~is_above[child[0]])) & is_split[:, None]
            nodes.append((rows[child], has_bound | new_bounds))
    return partition


def _compute_purity(node: Granules) -> Floats:
    total = node.support.sum()
    fractions = np.bincount(node.codes, node.support / (total or 1)).astype(float)
    return np.asarray(total * compute_gini_purity(fractions))
