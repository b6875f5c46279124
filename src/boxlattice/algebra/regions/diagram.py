"""Reduced interval decision diagrams: the canonical form of a `Region`, and its Boolean operations.

A diagram has one level per axis. Each node of a level partitions that axis into intervals, and each interval
has an edge to a node of the next level; the children of the last level are 0 (outside) and 1 (inside). Adjacent
intervals with one child are merged, and equal nodes are shared and sorted, so a point set has one diagram.

An interval starts at a *cut*: just below a number x, or just above it. These are stored as the complex numbers
`x + 0j` and `x + 1j`, which numpy sorts lexicographically. Coordinates are only compared, so nothing is rounded.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra.formulas import Bools, Floats, Indices

Cuts: TypeAlias = NDArray[np.complex128]
Operator: TypeAlias = Callable[[Indices, Indices], Indices | Bools]

#: The most boxes that an operation may process on one axis, and that a region may list.
MAX_BOX_COUNT = 5_000_000
FIRST_CUT, LAST_CUT = complex(-np.inf, 1), complex(np.inf, 0)


class Level(NamedTuple):
    """The nodes of one axis. Node i has the edges `offsets[i]:offsets[i + 1]`, which start at `cuts[ranks]`."""

    cuts: Cuts
    offsets: Indices
    ranks: Indices
    children: Indices

    @property
    def node_count(self) -> int:
        return len(self.offsets) - 1

    def compute_intervals(self) -> tuple[Cuts, Cuts]:
        """Return the lower and upper cut of each edge."""
        lower = self.cuts[self.ranks]
        upper = np.roll(lower, -1)
        upper[self.offsets[1:] - 1] = LAST_CUT
        return lower, upper

    def count_edges(self, nodes: Indices) -> Indices:
        return self.offsets[nodes + 1] - self.offsets[nodes]

    def list_edges(self, nodes: Indices) -> tuple[Indices, Indices]:
        """Return, for all edges of `nodes`, the index in `nodes` and the index of the edge."""
        counts = self.count_edges(nodes)
        owners = np.repeat(np.arange(len(nodes)), counts)
        return owners, np.arange(len(owners)) + (self.offsets[nodes + 1] - counts.cumsum())[owners]


Diagram: TypeAlias = tuple[Level, ...]


def check_box_count(count: int) -> None:
    if count > MAX_BOX_COUNT:
        raise ValueError(
            f"this operation on regions needs {count:,} boxes, but the limit is {MAX_BOX_COUNT:,}; "
            "use fewer boxes or fewer axes"
        )


def make_cuts(values: Floats, is_above: Bools) -> Cuts:
    """Create the cuts next to `values`. Infinity is no point, so its cut is always on the finite side."""
    cuts = (values + 0.0).astype(np.complex128)  # The addition converts -0.0 to 0.0.
    cuts.imag = np.where(np.isinf(values), values < 0, is_above)
    return cuts


def build_diagram(lower: Cuts, upper: Cuts) -> Diagram:
    """Build the union of the boxes between the rows of `lower` and `upper`, by rounds of pairwise unions."""
    is_nonempty = (lower < upper).all(1)
    lower, upper = lower[is_nonempty], upper[is_nonempty]
    # Node 0 of each level is empty, and node i is box i.
    roots = np.arange(len(lower) + 1)
    children = [roots[1:]] * (lower.shape[1] - 1) + [np.ones(len(lower), np.intp)]
    diagram = tuple(map(_build_level, lower.T, upper.T, children))
    while True:
        roots = np.append(roots, roots[-1:]) if len(roots) % 2 else roots
        diagram, roots = _apply(diagram, roots[::2], roots[1::2], np.bitwise_or)
        if len(roots) == 1:
            return diagram


def _build_level(lower: Cuts, upper: Cuts, children: Indices) -> Level:
    starts = np.column_stack((np.full(len(lower), FIRST_CUT), lower, upper))
    is_edge = np.column_stack((lower != FIRST_CUT, np.ones(len(lower), bool), upper != LAST_CUT))
    cuts, ranks = np.unique(np.append(FIRST_CUT, starts[is_edge]), return_inverse=True)
    offsets = np.append((0, 1), 1 + is_edge.sum(1).cumsum())
    return Level(cuts, offsets, ranks, np.append(0, np.outer(children, (0, 1, 0))[is_edge]))


def combine_diagrams(left: Diagram, right: Diagram, operator: Operator) -> Diagram:
    """Build the diagram of the points at which `operator` of the two memberships is true."""
    child_shifts = [level.node_count for level in left[1:]] + [0]
    shared = tuple(map(_concatenate_levels, left, right, child_shifts))
    return _apply(shared, np.array([0]), np.array([1]), operator)[0]


def _concatenate_levels(left: Level, right: Level, child_shift: int) -> Level:
    cuts, ranks = np.unique(np.concatenate((left.cuts, right.cuts)), return_inverse=True)
    return Level(
        cuts,
        np.concatenate((left.offsets, right.offsets[1:] + left.offsets[-1])),
        ranks[np.concatenate((left.ranks, right.ranks + len(left.cuts)))],
        np.concatenate((left.children, right.children + child_shift)),
    )


def _apply(diagram: Diagram, left: Indices, right: Indices, operator: Operator) -> tuple[Diagram, Indices]:
    """Combine the roots `left[i]` and `right[i]` for every i. Return the reduced diagram and its roots."""
    products = []
    for axis, level in enumerate(diagram):
        ranks, left, right = _overlay_nodes(level, left, right)
        if axis == len(diagram) - 1:
            children = operator(left, right).astype(np.intp)
        else:
            node_count = diagram[axis + 1].node_count
            pairs, children = np.unique(left * node_count + right, return_inverse=True)
            left, right = np.divmod(pairs, node_count)
        products.append((level.cuts, ranks, children))
    levels, node_ids = [], np.arange(2)
    for cuts, ranks, children in reversed(products):
        level, node_ids = _reduce_level(cuts, ranks, node_ids[children])
        levels.append(level)
    return tuple(reversed(levels)), node_ids


def _overlay_nodes(level: Level, left: Indices, right: Indices) -> tuple[Indices, Indices, Indices]:
    """Intersect the intervals of each pair of nodes. Return each result's rank and two children."""
    check_box_count(int(level.count_edges(left).sum() + level.count_edges(right).sum()))
    (left_pairs, left_edges), (right_pairs, right_edges) = level.list_edges(left), level.list_edges(right)
    keys = np.concatenate((left_pairs, right_pairs)) << 32
    keys |= level.ranks[np.concatenate((left_edges, right_edges))]
    order = keys.argsort(kind="stable")
    keys = keys[order]
    positions = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    keys, left_counts = keys[positions], (order < len(left_edges)).cumsum()[positions]
    left_edges, right_edges = left_edges[left_counts - 1], right_edges[positions - left_counts]
    return keys & 0xFFFFFFFF, level.children[left_edges], level.children[right_edges]


def _reduce_level(cuts: Cuts, ranks: Indices, children: Indices) -> tuple[Level, Indices]:
    """Merge adjacent intervals with one child, and then equal nodes. Also return each node's new index."""
    kept = np.flatnonzero((ranks == 0) | np.append(True, children[1:] != children[:-1]))
    ranks, children = ranks[kept], children[kept]
    # Big-endian bytes sort as the numbers do, so the order of the nodes does not depend on unused cuts.
    data = (ranks << 32 | children).astype(">i8").tobytes()
    byte_offsets = [*(8 * np.flatnonzero(ranks == 0)).tolist(), len(data)]
    signatures = [data[start:stop] for start, stop in pairwise(byte_offsets)]
    ids = {signature: index for index, signature in enumerate(sorted(set(signatures)))}
    edges = np.frombuffer(b"".join(ids), ">i8").astype(np.intp)
    ranks = edges >> 32
    is_used = np.bincount(ranks, minlength=len(cuts)) > 0
    offsets = np.append(np.flatnonzero(ranks == 0), len(ranks))
    level = Level(cuts[is_used], offsets, (is_used.cumsum() - 1)[ranks], edges & 0xFFFFFFFF)
    return level, np.fromiter(map(ids.__getitem__, signatures), np.intp, len(signatures))
