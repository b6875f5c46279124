"""Contour plots of a measure from points to a box."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from boxlattice.algebra import BoxLike, Hyperbox, HyperboxArray, compute_finite_range, to_box
from boxlattice.plot.plot_data import read_plot_data
from boxlattice.plot.projection import Projection
from boxlattice.plot.styles import FOREGROUND_COLOR, PLAIN_TEXT, add_legend, get_or_create_axes, truncate_text

_GRID_SIZE = 201


def distance(
    box: BoxLike,
    measure: Callable[[HyperboxArray, Hyperbox], ArrayLike] | None = None,
    *,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the level sets of a measure around a two-dimensional box.

    For the default, the Manhattan distance D(p, box), they are octagons.

    Parameters
    ----------
    box : Hyperbox or array-like of shape (2,)
        A non-empty box with two axes, or a point.
    measure : callable or None, default=None
        Function ``(points, box) -> array of shape (point_count,)``, where `points` is a `HyperboxArray`,
        such as a `Measure`, `HyperboxArray.gap` or `HyperboxArray.inclusion`. If None, the distance D.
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
    >>> ax = distance(Hyperbox([0, 0], [2, 1]), HyperboxArray.gap)
    """
    box = to_box(box)
    if box.ndim != 2 or not box:
        raise ValueError(f"box must be non-empty and have 2 axes, got {box}")
    low, high = compute_finite_range(box.lower, box.upper)
    box_size = np.max(high - low) or max(2.0, np.abs(low).max() / 1000)
    view = low - 0.7 * box_size, high + 0.7 * box_size
    x, y = np.meshgrid(*np.linspace(*view, _GRID_SIZE).T)
    points = HyperboxArray.points(np.c_[x.ravel(), y.ravel()])
    values = np.asarray(points >> box if measure is None else measure(points, box), dtype=float)
    if values.shape != (x.size,):
        raise ValueError(f"measure must return one number per point, got shape {values.shape}")
    name = (
        "D(p, box)"
        if measure is None
        else getattr(measure, "__name__", "measure").replace("<lambda>", "measure")
    )
    ax = get_or_create_axes(ax)
    contours = ax.contourf(x, y, values.reshape(x.shape), 8, cmap="Blues", alpha=0.75)
    colorbar = ax.figure.colorbar(
        contours, ax=ax, location="bottom", shrink=0.7, ticks=np.asarray(contours.levels)[::2], aspect=30
    )
    colorbar.set_label(truncate_text(name, 60), **PLAIN_TEXT)
    projection = Projection.of(read_plot_data(box), None)
    projection.draw_boxes(ax, projection.data.boxes, view, 0.0, color=FOREGROUND_COLOR, line_width=1.8)
    projection.label_axes(ax, view)
    ax.set_aspect("equal")
    if legend:
        add_legend(ax, [(Line2D([], [], color=FOREGROUND_COLOR, lw=1.8), "box")])
    return ax
