"""Project boxes and samples onto two columns, draw them, and label the axes in the columns' units."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from textwrap import wrap
from typing import Any

import attrs
import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import FuncFormatter, MaxNLocator

from boxlattice.algebra import PALETTE, Bools, Corners, Floats, compute_view_limits
from boxlattice.explain import find_nearest_categories
from boxlattice.plot.plot_data import Feature, Layer, PlotData
from boxlattice.plot.styles import PLAIN_TEXT, get_class_marker, get_sample_color, truncate_text
from boxlattice.tabular import Column, decode_quantity, format_value, get_value_axes, is_time

_MAX_SAMPLE_COUNT, _MAX_TICK_COUNT = 10_000, 20
# Extent of boxes and of sample jitter on each side of a category's coordinate; categories are 1 apart.
_CATEGORY_HALF_WIDTH, _MAX_JITTER = 0.4, 0.3


@attrs.frozen
class Projection:
    """A projection onto the columns at `column_indices`. With one column, the y axis is the class."""

    data: PlotData
    column_indices: list[int]

    @staticmethod
    def of(data: PlotData, features: Iterable[Feature] | None) -> Projection:
        column_indices = (
            list(range(len(data.columns)))[:2] if features is None else data.get_column_indices(features)
        )
        if len(column_indices) > 2:
            raise ValueError(
                f"features must be at most 2 columns, got {len(column_indices)}; use plot.parallel"
            )
        return Projection(data, column_indices)

    @property
    def columns(self) -> list[Column]:
        """The columns of the x and y axes."""
        selected = [self.data.columns[index] for index in self.column_indices]
        return [*selected, Column("class", "ordered", tuple(self.data.classes))][:2]

    @property
    def is_categorical(self) -> Bools:
        return np.array([bool(column.categories) for column in self.columns])

    def project(self, layer: Layer) -> Layer:
        """Project `layer` onto the two axes. A box gives one rectangle per unordered category."""
        layer = self.data.select_present(layer, self.column_indices)
        rows, intervals = np.arange(len(layer.codes)), np.empty((len(layer.codes), 0, 2))
        for index in self.column_indices:
            axes = get_value_axes(self.data.columns)[index]
            lower, upper = layer.lower[rows, axes], layer.upper[rows, axes]
            if self.data.columns[index].kind == "unordered":
                is_nearest = find_nearest_categories(self.data.columns[index], lower, upper)
                is_missing = np.isnan(lower).any(1, keepdims=True)
                box_indices, categories = np.nonzero(is_nearest & ~is_missing)
                rows, intervals = rows[box_indices], intervals[box_indices]
                lower = upper = categories[:, None].astype(float)
            intervals = np.concatenate((intervals, np.stack((lower, upper), -1)), 1)
        if len(self.column_indices) == 1:
            intervals = np.concatenate((intervals, np.tile(layer.codes[rows, None, None], 2)), 1)
        return Layer(intervals[..., 0], intervals[..., 1], layer.codes[rows], layer.support[rows])

    def compute_view(self) -> Corners:
        """Compute the lower and upper axis limits that cover all the data and every category."""
        projected = self.project(self.data.extent)
        low, high = compute_view_limits(projected.lower, projected.upper)
        counts = np.array([len(column.categories) for column in self.columns])
        return np.where(self.is_categorical, -0.5, low), np.where(self.is_categorical, counts - 0.5, high)

    def label_axes(self, ax: Axes, view: Corners) -> None:
        ax.set(xlim=(view[0][0], view[1][0]), ylim=(view[0][1], view[1][1]))
        for axis, column in zip((ax.xaxis, ax.yaxis), self.columns, strict=True):
            _label_axis(axis, column)

    def draw_boxes(self, ax: Axes, layer: Layer, view: Corners, fill: float = 0.22, **style: Any) -> None:
        """Draw rectangles; a degenerate box is a thick line or, if thin on both axes, a hollow square."""
        projected, span = self.project(layer), view[1] - view[0]
        # Clip infinite bounds to finite ones far outside the view.
        lower = np.maximum(projected.lower - _CATEGORY_HALF_WIDTH * self.is_categorical, view[0] - 100 * span)
        upper = np.minimum(projected.upper + _CATEGORY_HALF_WIDTH * self.is_categorical, view[1] + 100 * span)
        thin_axis_counts = (upper - lower < span / 200).sum(1)
        colors = to_rgba_array(style.pop("color", PALETTE))
        edge_colors = colors[projected.codes % len(colors)]
        line_width = style.pop("line_width", 1.3 if len(lower) < 200 else 0.7)
        corners = np.stack(
            (lower, np.c_[upper[:, 0], lower[:, 1]], upper, np.c_[lower[:, 0], upper[:, 1]]), 1
        )
        # Draw the largest first, so that they do not hide smaller boxes.
        order = np.argsort(-((upper - lower) / span).prod(1), kind="stable")
        order = order[thin_axis_counts[order] < 2]
        rectangles = PolyCollection(
            list(corners[order]),
            facecolors=edge_colors[order] * (1, 1, 1, fill),
            edgecolors=edge_colors[order],
            linewidths=line_width * (1 + 0.7 * thin_axis_counts[order]),
            **style,
        )
        ax.add_collection(rectangles, autolim=False)
        if (is_atomic := thin_axis_counts == 2).any():
            _draw_hollow_squares(ax, lower[is_atomic], edge_colors[is_atomic], line_width)

    def draw_samples(self, ax: Axes, layer: Layer, view: Corners) -> None:
        """Draw points as markers, jittered within a category, and intervals as dotted outlines."""
        if not np.array_equal(layer.lower, layer.upper, equal_nan=True):
            self.draw_boxes(ax, layer.subsample(_MAX_SAMPLE_COUNT), view, 0.0, line_width=0.7, linestyle=":")
            return
        projected = self.project(layer.subsample(_MAX_SAMPLE_COUNT))
        jitter = np.random.default_rng(0).uniform(-_MAX_JITTER, _MAX_JITTER, projected.lower.shape)
        points = projected.lower + jitter * self.is_categorical * (1, len(self.column_indices) - 1)
        size = float(np.clip(170 / np.sqrt(len(points) + 1), 2, 32))
        # Draw the rarest class last, on top.
        for code in sorted(np.unique(projected.codes), key=lambda code: -np.sum(projected.codes == code)):
            x, y = points[projected.codes == code].T
            ax.scatter(
                x, y, size, color=get_sample_color(code), marker=get_class_marker(code), lw=0, zorder=2
            )


def _draw_hollow_squares(ax: Axes, points: Floats, colors: Floats, line_width: float) -> None:
    x, y = points.T
    ax.scatter(x, y, 38 * line_width, marker="s", fc="none", ec=colors, lw=min(line_width, 1.3), zorder=3)


def decode_positions(column: Column, positions: Floats) -> Any:
    """Convert `positions` on a plot axis to values of `column`."""
    if column.categories:
        codes = np.clip(np.rint(positions).astype(int), 0, len(column.categories) - 1)
        return pd.Index(column.categories)[codes]
    if column.kind == "date":
        return pd.to_datetime(positions, unit="s", utc=bool(column.has_time_zone))
    return pd.to_timedelta(positions, unit="s") if column.kind == "duration" else positions


def format_position(column: Column, position: float) -> str:
    if is_time(column):
        return format_value(decode_quantity(column, round(position, 3)))
    return (
        truncate_text(decode_positions(column, np.array([position]))[0], 16)
        if column.categories
        else f"{position:.4g}"
    )


def _compute_time_ticks(column: Column, low: float, high: float) -> Floats:
    """Compute ticks at round dates or durations from `low` to `high` seconds."""
    if column.kind == "date" and high - low > 10:
        calendar: Any = dates  # matplotlib.dates has no types
        first, last = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=end) for end in (low, high))
        days = calendar.AutoDateLocator(UTC, minticks=2, maxticks=5).tick_values(first, last)
        ticks = np.array([date.timestamp() for date in calendar.num2date(days)])
    else:
        unit = next((unit for unit in (86400, 3600, 60) if high - low > 3 * unit), 1)
        ticks = np.asarray(MaxNLocator(4).tick_values(low / unit, high / unit)) * unit
    return ticks[(low <= ticks) & (ticks <= high)]


def _label_axis(axis: Axis, column: Column) -> None:
    axis.set_label_text(truncate_text(column.name, 60), **PLAIN_TEXT)
    if column.categories:
        positions = range(0, len(column.categories), -(-len(column.categories) // _MAX_TICK_COUNT))
        names = [format_position(column, position) for position in positions]
        is_crowded = axis is axis.axes.xaxis and len(names) * max(map(len, names)) > 50
        axis.set_ticks(positions, names, rotation=90 * is_crowded, **PLAIN_TEXT)
    elif is_time(column):
        axis.set_ticks(_compute_time_ticks(column, *axis.get_view_interval()))
        axis.set_major_formatter(
            FuncFormatter(lambda position, _: "\n".join(wrap(format_position(column, position), 11)))
        )
