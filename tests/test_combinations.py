"""Features that are tested separately elsewhere, used together."""

import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

from boxlattice import (
    HyperboxClassifier,
    HyperboxClusterer,
    HyperboxForest,
    HyperboxOutlierDetector,
    Measure,
    load,
    presets,
    save,
)
from boxlattice.decisions import AdditiveVote, FirstMatch
from boxlattice.experiments import compare_models
from boxlattice.strategies import Boost, Granules, Join, Refine, RuleList

RULE_LIST = RuleList(max_iterations=5000)


@pytest.fixture
def problem():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(40, 2)).round(2), columns=["u", "v"])
    labels = np.where(table["u"] > 0.4, "a", np.where(table["v"] > 0, "b", "c"))
    table["category"] = generator.choice(list("xyz"), len(table))
    table.loc[::7, "u"], table.loc[::9, "category"] = np.nan, None
    return table, labels


def predict_in_sqlite(model, table):
    with closing(sqlite3.connect(":memory:")) as connection:
        table.to_sql("t", connection, index=False)
        return [label for (label,) in connection.execute(model.to_sql("t"))]


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


@pytest.mark.parametrize(
    "model",
    [presets.make_gfmm(), presets.make_fuzzy_artmap(), HyperboxClassifier(RULE_LIST, decision=FirstMatch())],
    ids=["gfmm", "fuzzy_artmap", "rule_list"],
)
def test_weighted_model_predicts_the_same_through_each_interface(model, problem, tmp_path):
    table, labels = problem
    model = clone(model).set_params(class_weight={"a": 5}).fit(table, labels)
    queries = table.assign(v=table["v"] * 1.3)
    expected = model.predict(queries).tolist()
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json").predict(queries).tolist() == expected
    assert pickle.loads(pickle.dumps(model)).predict(queries).tolist() == expected
    assert predict_in_sqlite(model, queries) == expected
    assert model.explain(queries.iloc[[1]], fixed=["category"]).label == expected[1]


@pytest.mark.parametrize(
    ("strategy", "decision"),
    [
        (RULE_LIST, FirstMatch()),
        (Join().then(RULE_LIST), FirstMatch()),
        (Boost(), AdditiveVote()),
        (Join().then(Refine(boost_rounds=20)), AdditiveVote()),
    ],
)
def test_overlapping_boxes_require_an_explicit_decision(strategy, decision, problem):
    with pytest.raises(ValueError, match=f"pass decision={type(decision).__name__}"):
        HyperboxClassifier(strategy).fit(*problem)
    assert HyperboxClassifier(strategy, decision=decision).fit(*problem).score(*problem) > 0.85


@pytest.mark.parametrize(
    "member",
    [
        HyperboxClassifier(RULE_LIST, decision=FirstMatch()),
        HyperboxClassifier(Join(), distance=Measure(compute_excess)),
    ],
    ids=["rule_list", "measure"],
)
def test_forest_learns_with_a_classifier_member(member, problem):
    assert HyperboxForest(3, estimator=member, random_state=0).fit(*problem).score(*problem) > 0.85


def test_compare_models_accepts_a_rule_list(problem):
    models = {
        "rule list": HyperboxClassifier(RULE_LIST, decision=FirstMatch()),
        "default": HyperboxClassifier(),
    }
    assert "rule list" in str(compare_models({"mixed": problem}, models, folds=2))


@pytest.mark.parametrize("estimator_type", [HyperboxClusterer, HyperboxOutlierDetector])
def test_polars_table_gives_the_predictions_of_pandas(estimator_type, problem):
    table, polars_table = problem[0], pl.from_pandas(problem[0])
    expected = estimator_type().fit(table).predict(table)
    np.testing.assert_array_equal(estimator_type().fit(polars_table).predict(polars_table), expected)


def test_outlier_explanation_prefers_one_abnormal_column():
    rows = [[0, 0, 0], [2.5, 1.2, 1.2]]
    boxes = Granules.atoms(rows, ["inlier"] * 2).with_axis_weights(np.ones(3))
    detector = HyperboxOutlierDetector(lambda granules, samples: boxes).fit(rows)
    assert list(detector.explain([3, 0, 0]).outside) == ["x0"]


@pytest.mark.filterwarnings("ignore:the 'timedelta' type is not supported")
def test_sqlite_reads_a_duration_in_seconds_and_rejects_an_integer():
    table = pd.DataFrame({"delay": pd.to_timedelta([1, 2, 8, 9], "h")})
    model = HyperboxClassifier().fit(table, list("aabb"))
    assert predict_in_sqlite(model, table.assign(delay=table["delay"].dt.total_seconds())) == list("aabb")
    with pytest.raises(sqlite3.OperationalError, match="total_seconds"):
        predict_in_sqlite(model, table)


@pytest.mark.parametrize("origin", [pd.Timestamp("2020-01-01"), pd.Timedelta(0)])
def test_mysql_rejects_dates_and_durations(origin):
    table = pd.DataFrame({"time": origin + pd.to_timedelta([1, 2, 8, 9], "D")})
    with pytest.raises(ValueError, match=r"column 'time'.*dialect='mysql'"):
        HyperboxClassifier().fit(table, list("aabb")).to_sql("t", "mysql")
