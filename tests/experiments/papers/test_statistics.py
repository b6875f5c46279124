import pandas as pd
import pytest
from scipy import stats

from boxlattice.experiments.papers import statistics


def test_t_test_is_unpaired():
    first, second = pd.Series([90.0, 92, 94, 96]), pd.Series([89.0, 91, 93, 94.5])
    assert statistics.run_t_test(first, second) == {
        "h": 0,
        "p": pytest.approx(stats.ttest_ind(first, second).pvalue),
    }
    assert statistics.run_t_test(first, second - 10)["h"] == 1
    assert statistics.run_t_test(pd.Series([100.0] * 2), pd.Series([50.0] * 2)) == {"h": 1, "p": 0}


def test_fold_summary_matches_paper_1():
    # Eight perfect folds of iris and two with one error: Table 3's mean, and the std of its other row.
    scores = pd.DataFrame({"accuracy": [1] * 8 + [14 / 15] * 2, "recall of 1": 0.5, "boxes": 4})
    summary = statistics.summarize_folds(statistics.convert_to_percent(scores, ("no", "yes")))
    expected = {
        "accuracy": 98.6667,
        "min": 93.3333,
        "max": 100,
        "std": 2.8109,
        "recall of yes": 50,
        "boxes": 4,
    }
    assert summary == pytest.approx(expected, abs=1e-4)
