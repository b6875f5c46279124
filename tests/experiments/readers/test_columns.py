import numpy as np
import pandas as pd
import pytest

from boxlattice.experiments import read

MEASURED = [f"{i * 1.25}" for i in range(20)]


@pytest.fixture
def read_column(write):
    """Reads values as the first column of a file, or with `target="x"` as its classes."""

    def read_column(values, **options):
        rows = [f"{value};{i * i};{'ab'[i % 2]}" for i, value in enumerate(values)]
        data = read(write("\n".join(["x;other;class", *rows])), header=True, **options)
        return data.y if "target" in options else data.X["x"]

    return read_column


@pytest.mark.parametrize("mark", ["", "?", "NA", "n/a", "NaN", "<null>", "NULL", "None", "-", "."])
def test_missing_markers_among_numbers(read_column, mark):
    np.testing.assert_array_equal(read_column(["1.5", mark, "2"]), [1.5, np.nan, 2])


def test_none_is_a_category_in_a_text_column(read_column):
    assert read_column(["none", "half", "?"]).isna().tolist() == [False, False, True]


def test_numbers_are_read_exactly(read_column):
    numbers = [0.1 + 0.2, 1e308, -5e-324, 2 / 3]
    assert read_column(map(repr, numbers)).tolist() == numbers


@pytest.mark.parametrize(
    "words", [["2", "3", "4", "5more"], ["2", "4", "more"], ["1_2", "2_1"], ["10-19", "20-29"]]
)
def test_true_categories_stay_text(read_column, words):
    assert read_column(words * 5).tolist() == words * 5


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*MEASURED, "#DIV/0!"], "line 22, column 'x', has '#DIV/0!', which is not a plain number"),
        ([*MEASURED, *["unknown"] * 15], r"'unknown' \(the first of 15\)"),
        (["0", "1"] * 30 + ["x"] * 4, "'x'.* not a plain number"),
        (["1", "2", "3", "4", "l", "O"], "'l'"),
        (["cm", *MEASURED], "line 2, .* 'cm'"),
        ([f"{value} kg" for value in MEASURED] + ["5 g"], "'5 g', which is not a number in 'kg'"),
        (["1", "-inf"], "'-inf', which is not finite"),
        (["1", "1e999"], "not finite"),
        (["1,250", "980", "12,000"], "decimals or thousands"),
        (["1,5", "1.25", "2,25"], "one decimal mark"),
        (["01/02/2024", "03/04/2024"], "YYYY-MM-DD"),
        (["2024-01-02", "2024-01-03", "2024-13-01"], "'2024-13-01', which is not a date"),
        (["yes", "no", "yes", "Yes"], "line 5, .* 'Yes', where other rows have 'yes'"),
    ],
)
def test_ambiguous_or_invalid_values_are_rejected(read_column, values, message):
    with pytest.raises(ValueError, match=message):
        read_column(values)


def test_a_column_can_be_declared_categorical(read_column):
    values = ["0", "1", "NA"] * 9 + ["3+"]
    assert read_column(values, categorical=["x"]).tolist() == values


def test_iso_dates(read_column):
    dates = read_column(["2024-01-02", "?", "2024-01-02T03:00+02:00"])
    assert dates.tolist() == [pd.Timestamp("2024-01-02"), pd.NaT, pd.Timestamp("2024-01-02 01:00")]


@pytest.mark.parametrize("same", [["1", "1.0", "01"], ["\u00e9", "e\u0301"]])
def test_one_class_however_it_is_stored(read_column, same):
    assert read_column([*same, "2"], target="x").tolist() == [same[0]] * len(same) + ["2"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["a", "?", "b"], "line 3, .* has no class"),
        (MEASURED, "does not look like a class"),
        ([">50K", ">50K", ">50K."], "spell it one way"),
    ],
)
def test_invalid_labels_are_rejected(read_column, values, message):
    with pytest.raises(ValueError, match=message):
        read_column(values, target="x")
