"""The accuracy benchmark's data sets. The held-out ones informed only the default `price` of `Shorten`."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from boxlattice import experiments

_MAX_ROW_COUNT = 20_000


def load_named(*names):
    return _to_arrays(*map(experiments.load, names))


def read_file(name, **options):
    return _to_arrays(experiments.read(_get_data_directory().parent / "formats" / name, **options))


def _get_data_directory():
    return Path(os.environ["BOXLATTICE_DATA"]).resolve()


def _to_arrays(*datasets):
    X = pd.get_dummies(pd.concat([dataset.X for dataset in datasets])).to_numpy(float)
    y = np.unique(np.concatenate([dataset.y for dataset in datasets]), return_inverse=True)[1]
    indices = np.sort(np.random.default_rng(0).permutation(len(y))[:_MAX_ROW_COUNT])
    return X[indices], y[indices]


def generate_correlated(row_count, feature_count, class_count, clusters_per_class, seed, **options):
    """Generate data where a third of the features are informative, and a third are their linear combinations."""
    shape = {
        "n_informative": feature_count // 3,
        "n_redundant": feature_count // 3,
        "n_clusters_per_class": clusters_per_class,
    }
    return make_classification(
        row_count, feature_count, n_classes=class_count, random_state=seed, **shape, **options
    )


def generate_nonlinear(row_count, feature_count, class_count, modes_per_class, seed):
    """Generate Gaussian clusters in a latent space, mapped through a random tanh layer, plus noise."""
    rng = np.random.default_rng(seed)
    y, latent_dimension = rng.integers(0, class_count, row_count), 6
    centers = rng.normal(size=(class_count, modes_per_class, latent_dimension))[
        y, rng.integers(0, modes_per_class, row_count)
    ]
    layer = np.tanh(
        (centers + rng.normal(0, 0.6, centers.shape)) @ rng.normal(0, 0.4, (latent_dimension, feature_count))
    )
    return layer + rng.normal(0, 0.2, layer.shape), y


def load_mixed(name):
    """Return a table with categories as a DataFrame, and its class indices."""
    table = pd.read_csv(_get_data_directory() / "mixed" / f"{name}.csv")
    return table.drop(columns="class"), np.unique(table["class"], return_inverse=True)[1]


def generate_shifted(row_count, feature_count, seed):
    """Generate Gaussian noise in which the class shifts three features by two standard deviations."""
    X, y = np.random.default_rng(seed).normal(size=(row_count, feature_count)), np.arange(row_count) % 2
    X[:, :3] += 2 * y[:, None]
    return X, y


def add_irrelevant_columns(name, column_count, row_count):
    (X, y), rng = load_named(name), np.random.default_rng(0)
    rows = rng.permutation(len(y))[:row_count]
    return np.column_stack((X[rows], rng.normal(size=(len(rows), column_count)))), y[rows]


def load_yeast_folds():
    """Return KEEL's five folds of yeast1."""
    fold = pd.read_csv(_get_data_directory() / "yeast1_folds.csv").sort_values("row")["fold"].to_numpy()
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(1, 6)]


def _make_loaders(*names):
    return {name: [partial(load_named, name)] for name in names}


# Each entry is a list of loaders, whose scores are averaged.
DEVELOPMENT = {
    "ripley": [partial(load_named, "ripley_train", "ripley_test")],
    "sensor2, sensor4": [partial(load_named, "sensor2"), partial(load_named, "sensor4")],
    **_make_loaders("spiral3", "iris", "wine", "phoneme", "cancer2", "yeast1", "shuttle", "digits"),
    "glass": [partial(read_file, "glass.arff")],
    "correlated-20": [partial(generate_correlated, 1500, 20, 3, 2, seed=1)],
    "correlated-60": [partial(generate_correlated, 600, 60, 2, 3, seed=2)],
    "curved-30": [partial(generate_nonlinear, 3000, 30, 20, 2, seed=3)],
}
HELD_OUT = {
    **_make_loaders("banknote", "wilt", "cancer1", "two_spirals", "semeion"),
    "ecoli": [partial(read_file, "ecoli.data", ignore=[1])],
    "correlated-40": [partial(generate_correlated, 2000, 40, 5, 2, seed=101, flip_y=0.05)],
    "curved-50": [partial(generate_nonlinear, 1000, 50, 4, 5, seed=102)],
}
MIXED_DEVELOPMENT, MIXED_HELD_OUT = (
    {name: [partial(load_mixed, name)] for name in names.split()}
    for names in (
        "college_distance computers employment health_insurance immunization leaves mammographic storms "
        "telco_churn tic_tac_toe wage",
        "credit_approval houses led_digits swiss_labor verbal_aggression",
    )
)
#: With three folds, the first has 100 training rows.
WIDE = {
    "shifted-5000": [partial(generate_shifted, 150, 5000, seed=104)],
    "sensor4, 200 irrelevant": [partial(add_irrelevant_columns, "sensor4", 200, 1500)],
}
IMBALANCED = {
    "yeast1": partial(load_named, "yeast1"),
    "wilt": partial(load_named, "wilt"),
    "abalone9-18": partial(read_file, "abalone9-18.dat"),
    "glass": partial(read_file, "glass.arff"),
    "correlated-20, 5% rare": partial(generate_correlated, 2000, 20, 2, 2, seed=103, weights=[0.95]),
}
