import json
import re


def test_missing_dataset_does_not_stop_other_tables(run_cli, offline):
    status, out, err = run_cli("reproduce", "sensor2", "spirals")
    assert status == 0
    assert [line.split()[1] for line in err.splitlines()] == ["sensor2.csv", "spiral3.csv"]
    assert re.search(r"NPHBGrC, published +58 +100.00 +99.48 +0.6864 *\n +NPHBGrC +\d+ +100.00", out)
    assert "split: ours" in out


def test_json_has_one_object_per_result(run_cli, data_dir):
    status, out, _ = run_cli("reproduce", "yeast", "--json")
    results = {(result["system"], result["fold"], result["measure"]): result for result in json.loads(out)}
    recalls = [results["NPHBGrC", 2, f"recall of {label}"]["measured"] for label in ("positive", "negative")]
    gmean = results["NPHBGrC", 2, "gmean"]
    assert status == 0
    assert (gmean["published"], gmean["source"]) == (72.8299, "paper 1, Table 5")
    assert abs(gmean["measured"] ** 2 - recalls[0] * recalls[1]) < 1e-6
    assert results["Weighted ELM (Akbulut)", None, "gmean"]["measured"] is None
