"""The dendrogram of an agglomerative hierarchy."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from boxlattice.algebra import Floats, Indices, get_class_color
from boxlattice.plot.styles import SECONDARY_COLOR, add_legend, get_or_create_axes, make_class_entries
from boxlattice.strategies import Hierarchy


def draw_dendrogram(
    hierarchy: Hierarchy, *, granule_count: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each join at the height of its size, in the color of its class. A dot marks each resulting granule.

    Parameters
    ----------
    hierarchy : Hierarchy
        The result of `Agglomerate.build_hierarchy`.
    granule_count : int, default=None
        Mark the granules of ``hierarchy.cut(granule_count)``, and fade the later joins. If None, mark the roots.
    ax : Axes, default=None
        The axes to draw on. If None, those of a new figure.

    Returns
    -------
    Axes
        The axes.

    Examples
    --------
    >>> from boxlattice.strategies import Agglomerate, Granules
    >>> samples = Granules.atoms([[0], [1], [3], [4]], ["a", "a", "a", "b"])
    >>> ax = draw_dendrogram(Agglomerate().build_hierarchy(samples), granule_count=3)
    """
    if not isinstance(hierarchy, Hierarchy):
        raise TypeError(
            f"hierarchy must be the result of Agglomerate.build_hierarchy, not {type(hierarchy).__name__}"
        )
    leaves, children = hierarchy.leaves, hierarchy.children
    granule_count = hierarchy.root_count if granule_count is None else granule_count
    join_count = len(leaves) - len(hierarchy.cut(granule_count))
    x, codes = _compute_layout(hierarchy)
    y = np.concatenate((np.zeros(len(leaves)), hierarchy.sizes))
    colors = np.array([get_class_color(code) for code in codes], object)
    (left, right), joins = children.T, np.arange(len(leaves), len(x))
    links = np.stack((x[[left, left, right, right]].T, y[[left, joins, joins, right]].T), 2)
    ax = get_or_create_axes(ax, (8.0, 4.2))
    for rows, alpha in ((slice(join_count), 1.0), (slice(join_count, None), 0.3)):
        if len(links[rows]):
            ax.add_collection(
                LineCollection(list(links[rows]), colors=list(colors[joins[rows]]), lw=1, alpha=alpha)
            )
    roots = np.setdiff1d(np.arange(len(leaves) + join_count), children[:join_count])
    ax.scatter(x[roots], y[roots], s=14, color=list(colors[roots]), zorder=3, clip_on=False)
    if join_count < len(children):
        ax.axhline(y[len(leaves) + join_count - 1 :][:2].mean(), color=SECONDARY_COLOR, lw=0.8, ls="--")
    ax.set(xticks=[], xlabel=f"{len(leaves)} leaves in {granule_count} granules", ylim=(0, None))
    ax.set_ylabel("sum of widths, in ranges")
    ax.spines[["top", "right"]].set_visible(False)
    add_legend(ax, make_class_entries(leaves.classes.tolist(), with_markers=False))
    return ax


def _compute_layout(hierarchy: Hierarchy) -> tuple[Floats, Indices]:
    """Return each node's abscissa and class code. The trees are sorted by class, and then by descending size."""
    children, leaf_count = hierarchy.children, len(hierarchy.leaves)
    codes = np.concatenate((hierarchy.leaves.codes, np.zeros(len(children), np.intp)))
    widths, x = np.ones(len(codes)), np.zeros(len(codes))
    for node, (left, right) in enumerate(children, leaf_count):
        codes[node], widths[node] = codes[left], widths[left] + widths[right]
    roots = np.setdiff1d(np.arange(len(codes)), children)
    roots = roots[np.lexsort((-widths[roots], codes[roots]))]
    # First the position of each node's leftmost leaf, from the roots down; then the midpoints, from the leaves up.
    x[roots] = np.cumsum(widths[roots]) - widths[roots]
    for node, (left, right) in reversed(list(enumerate(children, leaf_count))):
        x[left], x[right] = x[node], x[node] + widths[left]
    for node, (left, right) in enumerate(children, leaf_count):
        x[node] = (x[left] + x[right]) / 2
    return x, codes
