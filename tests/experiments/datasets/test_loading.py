import attrs
import numpy as np
import pytest

from boxlattice.experiments import MissingDataError, load, names, ripley_mixture, two_spirals
from boxlattice.experiments.datasets.catalog import CATALOG


@pytest.mark.parametrize("name", sorted({*names()} - {*CATALOG, "ripley"}))
def test_bundled_and_generated_datasets_load_offline(offline, name):
    data = load(name)
    assert (data.name, len(data.X)) == (name, len(data.y))
    assert data.credit


@pytest.mark.parametrize("name", CATALOG)
def test_catalog_matches_local_files(data_dir, name):
    data = load(name)
    assert (data.X.shape, data.credit) == (CATALOG[name].shape, CATALOG[name].credit)


def test_car_categories_are_ordered(data_dir):
    assert load("car").X["buying"].min() == "low"
    assert load("car").missing == 0


def test_any_csv_in_data_directory_loads_by_name(offline):
    (offline / "mine.csv").write_text("x,class\n1,a\n2,b\n")
    assert load("mine").classes == {"a": 1, "b": 1}


def test_unknown_name_error_lists_known_names(offline):
    with pytest.raises(ValueError, match="no data set named 'irs'; the names are banknote, "):
        load("irs")


def test_missing_data_error_names_file_and_directory(offline, monkeypatch):
    with pytest.raises(MissingDataError, match=r"wilt\.csv is needed .*no route to host") as error:
        load("wilt")
    assert str(offline) in str(error.value)
    monkeypatch.delenv("BOXLATTICE_DATA")
    with pytest.raises(MissingDataError, match="set BOXLATTICE_DATA to its path"):
        load("wilt")


def test_two_spirals_matches_benchmark_file(table):
    X, y = table("two_spirals")
    np.testing.assert_allclose(two_spirals().X, X, atol=1e-4)
    assert two_spirals().y.astype(int).tolist() == y.tolist()


def test_ripley_mixture_matches_moments_of_test_set(table):
    (X, y), sample = table("ripley_test"), ripley_mixture(20_000)
    for moment in ("mean", "std"):
        np.testing.assert_allclose(
            sample.X.groupby(sample.y).agg(moment), X.groupby(y).agg(moment), atol=0.02
        )


def test_select_changes_target_and_drops_columns():
    iris = load("iris")
    assert iris.select(ignore=[1, "petal width (cm)"]).X.shape == (150, 2)
    coded = attrs.evolve(iris, X=iris.X.round()).select(target=4)
    assert (coded.X.columns[-1], len(coded.classes)) == ("class", 3)
    with pytest.raises(ValueError, match="cannot be `target`"):
        iris.select(target=1)
