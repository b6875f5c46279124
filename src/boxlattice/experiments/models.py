"""The models that experiments accept by name: hyperbox classifiers and scikit-learn baselines."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from boxlattice import presets
from boxlattice.ensemble import HyperboxForest
from boxlattice.estimators import HyperboxClassifier
from boxlattice.experiments.encoding import create_encoding_steps, is_complete_numeric
from boxlattice.experiments.scoring import Model
from boxlattice.experiments.threshold_search import FLR_THRESHOLDS, HBGRC_THRESHOLDS, ThresholdSearch

MAX_SEARCH_ROW_COUNT = 2000
"""The threshold search subsamples larger training sets to this many rows."""

HYPERBOX_MODELS: dict[str, Callable[[int], Model]] = {
    "default": lambda seed: HyperboxClassifier(),
    "nphbgrc": lambda seed: presets.nphbgrc(),
    "ihbgrc": lambda seed: presets.ihbgrc(),
    "compact": lambda seed: presets.compact(),
    "refined": lambda seed: presets.refined(),
    "forest": lambda seed: HyperboxForest(random_state=seed),
    "hbgrc": lambda seed: ThresholdSearch(presets.hbgrc, HBGRC_THRESHOLDS, MAX_SEARCH_ROW_COUNT),
    "flr": lambda seed: ThresholdSearch(presets.flr, FLR_THRESHOLDS, MAX_SEARCH_ROW_COUNT),
    "dmnn": lambda seed: presets.dmnn(),
    "rule_list": lambda seed: presets.make_rule_list(),
    "gfmm": lambda seed: presets.make_gfmm(),
    "fuzzy_artmap": lambda seed: presets.make_fuzzy_artmap(),
}

BASELINE_MODELS: dict[str, Callable[[int], Model]] = {
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "1nn": lambda seed: make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
    "svm": lambda seed: make_pipeline(MinMaxScaler(), SVC()),
    "random-forest": lambda seed: RandomForestClassifier(random_state=seed),
}

DEFAULT_MODEL_NAMES = ("default", "nphbgrc", "ihbgrc", "tree", "1nn")
"""The models that are evaluated by default."""


def create_model(name: str, X: pd.DataFrame, seed: int = 0) -> Model:
    """Create the unfitted model `name`. A baseline is preceded by the encoding steps that `X` needs.

    >>> create_model("tree", pd.DataFrame({"x": [1.0, 2.0]}))[-1]
    DecisionTreeClassifier(random_state=0)
    """
    if check_model_name(name) in HYPERBOX_MODELS:
        return HYPERBOX_MODELS[name](seed)
    steps = [] if is_complete_numeric(X) else create_encoding_steps()  # unneeded steps add fit time
    return make_pipeline(*steps, BASELINE_MODELS[name](seed))


def check_model_name(name: str) -> str:
    if name not in HYPERBOX_MODELS and name not in BASELINE_MODELS:
        raise ValueError(
            f"there is no model named {name!r}; the names are {', '.join([*HYPERBOX_MODELS, *BASELINE_MODELS])}"
        )
    return name


def resolve_models(models: Iterable[str] | Mapping[str, Model | str]) -> dict[str, Model | str]:
    """Return `models` as a mapping from result labels to validated model names or classifiers."""
    if not isinstance(models, Mapping):
        names = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
        if not all(isinstance(name, str) for name in names):
            raise TypeError('models must list model names, or map labels to classifiers: {"SVM": SVC()}')
        models = {name: name for name in names}
    for label, model in models.items():
        if isinstance(model, str):
            check_model_name(model)
        elif isinstance(model, type) or not hasattr(model, "fit"):
            raise TypeError(f"model {label!r} is {model!r}; pass a name, or a classifier such as SVC()")
    return dict(models)
