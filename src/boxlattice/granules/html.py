"""Notebook display of labelled boxes: the class counts, an SVG drawing in two dimensions, and the first rows."""

import numpy as np

from boxlattice._display.html import Markup, render_container, render_element, render_table, render_text
from boxlattice._display.text import escape_control_characters
from boxlattice.algebra import (
    Floats,
    HyperboxArray,
    Indices,
    format_intervals,
    get_class_color,
    render_boxes_svg,
)
from boxlattice.granules.validation import Labels

# A notebook file stores its outputs, so the size of each part is limited.
_MAX_DRAWN_BOXES, _MAX_ROWS, _MAX_AXES, _MAX_CLASSES = 1000, 10, 6, 20


def render_granules_html(boxes: HyperboxArray, support: Floats, classes: Labels, codes: Indices) -> Markup:
    """Render the fields of a `Granules` as HTML, with the labels escaped."""
    parts = [_render_first_rows(boxes, support, classes, codes)] if len(boxes) else []
    if len(boxes) and boxes.ndim == 2:
        parts.insert(0, _render_drawing(boxes, support, classes, codes))
    style = "display: flex; flex-wrap: wrap; gap: 1em; white-space: nowrap"
    body = render_element("div", *(render_element("div", part) for part in parts), style=style)
    return render_container(_render_summary(boxes.ndim, classes, codes), body)


def _render_label(classes: Labels, code: int) -> Markup:
    swatch = render_element("span", "■", style=f"color: {get_class_color(code)}")
    return render_text(swatch, Markup("&nbsp;"), classes[code])


def _render_summary(ndim: int, classes: Labels, codes: Indices) -> Markup:
    counts, size = np.bincount(codes), len(codes)
    present_codes = np.flatnonzero(counts)
    entries: list[str] = [
        render_text(_render_label(classes, code), f" ({counts[code]:,})")
        for code in present_codes[:_MAX_CLASSES]
    ]
    if len(present_codes) > _MAX_CLASSES:
        entries.append(f"and {len(present_codes) - _MAX_CLASSES:,} more classes")
    heading = f"{size:,} granule{'s' * (size != 1)} in {ndim} dimension{'s' * (ndim != 1)}"
    return render_element("p", render_element("b", heading), " ", render_text(*entries, separator=", "))


def _render_drawing(boxes: HyperboxArray, support: Floats, classes: Labels, codes: Indices) -> Markup:
    # Ties are shuffled, or samples sorted by label would show one class only.
    shuffled = np.random.default_rng(0).permutation(len(boxes))
    rows = shuffled[np.argsort(-support[shuffled], kind="stable")[:_MAX_DRAWN_BOXES]]
    titles = [f"{escape_control_characters(classes[codes[row]])}: support {support[row]:g}" for row in rows]
    colors = list(map(get_class_color, codes[rows]))
    svg = Markup(render_boxes_svg(boxes.lower[rows], boxes.upper[rows], colors, titles, (300, 260)))
    if len(boxes) <= _MAX_DRAWN_BOXES:
        return svg
    return render_text(svg, render_element("p", f"The {_MAX_DRAWN_BOXES:,} of largest support are drawn."))


def _render_first_rows(boxes: HyperboxArray, support: Floats, classes: Labels, codes: Indices) -> Markup:
    headings = ["", "label", "support", *_truncate_axes([f"x{axis}" for axis in range(boxes.ndim)])]
    rows = [
        [row, _render_label(classes, codes[row]), f"{support[row]:g}", *_truncate_axes(format_intervals(box))]
        for row, box in enumerate(boxes[:_MAX_ROWS])
    ]
    table = render_table(dict.fromkeys(headings, "right"), rows)
    if len(boxes) <= _MAX_ROWS:
        return table
    note = f"and {len(boxes) - _MAX_ROWS:,} more; see "
    return render_text(table, render_element("p", note, render_element("code", "to_frame()")))


def _truncate_axes(texts: list[str]) -> list[str]:
    return texts if len(texts) <= _MAX_AXES else [*texts[: _MAX_AXES - 2], "…", texts[-1]]
