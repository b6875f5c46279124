"""Plot boxes and decision regions over two features."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from boxlattice.algebra import Corners, Indices, get_class_color
from boxlattice.estimators import TableClassifier
from boxlattice.plot.plot_data import Feature, Layer, Source, read_box_plot_data, read_plot_data
from boxlattice.plot.projection import Projection, decode_positions
from boxlattice.plot.styles import add_legend, get_or_create_axes, make_class_entries
from boxlattice.tabular import (
    Column,
    append_missing_indicators,
    fill_missing_values,
    get_value_axes,
    to_rows,
    to_table,
)

_MAX_OUTLINE_COUNT, _MAX_GRID_COORDINATES = 200, 1_500_000


def granules(
    source: Source,
    X: Any = None,
    y: Any = None,
    *,
    features: Iterable[Feature] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw boxes projected onto two features, colored by class.

    A box of zero width on one axis is a thick line, and on both a hollow square.

    Parameters
    ----------
    source : classifier, Granules, Hyperbox, iterable of boxes or dict
        Boxes to draw: those of a fitted classifier, `Granules`, one or more boxes, or a dict of names to boxes.
    X : table of shape (sample_count, column_count), Granules or None, default=None
        Samples to draw.
    y : array-like of shape (sample_count,) or None, default=None
        Labels of `X`. Ignored if `X` is `Granules`.
    features : iterable of str or int, or None, default=None
        One or two columns, by name or index. If None, the first two.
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
    >>> a, b = Hyperbox([0, 0], [2, 2]), Hyperbox([1, 1], [3, 4])
    >>> ax = granules({"a": a, "b": b, "a & b": a & b})
    """
    projection = Projection.of(read_box_plot_data(source, X, y), features)
    view, ax = projection.compute_view(), get_or_create_axes(ax)
    projection.draw_boxes(ax, projection.data.boxes, view)
    return _draw_samples_and_labels(ax, projection, view, legend)


def regions(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    features: Iterable[Feature] | None = None,
    at: Any = None,
    boxes: bool | None = None,
    resolution: int | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the decision regions of a fitted classifier over two features, with its boxes' outlines.

    Parameters
    ----------
    model : classifier
        A fitted classifier of this library or, if `X` is given, any scikit-learn classifier.
    X : table of shape (sample_count, column_count), Granules or None, default=None
        Samples to draw.
    y : array-like of shape (sample_count,) or None, default=None
        Labels of `X`. Ignored if `X` is `Granules`.
    features : iterable of str or int, or None, default=None
        One or two columns, by name or index. If None, the first two.
    at : row, dict or None, default=None
        Values of the other columns, as a full row or a dict of some columns. A column without a value adds
        no distance, unless it had missing values in training: then it takes its fill value.
    boxes : bool or None, default=None
        Whether to outline the boxes. If None, only if there are at most 200. With `at`, only the boxes that
        intersect the plotted slice are outlined.
    resolution : int or None, default=None
        Number of grid points per axis, in [2, 2000]. If None, 300, or fewer for a wide table.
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
    >>> from boxlattice import HyperboxClassifier
    >>> ax = regions(HyperboxClassifier().fit([[0, 0], [1, 2], [3, 1]], ["a", "a", "b"]))
    """
    if not hasattr(model, "predict"):
        raise TypeError(f"model must be a fitted classifier, got {model!r}; use plot.granules for boxes")
    if resolution is not None and not 2 <= resolution <= 2000:
        raise ValueError(f"resolution must be in [2, 2000], got {resolution}")
    projection = Projection.of(read_plot_data(model, X, y), features)
    if not len(projection.data.extent.codes):
        raise ValueError("cannot infer the model's training range; pass samples as X")
    view, ndim = projection.compute_view(), projection.data.boxes.lower.shape[1]
    resolution = resolution or int(np.clip(np.sqrt(_MAX_GRID_COORDINATES / ndim), 40, 300))
    fixed_values = _read_fixed_values(model, projection, at)
    codes, ax = _predict_grid(model, projection, view, fixed_values, resolution), get_or_create_axes(ax)
    colors = to_rgba_array([get_class_color(code) for code in range(len(projection.data.classes))], 0.28)
    (left, bottom), (right, top) = view
    ax.imshow(
        colors[codes],
        origin="lower",
        extent=(left, right, bottom, top),
        aspect="auto",
        interpolation="nearest",
    )
    intersecting = _select_intersecting_boxes(projection, fixed_values)
    if len(intersecting.codes) <= _MAX_OUTLINE_COUNT if boxes is None else boxes:
        projection.draw_boxes(ax, intersecting, view, fill=0.0)
    return _draw_samples_and_labels(ax, projection, view, legend)


def _predict_grid(
    model: Any, projection: Projection, view: Corners, fixed_values: dict[Any, Any], resolution: int
) -> Indices:
    """Predict the class code of each pixel, as an image whose first row is the bottom one."""
    columns = projection.columns[: len(projection.column_indices)]
    counts = [len(column.categories) or resolution for column in columns]
    centers = [
        np.linspace(low, high, 2 * count + 1)[1::2] for low, high, count in zip(*view, counts, strict=False)
    ]
    grid = {
        column.name: decode_positions(column, mesh.ravel())
        for column, mesh in zip(columns, np.meshgrid(*centers), strict=True)
    }
    table = pd.DataFrame(fixed_values | grid)
    labels = model.predict(table if hasattr(model, "feature_names_in_") else _drop_column_names(table, model))
    return np.reshape(pd.Index(projection.data.classes).get_indexer(pd.Index(labels)), (-1, counts[0]))


def _drop_column_names(table: pd.DataFrame, model: Any) -> Any:
    if not isinstance(model, TableClassifier):
        return table.to_numpy()
    return table if model.encoding_.named else table.set_axis(pd.RangeIndex(table.shape[1]), axis=1)


def _read_fixed_values(model: Any, projection: Projection, at: Any) -> dict[Any, Any]:
    """Return a value for every column, by name, from `at` or by default."""
    encoding = projection.data.encoding
    if at is None:
        if len(encoding.columns) > len(projection.column_indices) and not isinstance(model, TableClassifier):
            raise ValueError(
                f"a {type(model).__name__} needs values for the other columns; pass a row as `at`"
            )
        at = {}
    if isinstance(at, dict):
        values_by_index = (
            dict(zip(projection.data.get_column_indices(at), at.values(), strict=True)) if at else {}
        )
        return {
            column.name: values_by_index.get(index, _get_default_value(column))
            for index, column in enumerate(encoding.columns)
        }
    table = pd.DataFrame(encoding.align(to_table(to_rows(at)), type(model).__name__, warn=False))
    if len(table) != 1:
        raise ValueError(f"`at` must be one row, got {len(table)}")
    return dict(zip(encoding.names, table.astype(object).iloc[0], strict=True))


def _get_default_value(column: Column) -> Any:
    """Return NaN, or the column's fill value if it has one, since NaN may then be informative."""
    return np.nan if column.fill_value is None else decode_positions(column, np.array([column.fill_value]))[0]


def _select_intersecting_boxes(projection: Projection, fixed_values: dict[Any, Any]) -> Layer:
    """Select the boxes that contain `fixed_values` in the columns that are not plotted."""
    encoding, boxes = projection.data.encoding, projection.data.boxes
    row = pd.DataFrame(
        [fixed_values | {encoding.columns[index].name: np.nan for index in projection.column_indices}]
    )
    missing_mask = encoding.find_missing(row).copy()
    missing_mask[:, projection.column_indices] = False
    point = append_missing_indicators(encoding.encode_corners(row)[0], encoding.columns, missing_mask)
    point = fill_missing_values(point, encoding.columns)
    for index in projection.column_indices:
        point[:, get_value_axes(encoding.columns)[index]] = np.nan
    return boxes.select_rows(~((point < boxes.lower) | (boxes.upper < point)).any(1))


def _draw_samples_and_labels(ax: Axes, projection: Projection, view: Corners, legend: bool) -> Axes:
    classes, samples = projection.data.classes, projection.data.samples
    projection.draw_samples(ax, samples, view)
    projection.label_axes(ax, view)
    if legend:
        add_legend(ax, make_class_entries(classes, with_markers=len(samples.codes) > 0))
    return ax
