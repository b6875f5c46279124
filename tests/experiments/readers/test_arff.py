import pandas as pd
import pytest

from boxlattice.experiments import read

WEKA = r"""% A comment, with commas
@RELATION 'pets and owners'

@ATTRIBUTE 'body weight' NUMERIC % in kg
@attribute	legs	{2, 4}
@attribute note string
@attribute born date "yyyy-MM-dd"
@attribute "kind" { 'house cat', "farmer's, dog", NA}
@DATA
1.5, 4, 'it\'s 100% so', 2020-01-02, 'house cat'
% between rows
?,?,?,?,"farmer's, dog" % after a row
3e0	2	plain	2021-01-02	NA
"""

KEEL = """@relation r
@attribute label{1,2}
@attribute x real[0.0, 9.0]
@attribute spare integer [0, 9]
@attribute y integer [0, 9]
@inputs x, y
@outputs label
@data
1, 0.5, 7, <null>
2, 1.5, 8, 3
"""


@pytest.mark.parametrize("spell", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")])
def test_weka(write, spell):
    data = read(write(spell(WEKA), "pets.txt"))
    assert data.y.tolist() == ["house cat", "farmer's, dog", "NA"]
    assert list(data.X) == ["body weight", "legs", "note", "born"]
    assert data.X.iloc[0, :3].tolist() == [1.5, "4", "it's 100% so"]
    assert (data.X["born"].dt.year.max(), data.missing) == (2021, 4)


def test_keel_declares_the_roles(write):
    data = read(write(KEEL))
    assert (list(data.X), data.y.tolist(), data.missing) == (["x", "y"], ["1", "2"], 1)


def test_the_target_overrides_the_declared_output(write):
    data = read(write(KEEL), target="spare")
    assert (list(data.X), data.y.tolist()) == (["label", "x", "y"], ["7", "8"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@data", "", "not followed by a @data line"),
        ("2, 1.5", "3, 1.5", r"line 10, column 'label', has '3', .* declared values \(1, 2\)"),
        ("1.5", "big", "line 10, column 'x', has 'big'"),
        ("8, 3", "8", "line 10 .* has 3 fields"),
        ("2, 1.5, 8, 3", "{0 2, 4 1.5}", "line 10 has the sparse entry '4 1.5'"),
        ("8, 3", "8, 3, {-1}", "line 10 has the instance weight '-1'"),
        ("y integer [0, 9]", "y relational", "line 5 declares 'y relational'"),
        ("@inputs x, y", "@inputs x, z", "names 'z'"),
        ("@outputs label", "@outputs label, spare", "choose one with `target`"),
    ],
)
def test_a_malformed_file_raises_with_its_cause(write, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(write(KEEL.replace(old, new)))


def make_arff(declaration, *rows):
    return f"@relation r\n@attribute x {declaration}\n@attribute y {{a, b}}\n@data\n" + "\n".join(rows)


@pytest.mark.parametrize(
    ("declaration", "fields", "expected"),
    [
        ("{'?', T}", ["'?'", "?", "T"], ["?", None, "T"]),
        ("{F, T}", ["'?'", "T"], [None, "T"]),
        ("{F T}", ["F", "T"], ["F", "T"]),
        ("string", ["01234", "1234", "'?'", "?", "NA", "'{1}'"], ["01234", "1234", "?", None, "NA", "{1}"]),
        ('date "yyyy-dd-MM"', ["2024-01-02", "?"], [pd.Timestamp(2024, 2, 1), None]),
        (
            "date \"d MMM yyyy 'at' hh:mm a\"",
            ["'1 Feb 2024 at 01:30 PM'"],
            [pd.Timestamp(2024, 2, 1, 13, 30)],
        ),
        ("date", ["2024-01-02T03:04:05"], [pd.Timestamp(2024, 1, 2, 3, 4, 5)]),
        ("real", ["1.250", "980"], [1.25, 980]),
    ],
)
@pytest.mark.parametrize("separator", [",", "  "])
def test_values_have_their_declared_type(write, declaration, fields, expected, separator):
    column = read(write(make_arff(declaration, *(f"{field}{separator}a" for field in fields)))).X["x"]
    assert [None if pd.isna(value) else value for value in column] == expected


def test_sparse_rows_default_to_zero_and_the_first_category(write):
    data = read(write(make_arff("real", "{0 2.5, 1 b}", "{}", "{0 ?}", "{1 'b'} % comment")))
    assert (data.X["x"].fillna(-1).tolist(), data.y.tolist()) == ([2.5, 0, -1, 0], ["b", "a", "a", "b"])
    assert data.sample_weight is None


def test_weights_stay_aligned_when_unlabeled_rows_are_dropped(write):
    data = read(write(make_arff("real", "1,a,{2.5}", "2,?,{9}", "3,b", "{0 4}, {3}", "5 b {4} % {7}")))
    assert (data.X["x"].tolist(), data.sample_weight.tolist()) == ([1, 3, 4, 5], [2.5, 1, 3, 4])
    assert data.notes == ("left out 1 row without a class, the first on line 6",)
