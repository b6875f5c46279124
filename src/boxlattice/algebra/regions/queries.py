"""Membership, volume, sampling and box enumeration on an interval decision diagram."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra.formulas import Bools, Floats, Indices, ignore_overflow
from boxlattice.algebra.regions.diagram import Cuts, Diagram, Level, check_box_count

# The temporary arrays of one chunk fit in the processor's cache.
_CHUNK_SIZE = 16_384


@ignore_overflow
def _to_first_floats(cuts: Cuts) -> Floats:
    """Return the smallest float above each cut."""
    return np.where(cuts.imag > 0, np.nextafter(cuts.real, np.inf), cuts.real)


def _search_edges(level: Level, thresholds: Floats, nodes: Indices, values: Floats) -> Indices:
    """Find the last edge of each node whose threshold is at most its value, by binary search."""
    edges, last_edges = level.offsets[nodes], level.offsets[nodes + 1] - 1
    for bit in reversed(range(int((last_edges - edges).max(initial=0)).bit_length())):
        candidates = np.minimum(edges + (1 << bit), last_edges)
        edges += (candidates - edges) * (thresholds[candidates] <= values)
    return edges


def compute_membership(diagram: Diagram, points: Floats) -> Bools:
    nodes = np.zeros(len(points), np.intp)
    for level, values in zip(diagram, points.T, strict=True):
        thresholds = _to_first_floats(level.cuts)[level.ranks]
        for start in range(0, len(points), _CHUNK_SIZE):
            rows = slice(start, start + _CHUNK_SIZE)
            nodes[rows] = level.children[_search_edges(level, thresholds, nodes[rows], values[rows].copy())]
    return nodes.astype(bool)


def _count_node_boxes(diagram: Diagram) -> list[NDArray[Any]]:
    """Count the boxes below each node of each level, and of the two terminals, as Python integers."""
    counts = [np.array([0, 1], object)]
    for level in reversed(diagram):
        counts.append(np.add.reduceat(counts[-1][level.children], level.offsets[:-1]))
    return counts[::-1]


def count_boxes(diagram: Diagram) -> int:
    return int(_count_node_boxes(diagram)[0][0])


def list_boxes(diagram: Diagram) -> tuple[Cuts, Cuts]:
    """Return the lower and upper cuts of the disjoint boxes, in lexicographic order."""
    root_counts, *child_counts = _count_node_boxes(diagram)
    check_box_count(root_counts[0])
    nodes, boxes = np.zeros(1, np.intp), np.empty((2, 1, 0), np.complex128)
    for level, counts in zip(diagram, child_counts, strict=True):
        owners, edges = level.list_edges(nodes)
        is_nonempty = counts.astype(bool)[level.children[edges]]
        owners, edges = owners[is_nonempty], edges[is_nonempty]
        boxes = np.concatenate((boxes[:, owners], np.array(level.compute_intervals())[:, edges, None]), 2)
        nodes = level.children[edges]
    return boxes[0], boxes[1]


@ignore_overflow
def compute_volume(diagram: Diagram) -> float:
    volumes = np.array([0.0, 1.0])
    for level in reversed(diagram):
        lower, upper = level.compute_intervals()
        widths, sections = upper.real - lower.real, volumes[level.children]
        products = np.multiply(widths, sections, np.zeros(len(widths)), where=(widths > 0) & (sections > 0))
        volumes = np.add.reduceat(products, level.offsets[:-1])
    return float(volumes[0])


@ignore_overflow
def draw_points(diagram: Diagram, count: int, generator: np.random.Generator) -> Floats:
    """Draw uniform points: choose boxes by volume, and then a point in each."""
    lower, upper = list_boxes(diagram)
    first, last = _to_first_floats(lower), -_to_first_floats(1j - upper)
    has_volume = ((lower.real < upper.real) & (first <= last)).all(1)
    lower, upper, first, last = lower[has_volume], upper[has_volume], first[has_volume], last[has_volume]
    if not len(lower) or np.isinf(lower).any() or np.isinf(upper).any():
        volume = np.inf if len(lower) else 0
        raise ValueError(f"sample_points requires a finite volume > 0, but the region's volume is {volume}")
    # Logarithms, since a product of many widths can overflow or underflow.
    log_volumes = np.log(np.minimum(upper.real - lower.real, np.finfo(float).max)).sum(1)
    weights = np.exp(log_volumes - log_volumes.max())
    rows = generator.choice(len(weights), count, p=weights / weights.sum())
    fractions = generator.random((count, len(diagram)))
    points: Floats = np.clip(first[rows] * (1 - fractions) + last[rows] * fractions, first[rows], last[rows])
    return points
