"""Hasse diagrams of any finite partial order."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from boxlattice.algebra import (
    PALETTE,
    Bools,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    PartiallyOrdered,
    format_intervals,
)
from boxlattice.granules import Granules
from boxlattice.plot.styles import PLAIN_TEXT, SECONDARY_COLOR, add_legend, get_or_create_axes, truncate_text

_MAX_ELEMENT_COUNT, _SWEEP_COUNT = 2000, 6
# Nodes are labeled only if the widest level and the longest chain are within these limits.
_MAX_CHARACTERS_PER_LEVEL, _MAX_LABELED_LEVELS = 190, 20


def hasse(
    elements: Iterable[PartiallyOrdered] | Mapping[Any, PartiallyOrdered] | Granules,
    *,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the Hasse diagram of the partial order `<=` on some elements.

    An edge leads up from each element to those that cover it. Equal elements share a node.

    Parameters
    ----------
    elements : iterable, dict or Granules
        From 1 to 2,000 boxes, sets or other values that support `<=`. The keys of a dict label the nodes.
    legend : bool, default=True
        Whether to add a legend.
    ax : matplotlib.axes.Axes or None, default=None
        Axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> a, b = Hyperbox([0], [1]), Hyperbox([2], [3])
    >>> ax = hasse({"a": a, "b": b, "a | b": a | b, "a & b": a & b})
    """
    names, is_less = _merge_equal_elements(*_read_elements(elements))
    levels = _compute_levels(is_less)
    points, lines = _compute_layout(levels, np.argwhere(_compute_transitive_reduction(is_less)))
    level_width = np.bincount(levels).max() * (max(map(len, names)) + 3)
    shows_names = bool(level_width <= _MAX_CHARACTERS_PER_LEVEL and levels.max() < _MAX_LABELED_LEVELS)
    size = (
        np.clip((1.8 + level_width * 0.075, 1.2 + 0.65 * levels.max()), (4.5, 3), (13, 8))
        if shows_names
        else (8, 5)
    )
    ax = get_or_create_axes(ax, (size[0], size[1]))
    edges = LineCollection(
        lines, colors=SECONDARY_COLOR, linewidths=float(np.clip(8 / np.sqrt(len(lines) + 1), 0.1, 1))
    )
    ax.add_collection(edges)
    nodes = ax.scatter(
        points[:, 0], points[:, 1], s=14 if len(points) < 200 else 5, color=PALETTE[0], zorder=2
    )
    label_box = {"boxstyle": "round", "fc": "white", "ec": PALETTE[0]}
    for name, (x, y) in zip(names, points, strict=True) if shows_names else ():
        ax.text(x, y, name, ha="center", va="center", fontsize=8, bbox=label_box, **PLAIN_TEXT)
    ax.set(xticks=[], xlim=(-0.5, 0.5), ylim=(-0.4, levels.max() + 0.4), ylabel="longest chain below")
    ax.set_xlabel("elements of one level are incomparable")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    if legend:
        add_legend(
            ax,
            [(nodes, "element"), (LineCollection([], colors=SECONDARY_COLOR), "covering relation")][
                shows_names:
            ],
        )
    return ax


def _read_elements(elements: Any) -> tuple[list[str], list[Any]]:
    collection = elements.boxes if isinstance(elements, Granules) else elements
    values = list(
        islice(collection.values() if isinstance(collection, Mapping) else collection, _MAX_ELEMENT_COUNT + 1)
    )
    if not 0 < len(values) <= _MAX_ELEMENT_COUNT:
        count = f"more than {_MAX_ELEMENT_COUNT:,}" if values else "none"
        raise ValueError(f"elements must have 1 to {_MAX_ELEMENT_COUNT:,} items, got {count}")
    return [
        truncate_text(name)
        for name in (collection if isinstance(collection, Mapping) else map(_format_element, values))
    ], values


def _format_element(element: object) -> str:
    if isinstance(element, Hyperbox):
        return "×".join(format_intervals(element)).replace(" ", "") if element else "∅"
    if isinstance(element, set | frozenset):
        return "{" + ", ".join(sorted(map(str, element))) + "}" if element else "∅"
    return str(element)


def _merge_equal_elements(names: list[str], values: list[Any]) -> tuple[list[str], Bools]:
    """Return the names of the distinct elements, and the matrix of their strict order."""
    if any(isinstance(value, Hyperbox) for value in values):
        boxes = HyperboxArray.of(values)
        is_less_equal = np.array([boxes >= box for box in boxes])
    else:
        is_less_equal = np.array([[bool(a <= b) for b in values] for a in values])
    is_equal = (is_less_equal & is_less_equal.T) | np.eye(len(values), dtype=bool)
    representatives = np.unique(is_equal.argmax(1))
    merged_names = [
        " = ".join(dict.fromkeys(names[index] for index in np.flatnonzero(is_equal[representative])))
        for representative in representatives
    ]
    return merged_names, (is_less_equal & ~is_equal)[np.ix_(representatives, representatives)]


def _compute_transitive_reduction(is_less: Bools) -> Bools:
    has_intermediate = is_less.astype(np.float32) @ is_less.astype(np.float32) > 0
    if (has_intermediate & ~is_less).any():
        raise ValueError(
            "`<=` is not transitive on these elements; laws.check(laws.PARTIAL_ORDER, ...) finds a counterexample"
        )
    return np.asarray(is_less & ~has_intermediate)


def _compute_levels(is_less: Bools) -> Indices:
    levels = np.zeros(len(is_less), np.intp)
    for element in np.argsort(is_less.sum(0)):
        levels[element] = levels[is_less[:, element]].max(initial=-1) + 1
    return levels


def _compute_layout(levels: Indices, covers: Indices) -> tuple[Floats, Sequence[Floats]]:
    """Compute node positions and edge paths by Sugiyama's method, with a dummy node per crossed level."""
    heights, paths = levels.tolist(), []
    for low, high in covers.tolist():
        crossed_levels = range(heights[low] + 1, heights[high]) if len(covers) <= 300 else range(0)
        paths.append([low, *range(len(heights), len(heights) + len(crossed_levels)), high])
        heights += crossed_levels
    edges = np.array([edge for path in paths for edge in pairwise(path)], np.intp).reshape(-1, 2)
    points = np.column_stack((_compute_x_positions(np.array(heights), edges), heights))
    slot_widths = 1 / np.bincount(heights)[heights]
    return points[: len(levels)], [_straighten_edge(points[path], slot_widths[path]) for path in paths]


def _straighten_edge(vertices: Floats, slot_widths: Floats) -> Floats:
    """Remove an edge's bends, which look like elements, if a straight line stays in its dummy nodes' slots."""
    offsets = np.linspace(vertices[0, 0], vertices[-1, 0], len(vertices)) - vertices[:, 0]
    return vertices[[0, -1]] if (np.abs(offsets) <= slot_widths / 2).all() else vertices


def _compute_x_positions(levels: Indices, edges: Indices) -> Floats:
    """Space each level's nodes evenly, ordered by the barycenter heuristic to reduce edge crossings."""
    level_nodes = [np.flatnonzero(levels == level) for level in range(levels.max() + 1)]
    positions = np.zeros(len(levels))
    for sweep in range(_SWEEP_COUNT + 1):
        source, target = edges.T[:: -1 if sweep % 2 else 1]
        degrees = np.bincount(target, minlength=len(levels))
        for nodes in level_nodes[:: -1 if sweep % 2 else 1]:
            neighbor_sums = np.bincount(target, positions[source], len(levels))[nodes]
            barycenters = np.where(
                degrees[nodes] > 0, neighbor_sums / np.maximum(degrees[nodes], 1), positions[nodes]
            )
            order = np.lexsort((positions[nodes], barycenters.round(9)))
            positions[nodes[order]] = (np.arange(len(nodes)) + 0.5) / len(nodes) - 0.5
    return positions
