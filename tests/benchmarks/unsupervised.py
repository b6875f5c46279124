"""Compare the clusterer with HDBSCAN, and the outlier detector with IsolationForest.

Usage: python tests/benchmarks/unsupervised.py {development,held-out}

In alphabetical order, every third data set is held out from the design. Other samples of "moons" did inform it.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from accuracy_datasets import generate_correlated, generate_nonlinear, load_named, read_file
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import minmax_scale

import boxlattice

MAX_ROW_COUNT = 3000
NAMES = (
    "banknote cancer1 cancer2 digits iris phoneme ripley_test semeion sensor2 sensor4 shuttle spiral3 "
    "two_spirals wilt wine yeast1"
)


def generate_sheared_blobs():
    X, y = datasets.make_blobs(1500, random_state=170)
    return X @ [[0.6, -0.6], [-0.4, 0.8]], y


LOADERS = {
    **{name: partial(load_named, name) for name in NAMES.split()},
    "ecoli": partial(read_file, "ecoli.data", ignore=[1]),
    "glass": partial(read_file, "glass.arff"),
    "blobs-2": partial(datasets.make_blobs, 2000, centers=12, cluster_std=0.5, random_state=1),
    "blobs-10": partial(datasets.make_blobs, 600, 10, centers=5, cluster_std=3, random_state=2),
    "blobs-sheared": generate_sheared_blobs,
    "blobs-varied": partial(datasets.make_blobs, 1500, cluster_std=[1, 2.5, 0.5], random_state=170),
    "circles": partial(datasets.make_circles, 1500, factor=0.5, noise=0.05, random_state=3),
    "correlated-20": partial(generate_correlated, 1500, 20, 3, 1, seed=1),
    "curved-30": partial(generate_nonlinear, 1500, 30, 6, 1, seed=3),
    "moons": partial(datasets.make_moons, 1000, noise=0.08, random_state=4),
}


def load_datasets(is_held_out):
    for index, name in enumerate(sorted(LOADERS)):
        if (index % 3 == 2) == is_held_out:
            X, y = LOADERS[name]()
            rows = np.random.default_rng(0).permutation(len(y))[:MAX_ROW_COUNT]
            yield name, X[rows], y[rows]


def split_largest_class(X, y):
    """Return 70% of the largest class for training, the other rows, and which of those are of that class."""
    is_inlier = y == np.bincount(y).argmax()
    is_training = is_inlier & (np.cumsum(is_inlier) <= 0.7 * is_inlier.sum())
    return X[is_training], X[~is_training], is_inlier[~is_training]


def score_dataset(X, y):
    training, queries, is_inlier = split_largest_class(X, y)
    detector = boxlattice.HyperboxOutlierDetector().fit(training)
    forest = IsolationForest(random_state=0).fit(training)
    return {
        "ARI": adjusted_rand_score(y, boxlattice.HyperboxClusterer().fit_predict(X)),
        "ARI HDBSCAN": adjusted_rand_score(y, HDBSCAN(copy=True).fit_predict(minmax_scale(X))),
        "AUC": roc_auc_score(is_inlier, detector.score_samples(queries)),
        "AUC IsolationForest": roc_auc_score(is_inlier, forest.score_samples(queries)),
        "false positive rate": np.mean(detector.predict(queries[is_inlier]) == -1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["development", "held-out"])
    selected = load_datasets(parser.parse_args().split == "held-out")
    scores = pd.DataFrame({name: score_dataset(X, y) for name, X, y in selected})
    print(scores.assign(mean=scores.mean(axis=1)).T.round(3).to_string())
