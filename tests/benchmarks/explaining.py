"""Rules, explanations and saved files: `uv run python -m tests.benchmarks.explaining`. It prints Markdown."""

import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from boxlattice import HyperboxClassifier, HyperboxForest, load, save
from tests.data_generators import generate_noisy_data

QUERY_COUNT = 30
DATASETS = {
    "iris": load_iris(return_X_y=True),
    "breast cancer": load_breast_cancer(return_X_y=True),
    "digits": load_digits(return_X_y=True),
    "overlapping Gaussians": generate_noisy_data(20_000, 20, 5),
}


def time_call(function, *arguments):
    """Return the result of the call and its CPU time in milliseconds."""
    start = time.process_time()
    return function(*arguments), 1e3 * (time.process_time() - start)


def split_off_queries(X, y):
    order = np.random.default_rng(0).permutation(len(y))
    return X[order[QUERY_COUNT:]], y[order[QUERY_COUNT:]], X[order[:QUERY_COUNT]]


def benchmark_explanations(X, y, queries):
    model = HyperboxClassifier().fit(X, y)
    print_milliseconds = time_call(lambda: str(model.rules()))[1]
    explanations, times = zip(*(time_call(model.explain, x) for x in queries), strict=True)
    tightness = np.median(
        [explanation.radius / explanation.counterfactual_distance for explanation in explanations]
    )
    return f"{len(model.granules_):,} | {print_milliseconds:,.0f} | {np.median(times):,.0f} | {tightness:.2f}"


def benchmark_serialization(X, y, _):
    values = []
    with tempfile.TemporaryDirectory() as directory:
        for model in (HyperboxClassifier(), HyperboxForest(random_state=0)):
            path = Path(directory, "model.json")
            times = time_call(save, model.fit(X, y), path)[1], time_call(load, path)[1]
            values.append(f"{path.stat().st_size / 1e3:,.0f} kB, {times[0]:.1f} ms, {times[1]:.1f} ms")
    return " | ".join(values)


def print_table(headings, benchmark):
    benchmark(*split_off_queries(*DATASETS["iris"]))  # Loads the kernels.
    print(f"| data | {' | '.join(headings)} |\n|{' --- |' * (len(headings) + 1)}")
    for name, (X, y) in DATASETS.items():
        print(f"| {name}, {len(X):,} × {X.shape[1]} | {benchmark(*split_off_queries(X, y))} |")
    print()


if __name__ == "__main__":
    print_table(
        ["rules", "print all (ms)", "`explain` (ms)", "radius / counterfactual"], benchmark_explanations
    )
    print_table(["default: size, `save`, `load`", "forest: size, `save`, `load`"], benchmark_serialization)
