"""Accuracy with missing values: `uv run python -m tests.benchmarks.missing`, with `$BOXLATTICE_DATA` set."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxClassifier, HyperboxForest, presets
from boxlattice.experiments import read
from tests.benchmarks.timing import MarkdownTable

MODELS = {
    "default": HyperboxClassifier(),
    "`nphbgrc`": presets.nphbgrc(),
    "`compact`": presets.compact(),
    "`refined`": presets.refined(),
    "forest": HyperboxForest(random_state=0),
}
FOLDS = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)


def iter_datasets(directory):
    yield "cancer1_missing", read(directory / "cancer1_missing.csv"), 0
    yield "hepatitis", read(directory.parent / "formats" / "hepatitis.data", target="1"), 0
    yield "labor", read(directory.parent / "formats" / "labor.arff"), 0
    for name in ("wine", "cancer2"):
        yield f"{name}, 10% blanked", read(directory / f"{name}.csv"), 0.1


def main():
    table, scores = MarkdownTable("Accuracy in percent", "set", "tree", *MODELS), []
    for name, data, missing_fraction in iter_datasets(Path(os.environ["BOXLATTICE_DATA"])):
        X = data.X.mask(np.random.default_rng(0).random(data.X.shape) < missing_fraction)
        runs = [
            (DecisionTreeClassifier(random_state=0), pd.get_dummies(X)),
            *((model, X) for model in MODELS.values()),
        ]
        scores.append(
            [100 * cross_val_score(model, features, data.y, cv=FOLDS).mean() for model, features in runs]
        )
        table.add(name, *(f"{score:.1f}" for score in scores[-1]))
    table.add("**mean**", *(f"{score:.1f}" for score in np.mean(scores, 0)))


if __name__ == "__main__":
    main()
