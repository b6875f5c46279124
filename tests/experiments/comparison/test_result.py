import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from boxlattice.experiments import ModelComparison

# The AUCs of Demšar (2006), Table 6. Its ranks separate the two values 0.975 of row 13, so one is 0.9751.
DEMSAR_AUCS = {
    "C4.5": np.array([763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957]) / 1000,
    "C4.5+m": np.array([768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978]) / 1000,
    "C4.5+cf": np.array([771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946]) / 1000,
    "C4.5+m+cf": np.array([798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970]) / 1000,
}


def make_result(columns, metric="accuracy", index=None):
    table = pd.DataFrame(columns, index=index).rename_axis(index="dataset", columns="model")
    return ModelComparison(
        table.melt(ignore_index=False).reset_index().assign(repeat=0, fold=0, metric=metric)
    )


def test_statistics_reproduce_demsar():
    result = make_result(DEMSAR_AUCS)
    ranks = result.ranks["accuracy"]
    assert ranks.tolist() == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert result.run_friedman_test() == pytest.approx(tuple(stats.friedmanchisquare(*DEMSAR_AUCS.values())))
    # Table 2 splits the ranks of the two ties, and has the rank sums 93 and 12.
    test = result.run_wilcoxon_tests(zero_method="zsplit").iloc[0]
    assert test[["wins", "ties", "losses", "statistic"]].tolist() == [2, 2, 10, 12]


def test_wilcoxon_tests_match_scipy_with_holm_correction():
    columns = dict(zip("abc", np.random.default_rng(0).normal([[0], [0.5], [2]], size=(3, 15)), strict=True))
    tests = make_result(columns).run_wilcoxon_tests().sort_values("pvalue")
    expected = np.array(
        [stats.wilcoxon(columns[row.model], columns[row.other]).pvalue for row in tests.itertuples()]
    )
    np.testing.assert_allclose(tests["pvalue"], expected)
    np.testing.assert_allclose(tests["holm_pvalue"], np.maximum.accumulate(expected * [3, 2, 1]))


@pytest.mark.parametrize(("metric", "best"), [("neg_log_loss", "b"), ("fit_time", "a"), ("rule_count", "a")])
def test_ranks_follow_the_direction_of_the_metric(metric, best):
    result = make_result({"a": [1, 1], "b": [2, 3]}, metric)
    assert result.ranks.loc[best, metric] == 1
    assert result.run_wilcoxon_tests().loc[0, "wins"] == (2 if best == "a" else 0)
    assert result.run_friedman_test().statistic == 2


@pytest.mark.filterwarnings("error")
def test_scores_tied_up_to_rounding_give_p_value_1():
    result = make_result({"a": [0.3, 1], "b": [0.1 + 0.2, 1], "c": [0.3, 1]})
    assert result.run_friedman_test() == (0, 1)
    assert result.run_wilcoxon_tests()["holm_pvalue"].tolist() == [1, 1, 1]


def test_one_dataset_has_ranks_but_no_tests():
    result = make_result({"a": [0.5], "b": [0.7]})
    assert result.ranks["accuracy"].tolist() == [2, 1]
    assert all("0.7000" in text for text in (repr(result), result.to_latex(), result._repr_html_()))
    for method in (result.run_friedman_test, result.run_wilcoxon_tests, result.plot_critical_difference):
        with pytest.raises(ValueError, match="at least 2 data sets, got 2 on 1"):
            method()


def test_names_stay_text():
    result = make_result({r"<b>$\x$": [1, 2], "a_b & 5%": [2, 1]}, index=["[x]", "y\n\n#"])
    latex = result.to_latex(decimals=0)
    assert r"\textless{}b\textgreater{}\$\textbackslash{}x\$ & a\_b \& 5\% \\" in latex
    assert "{[}x{]} & 1 & \\textbf{2} \\\\\ny \\# & \\textbf{2} & 1" in latex
    assert "<b>" not in result._repr_html_()
    result.plot_critical_difference(ax=Figure().subplots()).figure.draw_without_rendering()


def test_diagram_joins_only_models_that_do_not_differ():
    noise = np.random.default_rng(0).normal(size=(3, 16))
    result = make_result({"a": noise[0], "b": noise[1], "best": noise[2] + 10})
    ax = result.plot_critical_difference(ax=Figure().subplots())
    (bar,) = [line for line in ax.lines if line.get_gid() == "clique"]
    assert bar.get_xdata() == pytest.approx(sorted(result.ranks["accuracy"])[1:], abs=0.03)
