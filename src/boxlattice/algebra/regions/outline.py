"""The boundary of a two-dimensional region, split into its open and closed parts, and its SVG rendering."""

from typing import NamedTuple

import numpy as np

from boxlattice.algebra import svg
from boxlattice.algebra.formulas import Bools, Corners, Floats
from boxlattice.algebra.regions.diagram import Cuts, Diagram, make_cuts
from boxlattice.algebra.regions.queries import list_boxes

_IMAGE_SIZE = 240, 180


class Outline(NamedTuple):
    """Rectangles and segments, of shape (n, 2, 2), and the points whose membership the segments do not show."""

    rectangles: Floats
    closed_segments: Floats
    open_segments: Floats
    included_points: Floats
    excluded_points: Floats


def _index_cells(lower: Cuts, upper: Cuts) -> tuple[Floats, list[slice]]:
    """Split an axis at its bounds: even cells are open intervals, odd cells are the finite bounds."""
    ticks = np.unique(np.concatenate((lower.real, upper.real, (-np.inf, np.inf))))
    cuts = make_cuts(ticks.repeat(2), np.tile((False, True), len(ticks)))[1:-1]
    return ticks, list(map(slice, cuts.searchsorted(lower), cuts.searchsorted(upper)))


def _find_vertical_segments(is_edge: Bools, x: Floats, y: Floats) -> Floats:
    """Merge the runs of `is_edge`, which has a row per finite `x` and a column per interval of `y`."""
    rows, columns = np.nonzero(np.diff(is_edge, prepend=False, append=False))
    return np.column_stack((x[rows + 1], y[columns])).reshape(-1, 2, 2)


def _classify_vertical_edges(cells: Bools) -> tuple[Bools, Bools]:
    """Return which vertical edges of the grid are closed faces, and which are open faces."""
    left, edges, right = cells[:-1:2, ::2], cells[1::2, ::2], cells[2::2, ::2]
    return edges & ~(left & right), ~edges & (left | right)


def _classify_vertices(
    cells: Bools, vertical: tuple[Bools, Bools], horizontal: tuple[Bools, Bools]
) -> tuple[Bools, Bools]:
    """Return which vertices need a mark as included, and which as excluded."""
    (closed_x, open_x), (closed_y, open_y), vertices = vertical, horizontal, cells[1::2, 1::2]
    neighbors = np.array([cells[:-1:2, 1::2], cells[2::2, 1::2], cells[1::2, :-1:2], cells[1::2, 2::2]])
    ends_closed_face = closed_x[:, :-1] | closed_x[:, 1:] | (closed_y[:, :-1] | closed_y[:, 1:]).T
    is_within_open_face = open_x[:, :-1] & open_x[:, 1:] | (open_y[:, :-1] & open_y[:, 1:]).T
    return vertices & ~neighbors.all(0) & ~ends_closed_face, ~vertices & neighbors.any(
        0
    ) & ~is_within_open_face


def compute_outline(diagram: Diagram) -> Outline:
    lower, upper = list_boxes(diagram)
    (x, x_slices), (y, y_slices) = map(_index_cells, lower.T, upper.T)
    cells = np.zeros((2 * len(x) - 3, 2 * len(y) - 3), bool)
    for box in zip(x_slices, y_slices, strict=True):
        cells[box] = True
    vertical, horizontal = _classify_vertical_edges(cells), _classify_vertical_edges(cells.T)
    closed_segments, open_segments = (
        np.concatenate((_find_vertical_segments(a, x, y), _find_vertical_segments(b, y, x)[..., ::-1]))
        for a, b in zip(vertical, horizontal, strict=True)
    )
    included, excluded = (
        np.column_stack((x[1:][rows], y[1:][columns]))
        for rows, columns in map(np.nonzero, _classify_vertices(cells, vertical, horizontal))
    )
    return Outline(np.stack((lower.real, upper.real), 1), closed_segments, open_segments, included, excluded)


def render_region_svg(diagram: Diagram) -> str:
    """Render closed faces as solid lines, open faces as dashed lines and excluded points as hollow circles."""
    outline, color = compute_outline(diagram), svg.PALETTE[0]
    lower, upper = outline.rectangles[:, 0], outline.rectangles[:, 1]
    view = svg.compute_view_limits(lower, upper, 0.1)
    shapes = [
        _render_path(outline.rectangles, view, "M{0} {1}H{2}V{3}H{0}Z", f'fill="{color}" stroke="none"'),
        _render_path(outline.closed_segments, view, "M{} {}L{} {}", 'stroke-linecap="square"'),
        _render_path(outline.open_segments, view, "M{} {}L{} {}", 'stroke-dasharray="4 3"'),
    ]
    for points, fill in ((outline.included_points, color), (outline.excluded_points, "white")):
        shapes += [
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{fill}" fill-opacity="1"/>'
            for x, y in svg.to_pixels(points, view, _IMAGE_SIZE)
        ]
    return svg.render_axes(f'<g stroke="{color}">{"".join(shapes)}</g>', lower, upper, view, _IMAGE_SIZE)


def _render_path(corners: Floats, view: Corners, template: str, style: str) -> str:
    pixels = svg.to_pixels(corners.reshape(-1, 2), view, _IMAGE_SIZE).round(1).reshape(-1, 4)
    return f'<path d="{"".join(template.format(*row) for row in pixels.tolist())}" {style}/>'
