import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxClassifier
from boxlattice.experiments import compare_models
from boxlattice.experiments.encoding import accepts_missing_values, accepts_tables

IRIS, WINE = load_iris(return_X_y=True), load_wine(return_X_y=True)


def test_scores_match_cross_validate():
    metrics = ["f1_macro", "neg_log_loss"]
    scores = compare_models({"wine": WINE}, {"nb": GaussianNB()}, folds=3, repeats=2, metrics=metrics).scores
    assert list(scores) == ["dataset", "model", "repeat", "fold", "metric", "value"]
    assert set(scores["metric"]) == {*metrics, "fit_time", "rule_count"}
    for repeat in (0, 1):
        folds = StratifiedKFold(3, shuffle=True, random_state=repeat)
        expected = cross_validate(GaussianNB(), *WINE, cv=folds, scoring=metrics)
        for metric in metrics:
            values = scores[(scores["repeat"] == repeat) & (scores["metric"] == metric)]["value"]
            np.testing.assert_allclose(values, expected[f"test_{metric}"])


def test_mixed_columns_are_encoded_for_the_models_that_need_it():
    y = pd.Series(list("ab") * 15)
    X = pd.DataFrame(
        {
            "count": (y == "a").astype("Int64").mask(y.index == 3),
            "word": y.astype("string").mask(y.index == 4),
            "flag": (y == "a").astype("boolean").mask(y.index == 6),
            "date": pd.to_datetime(y.map({"a": "2020-01-01", "b": "2024-01-01"})).mask(y.index == 5),
            "duration": pd.to_timedelta(y.map({"a": 1, "b": 2}), "D"),
        }
    )
    models = {
        "tree": DecisionTreeClassifier(class_weight={"a": 1, "b": 2}, random_state=0),
        "svm": make_pipeline(StandardScaler(), SVC()),
        "by name": make_pipeline(
            make_column_transformer((StandardScaler(), ["count"])), DecisionTreeClassifier()
        ),
    }
    result = compare_models([(X, y)], models, folds=2, metrics="f1")
    assert result.failures["error"].tolist() == []
    assert result.compute_means().min(axis=None) > 0.85
    assert len(compare_models([(X, y)], {"svm": SVC()}, folds=2, encode=False).failures)


@pytest.mark.parametrize(
    ("model", "takes_tables", "takes_nan"),
    [
        (GridSearchCV(HyperboxClassifier(), {}), True, True),
        (make_pipeline(OneHotEncoder(), SVC()), True, False),
        (make_pipeline(StandardScaler(), KNNImputer(), LogisticRegression()), False, True),
        (make_pipeline(StandardScaler(), SVC()), False, False),
        (HistGradientBoostingClassifier(), False, True),
    ],
)
def test_encoding_keeps_what_the_model_handles(model, takes_tables, takes_nan):
    assert (accepts_tables(model), accepts_missing_values(model)) == (takes_tables, takes_nan)


def test_failure_is_recorded_and_omitted_from_the_statistics():
    datasets = {"iris": IRIS, "negative": (-IRIS[0], IRIS[1]), "wine": WINE}
    models = {"counts": MultinomialNB(), "svm": "svm", "tree": "tree"}
    result = compare_models(datasets, models, folds=2, metrics=["accuracy", "neg_log_loss"])
    assert result.compute_means().isna().sum().to_dict() == {"counts": 1, "svm": 0, "tree": 0}
    assert result.compute_ranks().index.tolist() == ["iris", "wine"]
    assert "counts failed on negative: ValueError: Negative values" in repr(result)
    assert "omit data set negative: no score for counts" in result.to_latex()
    assert result.list_omissions("neg_log_loss")[0] == "The statistics omit model svm: no scores."
    assert result.ranks["rule_count"].dropna().to_dict() == {"tree": 1}


def test_result_without_any_score_prints_its_errors():
    assert "svm failed on iris" in repr(compare_models("iris", {"svm": SVC(C=-1)}, folds=2))


def test_workers_give_the_same_scores_and_report_progress(write):
    datasets, calls = ["iris", write("x,class\n" + "1,a\n2,b\n" * 4)], []
    expected = compare_models(datasets, ["tree"], folds=2).compute_means()
    with joblib.parallel_config("threading"):
        result = compare_models(
            datasets, ["tree"], folds=2, n_jobs=2, progress=lambda *call: calls.append(call)
        )
    assert result.compute_means().equals(expected)
    assert calls == [("iris: tree", 0, 2), ("table.csv: tree", 1, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folds": 1}, "folds must be an integer >= 2"),
        ({"repeats": 1.5}, "repeats must be an integer >= 1"),
        ({"metrics": ["auc"]}, "no metric named 'auc'"),
        ({"models": [SVC()]}, "map labels to classifiers"),
        ({"models": {"svm": SVC}}, r"such as SVC\(\)"),
        ({"datasets": []}, "datasets is empty"),
        ({"datasets": ["iris", "iris"]}, "two data sets are named 'iris'"),
        ({"datasets": ["absent.csv"]}, "neither a file"),
        ({"datasets": {"short": (IRIS[0], [0, 1])}}, "short: X has 150 rows"),
        ({"datasets": {"real": (IRIS[0], IRIS[0][:, 0])}}, "real: y has missing or fractional"),
        ({"datasets": {"one": (IRIS[0], ["a"] * 150)}}, "one: every row has the class"),
    ],
)
def test_invalid_arguments_raise(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare_models(**{"datasets": ["iris"], "models": ["tree"]} | arguments)
