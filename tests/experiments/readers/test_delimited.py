import re

import pandas as pd
import pytest

from boxlattice.experiments import read

HEADER = "size,count,colour,class"
ROWS = [f"{i / 4 + 0.1},{i * i % 7},{['red', 'sky blue'][i % 2]},{'abc'[i % 3]}" for i in range(24)]
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"

SPELLINGS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "runs of spaces": lambda text: text.replace(",", "   ").replace("sky blue", '"sky blue"'),
    "spaces and tabs": lambda text: (
        text.replace(",", " ").replace("sky blue", '"sky blue"').replace(" r", "\tr")
    ),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n  \n,,,\n"),
    "no last line end": str.rstrip,
    "spaces around values": lambda text: text.replace(",", " , ").replace("\n", " \n "),
    "comma and tab": lambda text: text.replace(",", ",\t"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r' "\g<0>" ', text),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "some trailing separators": lambda text: text.replace("a\n", "a,\n"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "comments above": lambda text: "# measured in May, by hand\n# twice\n" + text,
    "Excel's separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
}


def assert_same(data, clean):
    pd.testing.assert_frame_equal(data.X, clean.X)
    pd.testing.assert_series_equal(data.y, clean.y)


def test_the_clean_file(write):
    data = read(write(CLEAN))
    assert data.X.iloc[1].to_dict() == {"size": 0.35, "count": 1.0, "colour": "sky blue"}
    assert (data.classes, data.missing, data.notes) == ({"a": 8, "b": 8, "c": 8}, 0, ())


@pytest.mark.parametrize("text", [CLEAN, BODY], ids=["header", "no header"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_read_as_the_clean_file(write, text, spelling):
    assert_same(read(write(SPELLINGS[spelling](text))), read(write(text)))


@pytest.mark.parametrize(
    "title", ["Survey of 2020\n", "Survey,,,\n,,,\n", "Made,May\nBy,me\n", "Sizes,,Looks,\n"]
)
def test_a_title_above_the_header_is_skipped_with_a_note(write, title):
    data = read(write(title + CLEAN))
    assert_same(data, read(write(CLEAN)))
    assert "above the header" in data.notes[0]


@pytest.mark.parametrize(
    "first", ["0.5,1,red,a", "?,?,red,a", ",,,a", "0.5,1,,a", "-7e9,NA,sky blue,b"], ids=repr
)
def test_a_first_row_of_data_is_kept(write, first):
    data = read(write(f"{first}\n{BODY}"))
    assert len(data.y) == 25
    assert list(data.X) == ["column 1", "column 2", "column 3"]


@pytest.mark.parametrize(("above", "names"), [("", "column 1"), ("price,doors,class\n", "price")])
def test_a_table_of_text_only(write, above, names):
    data = read(write(above + "low,2,no\nhigh,5more,yes\nlow,4,yes\n" * 4))
    assert (len(data.y), data.X.columns[0]) == (12, names)


@pytest.mark.parametrize("names", ["0,1,2,target", "0,1,2,3", "2019,2020,colour,class"])
def test_a_header_may_number_its_columns(write, names):
    assert list(read(write(f"{names}\n{BODY}")).X) == names.split(",")[:3]


@pytest.mark.parametrize("first", ["0.5,3,green,rare", "oops,3,red,a", ",,,class"])
def test_an_ambiguous_first_row_requires_the_header_option(write, first):
    with pytest.raises(ValueError, match=r"line 1 .* `header=True` or `header=False`"):
        read(write(f"{first}\n{BODY}"))


def test_numbers_that_enumerate_the_columns_of_a_numeric_table_require_the_header_option(write):
    with pytest.raises(ValueError, match="`header=True` or `header=False`"):
        read(write("0,1,2\n" + "5,3,1\n4,4,0\n" * 5))


def test_the_header_option_overrides_inference(write):
    path = write(f"0.5,3,green,rare\n{BODY}")
    assert [len(read(path, header=header).y) for header in (True, False)] == [24, 25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("x\n1\n2\n", "only one column"),
        (CLEAN + "1,2,a\n", "line 26 .* has 3 fields where the table has 4"),
        (CLEAN + "\n1,2,red,a,b\n", "line 27 .* has 5 fields"),
        (CLEAN.replace(".", ","), "decimal comma"),
        ("Survey\n" + BODY, "line 1 looks like a title"),
        ("1,2,a\n" + BODY, "line 1 .* has 3 fields"),
        (CLEAN + CLEAN, "line 26 repeats the header"),
        (CLEAN + '1,2,red,"a\n' + BODY, "quote opens on line 26"),
        (CLEAN + '1,2,red,"a\n' + BODY * 500, "line 26 .* quote left open"),
        (CLEAN.replace("red", "é").encode("latin-1"), "not UTF-8"),
        (CLEAN.replace("red", "red\0"), "line 2 contains a NUL"),
    ],
    ids=lambda value: value if len(value) < 50 and "\n" not in str(value) else "",
)
def test_a_malformed_file_raises_with_its_cause(write, text, message):
    with pytest.raises(ValueError, match=rf"table\.csv: .*{message}"):
        read(write(text))


def test_repeated_and_absent_names_stay_distinct(write):
    assert list(read(write(f"x,,x,class\n{BODY}")).X) == ["x", "column 2", "x (column 3)"]


def test_repetitive_numerals_stay_text_in_categorical_and_class_columns(tmp_path):
    (path := tmp_path / "codes.csv").write_text("code,class\n" + "01,07\n1,1.50\n" * 20)
    data = read(path, categorical=["code"])
    assert (set(data.X["code"]), set(data.y)) == ({"01", "1"}, {"07", "1.50"})
