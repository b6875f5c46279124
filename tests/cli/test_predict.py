import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxClassifier, load, save
from boxlattice.experiments.readers.queries import read_queries


@pytest.fixture
def fit_text(run_cli, tmp_path):
    """A function that fits `model.json` to a file's text."""

    def fit_text(text, *options):
        (tmp_path / "train.csv").write_text(text, "utf-8")
        arguments = tmp_path / "train.csv", "--output", tmp_path / "model.json", "--folds", 2, *options
        status, _, err = run_cli("fit", *arguments)
        assert status == 0, err

    return fit_text


@pytest.fixture
def predict_text(run_cli, tmp_path):
    """A function that returns the predictions of `model.json` for a file's text, or else the error."""

    def predict_text(text, *options):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        status, out, err = run_cli("predict", tmp_path / "model.json", tmp_path / "new.csv", *options)
        return err if status else out.splitlines()[1:]

    return predict_text


@pytest.fixture
def table(tmp_path):
    """Rows with missing values and quoted line breaks, on which `model.json` was fitted."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.random(60).round(3), "code": rng.choice(["01", "1", 'a"\nb'], 60)})
    y = np.where(X["size"] > 0.5, "p", np.where(X["code"] == "01", "q", "r"))
    X.loc[[3, 30], "size"], X.loc[[5, 30], "code"] = np.nan, None
    save(HyperboxClassifier().fit(X, y), tmp_path / "model.json")
    return X


@pytest.mark.parametrize(
    ("low", "high", "options", "queries"),
    [
        (["01"], ["1"], ["--categorical", "x"], ["01", "1"]),
        (["NA"], ["EU"], ["--categorical", "x"], ["NA", "EU"]),
        (["1,5", "2,25"], ["900,5", "1.300,5"], [], ["1,250", "1.250"]),
        (["1.5", "2.25"], ["900.5", "1300.5"], [], ["1.250", "1,250"]),
        (["1,5 €", "2 €"], ["1.200,5 €", "900 €"], [], ["1,250 €", "1.250"]),
        (["13/01/2024", "20/02/2024"], ["25/11/2024", "14/12/2024"], [], ["12/01/2024", "01/12/2024"]),
        (
            ["2024-01-01T10:00+02:00"],
            ["2024-01-01T10:00Z"],
            [],
            ["2024-01-01T08:00Z", "2024-01-01T12:00+02:00"],
        ),
    ],
)
def test_column_is_parsed_as_in_training(fit_text, predict_text, low, high, options, queries):
    rows = [f"{value};low\n" for value in low] + [f"{value};high\n" for value in high]
    fit_text("x;class\n" + "".join(rows * 4), "--header", *options)
    for query, expected in zip(queries, ("low", "high"), strict=True):
        assert predict_text(f"extra;x\n7;{query}\n") == [expected]
        assert predict_text(f"x\n{query}\n") == [expected]


def test_undetermined_decimal_mark_is_not_guessed(fit_text, predict_text):
    fit_text("x;class\n" + "1;low\n1300;high\n" * 4)
    assert "--decimal" in predict_text("x;extra\n1,250;a\n")
    assert predict_text("x;extra\n1,250;a\n", "--decimal", ",") == ["low"]
    assert predict_text("x;extra\n1,25;a\n1.250;a\n") == ["low", "high"]


@pytest.mark.parametrize("block_size", [40, 57, 2**22])
def test_chunks_give_one_row_per_input_row(run_cli, table, tmp_path, monkeypatch, block_size):
    monkeypatch.setattr(read_queries, "BLOCK_SIZE", block_size)
    table.assign(note=None)[["note", "code", "size"]].to_csv(tmp_path / "new.csv", index=False)
    status, out, err = run_cli(
        "predict", tmp_path / "model.json", tmp_path / "new.csv", "--probabilities", "--rule"
    )
    model, result = load(tmp_path / "model.json"), pd.read_csv(io.StringIO(out))
    assert (status, err) == (0, "")
    assert list(result) == ["prediction", "probability_p", "probability_q", "probability_r", "rule"]
    assert result["prediction"].tolist() == model.predict(table).tolist()
    assert result["rule"].tolist() == model.apply(table).tolist()
    np.testing.assert_allclose(result.iloc[:, 1:4], model.predict_proba(table))


@pytest.mark.parametrize("name", ["new.xlsx", "new.parquet", "new.arff", "new.tsv.gz"])
def test_every_format_gives_the_same_predictions(run_cli, table, tmp_path, monkeypatch, name):
    monkeypatch.setattr(read_queries, "BLOCK_SIZE", 200)
    monkeypatch.setattr(read_queries, "_MAX_VALUE_COUNT", 100)
    path = tmp_path / name
    if name == "new.xlsx":
        pytest.importorskip("openpyxl")
        table.to_excel(path, index=False)
    elif name == "new.parquet":
        pytest.importorskip("pyarrow")
        table.to_parquet(path)
    elif name == "new.arff":
        rows = [
            ["?" if pd.isna(value) else repr(value) for value in row] for row in table.to_numpy().tolist()
        ]
        header = "@relation r\n@attribute size real\n@attribute code string\n@attribute y {p,q}\n@data\n"
        path.write_text(header + "".join(f"{size},{code},?\n" for size, code in rows))
    else:
        path.write_bytes(gzip.compress(table.to_csv(sep="\t", index=False).encode()))
    expected = load(tmp_path / "model.json").predict(table).tolist()
    assert run_cli("predict", tmp_path / "model.json", path) == (
        0,
        "\n".join(["prediction", *expected, ""]),
        "",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("weight,code\n1,01\n", "lacks the columns ['size']"),
        ("a,b\n1,01\n", "lacks the columns ['size', 'code']"),
        ("size,code,size\n1,01,2\n", "more than one column named 'size'"),
        ("size,code\n1,01\nbig,01\n", "line 3, column 'size', has 'big'"),
        ("size,code\n1,01\ninf,01\n", "line 3, column 'size'"),
        ("size,code\n1,5,01\n1,01\n", "line 2 (starting '1') has 3 fields"),
        ("size,code\n1,01\n1,01\n1,01\n2\n", "line 5 (starting '2') has 1 fields"),
        ("", "the file is empty"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(table, predict_text, text, message):
    assert message in predict_text(text)


def test_names_match_ignoring_case_unless_ambiguous(table, predict_text):
    assert predict_text("SIZE,Code\n0.9,01\n") == ["p"]
    assert "lacks the columns ['size']" in predict_text("SIZE,Size,code\n0.9,0.1,01\n")


def test_only_empty_lines_are_skipped(table, predict_text):
    assert predict_text("size,code\n") == []
    assert len(predict_text("Report\nsize,code\n,\n\n0.9,01\n,\n\n")) == 3


def test_file_without_header_is_matched_by_position(fit_text, predict_text):
    fit_text("low,1,5\nhigh,9,5\n" * 4, "--no-header", "--target", "1")
    assert predict_text("?,9,5\n?,1,5\n", "--no-header") == predict_text("9,5\n1,5\n") == ["high", "low"]


def test_labels_stay_text_in_a_spreadsheet(run_cli, tmp_path):
    labels = ["=1+1", "-1", "+2.5", "@A1", "-a", 'a;=1,"', " =1"]
    X = pd.DataFrame({"x": range(len(labels))})
    save(HyperboxClassifier().fit(X, labels), tmp_path / "model.json")
    X.to_csv(tmp_path / "new.csv", index=False)
    _, out, _ = run_cli("predict", tmp_path / "model.json", tmp_path / "new.csv", "--probabilities")
    header, *rows = csv.reader(io.StringIO(out))
    assert [row[0] for row in rows] == ["'=1+1", "-1", "+2.5", "'@A1", "'-a", 'a;=1,"', "' =1"]
    assert header[1:] == [f"probability_{label}" for label in sorted(labels)]
