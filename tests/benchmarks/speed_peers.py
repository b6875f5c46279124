"""Speed against the other hyperbox libraries."""

import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale

from boxlattice import presets
from tests.benchmarks.timing import MarkdownTable, format_duration, measure_median_times

VIGILANCES = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9)
# The peers' time grows with rows times boxes, so larger data sets are subsampled.
ARTLIB_MAX_ROW_COUNT, GFMM_MAX_ROW_COUNT = 6_000, 1_500
GFMM_ENVIRONMENT = "--python 3.11 --with hyperbox-brain --with numpy==1.23.5 --with scikit-learn==1.1.3"


def _subsample_and_scale(X, y, row_count):
    indices = np.sort(np.random.default_rng(0).permutation(len(X))[:row_count])
    return minmax_scale(np.nan_to_num(X[indices])).clip(0, 1), y[indices]


def benchmark_artlib(datasets):
    """Fit on 80% of the rows and predict the rest. artlib's complement coding is timed, and its scaling is not."""
    table = MarkdownTable(
        "artlib's C++ FuzzyARTMAP", "set", "vigilance", "its accuracy", "ours", "our time", "speed-up"
    )
    for name, X, y in datasets:
        row_count = len(X) if name == "shuttle" else ARTLIB_MAX_ROW_COUNT
        table.add(
            name,
            *_compare_with_artlib(
                *train_test_split(*_subsample_and_scale(X, y, row_count), test_size=0.2, random_state=0)
            ),
        )
    table.summarize()


def _compare_with_artlib(X, queries, y, y_test):
    from artlib import FuzzyARTMAP

    def predict_boxlattice():
        return presets.nphbgrc().fit(X, y).predict(queries)

    def predict_artlib(rho):
        coded, coded_queries = np.hstack((X, 1 - X)), np.hstack((queries, 1 - queries))
        return FuzzyARTMAP(rho, alpha=1e-3, beta=1.0, backend="c++").fit(coded, y).predict(coded_queries)

    accuracy, scores = (predict_boxlattice() == y_test).mean(), {}
    for rho in VIGILANCES:
        scores[rho] = (predict_artlib(rho) == y_test).mean()
        if scores[rho] >= accuracy - 0.01:
            break
    rho = max(scores, key=scores.get)
    boxlattice_seconds, peer_seconds = measure_median_times(predict_boxlattice, lambda: predict_artlib(rho))
    return (
        str(rho),
        f"{scores[rho]:.1%}",
        f"{accuracy:.1%}",
        format_duration(boxlattice_seconds),
        peer_seconds / boxlattice_seconds,
    )


def benchmark_gfmm(datasets):
    table = MarkdownTable("hyperbox-brain's online GFMM", "set", "its fit", "speed-up")
    script = Path(__file__).with_name("gfmm_worker.py")
    command = ["uv", "run", "-q", "--isolated", "--no-project", *GFMM_ENVIRONMENT.split(), "python", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as worker, tempfile.TemporaryDirectory() as directory:
        for name, X, y in datasets:
            table.add(
                name,
                *_compare_with_gfmm(
                    worker, Path(directory, "set.npz"), *_subsample_and_scale(X, y, GFMM_MAX_ROW_COUNT)
                ),
            )
    table.summarize()


def _compare_with_gfmm(worker, path, X, y):
    np.savez(path, X=X, y=y + 1)
    boxlattice_seconds, peer_seconds = [], []
    for _ in range(3):
        print(path, file=worker.stdin)
        peer_seconds.append(float(worker.stdout.readline()))
        boxlattice_seconds += measure_median_times(lambda: presets.nphbgrc().fit(X, y), budget=0)
    return format_duration(statistics.median(peer_seconds)), statistics.median(
        peer_seconds
    ) / statistics.median(boxlattice_seconds)
