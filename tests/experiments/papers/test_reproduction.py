import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from boxlattice.experiments import MissingDataError, published, reproduce
from boxlattice.experiments.papers.reproduction import MissingDataWarning
from boxlattice.strategies import Join


@pytest.fixture(scope="module")
def ripley_results(data_dir):
    return reproduce("ripley", {"custom": Join(), "dummy": DummyClassifier()})


def get_column(results, name):
    return results[results["fold"].isna()].set_index(["system", "measure"])[name].sort_index()


def test_ripley_results_match_expected_values(ripley_results):
    measured = get_column(ripley_results, "measured")
    assert measured["NPHBGrC"][["boxes of class 1", "boxes of class 2", "train"]].tolist() == [16, 14, 100]
    assert measured["NPHBGrC", "accuracy"] == pytest.approx(89.1, abs=0.3)
    assert measured["SVM", "accuracy"] == pytest.approx(90.3, abs=1)
    assert measured["HBGrC, optimistic", "accuracy"] >= measured["HBGrC, ρ in training", "accuracy"]
    orders = measured["NPHBGrC, 500 orders"]
    assert orders["orders min"] < orders["accuracy"] < orders["orders max"]
    assert 0 <= orders["orders reaching"] < 10


def test_every_published_result_is_measured_or_quoted(ripley_results):
    published_rows = ripley_results.dropna(subset="published")
    stored = published().query("experiment == 'ripley'")
    assert set(published_rows[["published_as", "measure", "published"]].itertuples(index=False)) == set(
        stored[["system", "measure", "value"]].itertuples(index=False)
    )
    assert set(published_rows[published_rows["quoted"]]["system"]) == {"SLMP-R", "SLMP-P"}
    assert (published_rows["measured"].isna() == published_rows["quoted"]).all()


def test_added_strategy_and_classifier_are_scored(ripley_results):
    measured = get_column(ripley_results, "measured")
    assert measured["custom", "accuracy"] == measured["NPHBGrC", "accuracy"]
    assert measured["dummy", "accuracy"] == 50


def test_missing_dataset_is_skipped_and_results_are_deterministic(offline):
    steps, only = [], ["HBGrC, ρ in training", "SVM"]
    with pytest.warns(MissingDataWarning, match=r"banknote\.csv is needed"):
        first = reproduce(
            "ihbgrc", data=["banknote", "iris"], only=only, progress=lambda *step: steps.append(step)
        )
    second = reproduce("ihbgrc", data="iris", only=only, n_jobs=1)
    untimed = [results[~results["measure"].str.startswith("seconds")] for results in (first, second)]
    pd.testing.assert_frame_equal(*untimed)
    assert get_column(first, "published")["IHBGrC", "accuracy"] == 96
    assert get_column(first, "measured")["IHBGrC", "accuracy"] == pytest.approx(96, abs=3)
    assert steps[0] == ("iris: IHBGrC", 0, 3)


def test_experiment_without_any_dataset_raises(offline):
    with pytest.raises(MissingDataError, match=r"sensor2\.csv is needed"):
        reproduce("sensor2")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"table": "table3"}, ValueError, "no table named 'table3'; the names are ripley"),
        ({"table": "yeast", "data": ["iris"]}, ValueError, "the data sets of table 'yeast' are 'yeast1'"),
        (
            {"table": "yeast", "only": ["SVM"]},
            ValueError,
            "no 'SVM'; the systems of table 'yeast' are 'NPHBGrC'",
        ),
        ({"table": "yeast", "add": {"NPHBGrC": Join()}}, ValueError, "already has a system named"),
        ({"table": "yeast", "add": {"custom": Join}}, TypeError, r"such as Join\(\)"),
    ],
)
def test_invalid_arguments_raise(offline, arguments, error, message):
    with pytest.raises(error, match=message):
        reproduce(**arguments)
