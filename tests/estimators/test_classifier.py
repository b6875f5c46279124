import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from boxlattice import HyperboxClassifier, presets
from boxlattice.strategies import Isolate, Join, MaxGranularity, Pure
from tests.data_generators import generate_noisy_data

FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)
WINE = load_wine(return_X_y=True)
GRID = np.indices((8, 8)).reshape(2, -1).T
RING = np.array([(np.cos(a), np.sin(a)) for a in np.arange(12) * np.pi / 6])


@pytest.fixture(params=["default", "nphbgrc", "ihbgrc", "dmnn"])
def model(request):
    return HyperboxClassifier() if request.param == "default" else getattr(presets, request.param)()


@parametrize_with_checks([HyperboxClassifier(), presets.ihbgrc()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_ripley_in_file_order(table):
    model = presets.nphbgrc().fit(*table("ripley_train"))
    assert np.bincount(model.granules_.labels).tolist() == [16, 14]
    assert model.score(*table("ripley_test")) == pytest.approx(0.891, abs=0.002)
    assert np.bincount(presets.ihbgrc().fit(*table("ripley_train")).granules_.labels).tolist() == [30, 34]


@pytest.mark.parametrize(
    ("name", "bottom_up", "top_down"),
    [
        ("iris", 95.7, 95.3),
        ("wine", 97.6, 96.3),
        ("phoneme", 87.9, 88.3),
        ("cancer1", 96.4, 97.1),
        ("cancer2", 95.4, 92.2),
        ("sensor4", 99.8, 99.85),
        ("semeion", 85.6, None),
        ("banknote", 99.1, 99.2),
        ("wilt", 97.9, 97.5),
        ("shuttle", 99.97, 99.95),
    ],
)
def test_the_presets_keep_their_accuracy(table, name, bottom_up, top_down):
    for preset, expected in ((presets.nphbgrc, bottom_up), (presets.ihbgrc, top_down)):
        accuracy = 100 * cross_val_score(preset(), *table(name), cv=FOLDS).mean()
        assert expected is None or accuracy == pytest.approx(
            expected, abs=3 if name in ("iris", "wine") else 1.5
        )


def test_predictions_are_invariant_to_units(model):
    X, y = WINE
    expected = cross_val_predict(model, X, y, cv=FOLDS)
    assert np.array_equal(cross_val_predict(model, X * np.r_[1000, np.ones(12)], y, cv=FOLDS), expected)
    assert (expected == y).mean() > 0.9


@pytest.mark.parametrize("preset", [presets.nphbgrc, presets.ihbgrc])
def test_ties_are_invariant_to_rounding(preset):
    X, y = generate_noisy_data(600, 3, levels=8)
    queries = np.random.default_rng(1).integers(-12, 12, (2000, 3)) / 2
    expected = preset().fit(X, y).predict(queries)
    assert np.array_equal(preset().fit(X * 0.1 + 273.15, y).predict(queries * 0.1 + 273.15), expected)


def test_a_query_out_of_range_gets_the_nearest_box(model):
    model.fit([[0], [0.1], [0.2], [1]], list("aaab"))
    assert model.predict([[7], [1e300], [-7]]).tolist() == list("bba")


def test_refit_discards_the_earlier_state(model):
    model.fit(pd.DataFrame({"size": [0, 1]}), ["a", "b"]).predict([[0]])
    model.fit(*WINE)
    assert model.granules_ == clone(model).fit(*WINE).granules_
    assert model.classes_.tolist() == [0, 1, 2] and not hasattr(model, "feature_names_in_")


@pytest.mark.parametrize("step", [1, -1])
def test_equal_rows_go_to_the_heavier_class(model, step):
    model.fit(np.ones((2000, 2)), (["b"] * 1200 + ["a"] * 800)[::step])
    assert model.predict([[1, 1]]).tolist() == ["b"] and len(model.granules_) == 2


@pytest.mark.parametrize(("majority", "minority"), ["ab", "ba"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_tie_goes_to_the_larger_box(model, majority, minority, side):
    model.fit([[side]] * 50 + [[-side]], [majority] * 50 + [minority])
    assert model.predict([[0]]).tolist() == [majority]
    assert model.classes_[model.predict_proba([[0]]).argmax()] == majority


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]),
        (GRID, GRID.sum(1) % 2),
        (np.vstack((RING, RING / 3)), [0] * 12 + [1] * 12),
        ([[1.0], [np.nextafter(1.0, 2)]], [0, 1]),
        ([[3, 4]], ["only"]),
        ([[0], [1], [2]], [7, 7, 7]),
    ],
    ids=["xor", "checkerboard", "ring", "adjacent floats", "one row", "one class"],
)
def test_training_accuracy_is_one(model, X, y):
    assert model.fit(X, y).predict(X).tolist() == list(y)


@pytest.mark.parametrize("dtype", [bool, float, str, object, "datetime64[ns]"])
def test_labels_of_any_type_give_the_same_boxes(model, dtype):
    X, y = generate_noisy_data(60, 2)
    assert clone(model).fit(X, y.astype(dtype)).granules_.boxes.equals(model.fit(X, y).granules_.boxes)


def test_constant_column_does_not_affect_predictions(model):
    X, y = WINE
    expected = clone(model).fit(X[::2], y[::2]).predict(X)
    assert np.array_equal(
        model.fit(np.c_[X, np.ones(len(X))][::2], y[::2]).predict(np.c_[X, X[:, -1]]), expected
    )


def test_without_a_scale_the_distance_is_raw():
    X, y, query = [[0, 0], [1000, 1]], ["a", "b"], [[400, 1]]
    assert [
        HyperboxClassifier(Join(), scale=scale).fit(X, y).predict(query)[0] for scale in (None, "range")
    ] == y


def test_integer_weights_equal_repeated_rows(model):
    X, y = generate_noisy_data(200, 2, levels=10)
    weights = np.random.default_rng(0).integers(0, 4, 200)
    copies = clone(model).fit(X.repeat(weights, 0), y.repeat(weights))
    assert model.fit(X, y, weights).granules_ == copies.granules_


def test_no_matrix_of_queries_by_boxes_is_built():
    model = presets.ihbgrc().fit(*generate_noisy_data(6000, 2))
    queries = generate_noisy_data(100_000, 2, seed=1)[0]
    model.predict(queries[:1])
    tracemalloc.start()
    model.predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(model.granules_) >= 2000 and peak < 20e6


@pytest.mark.parametrize("name", ["strategy__margin", "strategy__isolate__margin", "strategy__0__margin"])
def test_grid_search_sets_parameters_of_chain_steps(name):
    search = GridSearchCV(HyperboxClassifier(Isolate().then(Join())), {name: [0.001, 0.002]}, cv=3).fit(*WINE)
    assert search.best_estimator_.strategy == Isolate(search.best_params_[name]).then(Join())


def test_nested_parameters_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), HyperboxClassifier(Join(admit=Pure() & MaxGranularity(1))))
    pipeline.set_params(hyperboxclassifier__strategy__admit__rho=2).fit(*WINE)
    assert pipeline[-1].get_params()["strategy__admit__maxgranularity__rho"] == 2
    assert pickle.loads(pickle.dumps(pipeline)).score(*WINE) == 1
    with pytest.raises(ValueError, match="no single parameter 'margin'"):
        presets.nphbgrc().set_params(strategy__margin=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0, 1]), "Expected 2D array"),
        (([[0], [1, 2]], [0, 1]), "differ in length"),
        (([[0], [1]], [0]), "2 rows need 2 labels"),
        (([[0, 1], [1, np.inf]], [0, 1]), "'x1' is infinite .* row 1"),
        ((np.empty((0, 2)), []), "0 sample"),
        (([[0], [1]], ["a", None]), "label of row 1 is missing"),
        (([[0], [1]], ["a", np.nan]), "label of row 1 is missing"),
        (([[0], [1]], [1, np.nan]), "label of row 1 is missing"),
        (([[0], [1]], [1, "a"]), "mix the types"),
        (([[0], [1]], [0.5, 1.5]), "continuous"),
        (([[0], [1]], [0, 1], [1, -1]), "-1.0 in row 1"),
        (([[0], [1]], [0, 1], [0, 0]), "weight is zero"),
    ],
)
def test_a_failed_fit_names_the_cause_and_changes_nothing(arguments, message):
    fresh, fitted = HyperboxClassifier(), HyperboxClassifier().fit(*WINE)
    for model in (fresh, fitted):
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
    assert fitted.score(*WINE) == 1
    with pytest.raises(NotFittedError):
        fresh.predict([[0]])


@pytest.mark.parametrize(
    "parameters",
    [{"distance": "euclid"}, {"scale": "std"}, {"strategy": lambda granules, samples: granules[:0]}],
)
def test_invalid_parameters_raise(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        HyperboxClassifier(**parameters).fit(*WINE)
