"""Compare the forest with LightGBM on large tables, both at their defaults and on one thread.

BOXLATTICE_DATA=path/to/data python -m tests.benchmarks.forest
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from lightgbm import LGBMClassifier
from scipy.stats import gmean
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from boxlattice import HyperboxForest, save
from tests.benchmarks.accuracy_datasets import generate_correlated, generate_nonlinear, load_named
from tests.benchmarks.speed_datasets import generate_clusters, generate_mislabeled, generate_overlapping

#: The geometric means are over the tables with at most this many training rows.
_MAX_MEAN_ROW_COUNT = 20_000


def iter_datasets():
    """Yield each table's name, number of training rows, `X` and `y`. The other rows are the test set."""
    yield "phoneme", 4500, *load_named("phoneme")
    yield "sensor4", 4500, *load_named("sensor4")
    yield "shuttle", 15_000, *load_named("shuttle")
    yield "correlated", 8000, *generate_correlated(16_000, 20, 2, 4, 11, flip_y=0.05)
    yield "3 clusters", 7000, *generate_clusters(14_000, 60, 3, 12)
    yield "curved, 10 classes", 19_000, *generate_nonlinear(30_000, 10, 10, 3, 13)
    yield "wrong labels", 19_000, *generate_mislabeled(40_000, 10, 14)
    yield "overlap", 20_000, *generate_overlapping(120_000, 5, 15)
    yield "overlap", 200_000, *generate_overlapping(300_000, 5, 16)


def measure_model(model, X_train, X_test, y_train, y_test):
    """Return the fit time, the prediction time and the accuracy in percent."""
    start = time.process_time()
    model.fit(X_train, y_train)
    fitted = time.process_time()
    predictions = model.predict(X_test)
    return np.array([fitted - start, time.process_time() - fitted, 100 * np.mean(predictions == y_test)])


def measure_file_size(model):
    with tempfile.TemporaryDirectory() as directory:
        save(model, path := Path(directory, "model.json"))
        return path.stat().st_size


def main():
    HyperboxForest(7).fit(*generate_overlapping(500, 5, 0))  # Loads the kernels.
    print("| table | training size | accuracy | LightGBM's | fit time | prediction time | file |")
    print("| --- " * 7 + "|")
    all_ratios = []
    for name, row_count, X, y in iter_datasets():
        split = train_test_split(X, y, train_size=row_count, random_state=0)
        forest = HyperboxForest(random_state=0)
        ours, peer = (
            measure_model(model, *split) for model in (forest, LGBMClassifier(n_jobs=1, verbose=-1))
        )
        ratios = ours[:2] / peer[:2]
        if row_count <= _MAX_MEAN_ROW_COUNT:
            all_ratios.append(ratios)
        print(
            f"| {name} | {row_count:,} × {X.shape[1]} | {ours[2]:.1f} | {peer[2]:.1f} "
            f"| {ratios[0]:.1f}× | {ratios[1]:.1f}× | {measure_file_size(forest) / 1e6:.1f} MB |"
        )
    fit_ratio, prediction_ratio = gmean(all_ratios)
    print(
        f"| geometric mean, to {_MAX_MEAN_ROW_COUNT:,} rows | | | | {fit_ratio:.1f}× | {prediction_ratio:.1f}× | |"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
