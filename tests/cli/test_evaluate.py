import json
import os

import pytest

from boxlattice.cli import main

PETS_CSV = "name,legs,coat,kind\n" + "".join(
    f"pet{i},{'?' if i == 1 else 2 + 2 * (i % 2)},{['feathers', 'fur'][i % 2]},{['hen', 'dog'][i % 2]}\n"
    for i in range(120)
)


def test_bundled_datasets_are_evaluated_by_default(run_cli, offline):
    status, out, err = run_cli("evaluate", "--folds", 2, "--json")
    reports = json.loads(out)
    assert (status, err) == (0, "")
    assert [report["data"] for report in reports] == ["iris", "wine", "breast_cancer", "digits"]
    for report in reports:
        assert [result["model"] for result in report["results"]] == [
            "default",
            "nphbgrc",
            "ihbgrc",
            "tree",
            "1nn",
        ]
        assert all(0.75 < result["accuracy"] <= 1 for result in report["results"])


def test_json_report_describes_file_and_results(run_cli, write):
    status, out, _ = run_cli(
        "evaluate", write(PETS_CSV), "--ignore", "name", "--model", "default", "--model", "1nn", "--json"
    )
    (report,) = json.loads(out)
    assert status == 0
    assert [report[key] for key in ("rows", "features", "classes", "missing")] == [
        120,
        2,
        {"dog": 60, "hen": 60},
        1,
    ]
    default_result, neighbor_result = report["results"]
    assert (default_result["accuracy"], default_result["boxes"], neighbor_result["boxes"]) == (1, 2, None)
    assert default_result["fit_seconds"] > 0


def test_output_starts_with_dataset_summary(run_cli, write):
    _, out, _ = run_cli("evaluate", write(PETS_CSV + "rex,4,fur,fox\n"), "--ignore", 1, "--model", "tree")
    assert out.splitlines()[:3] == [
        "table.csv: 121 rows, 2 features (1 categorical), 1 missing value",
        "classes in 'kind': dog (60), fox (1), hen (60)",
        "too few rows to be in every test fold: fox",
    ]


def test_identifier_column_error_suggests_ignore_flag(run_cli, write):
    status, _, err = run_cli("evaluate", write(PETS_CSV))
    assert (status, err.count("\n")) == (2, 1)
    assert "'name'" in err
    assert "--ignore" in err


def test_labels_are_not_interpreted_as_markup_or_escape_codes(run_cli, write):
    path = write(PETS_CSV.replace("dog", "[/bold]:smile:").replace("hen", "\x1b[2Jhen"))
    _, out, _ = run_cli("evaluate", path, "--ignore", 1, "--model", "tree")
    assert "[/bold]:smile: (60)" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("name", "options", "min_accuracy"),
    [
        ("ecoli.data", ["--ignore", 1], 0.7),
        ("labor.arff", [], 0.7),
        ("hepatitis.data", ["--target", 1], 0.65),
    ],
)
def test_real_files_reach_minimum_accuracy(run_cli, formats_dir, name, options, min_accuracy):
    status, out, err = run_cli("evaluate", formats_dir / name, *options, "--folds", 5, "--json")
    assert (status, err) == (0, "")
    assert min(result["accuracy"] for result in json.loads(out)[0]["results"]) > min_accuracy


@pytest.mark.parametrize(
    ("text", "flag", "value"),
    [
        ("Málaga", "--encoding", "cp1252"),
        ("1,250", "--decimal", ","),
        ("01/02/2024", "--date-order", "day_first"),
    ],
)
def test_error_names_the_flag_that_resolves_it(run_cli, write, text, flag, value):
    path = write(("x;n;class\n" + f"{text};1;a\n{text};2;b\n" * 4).encode("cp1252"))
    status, _, err = run_cli("evaluate", path, "--model", "tree")
    assert (status, flag in err, "`" in err) == (2, True, False)
    assert run_cli("evaluate", path, "--model", "tree", flag, value)[0] == 0


@pytest.mark.parametrize("options", [[], ["--json"], ["--help"]])
def test_closed_pipe_gives_status_141(monkeypatch, options):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "w") as stdout, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", stdout)
        assert main(["evaluate", "iris", "--model", "tree", *options]) == 141


def test_anneal_scores_above_99_percent_with_its_declared_question_marks(run_cli, formats_dir):
    (report,) = json.loads(
        run_cli("evaluate", formats_dir / "anneal.arff", "--model", "default", "--json")[1]
    )
    assert report["missing"] == 0
    assert report["results"][0]["accuracy"] > 0.99
