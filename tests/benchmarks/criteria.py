"""Time a user's criterion, order and pivot, `Pure(tolerance)` and `Agglomerate` against the built-in paths.

Usage: python -m tests.benchmarks.criteria [NAME...], where each name is a CSV file in BOXLATTICE_DATA.
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from boxlattice.strategies import Agglomerate, Granules, Isolate, Join, MeetCorner, Pure
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times

DATASET_NAMES = "iris", "banknote", "car", "wilt", "phoneme", "sensor4"


def has_small_support(offer):
    return offer.support <= 1000


def sort_by_first_axis(granules, samples):
    return np.argsort(granules.boxes.lower[:, 0])


def split_at_meet_corner(own, others):
    return MeetCorner()(own, others)


#: Each strategy, and the built-in one that its time is divided by.
COMPARISONS = {
    "criterion": (Join(admit=Pure() & has_small_support), Join()),
    "order": (Join(order=sort_by_first_axis), Join()),
    "pivot": (Isolate(pivot=split_at_meet_corner), Isolate()),
    "shared pivot": (Isolate(pivot=split_at_meet_corner, disjoint=True), Isolate(disjoint=True)),
    "Pure(0.05)": (Join(admit=Pure(0.05)), Join()),
    "Agglomerate": (Agglomerate(), Join()),
}


def run_strategy(strategy, X, y):
    """Create the samples anew, so that the time includes their index."""
    return strategy.run(Granules.atoms(X, y))


def compute_time_ratio(strategies, X, y):
    calls = [partial(run_strategy, strategy, X, y) for strategy in strategies]
    duration, built_in_duration = measure_median_times(*calls, budget=0.2)
    return duration / built_in_duration


def main(names):
    table = MarkdownTable(
        "CPU time relative to the built-in path", "data set", "rows", "Join()", *COMPARISONS
    )
    for name in names:
        frame = pd.read_csv(Path(os.environ["BOXLATTICE_DATA"]) / f"{name}.csv")
        X, y = pd.get_dummies(frame.drop(columns="class")).to_numpy(float), pd.factorize(frame["class"])[0]
        (duration,) = measure_median_times(partial(run_strategy, Join(), X, y), budget=0.1)
        ratios = [compute_time_ratio(strategies, X, y) for strategies in COMPARISONS.values()]
        table.add(name, len(X), format_duration(duration), *ratios)


if __name__ == "__main__":
    main(sys.argv[1:] or DATASET_NAMES)
