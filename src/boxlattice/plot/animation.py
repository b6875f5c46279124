"""Plot the trace of a strategy as an animation or as a grid of frames."""

import re
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxlattice.granules import Granules
from boxlattice.plot.plot_data import Feature
from boxlattice.plot.styles import add_legend, get_or_create_axes
from boxlattice.plot.trace_renderer import Trace
from boxlattice.strategies import StrategyLike

_BUTTON_LABELS = {
    "minus": "−",
    "fast-backward": "first",
    "step-backward": "back",
    "play fa-flip-horizontal": "◁",
    "pause": "pause",
    "play": "▷",
    "step-forward": "next",
    "fast-forward": "last",
    "plus": "+",
}


class TraceAnimation(FuncAnimation):
    """An animation that notebooks display as a self-contained HTML player."""

    def __init__(self, trace: Trace, frame_indices: list[int], ax: Axes, **timing: Any) -> None:
        self.figure: Figure = ax.figure.figure
        super().__init__(
            self.figure, lambda frame_index: trace.draw_frame(ax, frame_index), frame_indices, **timing
        )

    def __repr__(self) -> str:
        return f"<animation of {len(list(self.new_frame_seq()))} steps>"

    def _repr_html_(self) -> str:
        # A notebook would also display an open figure as a static image.
        plt.close(self.figure)
        with plt.rc_context({"savefig.dpi": 80}):
            player = self.to_jshtml(default_mode="once")
        # matplotlib's player fetches the font of its buttons from the web; characters need no network.
        player = re.sub(r"<link[^>]*>", "", player).replace("width: 36px", "min-width: 36px")
        return re.sub(r'<i class="fa fa-([^"]*)"></i>', lambda icon: _BUTTON_LABELS.get(icon[1], "?"), player)


def steps(
    strategy: StrategyLike,
    samples: Granules,
    *,
    features: Iterable[Feature] | None = None,
    frames: int = 40,
    interval: float = 700,
    ax: Axes | None = None,
) -> FuncAnimation:
    """Animate the steps of a strategy: each offered join, meet, split, and updated or emitted box.

    Parameters
    ----------
    strategy : Strategy or callable
        Strategy to trace, for at most 100,000 steps.
    samples : Granules
        Training samples, at most 10,000.
    features : iterable of str or int, or None, default=None
        One or two columns, by name or index. If None, the first two.
    frames : int, default=40
        Maximum number of frames. A longer trace is sampled evenly.
    interval : float, default=700
        Delay between frames, in milliseconds.
    ax : matplotlib.axes.Axes or None, default=None
        Axes to draw on. If None, a new figure is created.

    Returns
    -------
    matplotlib.animation.FuncAnimation
        An animation that plays in a notebook. Its `save` method writes a GIF.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> animation = steps(Join(), Granules.atoms([[0, 0], [1, 1], [2, 2]], ["a", "b", "a"]))
    >>> html = animation.to_jshtml()
    """
    trace = Trace.of(strategy, samples, features)
    frame_indices, owns_figure = trace.select_frame_indices(frames), ax is None
    ax = get_or_create_axes(ax, (5.6, 3.8))
    trace.draw_frame(ax, frame_indices[-1])
    trace.projection.label_axes(ax, trace.view)
    add_legend(ax, trace.make_legend_entries())
    if owns_figure:
        # Compute the layout once: per frame, it would double the time and could shift the axes.
        ax.figure.draw_without_rendering()  # type: ignore[union-attr]
        ax.figure.set_layout_engine(None)  # type: ignore[union-attr]
    return TraceAnimation(trace, frame_indices, ax, interval=interval, repeat=False)


def storyboard(
    strategy: StrategyLike,
    samples: Granules,
    *,
    features: Iterable[Feature] | None = None,
    frames: int | Iterable[int] = 8,
    columns: int = 4,
) -> Figure:
    """Draw the frames of `steps` as a grid of subplots.

    Parameters
    ----------
    strategy : Strategy or callable
        Strategy to trace, for at most 100,000 steps.
    samples : Granules
        Training samples, at most 10,000.
    features : iterable of str or int, or None, default=None
        One or two columns, by name or index. If None, the first two.
    frames : int or iterable of int, default=8
        Number of evenly spaced steps to draw, or their indices. Negative indices count from the end.
    columns : int, default=4
        Maximum number of subplots per row.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure with one subplot per frame.

    Examples
    --------
    >>> from boxlattice.strategies import Isolate
    >>> figure = storyboard(Isolate(), Granules.atoms([[0, 0], [1, 1], [2, 2]], ["a", "b", "a"]), frames=4)
    """
    trace = Trace.of(strategy, samples, features)
    step_count = len(trace.frames)
    frame_indices = list(frames) if isinstance(frames, Iterable) else trace.select_frame_indices(frames)
    if columns < 1:
        raise ValueError(f"columns must be >= 1, got {columns}")
    if not frame_indices or not all(-step_count <= index < step_count for index in frame_indices):
        raise ValueError(
            f"frames must contain indices in [{-step_count}, {step_count - 1}], got {frame_indices}"
        )
    columns = min(columns, len(frame_indices))
    row_count = -(-len(frame_indices) // columns)
    figure = plt.figure(figsize=(2.5 * columns + 1.5, 2.3 * row_count + 0.4), layout="constrained")
    for index, frame_index in enumerate(frame_indices):
        ax = figure.add_subplot(row_count, columns, index + 1)
        trace.draw_frame(ax, frame_index % step_count)
        trace.projection.label_axes(ax, trace.view)
        ax.label_outer()
    add_legend(figure, trace.make_legend_entries())
    return figure
