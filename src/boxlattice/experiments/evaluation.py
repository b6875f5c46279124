"""Cross-validate several classifiers on one data set."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from boxlattice.estimators import RandomStateLike
from boxlattice.experiments.cross_validation import CrossValidation
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.datasets.loading import load
from boxlattice.experiments.models import DEFAULT_MODEL_NAMES, resolve_models
from boxlattice.experiments.scoring import Model
from boxlattice.experiments.seeding import resolve_seed


def evaluate(
    data: Dataset | str,
    models: Iterable[str] | Mapping[str, Model | str] = DEFAULT_MODEL_NAMES,
    *,
    folds: int = 10,
    seed: RandomStateLike = 0,
) -> pd.DataFrame:
    """Score each model by stratified cross-validation, on the same folds.

    Parameters
    ----------
    data : Dataset or str
        The data set, or a name for `load`. Its `sample_weight` applies to fitting and to the accuracy.
    models : iterable of str, or mapping of str to str or classifier
        Model names, or a mapping from result labels to model names or scikit-learn classifiers. The names
        are those of ``boxlattice evaluate --model``. The default is ``("default", "nphbgrc", "ihbgrc",
        "tree", "1nn")``.
    folds : int, default=10
        Number of folds, reduced to the size of the largest class if that is smaller.
    seed : int, numpy.random.RandomState, numpy.random.Generator or None, default=0
        Seeds the shuffling of the folds, and the randomized models that are given by name.

    Returns
    -------
    pandas.DataFrame of shape (n_models, 5)
        The columns are ``model``; ``accuracy`` (0 to 1) and ``std``, its mean and standard deviation over
        the folds; ``boxes``, the mean number of boxes or leaves; and ``fit_seconds``, the median fit time.

    Examples
    --------
    >>> evaluate("iris", ["tree"]).columns.tolist()
    ['model', 'accuracy', 'std', 'boxes', 'fit_seconds']
    """
    data = load(data) if isinstance(data, str) else data
    if not isinstance(data, Dataset):
        raise TypeError(f"data is a {type(data).__name__}; pass a name, read(path) or Dataset(name, X, y)")
    models = resolve_models(models)
    validation = CrossValidation.from_dataset(data, folds, repeat_count=1, seed=resolve_seed(seed))
    return pd.DataFrame(
        {"model": label} | _summarize_folds(validation.score_model(model, encode=False))
        for label, model in models.items()
    )


def _summarize_folds(scores: pd.DataFrame) -> dict[str, float]:
    return {
        "accuracy": scores["accuracy"].mean(),
        "std": scores["accuracy"].std(),
        "boxes": scores["boxes"].mean() if "boxes" in scores else np.nan,
        "fit_seconds": scores["fit seconds"].median(),
    }
