"""The data of the speed benchmark: the numeric sets in `$BOXLATTICE_DATA`, and generated ones."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification


def iter_real_datasets():
    directory = os.environ.get("BOXLATTICE_DATA")
    for path in sorted(Path(directory).glob("*.csv")) if directory else ():
        frame = pd.read_csv(path)
        X = frame.drop(columns="class", errors="ignore")
        if "class" in frame and X.select_dtypes("number").shape == X.shape:
            yield path.stem, X.to_numpy(float).copy(order="C"), pd.factorize(frame["class"])[0]


def generate_clusters(row_count, feature_count, class_count, seed, class_separation=1.5, label_noise=0.0):
    informative = min(feature_count, max(5, feature_count // 3))
    parameters = {
        "n_informative": informative,
        "n_redundant": (feature_count - informative) // 2,
        "class_sep": class_separation,
    }
    return make_classification(
        row_count,
        feature_count,
        n_classes=class_count,
        n_clusters_per_class=1,
        flip_y=label_noise,
        random_state=seed,
        **parameters,
    )


def generate_overlapping(row_count, feature_count, seed):
    """Generate two unit Gaussians whose means are 1 apart, with a Bayes error of about 30%."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, row_count)
    return rng.normal(size=(row_count, feature_count)) + y[:, None] / np.sqrt(feature_count), y


def generate_mislabeled(row_count, feature_count, seed):
    """Generate uniform points with a diagonal class boundary and 5% label noise."""
    rng = np.random.default_rng(seed)
    X = rng.random((row_count, feature_count))
    return X, ((X.mean(1) > 0.5) ^ (rng.random(row_count) < 0.05)).astype(int)


def generate_mixed(row_count, seed):
    """Generate eight skewed numeric columns with 5% missing values, and four categorical columns."""
    rng = np.random.default_rng(seed)
    X, y = generate_clusters(row_count, 12, 2, seed, class_separation=1.0, label_noise=0.1)
    frame = pd.DataFrame(np.where(rng.random((row_count, 8)) < 0.05, np.nan, np.exp(X[:, :8] / 2)))
    for column, level_count in zip(range(8, 12), (2, 4, 8, 16), strict=True):
        names = rng.permutation([f"level {level}" for level in range(level_count)])
        frame[column] = pd.Categorical(names[pd.qcut(X[:, column], level_count, labels=False)])
    return frame.add_prefix("x"), y


def iter_synthetic_datasets(seed):
    yield "three clusters", *generate_clusters(150, 4, 3, seed)
    yield "26 classes", *generate_clusters(20_000, 16, 26, seed)
    yield "60 features", *generate_clusters(10_000, 60, 3, seed)
    X, y = generate_clusters(20_000, 8, 5, seed)
    yield "integer grid", np.round(X), y
    X, y = generate_overlapping(50_000, 3, seed)
    yield "coarse grid", np.round(2 * X), y
    yield "heavy overlap", *generate_overlapping(20_000, 5, seed)
    yield "wrong labels", *generate_mislabeled(20_000, 10, seed)
    X, y = generate_clusters(30_000, 6, 4, seed, label_noise=0.01)
    yield "sorted by class", X[np.argsort(y, kind="stable")], np.sort(y)
    yield "large, overlap", *generate_overlapping(200_000, 2, seed)
    yield "large, wrong labels", *generate_mislabeled(200_000, 5, seed)
