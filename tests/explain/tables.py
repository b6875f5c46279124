"""A table with every column type, and the models used in explanation and serialization tests."""

import attrs
import numpy as np
import pandas as pd

from boxlattice import HyperboxClassifier, presets
from boxlattice.decisions import FirstMatch, NearestBoxVote
from boxlattice.strategies import Generalize, Isolate, Join, Refine

SIZES = ["S", "M", "L", "XL"]
COLORS = ["blue", "green", "red"]
MODELS = {
    "default": HyperboxClassifier,
    "raw": lambda: HyperboxClassifier(scale=None),
    "nphbgrc": presets.nphbgrc,
    "ihbgrc": lambda: presets.ihbgrc(1e-3),
    "hbgrc": lambda: presets.hbgrc(0.9),
    "flr": lambda: presets.flr(0.7),
    "dmnn": presets.dmnn,
    "compact": presets.compact,
    "refined": lambda: HyperboxClassifier(Isolate().then(Join()).then(Refine(trial=None))),
    "open": lambda: HyperboxClassifier(Join().then(Generalize())),
}


def compute_kernel_scores(distances, granules):
    """A user-defined decision rule: each class's support, weighted by an exponential kernel."""
    weights = np.exp(distances.min(1, keepdims=True) - distances) * granules.support
    return weights @ np.eye(len(granules.classes))[granules.codes]


DECISIONS = {"vote": NearestBoxVote(3), "first_match": FirstMatch(), "callable": compute_kernel_scores}


def make_class_weights_overrule(model):
    """Give a fitted model the decision rule of a version 1 file."""
    decision = attrs.evolve(model.decision_, class_weights_overrule=True, stored_ranking=None)
    model._set_decision(decision, model.explainer_.space, model.samples_)


def make_mixed_table(size, seed=0, missing=0.0):
    """Generate three noisy classes that depend on numbers, categories and times."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "price": rng.normal(100, 30, size),
            "colour": rng.choice(COLORS, size),
            "size": pd.Categorical(rng.choice(SIZES, size), SIZES, ordered=True),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**13, size), unit="us"),
            "wait": pd.to_timedelta(rng.integers(0, 900, size), unit="m"),
            "new": rng.random(size) < 0.5,
        }
    )
    score = X["price"] / 30 + (X["colour"] == "red") + X["size"].cat.codes / 2 + X["sold"].rank() / size
    y = np.array(["low", "mid", "top"])[
        pd.qcut(score + rng.normal(0, 0.3, size), [0, 0.5, 0.85, 1], labels=False)
    ]
    return (X.mask(rng.random(X.shape) < missing) if missing else X), y
