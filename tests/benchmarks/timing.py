"""Interleaved timing of several calls, and Markdown tables for the results."""

import statistics
import time


def measure_median_times(*calls, budget=1.5, rounds=(3, 31), clock=time.process_time):
    """Return the median seconds of each call. Calls are interleaved, so that load changes affect all equally."""
    initial_times = [_time_call(call, 1, clock) for call in calls]
    # The first run is a warm-up, unless it is slow. Fast calls are repeated to exceed the clock resolution.
    if max(initial_times) < 5:
        initial_times = [_time_call(call, 1, clock) for call in calls]
    repeats = [max(1, min(10_000, int(0.004 / max(initial_time, 1e-7)))) for initial_time in initial_times]
    per_round = sum(
        initial_time * repeat for initial_time, repeat in zip(initial_times, repeats, strict=True)
    )
    round_indices = range(max(rounds[0], min(rounds[1], int(budget / per_round))))
    times = [
        [_time_call(call, repeat, clock) for call, repeat in zip(calls, repeats, strict=True)]
        for _ in round_indices
    ]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def _time_call(call, repeat, clock):
    start = clock()
    for _ in range(repeat):
        call()
    return (clock() - start) / repeat


def format_duration(seconds):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale or unit == "µs":
            return f"{seconds / scale:.3g} {unit}"


class MarkdownTable:
    """A Markdown table that is printed row by row. Floats are formatted as ratios."""

    def __init__(self, title, *header):
        self.rows = []
        print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)

    def add(self, *values):
        self.rows.append(values)
        text = [
            (f"{value:.1f}×" if value < 100 else f"{value:.0f}×") if isinstance(value, float) else str(value)
            for value in values
        ]
        print(f"| {' | '.join(text)} |", flush=True)

    def summarize(self):
        columns = list(zip(*self.rows, strict=True))[1:]
        for name, summary in (("geometric mean", statistics.geometric_mean), ("least", min)):
            self.add(
                f"**{name}**",
                *(summary(values) if isinstance(values[0], float) else "" for values in columns),
            )
