import json
from datetime import date

import attrs
import numpy as np
import pandas as pd
import pytest

from boxlattice.tabular.errors import ColumnValueError
from boxlattice.tabular.type_inference import TextColumn, TextFormat


def parse_column(values, text_format):
    return TextColumn(values).parse(text_format)


def infer_format(values, **options):
    text_format = TextColumn(values).infer_format(**options)
    parse_column(values, text_format)
    return text_format


def parse_query(training_values, query_values):
    text_format = infer_format(pd.Series(training_values, name="x"))
    restored = TextFormat(**json.loads(json.dumps(attrs.asdict(text_format))))
    return parse_column(pd.Series(query_values, name="x"), restored).tolist()


@pytest.mark.parametrize(
    "texts",
    [
        ["1200.5", "-830.25", "7"],
        ["1.2005E+3", "-83025e-2", "+7."],
        ["1,200.5", "−830.25", " 7 "],
        ["1.200,5", "830,25-", "7"],
        ["1\u202f200,5 €", "-830,25 €", "7,00 €"],
        ["CHF 1'200.50", "CHF -830.25", "7"],
        ["$1,200.50", "($830.25)", "$7.00"],
        ["$ 1,200.50", "$ (830.25)", "$7"],
        ["1200.5 kg", "-830.25kg", "7 kg"],
        ["1200.5%", "-830.25%", "7%"],
        [1200.5, "-830,25", 7],
        ["Rs. 1,200.50", "Rs. -830.25", "Rs. 7"],
    ],
)
def test_number_formats(texts):
    np.testing.assert_array_equal(
        parse_query(texts, [*texts, "?", None]), [1200.5, -830.25, 7, np.nan, np.nan]
    )


@pytest.mark.parametrize(
    "texts",
    [
        ["2023-01-14", "2023-02-03"],
        ["2023/1/14", "2023/2/3"],
        ["14/01/2023", "03/02/2023"],
        ["1/14/23", "2/3/23"],
        ["14.01.2023 00:00", "3.2.2023 0:00"],
        ["1/14/2023 12:00:00 AM", "2/3/2023 12:00:00 AM"],
        ["14-Jan-23", "3-Feb-23"],
        ["Saturday, January 14, 2023", "Feb. 3rd, 2023"],
        ["2023-01-14T02:00+02:00", "2023-02-03 00:00:00 UTC"],
        ["14/01/2023", date(2023, 2, 3)],
    ],
)
def test_date_formats(texts):
    assert parse_query(texts, [*texts, ""]) == [pd.Timestamp(2023, 1, 14), pd.Timestamp(2023, 2, 3), pd.NaT]


@pytest.mark.parametrize(
    ("training_values", "query", "expected"),
    [
        (["1,200.5", "3"], "1,234", 1234),
        (["1,5", "3"], "1,234", 1.234),
        (["1,5", "3"], 1.234, 1.234),
        ([" $ 5.00 ", " $ -   "], "$-", 0),
        (["$1,250", "$3"], "1,234", 1234),
        (["14/01/2023"], "03/04/2024", pd.Timestamp(2024, 4, 3)),
        (["01/14/2023"], "03/04/2024", pd.Timestamp(2024, 3, 4)),
    ],
)
def test_query_is_parsed_in_the_training_format(training_values, query, expected):
    assert parse_query(training_values, [query]) == [expected]


@pytest.mark.parametrize(
    ("training_values", "query", "message"),
    [
        (["1.5", "3"], "1,5", "not a plain number"),
        (["1,5", "3"], "1.5", "decimal comma"),
        (["5 kg", "7 kg"], "5 g", "not a number in 'kg'"),
        (["$5", "$7"], "€5", r"not a number in '\$'"),
        (["14/01/2023"], "01/14/2023", "not a date"),
        (["2023-01-14"], "03/04/2024", "either order"),
        (["2023-01-14T10:00Z"], "2023-01-14T10:00", "no time zone"),
        (["2023-01-14T10:00"], "2023-01-14T10:00Z", "has a time zone"),
    ],
)
def test_query_in_another_format_is_rejected(training_values, query, message):
    with pytest.raises(ColumnValueError, match=f"row 0, column 'x', has .*{message}"):
        parse_query(training_values, [query])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,250", "980"], "decimals or thousands"),
        (["1.250", "980"], "decimals or thousands"),
        (["1,5", "2.5", "3.5"], "'1,5'.* one decimal mark"),
        (["$5", "$6", "€7"], "'€7'"),
        ([f"{number}k" for number in range(20)] + ["300"], "'300', which lacks the unit 'k'"),
        (["01/02/2024", "03/04/2024"], "either order"),
        (["13/02/2024", "14/02/2024", "02/13/2024"], "'02/13/2024'.* one order"),
        (["14/01/55"], "century"),
        (["14. März 2023"], "not a date"),
        (["31/02/2024"], "not a date"),
    ],
)
def test_ambiguous_column_is_rejected(texts, message):
    with pytest.raises(ColumnValueError, match=message):
        infer_format(pd.Series(texts))


@pytest.mark.parametrize(
    "texts",
    [["2", "4", "5more"], ["1st", "2nd", "3rd"], ["1.2.10", "1.3.11"], ["A1", "A2"], ["10-19", "20-29"]],
)
def test_codes_are_categories(texts):
    assert parse_query(texts * 5, texts) == texts


def test_min_distinct_numbers_applies_to_integers_only():
    kinds = [
        infer_format(pd.Series(texts), min_distinct_numbers=5).kind for texts in (["2", "4"], ["$2", "$4"])
    ]
    assert kinds == ["category", "number"]


@pytest.mark.parametrize("count", [100, 5000])
def test_amounts_are_rounded_correctly_in_short_and_long_columns(count):
    amounts = np.random.default_rng(0).lognormal(8, 3, count).tolist()
    texts = pd.Series([*(f"${amount:,}" for amount in amounts), "$ -", "$0", "$1.5e3", "$.5"])
    assert parse_column(texts, infer_format(texts)).tolist() == [*amounts, 0, 0, 1500, 0.5]


def test_dates_with_different_templates_keep_their_rows():
    times = pd.Series(pd.date_range("2023-01-01", periods=500, freq="1013min"))
    texts = times.map(
        lambda time: f"{time.day} {time:%B} {time.year} {(time.hour - 1) % 12 + 1}:{time:%M %p}"
    )
    assert parse_column(texts, infer_format(texts)).tolist() == times.tolist()
