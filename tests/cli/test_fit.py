import pytest

from boxlattice import load

TABLE = "size,class\n" + "".join(f"{size},{'small' if size < 15 else 'large'}\n" for size in range(0, 40, 2))


@pytest.fixture
def data_path(tmp_path):
    (path := tmp_path / "sizes.csv").write_text(TABLE)
    return path


@pytest.mark.parametrize("name", ["default", "flr"])
def test_fit_saves_model_and_prints_majority_score(run_cli, data_path, tmp_path, name):
    status, out, _ = run_cli("fit", data_path, "--output", tmp_path / "m.json", "--folds", 2, "--model", name)
    model = load(tmp_path / "m.json")
    assert status == 0
    assert "(majority class: 60.00%)" in out
    assert (model.classes_.tolist(), list(model.feature_names_in_)) == (["large", "small"], ["size"])
    assert run_cli("rules", tmp_path / "m.json") == (0, f"{model.rules()}\n", "")


def test_failed_fit_keeps_existing_files(run_cli, data_path, tmp_path):
    (model_path := tmp_path / "m.json").write_text("previous")
    for arguments, message in (
        (["--output", data_path], "is the data file"),
        (["--output", tmp_path / "absent" / "m.json"], "does not exist"),
        (["--output", model_path, "--target", "color"], "no column 'color'"),
        (["--output", model_path, "--model", "svm"], "invalid choice"),
    ):
        status, out, err = run_cli("fit", data_path, *arguments)
        assert (status, out) == (2, "")
        assert message in err
    assert (data_path.read_text(), model_path.read_text()) == (TABLE, "previous")
