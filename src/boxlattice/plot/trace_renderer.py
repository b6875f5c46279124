"""Record the trace events of a strategy, and draw one of them with a caption."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import attrs
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from boxlattice.algebra import Corners, Hyperbox
from boxlattice.plot.plot_data import Feature, Layer, make_layer, read_plot_data
from boxlattice.plot.projection import Projection
from boxlattice.plot.styles import (
    FOREGROUND_COLOR,
    PLAIN_TEXT,
    SECONDARY_COLOR,
    make_class_entries,
    truncate_text,
)
from boxlattice.strategies import BoxUpdate, Chain, Emit, Granules, Meet, Split, Step, StrategyLike, Verdict

MAX_SAMPLE_COUNT, MAX_STEP_COUNT = 10_000, 100_000
_LEGEND_ENTRIES: dict[type, list[tuple[Any, str]]] = {
    Verdict: [
        (Line2D([], [], color=FOREGROUND_COLOR, marker="s", mfc="none", ls=""), "candidate"),
        (Line2D([], [], color=FOREGROUND_COLOR, ls="--"), "offered join"),
        (Line2D([], [], color=FOREGROUND_COLOR, marker="o", mfc="none", ms=9, ls=""), "witness"),
    ],
    Meet: [
        (Line2D([], [], color=SECONDARY_COLOR, ls="--"), "others' hull"),
        (Patch(fc="none", ec=FOREGROUND_COLOR, hatch="///"), "meet"),
    ],
    Split: [(Line2D([], [], color=FOREGROUND_COLOR, lw=2), "split")],
}


class TraceFrame(NamedTuple):
    """A trace event, its strategy's input, and the events that made boxes up to it: `changes[:change_count]`."""

    step: Step
    input_granules: Granules
    changes: list[Emit | BoxUpdate]
    change_count: int

    def collect_boxes(self) -> list[tuple[Hyperbox, Any]]:
        """Return the emitted boxes or, until the first is emitted, the current boxes of an online learner."""
        changes = self.changes[: self.change_count]
        current = {step.index: step for step in changes if isinstance(step, BoxUpdate)}
        emits = [step for step in changes if isinstance(step, Emit)]
        return [(step.box, step.label) for step in emits or current.values()]


def _iter_frames(strategy: StrategyLike, samples: Granules) -> Iterator[TraceFrame]:
    input_granules = samples
    for stage in map(Chain, Chain(strategy).strategies):
        changes: list[Emit | BoxUpdate] = []
        is_online = False
        for step in stage.trace(input_granules, samples):
            changes += [step] if isinstance(step, Emit | BoxUpdate) else []
            is_online |= isinstance(step, BoxUpdate)
            # An online learner emits boxes that are already drawn, so one frame shows them all.
            if not (is_online and isinstance(step, Emit)):
                yield TraceFrame(step, input_granules, changes, len(changes))
        if is_online:
            yield TraceFrame(changes[-1], input_granules, changes, len(changes))
        input_granules = stage(input_granules, samples)


@attrs.frozen
class Trace:
    """The recorded steps of a strategy on `samples`, and the projection to draw them in."""

    projection: Projection
    view: Corners
    samples: Granules
    frames: list[TraceFrame]

    @staticmethod
    def of(strategy: StrategyLike, samples: Granules, features: Iterable[Feature] | None) -> Trace:
        if not isinstance(samples, Granules):
            raise TypeError(
                f"samples must be Granules, got {type(samples).__name__}; use Granules.atoms(X, y)"
            )
        if len(samples) > MAX_SAMPLE_COUNT:
            raise ValueError(f"samples must have at most {MAX_SAMPLE_COUNT:,} rows, got {len(samples):,}")
        projection = Projection.of(read_plot_data(samples), features)
        frames = list(islice(_iter_frames(strategy, samples), MAX_STEP_COUNT + 1))
        if not 0 < len(frames) <= MAX_STEP_COUNT:
            count = f"more than {MAX_STEP_COUNT:,} steps; pass fewer samples" if frames else "no steps"
            raise ValueError(f"{strategy!r} takes {count}")
        return Trace(projection, projection.compute_view(), samples, frames)

    def select_frame_indices(self, max_count: int) -> list[int]:
        """Return up to `max_count` evenly spaced indices, ending with that of the last frame."""
        if max_count < 1:
            raise ValueError(f"frames must be >= 1, got {max_count}")
        last = len(self.frames) - 1
        return sorted(set(np.linspace(last, 0, min(max_count, last + 1)).round().astype(int).tolist()))

    def make_legend_entries(self) -> list[tuple[Any, str]]:
        step_types, classes = {type(frame.step) for frame in self.frames}, self.projection.data.classes
        entries = [
            entry
            for step_type in _LEGEND_ENTRIES
            if step_type in step_types
            for entry in _LEGEND_ENTRIES[step_type]
        ]
        return [*make_class_entries(classes, with_markers=True), *entries]

    def draw_frame(self, ax: Axes, frame_index: int) -> None:
        """Replace the contents of `ax` with the frame at `frame_index`."""
        # Not `ax.clear()`, which would take most of a frame's time to rebuild the ticks.
        for artist in (*ax.collections, *ax.lines):
            artist.remove()
        frame = self.frames[frame_index]
        step, input_granules, boxes = frame.step, frame.input_granules, frame.collect_boxes()
        is_last = frame_index == len(self.frames) - 1
        if input_granules is not self.samples and not is_last:
            self.projection.draw_boxes(
                ax, make_layer(input_granules), self.view, 0.0, line_width=0.6, linestyle=":"
            )
        self.projection.draw_boxes(ax, self._make_layer(boxes), self.view)
        self.projection.draw_samples(ax, self.projection.data.boxes, self.view)
        if not is_last:
            self._highlight_step(ax, step)
        caption = f"done: {len(boxes)} box{'es' * (len(boxes) != 1)}" if is_last else _format_caption(step)
        ax.set_title(
            f"{frame_index + 1}/{len(self.frames)}  {caption}", fontsize="small", loc="left", **PLAIN_TEXT
        )

    def _make_layer(self, labeled_boxes: list[tuple[Hyperbox, Any]]) -> Layer:
        nonempty = [(box, self.projection.data.classes.index(label)) for box, label in labeled_boxes if box]
        corners = np.reshape(
            [(box.lower, box.upper) for box, _ in nonempty], (-1, 2, self.samples.boxes.ndim)
        )
        codes = np.array([code for _, code in nonempty], np.intp)
        return Layer(corners[:, 0], corners[:, 1], codes, np.ones(len(codes)))

    def _highlight_step(self, ax: Axes, step: Step) -> None:
        label = step.offer.label if isinstance(step, Verdict) else step.label

        def draw_outline(box: Hyperbox, fill: float = 0.0, **style: Any) -> None:
            self.projection.draw_boxes(ax, self._make_layer([(box, label)]), self.view, fill, **style)

        match step:
            case Verdict(offer, _, witness):
                draw_outline(offer.box, 0.4, line_width=2.2)
                draw_outline(offer.joined, color=FOREGROUND_COLOR, linestyle="--")
                draw_outline(offer.candidate, color=FOREGROUND_COLOR)
                if witness is not None:
                    self._circle_witness(ax, witness.box & offer.joined, witness.label)
            case Meet(_, own, others, meet):
                draw_outline(own, line_width=2.2)
                draw_outline(others, color=SECONDARY_COLOR, linestyle="--")
                draw_outline(meet, color=FOREGROUND_COLOR, line_width=0.6, hatch="///")
            case Split(_, hull, pivot):
                draw_outline(hull, color=SECONDARY_COLOR)
                for axis in (index for index in self.projection.column_indices if np.isfinite(pivot[index])):
                    split_bounds = np.where(
                        np.arange(hull.ndim) == axis, pivot[axis], (hull.lower, hull.upper)
                    )
                    draw_outline(Hyperbox(*split_bounds), color=FOREGROUND_COLOR)
            case Emit(box=box) | BoxUpdate(box=box):
                draw_outline(box, 0.3, line_width=2.2)

    def _circle_witness(self, ax: Axes, box: Hyperbox, label: Any) -> None:
        x, y = self.projection.project(self._make_layer([(box, label)])).lower.T
        ax.scatter(x, y, s=170, fc="none", ec=FOREGROUND_COLOR, lw=1.5, zorder=4)


def _format_caption(step: Step) -> str:
    match step:
        case Verdict(offer, admitted):
            return f"class {truncate_text(offer.label, 12)}: join {'accepted' if admitted else 'rejected'}"
        case Meet(label, meet=meet):
            return f"class {truncate_text(label, 12)}: hulls {'meet' if meet else 'disjoint'}"
        case Split(label):
            return f"class {truncate_text(label, 12)}: split"
        case BoxUpdate(label=label, cause=cause):
            return f"class {truncate_text(label, 12)}: box {cause}"
        case Emit(label):
            return f"class {truncate_text(label, 12)}: box emitted"
