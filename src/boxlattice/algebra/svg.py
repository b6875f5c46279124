"""SVG rendering of two-dimensional boxes, for notebook display without matplotlib."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np

from boxlattice.algebra import formulas
from boxlattice.algebra.formulas import Corners, Floats, HasCorners, compute_finite_range, ignore_overflow

#: The color cycle of matplotlib's `petroff10` style, designed for color vision deficiencies.
PALETTE = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
_LEFT, _TOP, _RIGHT, _BOTTOM = 64, 8, 28, 22
_MAX_FLOAT = np.finfo(float).max


def get_class_color(code: int) -> str:
    return PALETTE[code % len(PALETTE)]


@ignore_overflow
def compute_view_limits(lower: Floats, upper: Floats, margin: float = 0.06) -> Corners:
    """Return view limits of nonzero width that contain all finite bounds, padded by the fraction `margin`."""
    low, high = compute_finite_range(lower, upper)
    padding = np.where(high > low, high * margin - low * margin, np.maximum(np.abs(low) * margin, 1.0))
    padding = np.maximum(padding, np.abs(low) * 1e-14 + 1e-300)
    return np.maximum(low - padding, -_MAX_FLOAT), np.minimum(high + padding, _MAX_FLOAT)


def format_intervals(box: HasCorners) -> list[str]:
    """Format each axis as an interval, with six significant digits."""
    limits = zip(box.lower.tolist(), box.upper.tolist(), strict=True)
    return [f"[{low:g}, {high:g}]".replace("[-inf", "(−∞").replace("inf]", "∞)") for low, high in limits]


def render_box_svg(box: HasCorners) -> str | None:
    """Render a non-empty 2-D box. Return None for any other, so that a notebook displays its `repr`."""
    if len(box.lower) != 2 or formulas.is_empty(box):
        return None
    lower, upper = box.lower[None], box.upper[None]
    return render_boxes_svg(lower, upper, [PALETTE[0]], [repr(box)], _compute_image_size(box), margin=0.2)


@ignore_overflow
def _compute_image_size(box: HasCorners) -> tuple[int, int]:
    """Return a width and height in pixels with the box's aspect ratio, clipped to [0.4, 2.5]."""
    width, height = formulas.widths(box)
    aspect = (
        float(np.clip(width / height, 0.4, 2.5))
        if 0 < min(width, height) <= max(width, height) < np.inf
        else 1.0
    )
    return round(120 * aspect**0.5), round(120 / aspect**0.5)


def render_boxes_svg(
    lower: Floats,
    upper: Floats,
    colors: Sequence[str],
    titles: Sequence[str],
    size: tuple[int, int],
    margin: float = 0.06,
) -> str:
    """Render 2-D boxes, each with a color and a tooltip. The ticks mark the outermost finite bounds."""
    view = compute_view_limits(lower, upper, margin)
    shapes = map(_render_shape, to_pixels(lower, view, size), to_pixels(upper, view, size), colors, titles)
    return render_axes("".join(shapes), lower, upper, view, size)


def render_axes(content: str, lower: Floats, upper: Floats, view: Corners, size: tuple[int, int]) -> str:
    """Wrap the SVG elements `content` in an image with axes, and ticks at the outermost finite bounds."""
    width, height = size
    limits = np.array(compute_finite_range(lower, upper))
    bounded = [bool(np.isfinite(bounds).any()) for bounds in np.vstack((lower, upper)).T]
    ticks = _render_ticks(limits, to_pixels(limits, view, size), height, bounded)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + width + _RIGHT}" '
        f'height="{_TOP + height + _BOTTOM}" font-family="sans-serif" font-size="11">'
        f'<rect width="100%" height="100%" fill="white"/><g transform="translate({_LEFT} {_TOP})">'
        f'<svg width="{width}" height="{height}" fill-opacity="0.25" stroke-width="1.5">{content}</svg>'
        f'<path d="M0 0V{height}H{width}" fill="none" stroke="#888"/>{"".join(ticks)}</g></svg>'
    )


@ignore_overflow
def to_pixels(points: Floats, view: Corners, size: tuple[int, int]) -> Floats:
    # An infinite bound is drawn just outside the image. Halving prevents overflow.
    fractions = np.clip((points / 2 - view[0] / 2) / (view[1] / 2 - view[0] / 2), -0.1, 1.1)
    return np.column_stack((fractions[:, 0], 1 - fractions[:, 1])) * size


def _render_shape(lower: Floats, upper: Floats, color: str, title: str) -> str:
    (left, bottom), (right, top) = lower, upper
    style, tooltip = f'fill="{color}" stroke="{color}"', f"<title>{escape(title)}</title>"
    if max(right - left, bottom - top) < 2:
        return f'<circle cx="{left:.1f}" cy="{top:.1f}" r="2.5" {style} fill-opacity="1">{tooltip}</circle>'
    # A path, since a `rect` without width is not drawn.
    return f'<path d="M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z" {style}>{tooltip}</path>'


def _render_ticks(limits: Floats, pixels: Floats, height: int, bounded: Iterable[bool]) -> Iterator[str]:
    is_x_bounded, is_y_bounded = bounded
    for text, x in _format_tick_labels(limits[:, 0], pixels[:, 0]) if is_x_bounded else ():
        yield f'<text x="{x:.1f}" y="{height + 15}" text-anchor="middle">{text}</text>'
    for text, y in _format_tick_labels(limits[:, 1], pixels[:, 1]) if is_y_bounded else ():
        yield f'<text x="-5" y="{y + 4:.1f}" text-anchor="end">{text}</text>'


def _format_tick_labels(limits: Floats, pixels: Floats) -> Iterable[tuple[str, float]]:
    """Return one label for equal limits, or two with enough digits to differ, each with its pixel position."""
    low, high = limits
    digits = next((digits for digits in range(4, 17) if f"{low:.{digits}g}" != f"{high:.{digits}g}"), 6)
    return {f"{end:.{digits}g}": pixel for end, pixel in zip(limits, pixels, strict=True)}.items()
