"""Parallel coordinates plot of boxes and samples."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from boxlattice.algebra import PALETTE, Corners, Floats, compute_finite_range, ignore_overflow
from boxlattice.plot.plot_data import Feature, Layer, PlotData, Source, read_box_plot_data
from boxlattice.plot.projection import format_position
from boxlattice.plot.styles import (
    FOREGROUND_COLOR,
    PLAIN_TEXT,
    add_legend,
    get_or_create_axes,
    make_class_entries,
    truncate_text,
)
from boxlattice.tabular import Column, get_missing_axes, get_value_axes

_MAX_SAMPLE_COUNT, _MAX_TICK_COUNT, _MAX_RANGE_LABELS = 500, 40, 16
_MAX_BAR_COUNT = 8
# The margin beyond each feature's finite range, as a fraction of it. Infinite bounds extend past it.
_MARGIN = 0.1


def parallel(
    source: Source,
    X: Any = None,
    y: Any = None,
    *,
    features: Iterable[Feature] | None = None,
    largest: int | None = 20,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw boxes as bands in parallel coordinates, with one vertical axis per feature.

    A band's opacity and line width increase with its support. Samples are thin lines.

    Parameters
    ----------
    source : classifier, Granules, Hyperbox, iterable of boxes or dict
        Boxes to draw: those of a fitted classifier, `Granules`, one or more boxes, or a dict of names to boxes.
    X : table of shape (sample_count, column_count), Granules or None, default=None
        Samples to draw.
    y : array-like of shape (sample_count,) or None, default=None
        Labels of `X`. Ignored if `X` is `Granules`.
    features : iterable of str or int, or None, default=None
        Columns, by name or index. If None, all columns in which some box has a finite bound.
    largest : int or None, default=20
        Number of boxes to draw, selected round-robin over the classes by descending support. If None, all.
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
    >>> from boxlattice import Hyperbox
    >>> ax = parallel({"a": Hyperbox([0, 1, 0], [2, 3, 1]), "p": (1, 0, 4)})
    """
    data = read_box_plot_data(source, X, y)
    axes, columns = map(list, zip(*_iter_plot_axes(data, features), strict=True))
    boxes, samples = _select_largest(data.boxes, largest), data.samples.subsample(_MAX_SAMPLE_COUNT)
    extent = data.extent
    ranges = compute_finite_range(extent.lower[:, axes], extent.upper[:, axes])
    ax = get_or_create_axes(ax, (float(np.clip(2.5 + 0.65 * len(axes), 6, 12)), 4.2))
    _draw_lines(
        ax, _scale_to_ranges(samples.lower[:, axes] / 2 + samples.upper[:, axes] / 2, ranges), samples
    )
    _draw_bands(
        ax,
        _scale_to_ranges(boxes.lower[:, axes], ranges),
        _scale_to_ranges(boxes.upper[:, axes], ranges),
        boxes,
    )
    _label_axes(ax, columns, ranges)
    if len(boxes.codes) < len(data.boxes.codes):
        ax.set_title(
            f"the largest {len(boxes.codes):,} of {len(data.boxes.codes):,} boxes", fontsize="medium"
        )
    if legend:
        add_legend(ax, make_class_entries(data.classes, with_markers=False))
    return ax


def _iter_plot_axes(data: PlotData, features: Iterable[Feature] | None) -> Iterator[tuple[int, Column]]:
    """Yield each box axis to draw, with a column that labels it; one-hot and indicator axes are Boolean."""
    value_axes, missing_axes = get_value_axes(data.columns), get_missing_axes(data.columns)
    is_bounded = np.asarray((np.isfinite(data.boxes.lower) | np.isfinite(data.boxes.upper)).any(0))
    shows_all = features is not None or not is_bounded.any()
    for index in range(len(value_axes)) if features is None else data.get_column_indices(features):
        column = data.columns[index]
        if shows_all or is_bounded[value_axes[index]].any():
            yield from _list_value_axes(column, value_axes[index].start)
        if index in missing_axes and (shows_all or is_bounded[missing_axes[index]]):
            yield missing_axes[index], Column(f"{column.name} is missing", "ordered", ("no", "yes"))


def _list_value_axes(column: Column, first_axis: int) -> list[tuple[int, Column]]:
    if column.kind != "unordered":
        return [(first_axis, column)]
    return [
        (axis, Column(f"{column.name} = {category}", "ordered", ("no", "yes")))
        for axis, category in enumerate(column.categories, first_axis)
    ]


def _select_largest(boxes: Layer, max_count: int | None) -> Layer:
    if max_count is not None and max_count < 1:
        raise ValueError(f"largest must be >= 1 or None, got {max_count}")
    ranked = boxes.select_rows(np.argsort(-boxes.support, kind="stable"))
    class_ranks = np.empty(len(ranked.codes), np.intp)
    for code in np.unique(ranked.codes):
        class_ranks[ranked.codes == code] = np.arange(np.sum(ranked.codes == code))
    return ranked.select_rows(np.sort(np.argsort(class_ranks, kind="stable")[:max_count]))


@ignore_overflow
def _scale_to_ranges(values: Floats, ranges: Corners) -> Floats:
    low, high = ranges[0] / 2, ranges[1] / 2
    fractions = np.where(
        high > low, (values / 2 - low) / np.where(high > low, high - low, 1), values / 2 - low + 0.5
    )
    return np.clip(fractions, -_MARGIN - 0.02, 1 + _MARGIN + 0.02)


def _make_polylines(heights: Floats) -> Floats:
    """Convert each row to a polyline with a short horizontal segment at each axis."""
    x = (np.arange(heights.shape[1])[:, None] + (-0.08, 0.08)).ravel()
    return np.stack(np.broadcast_arrays(x, np.repeat(heights, 2, 1)), -1)


def _draw_lines(ax: Axes, heights: Floats, samples: Layer) -> None:
    colors = to_rgba_array(PALETTE, 0.3)[samples.codes % len(PALETTE)]
    ax.add_collection(LineCollection(list(_make_polylines(heights)), colors=colors, linewidths=0.4))


def _draw_bands(ax: Axes, lower: Floats, upper: Floats, boxes: Layer) -> None:
    colors = to_rgba_array(PALETTE)[boxes.codes % len(PALETTE)]
    emphasis = np.sqrt(boxes.support / (boxes.support.max(initial=0) or 1))
    face_colors, edge_colors = colors.copy(), colors.copy()
    # Limit the total opacity of overlapping bands.
    face_colors[:, 3] = emphasis * min(0.2, 0.45 / max(emphasis.sum(), 1))
    edge_colors[:, 3] = 0.45 + 0.55 * emphasis
    outlines = np.concatenate((_make_polylines(lower), _make_polylines(upper)[:, ::-1]), 1)
    widths = (0.7 + 0.8 * emphasis) * (1.0 if len(colors) <= 100 else 0.4)
    ax.add_collection(
        PolyCollection(list(outlines), facecolors=face_colors, edgecolors=edge_colors, linewidths=widths)
    )
    if len(lower) <= _MAX_BAR_COUNT and lower.size <= 10 * _MAX_BAR_COUNT:
        _draw_bars(ax, lower, upper, colors)


def _draw_bars(ax: Axes, lower: Floats, upper: Floats, colors: Floats) -> None:
    """Draw each bounded interval as an offset bar, which overlapping bands cannot hide."""
    box_indices, axis_indices = np.nonzero((lower > -_MARGIN) | (upper < 1 + _MARGIN))
    x = axis_indices + 0.055 * (box_indices - (len(lower) - 1) / 2)
    bar_limits = np.clip((lower[box_indices, axis_indices], upper[box_indices, axis_indices]), 0, 1)
    ax.vlines(
        x, bar_limits[0], bar_limits[1], list(colors[box_indices]), linewidths=3, capstyle="round", zorder=3
    )


def _label_axes(ax: Axes, columns: list[Column], ranges: Corners) -> None:
    positions = range(0, len(columns), -(-len(columns) // _MAX_TICK_COUNT))
    names = [truncate_text(columns[index].name, 24) for index in positions]
    rotation: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        positions, names, **PLAIN_TEXT, **(rotation if len(names) * max(map(len, names)) > 55 else {})
    )
    ax.set_yticks([0, 1], ["min", "max"])
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(-_MARGIN, 1 + _MARGIN), xlabel="feature")
    ax.set_ylabel("position in the feature's range")
    ax.vlines(positions, 0, 1, FOREGROUND_COLOR, linewidths=0.5)
    for index, column in enumerate(columns) if len(columns) <= _MAX_RANGE_LABELS else ():
        for limits, height in zip(ranges, (-_MARGIN / 2, 1 + _MARGIN / 2), strict=True):
            text = format_position(column, limits[index])[: 10 if column.kind == "date" else None]
            ax.text(index, height, text, ha="center", va="center", fontsize="x-small", **PLAIN_TEXT)
