import sys
import zipfile

import pandas as pd
import pytest

from boxlattice.experiments import read

# Longer than the sample from which the layout is inferred.
TABLE = pd.DataFrame(
    {
        "city": pd.Series(["Málaga", "Graz", None] * 80, dtype=object),
        "amount": [1234.5 * i - 2000 for i in range(240)],
        "count": [float(10 * i) if i % 7 else None for i in range(240)],
        "opened": pd.date_range("2023-01-01", periods=240),
        "class": ["good", "bad"] * 120,
    }
)
CSV = TABLE.to_csv(index=False)


def assert_is_table(data):
    assert list(data.X) == list(TABLE)[:-1]
    for name, values in data.X.join(data.y).items():
        assert values.dropna().to_dict() == TABLE[name].dropna().to_dict()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("template", "marks", "date_format"),
    [
        ("{}", ("", "."), "%Y/%m/%d"),
        ("{}", ("", ","), "%d/%m/%y"),
        ("${}", (",", "."), "%m/%d/%Y %I:%M %p"),
        ("{} €", (".", ","), "%d.%m.%Y"),
        ("{} kg", ("\u00a0", ","), "%d %b %Y"),
    ],
)
def test_locale_formats(write, separator, template, marks, date_format):
    translation = str.maketrans(dict(zip(",.", marks, strict=True)))
    table = TABLE.assign(
        amount=[template.format(f"{amount:,.2f}".translate(translation)) for amount in TABLE["amount"]],
        count=TABLE["count"].map(lambda count: f"{count:,.0f}".translate(translation), na_action="ignore"),
    )
    assert_is_table(read(write(table.to_csv(index=False, sep=separator, date_format=date_format))))


def test_shared_spellings_read_as_the_clean_file(formats_dir):
    clean = read(formats_dir / "spellings" / "clean.csv")
    for path in (formats_dir / "spellings").glob("*.csv"):
        pd.testing.assert_frame_equal(read(path).X, clean.X, obj=path.name)


@pytest.mark.parametrize("text", ["12.000", "1.250"])
def test_digit_groups_after_the_sample(write, text):
    data = read(write("n;x;class\n" + "5;1,5;a\n6;2,5;b\n" * 120 + f"{text};1,5;a\n"))
    assert data.X["n"].iloc[-1] == int(text.replace(".", ""))


@pytest.mark.parametrize(
    ("suffix", "message"),
    [
        ("Graz,1,2,good\n", "line 242 .* has 4 fields"),
        ("\nGraz,1,2,2023-01-01,good,,x\n", "line 243 .* has 7 fields"),
        ('"Gr\naz",1,2,2023-01-01,good\nGraz,x,2,2023-01-01,good\n', "line 244, column 'amount', has 'x'"),
        ('Graz,1,2,2023-01-01,"good\n' + CSV, "quote opens on line 242"),
        (CSV, "line 242 repeats the header"),
    ],
    ids=["short row", "long row", "line break in a value", "open quote", "repeated header"],
)
def test_error_after_the_sample_names_its_line(write, suffix, message):
    with pytest.raises(ValueError, match=message):
        read(write(CSV + suffix))


@pytest.mark.parametrize("suffix", ["\n\n", ",,,,\n \n", ",,,,,,,,\n", "Total,5,6,,\n"])
def test_blank_rows_and_totals_after_the_sample(write, suffix):
    assert_is_table(read(write(CSV + suffix)))


def test_options_resolve_ambiguous_columns(write):
    path = write("x;day;class\n1,250;01/02/2024;a\n2,500;03/04/2024;b\n")
    data = read(path, decimal=".", date_order="day_first")
    assert data.X.iloc[0].tolist() == [1250, pd.Timestamp(2024, 2, 1)]
    data = read(path, decimal=",", date_order="month_first")
    assert data.X.iloc[0].tolist() == [1.25, pd.Timestamp(2024, 1, 2)]


def test_zero_padded_codes_stay_distinct(write):
    assert read(write("zip,class\n" + "01234,a\n1234,b\n" * 3)).X["zip"].tolist() == ["01234", "1234"] * 3


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.csv.zip", "t.xlsx", "t.parquet"])
def test_containers(tmp_path, name):
    save = {"t.xlsx": TABLE.to_excel, "t.parquet": TABLE.to_parquet}.get(name, TABLE.to_csv)
    save(tmp_path / name, index=False)
    assert_is_table(read(tmp_path / name))


@pytest.mark.parametrize("extension", [".gz", ".bz2", ".zip", ".xz", ".xlsx", ".parquet"])
def test_damaged_container(write, extension):
    with pytest.raises(ValueError, match=f"not a valid {extension} file"):
        read(write(CSV, f"table{extension}"))


def test_zip_archive_must_contain_one_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("data/", "")
        archive.writestr("data/t.csv", CSV)
        archive.writestr("__MACOSX/data/._t.csv", "metadata")
    assert_is_table(read(tmp_path / "t.zip"))
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("other.csv", CSV)
    with pytest.raises(ValueError, match="exactly one file, but has 2"):
        read(tmp_path / "t.zip")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_spreadsheet_error_values_are_rejected_except_not_available(tmp_path, name):
    def read_with_error(text):
        table = TABLE.astype({"amount": object})
        table.loc[5, "amount"] = text  # openpyxl stores this text as an error value.
        (table.to_csv if name == "t.csv" else table.to_excel)(tmp_path / name, index=False)
        return read(tmp_path / name)

    assert read_with_error("#N/A").X["amount"].isna().tolist() == [index == 5 for index in range(240)]
    with pytest.raises(ValueError, match="7, column 'amount', has '#DIV/0!'"):
        read_with_error("#DIV/0!")


@pytest.mark.parametrize("texts", [["inf", "1.50"], ["True", "NA"], ["-inf", "Infinity"]])
def test_text_that_pandas_could_convert_stays_as_written(write, texts):
    path = write("x,y,class\n" + "".join(f"1.5,2.5,{text}\n" for text in texts * 3))
    assert read(path, header=True, categorical=["class"]).y.tolist() == texts * 3


def test_workbook_with_several_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        TABLE.head(3).to_excel(writer, sheet_name="draft")
        TABLE.to_excel(writer, sheet_name="final", index=False, startrow=2, startcol=1)
    with pytest.raises(ValueError, match="choose one with `sheet`"):
        read(tmp_path / "t.xlsx")
    assert_is_table(read(tmp_path / "t.xlsx", sheet="final"))


@pytest.mark.parametrize(("name", "package"), [("t.xlsx", "openpyxl"), ("t.parquet", "pyarrow")])
def test_missing_engine_is_named(write, monkeypatch, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=f"pip install {package}"):
        read(write("", name))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoding_is_an_option_and_is_not_detected(write, encoding):
    path = write(CSV.encode(encoding))
    with pytest.raises(ValueError, match=r"not UTF-8 text.*`encoding`"):
        read(path)
    assert_is_table(read(path, encoding=encoding))
