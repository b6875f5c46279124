"""The accuracy benchmark's scores of one model on one data set. Worker processes import this module."""

import time
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from boxlattice.experiments.scoring import score_folds
from tests.benchmarks.accuracy_datasets import generate_correlated
from tests.benchmarks.accuracy_models import MODELS, PEERS, encode_for_model, measure_model_size

LABEL_NOISE_MODELS = {f"{name}, flipped": name for name in ("pruned tree", "compact")}


def flip_labels(y, train, seed):
    """Return `y` with 10% of the labels at the indices `train` changed to another class."""
    rng, flipped, class_count = np.random.default_rng(seed), y.copy(), y[train].max() + 1
    rows = train[rng.choice(len(train), len(train) // 10, replace=False)]
    flipped[rows] = (y[rows] + rng.integers(1, class_count, len(rows))) % class_count
    return flipped


@cache
def compile_model(name):
    """Fit the model `name` once per process, which excludes JIT compilation from the fit times."""
    if name not in PEERS:
        clone(MODELS[name]).fit(*generate_correlated(600, 12, 3, 2, seed=0))


def compute_scores(model, X, y, weights):
    probabilities = np.zeros((len(y), max(y.max(), model.classes_.max()) + 1))
    probabilities[:, model.classes_] = model.predict_proba(X)
    return {
        "accuracy": 100 * np.mean(model.predict(X) == y),
        "brier": np.square(probabilities - np.eye(probabilities.shape[1])[y]).sum(1).mean(),
        "log loss": -np.log(probabilities[np.arange(len(y)), y].clip(1e-15)).mean(),
        **measure_model_size(model),
    }


def score_model(name, tables):
    """Return the mean scores of the model `name` over the folds of each (X, y, folds) in `tables`."""
    base_name, frames = LABEL_NOISE_MODELS.get(name, name), []
    options = {"score": compute_scores, "timer": time.process_time, "warm_up": False}
    with threadpool_limits(1):
        compile_model(base_name)
        for table, y, folds in tables:
            X = encode_for_model(base_name, table)
            for seed, fold in enumerate(folds):
                labels = flip_labels(y, fold[0], seed) if name in LABEL_NOISE_MODELS else y
                frames.append(score_folds(MODELS[base_name], X, labels, [fold], **options))
    means = pd.concat(frames).mean()
    return means.filter(["accuracy", "brier", "log loss", "rules", "conditions"]).to_dict() | {
        "seconds": means["fit seconds"]
    }


def compute_geometric_mean_recall(model, X, y, folds):
    """Return the geometric mean of the recalls: averaged over folds for two classes, otherwise pooled."""

    def pair_labels(model, X, y, weights):
        return {"labels": (y, model.predict(X))}

    pairs = score_folds(model, X, y, folds, score=pair_labels, warm_up=False)["labels"].tolist()
    pairs = pairs if y.max() == 1 else [np.hstack(pairs)]
    recalls = [np.bincount(y_true, y_true == y_pred) / np.bincount(y_true) for y_true, y_pred in pairs]
    return 100 * np.mean(np.prod(recalls, axis=1) ** (1 / (y.max() + 1)))
