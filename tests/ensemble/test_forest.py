import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, _parallel, load, save
from boxlattice.ensemble import OBLIQUE_MEMBER, OPEN_MEMBER, SHALLOW_MEMBER, bagging
from tests.data_generators import generate_noisy_data


def make_forest(member_count=10, **parameters):
    return HyperboxForest(member_count, **{"random_state": 0} | parameters)


def get_expected_failures(_):
    checks = [f"check_sample_weight_equivalence_on_{layout}_data" for layout in ("dense", "sparse")]
    return dict.fromkeys(checks, "copies of a row fall into different folds")


@parametrize_with_checks([make_forest()], expected_failed_checks=get_expected_failures)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def correlated():
    return make_classification(
        1600, 24, n_informative=8, n_redundant=10, n_clusters_per_class=4, random_state=0
    )


def test_forest_beats_a_random_forest_on_correlated_features(correlated):
    X, y = correlated
    forest, baseline = (
        m.fit(X[:800], y[:800]) for m in (make_forest(50), RandomForestClassifier(random_state=0))
    )
    assert forest.score(X[800:], y[800:]) > baseline.score(X[800:], y[800:])
    scores = [brier_score_loss(y[800:], model.predict_proba(X[800:])[:, 1]) for model in (forest, baseline)]
    assert scores[0] < scores[1]


def test_best_member_type_gets_the_largest_voting_weight():
    X = np.random.default_rng(0).lognormal(size=(1500, 8))
    forest = make_forest(estimator=[OBLIQUE_MEMBER, OPEN_MEMBER])
    fitted = forest.fit(X, (X[:, 0] > 0.7) & (X[:, 1] > 0.7)).ensemble_
    assert fitted.voting_weights[fitted.type_indices == 1].sum() > 0.6


def test_equal_rows_get_their_classes_frequencies():
    X = np.repeat([[0.0], [1], [2]], 200, axis=0)
    y = np.tile(np.arange(200), 3) < np.repeat([40, 120, 180], 200)
    assert make_forest(50).fit(X, y).predict_proba(X[::200])[:, 1] == pytest.approx([0.2, 0.6, 0.9], abs=0.05)


def test_the_seed_decides_the_result_and_n_jobs_does_not(correlated):
    X, y = correlated
    first, second, other = (
        make_forest(**parameters).fit(X[:500], y[:500]).predict_proba(X)
        for parameters in ({}, {"n_jobs": 2}, {"random_state": 1})
    )
    assert np.array_equal(first, second) and not np.array_equal(first, other)


def test_a_dask_cluster_fits_the_same_members(correlated):
    distributed = pytest.importorskip("distributed")
    X, y = correlated
    expected = make_forest().fit(X, y).predict_proba(X + 0.5)
    # Without an address, the scheduler would still take the dashboard's usual port, for its health checks.
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        remote = make_forest(n_jobs=-1).fit(X, y)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2 and sum(tasks.values()) > 0
    assert np.array_equal(remote.predict_proba(X + 0.5), expected)


def test_balanced_class_weights_find_a_rare_class():
    y = (np.random.default_rng(0).random(3000) < 0.07).astype(int)
    X = np.random.default_rng(1).normal(size=(3000, 4)) + 0.7 * y[:, None]
    plain, balanced = (
        recall_score(
            y[1::2], make_forest(25, class_weight=weight).fit(X[::2], y[::2]).predict(X[1::2]), average=None
        )
        for weight in (None, "balanced")
    )
    assert balanced.prod() > plain.prod() + 0.1


def test_heavier_rows_win():
    X, y = np.repeat([[0.0], [1]], 20, axis=0), np.arange(40) % 2
    assert make_forest().fit(X, y, np.where(y == X[:, 0], 5, 1)).predict([[0], [1]]).tolist() == [0, 1]


def test_a_frame_with_categories_and_missing_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"colour": rng.choice(["red", "green", "blue"], 300), "size": rng.random(300), "none": np.nan}
    )
    y = np.where((X["colour"] == "red") | (X["size"] > 0.8), "yes", "no")
    model = make_forest(25).fit(X.mask(rng.random(X.shape) < 0.05), y)
    queries = pd.DataFrame({"size": [np.nan, 0.95, 0.2], "none": 1.0, "colour": ["red", "mauve", "blue"]})
    assert model.predict(queries).tolist() == ["yes", "yes", "no"]


def test_atomic_boxes_give_the_model_of_their_points():
    X, y = generate_noisy_data(200, 3)
    boxes = HyperboxArray.points(X)
    assert np.array_equal(
        make_forest().fit(boxes, y).predict_proba(boxes), make_forest().fit(X, y).predict_proba(X)
    )


def test_intervals_are_distinguished_by_their_widths_and_may_be_unbounded():
    X, y = generate_noisy_data(200, 2)[0], np.arange(200) % 2
    upper = X + 0.1 + y[:, None]
    upper[::15, 0] = np.inf
    assert cross_val_score(make_forest(), HyperboxArray(X - 0.1 - y[:, None], upper), y, cv=2).min() > 0.95


@pytest.mark.parametrize("factor", [2.0**-1015, 2.0**1013])
def test_extreme_units_change_nothing(factor):
    X, y = load_wine(return_X_y=True)
    plain, scaled = make_forest().fit(X[::2], y[::2]), make_forest().fit(X[::2] * factor, y[::2])
    assert np.array_equal(plain.predict_proba(X), scaled.predict_proba(X * factor))


@pytest.mark.parametrize("outlier", [1e308, -1e308, -3.4e38])
def test_outlier_row_does_not_affect_the_others(outlier):
    X, y = load_wine(return_X_y=True)
    X[0] = outlier
    assert make_forest().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("size", [1, 3, 7])
@pytest.mark.parametrize(
    ("X", "y"), [([[1]], [4]), ([[1], [2], [3]], [7, 8, 9]), ([[1], [1], [1], [1], [1]], [0, 1, 1, 1, 1])]
)
def test_tiny_tables_and_tiny_forests(X, y, size):
    assert make_forest(size).fit(X, y).predict(X)[-1] == y[-1]


def test_wide_tables():
    X, y = make_classification(300, 700, n_informative=4, class_sep=3, n_clusters_per_class=1, random_state=0)
    assert make_forest().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_a_member_of_a_large_table_sees_few_rows_but_all_of_a_rare_class(monkeypatch):
    monkeypatch.setattr(bagging, "MAX_TRAINING_ROWS", 200)
    X = np.append(np.random.default_rng(0).random(5000), [5, 5.1, 5.2])[:, None]
    model = make_forest(estimator=OPEN_MEMBER).fit(X, np.digitize(X[:, 0], [0.5, 2]))
    assert model.predict([[0.2], [0.8], [5.05]]).tolist() == [0, 1, 2]
    assert max(member.prototypes.support.sum() for member in model.ensemble_.members) < 300


def test_partial_fit_refits_few_members_and_matches_the_accuracy_of_fit(correlated):
    (X, y), model = correlated, make_forest(25)
    for rows in np.split(np.arange(800), 20):
        before = getattr(model, "ensemble_", None)
        model.partial_fit(X[rows], y[rows])
    assert 1 <= len(set(before.members) - set(model.ensemble_.members)) <= 2
    assert (
        model.score(X[800:], y[800:]) > make_forest(25).fit(X[:800], y[:800]).score(X[800:], y[800:]) - 0.03
    )


@pytest.mark.parametrize("label", [0, 2], ids=["a wider range", "a new class"])
def test_small_batch_with_drift_triggers_a_full_refit(label):
    X = np.linspace(0, 1, 600)[:, None]
    model = make_forest().partial_fit(X, (X[:, 0] > 0.5).astype(int)).partial_fit(X[:20] + 5, [label] * 20)
    assert model.predict([[0.2], [0.8], [5.01]]).tolist() == [0, 1, label]


def test_a_declared_class_without_rows_has_no_probability():
    model = make_forest().partial_fit([[0], [1]], ["a", "c"], classes=["a", "b", "c"])
    assert model.predict_proba([[0.5]])[0, 1] == 0


@pytest.mark.parametrize("size", [0, 2.5, True, "10"])
def test_invalid_member_count_raises(size):
    with pytest.raises(ValueError, match="n_estimators"):
        make_forest(size).fit([[0], [1]], [0, 1])


def test_progress_is_reported_per_member():
    reports = []
    with _parallel.set_temporarily(_parallel.progress_callback, lambda *report: reports.append(report)):
        make_forest(3).fit(*generate_noisy_data(50, 2))
    assert reports == [("forest", done, 3) for done in range(4)]


def test_types_without_voting_weight_are_eliminated():
    constant = HyperboxClassifier(lambda granules, _: granules[:1])
    X = np.random.default_rng(0).random((600, 2))
    fitted = make_forest(estimator=[constant, OPEN_MEMBER]).fit(X, X[:, 0] > 0.5).ensemble_
    assert fitted.type_indices.tolist() == [1] * 8 and fitted.voting_weights == pytest.approx([1 / 8] * 8)


@pytest.mark.parametrize(("row_count", "expected"), [(100, 100), (20_000, 12), (10**6, 40), (10**8, 100)])
def test_default_member_count_depends_on_the_row_count(row_count, expected):
    assert bagging.choose_member_count(row_count, 2) == expected


@pytest.mark.parametrize(
    "estimator", [None, SHALLOW_MEMBER, OPEN_MEMBER, OBLIQUE_MEMBER, HyperboxClassifier()]
)
def test_feature_importances_rank_the_input_columns_and_are_saved(estimator, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"noise": rng.random(400), "color": rng.choice(list("rgb"), 400), "size": rng.random(400)}
    )
    X.loc[::3, "size"] = np.nan
    forest = make_forest(estimator=estimator).fit(X, (X["color"] == "r") | X["size"].isna())
    importances = forest.feature_importances_
    assert importances.sum() == pytest.approx(1) and importances[0] < importances[1:].min()
    save(forest, tmp_path / "model.json")
    assert np.array_equal(load(tmp_path / "model.json").feature_importances_, importances)
