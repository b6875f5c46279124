import json

import pandas as pd

MODEL_OPTIONS = ("--model", "tree", "--model", "svm", "--folds", 2)


def test_report_and_files(run_cli, tmp_path):
    paths = {"--latex": tmp_path / "t.tex", "--diagram": tmp_path / "d.svg", "--scores": tmp_path / "s.csv"}
    file_options = [word for pair in paths.items() for word in pair]
    status, out, err = run_cli("compare", "iris", "wine", *MODEL_OPTIONS, "--repeats", 2, *file_options)
    assert (status, err) == (0, "")
    assert all(text in out for text in ("mean rank", "Friedman test", "tree against svm"))
    assert r"\toprule" in paths["--latex"].read_text()
    assert "<svg" in paths["--diagram"].read_text()
    assert len(pd.read_csv(paths["--scores"]).query("metric == 'accuracy'")) == 16


def test_json_of_one_dataset_has_ranks_but_no_tests(run_cli):
    status, out, _ = run_cli("compare", "wine", *MODEL_OPTIONS, "--metric", "f1_macro", "--json")
    report = json.loads(out)["metrics"]["f1_macro"]
    assert (status, report["ranks"], report["friedman"]) == (0, {"tree": 2, "svm": 1}, None)


def test_output_cannot_overwrite_a_dataset(run_cli, write):
    path = write(text := "x,class\n" + "1,a\n2,b\n" * 4)
    status, _, err = run_cli("compare", path, *MODEL_OPTIONS, "--scores", path)
    assert (status, "would overwrite" in err, path.read_text()) == (2, True, text)
