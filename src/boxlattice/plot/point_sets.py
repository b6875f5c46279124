"""Plots of two-dimensional `Region` values and of rough-set approximations."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from boxlattice.algebra import PALETTE, Region, compute_region_outline, compute_view_limits
from boxlattice.lattices import ClassApproximation
from boxlattice.plot.styles import PLAIN_TEXT, add_legend, get_or_create_axes, truncate_text

_FILL_OPACITY = 0.3


def draw_region(region: Region, *, color: str = PALETTE[0], ax: Axes | None = None) -> Axes:
    """Draw a two-dimensional region, with closed faces solid and open faces dashed.

    Parameters
    ----------
    region : Region
        The region.
    color : str, default="#3f90da"
        A matplotlib color.
    ax : matplotlib.axes.Axes, default=None
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> ax = draw_region(Region.from_bounds([0, 0], [2, 1], upper_open=True))
    """
    return _draw_regions([region], [color], ax)


def draw_approximation(approximation: ClassApproximation, *, ax: Axes | None = None) -> Axes:
    """Draw the lower approximation and the boundary of a class, which together are its upper approximation.

    Parameters
    ----------
    approximation : ClassApproximation
        The result of `approximate_class` on two-dimensional granules.
    ax : matplotlib.axes.Axes, default=None
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> from boxlattice.granules import Granules
    >>> from boxlattice.lattices import approximate_class
    >>> ax = draw_approximation(approximate_class(Granules.atoms([[0, 0], [1, 1]], ["a", "b"]), "a"))
    """
    colors = PALETTE[:2]
    ax = _draw_regions([approximation.lower, approximation.boundary], colors, ax)
    handles = [Patch(facecolor=to_rgba(color, _FILL_OPACITY), edgecolor=color) for color in colors]
    add_legend(ax, list(zip(handles, ("lower approximation", "boundary"), strict=True)))
    ax.set_title(f"class {truncate_text(approximation.label)}", **PLAIN_TEXT)
    return ax


def _draw_regions(regions: Sequence[Region], colors: Sequence[str], ax: Axes | None) -> Axes:
    outlines = [compute_region_outline(region) for region in regions]
    ax = get_or_create_axes(ax)
    corners = np.concatenate([outline.rectangles.reshape(-1, 2) for outline in outlines])
    corners = np.vstack((corners, ax.dataLim.get_points()))
    low, high = compute_view_limits(corners, corners)
    # Infinite bounds are clipped to finite ones far outside the view.
    limits = low - 100 * (high - low), high + 100 * (high - low)
    for outline, color in zip(outlines, colors, strict=True):
        rectangles, closed_segments, open_segments = (np.clip(shapes, *limits) for shapes in outline[:3])
        # One path, since separate polygons show seams where they touch.
        path = Path.make_compound_path_from_polys(rectangles[:, [[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]])
        ax.add_artist(PathPatch(path, facecolor=to_rgba(color, _FILL_OPACITY), linewidth=0))
        for segments, style in ((closed_segments, "solid"), (open_segments, "dashed")):
            ax.add_collection(LineCollection(list(segments), colors=color, linestyles=style), autolim=False)
        for points, fill in ((outline.included_points, color), (outline.excluded_points, "white")):
            ax.scatter(points[:, 0], points[:, 1], 16, facecolor=fill, edgecolor=color, zorder=3)
    ax.update_datalim(corners)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    return ax
