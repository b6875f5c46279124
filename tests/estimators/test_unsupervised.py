import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from boxlattice import HyperboxArray, HyperboxClusterer, HyperboxOutlierDetector, load, save
from boxlattice.strategies import Bisect, ClusterByDensity, Granules, Join

both_estimators = pytest.mark.parametrize("estimator_type", [HyperboxClusterer, HyperboxOutlierDetector])


@pytest.fixture
def table():
    rng, group = np.random.default_rng(0), np.arange(120) % 2
    return pd.DataFrame(
        {
            "price": np.where(np.arange(120) % 17, rng.normal(10 + 20 * group), np.nan),
            "color": np.array(["red", "blue"])[group],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(300 * group + rng.integers(0, 30, 120), "D"),
            "version": 1.0,
        }
    )


def compute_output(model, X):
    return getattr(model, "score_samples", model.predict)(X)


@both_estimators
def test_scikit_learn_estimator_checks(estimator_type):
    check_estimator(estimator_type(), on_skip=None)


@both_estimators
def test_model_file_round_trips(estimator_type, table, tmp_path):
    model, queries = estimator_type().fit(table), table.assign(color="green", price=table["price"] + 3)
    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert np.array_equal(compute_output(loaded, queries), compute_output(model, queries))
    assert np.array_equal(loaded.predict(table), model.fit_predict(table))
    assert str(loaded.rules()) == str(model.rules())
    assert loaded.get_params() == model.get_params()
    with pytest.raises(ValueError, match="does not keep its training rows"):
        save(model, tmp_path / "model.json", samples=True)


def test_empty_support_window_in_a_file_is_rejected(table, tmp_path):
    save(HyperboxOutlierDetector().fit(table), path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"support_window": {"start": 4, "stop": 4}}))
    with pytest.raises(ValueError, match="greater than start"):
        load(path)


@both_estimators
def test_result_is_independent_of_row_order_and_units(estimator_type):
    X = make_blobs(200, 3, random_state=0)[0]
    expected, scaled = compute_output(estimator_type().fit(X), X), X * [1e300, 1, 1e-300]
    assert np.array_equal(compute_output(estimator_type().fit(X[::-1]), X), expected)
    assert np.allclose(compute_output(estimator_type().fit(scaled), scaled), expected)


@both_estimators
@pytest.mark.parametrize(
    "X",
    [
        [[1.0]],
        [[1.0, 2.0]] * 30,
        [[0, np.nan], [1, np.nan], [5, np.nan]],
        HyperboxArray([[0], [1], [-np.inf], [7]], [[2], [3], [4], [np.inf]]),
    ],
)
def test_degenerate_tables_give_finite_output(estimator_type, X):
    assert np.isfinite(compute_output(estimator_type().fit(X), X)).all()


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(400, noise=0.05, random_state=0),
        make_blobs([200, 100, 40], centers=[[0, 0], [9, 0], [0, 9]], random_state=0),
        (np.random.default_rng(0).normal(size=(500, 3)), np.zeros(500)),
        (np.repeat([[0], [1], [9]], 50, 0), np.repeat([0, 1, 2], 50)),
    ],
    ids=["moons", "blobs", "gaussian", "duplicates"],
)
def test_clusterer_recovers_the_clusters(X, y):
    model = HyperboxClusterer().fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.98
    assert np.array_equal(model.labels_, model.predict(X))
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


def test_subsampled_clusterer_assigns_every_row():
    X, y = make_blobs(1000, centers=[[0, 0], [12, 12]], random_state=0)
    model = HyperboxClusterer().set_params(strategy__max_samples=200).fit(X)
    assert model.strategy == ClusterByDensity(max_samples=200)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert model.granules_.support.sum() == 1000


def test_clusterer_rules_use_the_column_names(table):
    model = HyperboxClusterer().fit(table)
    assert adjusted_rand_score(table["color"], model.labels_) == 1
    assert np.array_equal(model.labels_, model.predict(table))
    assert "color" in str(model.rules())


def test_boxes_are_clusters_unless_the_strategy_labels_them():
    def label_by_parity(granules, samples):
        return Granules(granules.boxes, granules.boxes.lower[:, 0] % 2)

    X = [[0], [1], [8], [9]]
    assert HyperboxClusterer(Bisect(2)).fit_predict(X).tolist() == [0, 0, 1, 1]
    assert HyperboxClusterer(label_by_parity).fit_predict(X).tolist() == [0, 1, 0, 1]


def test_contamination_holds_for_training_rows_and_approximately_for_new_rows():
    X, queries = np.random.default_rng(0).normal(size=(2, 1000, 5))
    model = HyperboxOutlierDetector(contamination=0.2).fit(X)
    assert np.mean(model.predict(X) == -1) == 0.2
    assert 0.15 < np.mean(model.predict(queries) == -1) < 0.3


@pytest.mark.parametrize(
    "change", [{"price": 90.0}, {"color": "green"}, {"version": 2.0}, {"day": "2031-01-01"}]
)
def test_explanation_names_the_changed_column(table, change):
    model = HyperboxOutlierDetector().fit(table)
    row = table.iloc[model.score_samples(table).argmax()].to_dict()
    assert not model.explain(row).is_outlier
    explanation = model.explain(row | change)
    assert explanation.is_outlier
    assert list(explanation.outside)[:1] == list(change)
    assert explanation.score == model.score_samples(pd.DataFrame([row | change]))[0]


def test_one_box_scores_by_the_distance_in_standard_deviations():
    model = HyperboxOutlierDetector(Join()).fit([[0], [4]] * 10)
    assert model.score_samples([[2], [10], [np.nan]]).tolist() == pytest.approx([0, -3, 0])
    assert model.predict([[2], [10]]).tolist() == [1, -1]
    assert repr(model.rules()[0].conditions) == "(0 <= x0 <= 4,)"


@pytest.mark.parametrize("contamination", [0, 0.6, np.nan, "auto", None])
def test_contamination_out_of_range_is_rejected(contamination):
    with pytest.raises(ValueError, match=r"contamination must be a number in \(0, 0.5\]"):
        HyperboxOutlierDetector(contamination=contamination).fit([[0], [1]])


def test_bisect_fills_its_leaves_and_keeps_classes_apart():
    samples = Granules.atoms(np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) % 2)
    assert Bisect().run(samples).support.tolist() == [4] * 50
    assert Bisect(leaf_count=10).run(samples).labels.tolist() == [0] * 5 + [1] * 5
