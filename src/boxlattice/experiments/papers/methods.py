"""The methods that the experiments compare: the papers', their baselines, and this library's."""

import time
from collections.abc import Callable
from functools import partial

import attrs
import numpy as np
import pandas as pd
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from boxlattice import presets
from boxlattice.algebra import Floats
from boxlattice.experiments.models import HYPERBOX_MODELS, MAX_SEARCH_ROW_COUNT
from boxlattice.experiments.papers.splits import SplitDataset
from boxlattice.experiments.scoring import Model, score_folds, warm_up_model
from boxlattice.experiments.threshold_search import (
    HBGRC_THRESHOLDS,
    ThresholdSearch,
    score_thresholds,
    select_best_threshold,
)

RELAXATION_FACTOR = 1e-5
"""Paper 2's relaxation factor on Ripley's data, the only one that it gives for an experiment."""


@attrs.frozen
class Method:
    """A compared method, which is a `system` in the results of `reproduce`.

    `run` returns one row of scores per split, or per sample order if `uses_random_orders`. It is None if
    the paper only quotes the result. `published_as` is the name under which the paper reports the method.
    """

    name: str
    run: Callable[[SplitDataset], pd.DataFrame] | None
    published_as: str = ""
    note: str = ""
    uses_random_orders: bool = False


def make_method(
    name: str, create_model: Callable[[], Model], published_as: str = "", note: str = ""
) -> Method:
    """Return the method that fits the classifier `create_model()` on each split."""
    return Method(name, lambda dataset: _score_model(create_model(), dataset), published_as, note)


def make_quoted_method(name: str) -> Method:
    """Return a method that is not run, because the paper quotes its result from another work."""
    return Method(name, None, name, "quoted by the paper from another work, and not run here")


def make_fixed_hbgrc(rho: float) -> Method:
    def run(dataset: SplitDataset) -> pd.DataFrame:
        return _score_model(presets.hbgrc(rho), dataset).assign(rho=rho)

    return Method("HBGrC, published ρ", run, "HBGrC", "a reconstruction: neither paper defines HBGrC")


def make_shuffled_nphbgrc(order_count: int) -> Method:
    """Return the method that runs NPHBGrC on `order_count` random sample orders."""

    def run(dataset: SplitDataset) -> pd.DataFrame:
        models = (presets.nphbgrc(random_state=seed) for seed in range(order_count))
        scores = (score_folds(model, dataset.X, dataset.y, dataset.splits, warm_up=False) for model in models)
        return pd.DataFrame([fold_scores[["accuracy", "gmean", "boxes"]].mean() for fold_scores in scores])

    note = f"the mean over the orders of seeds 0 to {order_count - 1}"
    return Method(f"NPHBGrC, {order_count} orders", run, "NPHBGrC", note, uses_random_orders=True)


def _score_model(model: Model, dataset: SplitDataset) -> pd.DataFrame:
    # The papers give training accuracy for single splits only, and on folds it would take most of the time.
    return score_folds(
        model, dataset.X, dataset.y, dataset.splits, include_train_score=len(dataset.splits) == 1
    )


def score_thresholds_on_test(dataset: SplitDataset) -> tuple[Floats, list[float]]:
    """Return HBGrC's test accuracies, of shape (n_splits, n_thresholds), and the seconds per split."""
    warm_up_model(presets.hbgrc(max(HBGRC_THRESHOLDS)), dataset.X, dataset.y, dataset.splits[0][0])
    accuracies, seconds = [], []
    for split in dataset.splits:
        start = time.perf_counter()
        accuracies.append(score_thresholds(presets.hbgrc, HBGRC_THRESHOLDS, dataset.X, dataset.y, split))
        seconds.append(time.perf_counter() - start)
    return np.array(accuracies), seconds


def _score_hbgrc_tuned_on_test(dataset: SplitDataset) -> pd.DataFrame:
    accuracies, seconds = score_thresholds_on_test(dataset)
    rho = select_best_threshold(HBGRC_THRESHOLDS, accuracies.mean(axis=0))
    return _score_model(presets.hbgrc(rho), dataset).assign(rho=rho, seconds=seconds)


def _score_hbgrc_tuned_once(dataset: SplitDataset) -> pd.DataFrame:
    train, _ = dataset.splits[0]
    rho = (
        ThresholdSearch(presets.hbgrc, HBGRC_THRESHOLDS, MAX_SEARCH_ROW_COUNT)
        .fit(dataset.X[train], dataset.y[train])
        .rho_
    )
    return _score_model(presets.hbgrc(rho), dataset).assign(rho=rho)


NPHBGRC = make_method("NPHBGrC", lambda: presets.nphbgrc(), "NPHBGrC", "rows in file order")
IHBGRC = make_method("IHBGrC", lambda: presets.ihbgrc(RELAXATION_FACTOR), "IHBGrC")
NPHBGRC_AS_BASELINE = attrs.evolve(NPHBGRC, published_as="HBGrC", note="paper 2's HBGrC may be this system")

HBGRC_TUNED_ON_TEST = Method(
    "HBGrC, optimistic",
    _score_hbgrc_tuned_on_test,
    "HBGrC",
    "the best of 51 thresholds on the test rows themselves; seconds are for the sweep",
)
HBGRC_TUNED_PER_SPLIT = make_method(
    "HBGrC, ρ in training",
    lambda: ThresholdSearch(presets.hbgrc, HBGRC_THRESHOLDS),
    "HBGrC",
    "the best of 51 thresholds on a third of each split's training rows; seconds include the sweep",
)
HBGRC_TUNED_ONCE = Method(
    "HBGrC, ρ chosen once",
    _score_hbgrc_tuned_once,
    "HBGrC",
    f"the best of 51 thresholds within {MAX_SEARCH_ROW_COUNT:,} random training rows of the first fold",
)

SVM_POLYNOMIAL = make_method(
    "SVM",
    lambda: SVC(C=5000, kernel="poly", degree=5, gamma=1, coef0=1),
    "SVM",
    "scikit-learn's, with paper 2's C = 5000 and order 5, which it chose on the test rows",
)
SVM_ONE_VS_REST = make_method(
    "SVM",
    lambda: OneVsRestClassifier(SVC(C=5000, gamma=1 / (2 * 5**2))),
    "SVM",
    "scikit-learn's, one-vs-rest, RBF of width 5; C = 5000 as on Ripley's data",
)
SVM = make_method(
    "SVM",
    lambda: make_pipeline(StandardScaler(), SVC()),
    "SVM",
    "scikit-learn's default RBF, on standardized features: paper 2 gives no parameters",
)

RELATED_METHODS = (
    make_method(
        "FLR, ρ in training",
        partial(HYPERBOX_MODELS["flr"], 0),
        note="fuzzy lattice reasoning, cited by both papers",
    ),
    make_method(
        "DMNN",
        partial(HYPERBOX_MODELS["dmnn"], 0),
        note="the dendrite morphological network, cited by paper 2",
    ),
)
BOXLATTICE_METHODS = tuple(
    make_method(f"boxlattice {name}", partial(HYPERBOX_MODELS[name], 0))
    for name in ("default", "refined", "forest")
)
