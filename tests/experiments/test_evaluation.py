import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from boxlattice import HyperboxForest, presets
from boxlattice.experiments import Dataset, evaluate, load, ripley_mixture
from boxlattice.experiments.models import BASELINE_MODELS, HYPERBOX_MODELS


def test_accuracy_matches_cross_val_score():
    wine = load("wine")
    expected = cross_val_score(
        presets.nphbgrc(), wine.X, wine.y, cv=StratifiedKFold(5, shuffle=True, random_state=3)
    )
    (result,) = evaluate(wine, ["nphbgrc"], folds=5, seed=3).itertuples()
    assert (result.accuracy, result.std) == pytest.approx((expected.mean(), expected.std(ddof=1)))
    assert result.boxes >= 3


def test_models_accept_names_and_classifiers():
    search = GridSearchCV(presets.ihbgrc(), {"strategy__margin": [0.0]}, cv=2)
    tuned, named = evaluate("iris", {"tuned": search, "named": "ihbgrc"}, folds=2).itertuples()
    assert (tuned.model, tuned.accuracy, tuned.boxes) == ("tuned", named.accuracy, named.boxes)
    with pytest.raises(TypeError, match="data is a DataFrame; pass a name"):
        evaluate(load("iris").X)


def test_classifier_without_boxes_has_nan_box_count():
    (result,) = evaluate(load("iris"), {"dummy": DummyClassifier()}).itertuples()
    assert (result.model, result.accuracy) == ("dummy", pytest.approx(1 / 3))
    assert np.isnan(result.boxes)


@pytest.mark.parametrize("model", [*HYPERBOX_MODELS, *BASELINE_MODELS])
def test_every_model_accepts_mixed_column_types(model):
    y = pd.Series(list("ab") * 15, name="class")
    X = pd.DataFrame(
        {
            "number": (y == "a").astype(float).mask(y.index == 3),
            "word": y.map({"a": "red", "b": "blue"}).mask(y.index == 4),
            "rank": pd.Categorical(y, ordered=True),
            "date": pd.to_datetime(y.map({"a": "2020-01-01", "b": "2024-01-01"})).mask(y.index == 5),
            "empty": np.nan,
        }
    )
    (result,) = evaluate(Dataset("mixed", X, y), [model], folds=2).itertuples()
    assert result.accuracy > 0.9
    assert result.boxes >= 2 or model in ("1nn", "svm")


def test_single_class_error_names_target_column():
    data = Dataset("one", pd.DataFrame({"x": [1.0, 2.0]}), pd.Series(["ok", "ok"], name="status"))
    with pytest.raises(ValueError, match=r"every row has the class 'ok'.*'status'"):
        evaluate(data)


def test_instance_weights_apply_to_fit_and_accuracy():
    y = pd.Series(list("aaab") * 4 + ["c"])
    weights = y.map({"a": 1.0, "b": 9.0, "c": 0.0})
    data = Dataset("weighted", pd.DataFrame({"x": np.zeros(len(y))}), y, sample_weight=weights)
    # Unweighted, the fit would predict "a", and predicting "b" would score 0.25.
    results = evaluate(data, {"dummy": DummyClassifier(), "tree": "tree"}, folds=2)
    assert results["accuracy"].tolist() == pytest.approx([0.75, 0.75])
    assert len(evaluate(data, ["1nn", "hbgrc"], folds=2)) == 2
    with pytest.raises(ValueError, match=r"KNeighborsClassifier\.fit has no sample_weight"):
        evaluate(data, {"3nn": KNeighborsClassifier(3)}, folds=2)


@pytest.mark.parametrize("create_rng", [np.random.RandomState, np.random.default_rng])
def test_seed_accepts_numpy_generators(create_rng):
    def evaluate_tree(seed):
        return evaluate("wine", ["tree"], folds=3, seed=create_rng(seed)).drop(columns="fit_seconds")

    def sample_mixture(seed):
        return ripley_mixture(8, seed=create_rng(seed)).X

    for compute_frame in (evaluate_tree, sample_mixture):
        assert compute_frame(1).equals(compute_frame(1))
        assert not compute_frame(1).equals(compute_frame(2))


def test_forest_box_count_sums_over_base_models():
    forest = HyperboxForest(n_estimators=3, estimator=presets.nphbgrc(), random_state=0)
    data = Dataset("separated", pd.DataFrame({"x": [0.0, 1.0] * 20}), pd.Series(["a", "b"] * 20))
    assert evaluate(data, {"forest": forest}, folds=2)["boxes"].tolist() == [3 * 2]
