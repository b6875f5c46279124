"""Fuzzy ARTMAP against artlib's C++, and GFMM against hyperbox-brain: `python -m tests.benchmarks.online`.

Each model is fitted on 80% of the rows and predicts the rest. The peers' min-max scaling is not timed.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from boxlattice import presets
from tests.benchmarks.speed_datasets import iter_real_datasets
from tests.benchmarks.speed_peers import GFMM_ENVIRONMENT
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times


def split_dataset(X, y, max_row_count):
    """Return the scaled training rows and queries, and their labels."""
    rows = np.random.default_rng(0).permutation(len(X))[:max_row_count]
    X, queries, y, y_test = train_test_split(np.nan_to_num(X[rows]), y[rows], test_size=0.2, shuffle=False)
    scaler = MinMaxScaler(clip=True).fit(X)
    return scaler.transform(X), scaler.transform(queries), y, y_test


def compare_with_artlib(X, queries, y, rho):
    from artlib import FuzzyARTMAP

    predictions = {}

    def run_boxlattice():
        predictions["own"] = presets.make_fuzzy_artmap(rho).fit(X, y).predict(queries)

    def run_artlib():
        model = FuzzyARTMAP(rho, alpha=1e-3, beta=1.0, backend="c++").fit(np.hstack((X, 1 - X)), y)
        predictions["peer"] = model.predict(np.hstack((queries, 1 - queries)))

    seconds, peer_seconds = measure_median_times(run_boxlattice, run_artlib, budget=0.2, rounds=(1, 9))
    agreement = (predictions["own"] == predictions["peer"]).mean()
    return f"{agreement:.1%}", format_duration(seconds), peer_seconds / seconds


def benchmark_artmap(datasets, rho, max_row_count):
    table = MarkdownTable(f"Fuzzy ARTMAP, rho={rho}", "set", "equal predictions", "our time", "speed-up")
    for name, X, y in datasets:
        if len(X) >= 1000:
            table.add(name, *compare_with_artlib(*split_dataset(X, y, max_row_count)[:3], rho))
    table.summarize()


def compare_with_gfmm(worker, path, theta, X, queries, y, y_test):
    np.savez(path, X=X, y=y + 1, queries=queries, theta=theta)
    print(path, file=worker.stdin)
    peer_seconds = float(worker.stdout.readline())

    def run_boxlattice():
        return presets.make_gfmm(theta).fit(X, y).predict(queries)

    (seconds,) = measure_median_times(run_boxlattice, budget=0)
    accuracies = (np.load(f"{path}.npy") - 1 == y_test).mean(), (run_boxlattice() == y_test).mean()
    return accuracies, seconds, peer_seconds


def benchmark_gfmm(datasets, theta, max_row_count):
    table = MarkdownTable(f"GFMM, theta={theta}", "set", "its accuracy", "ours", "our time", "speed-up")
    script, differences = Path(__file__).with_name("gfmm_worker.py"), []
    command = ["uv", "run", "-q", "--isolated", "--no-project", *GFMM_ENVIRONMENT.split(), "python", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as worker, tempfile.TemporaryDirectory() as directory:
        for name, X, y in datasets:
            split = split_dataset(X, y, max_row_count)
            accuracies, seconds, peer_seconds = compare_with_gfmm(
                worker, Path(directory, "set.npz"), theta, *split
            )
            table.add(
                name, *map("{:.1%}".format, accuracies), format_duration(seconds), peer_seconds / seconds
            )
            differences.append(accuracies[1] - accuracies[0])
    table.summarize()
    print(f"\nMean accuracy difference: {100 * np.mean(differences):+.2f} points")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=("artmap", "gfmm"), default=("artmap", "gfmm"))
    parser.add_argument("--rho", type=float, default=0.75)
    parser.add_argument("--theta", type=float, default=0.1)
    parser.add_argument("--artmap-rows", type=int, default=6000)
    parser.add_argument("--gfmm-rows", type=int, default=800)
    arguments, datasets = parser.parse_args(), list(iter_real_datasets())
    if not datasets:
        parser.error("set BOXLATTICE_DATA to a directory of CSV files")
    if "artmap" in arguments.models:
        benchmark_artmap(datasets, arguments.rho, arguments.artmap_rows)
    if "gfmm" in arguments.models:
        benchmark_gfmm(datasets, arguments.theta, arguments.gfmm_rows)


if __name__ == "__main__":
    main()
