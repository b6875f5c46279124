import pytest

from boxlattice.experiments import load, read

TABLE = "kind,3,size,class\n" + "cat,1,2.5,a\ndog,2,3.5,b\n" * 3


@pytest.mark.parametrize(
    ("name", "options", "shape", "categorical", "classes", "missing"),
    [
        ("wisconsin.dat", {}, (699, 9), 0, [458, 241], 16),
        ("abalone9-18.dat", {}, (731, 8), 1, [689, 42], 0),
        ("car.dat", {}, (1728, 6), 6, [384, 69, 1210, 65], 0),
        ("glass.arff", {}, (214, 9), 0, [70, 76, 13, 29, 9, 17], 0),
        ("labor.arff", {}, (57, 16), 8, [20, 37], 326),
        ("breast-cancer-wisconsin.data", {"ignore": [1]}, (699, 9), 0, [458, 241], 16),
        ("hepatitis.data", {"target": 1}, (155, 19), 0, [32, 123], 167),
        ("anneal.arff", {}, (898, 38), 32, [8, 99, 684, 67, 40], 0),
        ("bridges.version1.arff", {}, (105, 12), 9, [13, 11, 10, 44, 11, 16], 61),
        ("yeast.arff", {"ignore": [1]}, (1484, 8), 0, [463, 5, 35, 44, 51, 163, 244, 429, 20, 30], 0),
        ("ecoli.data", {"ignore": [1]}, (336, 7), 0, [143, 77, 2, 2, 35, 20, 5, 52], 0),
    ],
)
def test_real_files(formats_dir, name, options, shape, categorical, classes, missing):
    data = read(formats_dir / name, **options)
    assert (data.X.shape, list(data.classes.values()), data.missing) == (shape, classes, missing)
    assert data.X.select_dtypes(exclude="number").shape[1] == categorical


@pytest.mark.parametrize(
    ("options", "features", "target"),
    [
        ({"target": "kind"}, ["3", "size", "class"], "kind"),
        ({"target": "KIND", "ignore": "size"}, ["3", "class"], "kind"),
        ({"ignore": ["3"]}, ["kind", "size"], "class"),
        ({"ignore": [3, "1"]}, ["3"], "class"),
        ({"ignore": ["class", "size"]}, ["kind"], "3"),
    ],
)
def test_a_column_is_a_name_or_else_a_position(write, options, features, target):
    data = read(write(TABLE), header=True, **options)
    assert (list(data.X), data.y.name) == (features, target)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "weight"}, "no column 'weight'; give a position from 1 to 4, or one of 'kind'"),
        ({"ignore": [0]}, "no column 0"),
        ({"categorical": [5]}, "no column 5"),
        ({"target": 1, "ignore": ["kind"]}, "cannot be ignored"),
        ({"ignore": [1, 2, 3]}, "no feature is left"),
    ],
)
def test_a_wrong_column_is_named(write, options, message):
    with pytest.raises(ValueError, match=message):
        read(write(TABLE), header=True, **options)


@pytest.mark.parametrize("label", [None, "Id"])
def test_a_saved_index_does_not_leak_the_class(write, label):
    iris = load("iris")
    data = read(write(iris.X.join(iris.y).to_csv(index_label=label)))
    assert data.X.equals(iris.X)
    assert "left out" in data.notes[0]


def test_a_named_counter_column_is_kept(write):
    data = read(write("year,x,class\n" + "".join(f"{2000 + i},{i % 3},{'ab'[i % 2]}\n" for i in range(12))))
    assert list(data.X) == ["year", "x"]
    assert "`ignore`" in data.notes[0]


@pytest.mark.parametrize("name", ["customer_id", "PassengerId", "Sample ID"])
def test_identifier_is_dropped_in_any_position(write, name):
    rows = "".join(f"{i % 3},{1000 + 7 * i},{'ab'[i // 6]}\n" for i in range(12))
    data = read(write(f"x,{name},class\n{rows}"))
    assert (list(data.X), data.notes) == (["x"], (f"left out {name!r}, which only numbers the rows",))
