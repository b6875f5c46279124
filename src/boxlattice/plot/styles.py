"""Class colors and markers, legends, and plain-text rendering of names and labels."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from boxlattice._display.text import escape_control_characters
from boxlattice.algebra import PALETTE, get_class_color

#: Text properties that disable mathtext and TeX.
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
FOREGROUND_COLOR, SECONDARY_COLOR = "#222222", "#717581"
_MARKERS = "o^vDP<X>*h"
_MAX_TEXT_LENGTH, _MAX_LEGEND_ENTRIES, _ENTRIES_PER_COLUMN = 40, 45, 15


def get_class_marker(code: int) -> str:
    """Return a class's marker. It shifts whenever the palette repeats, giving 100 distinct pairs."""
    return _MARKERS[(code + code // len(PALETTE)) % len(_MARKERS)]


def get_sample_color(code: int) -> tuple[float, float, float]:
    """Return a darker class color, so that samples contrast with their boxes."""
    red, green, blue = to_rgb(get_class_color(code))
    return 0.8 * red, 0.8 * green, 0.8 * blue


def truncate_text(value: object, max_length: int = _MAX_TEXT_LENGTH) -> str:
    """Escape control characters, and elide the middle of text longer than `max_length`."""
    text = escape_control_characters(value)
    return text if len(text) <= max_length else f"{text[: max_length // 2]}…{text[1 - max_length // 2 :]}"


def get_or_create_axes(ax: Axes | None, size: tuple[float, float] = (6.0, 4.2)) -> Axes:
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def make_class_entries(classes: Sequence[Any], with_markers: bool) -> list[tuple[Any, str]]:
    """Create a legend handle and label for each of `classes`."""
    return [(_make_legend_handle(code, with_markers), str(label)) for code, label in enumerate(classes)]


def _make_legend_handle(code: int, with_markers: bool) -> Any:
    color = get_class_color(code)
    patch = Patch(facecolor=to_rgba(color, 0.3), edgecolor=color)
    return (
        (patch, Line2D([], [], color=get_sample_color(code), marker=get_class_marker(code), ms=4, ls=""))
        if with_markers
        else patch
    )


def add_legend(parent: Axes | Figure, entries: Sequence[tuple[Any, str]]) -> None:
    """Add a legend to the right of `parent`, outside the data area."""
    if len(entries) > _MAX_LEGEND_ENTRIES:
        entry_count = _MAX_LEGEND_ENTRIES - 1
        entries = [*entries[:entry_count], (Patch(visible=False), f"and {len(entries) - entry_count} more")]
    if not entries:
        return
    outside_axes: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.0, 1.0)}
    legend = parent.legend(
        [handle for handle, _ in entries],
        # Labels are set afterwards, since matplotlib skips a label that starts with an underscore.
        [" "] * len(entries),
        ncols=-(-len(entries) // _ENTRIES_PER_COLUMN),
        frameon=False,
        fontsize="small",
        **(outside_axes if isinstance(parent, Axes) else {"loc": "outside right upper"}),
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=truncate_text(name), **PLAIN_TEXT)
