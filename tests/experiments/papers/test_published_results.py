"""Check `published.csv` against the papers: lines rebuilt from its values must occur in their text."""

from importlib import resources

import pandas as pd
import pytest
from scipy import stats

from boxlattice.experiments import EXPERIMENTS, PAPERS, published


@pytest.fixture(scope="module")
def paper_texts(data_dir):
    directory = data_dir.parent / "papers"
    if not directory.is_dir():
        pytest.skip("no papers directory beside BOXLATTICE_DATA")
    return {
        1: (directory / "nonparametric.txt").read_text("utf-8"),
        2: (directory / "isolation.txt").read_text("utf-8"),
    }


def iter_expected_lines(pop_value):
    """Yield `(paper, line)` for each line with results, filled in by `pop_value`."""
    paper_1_methods = ("NPHBGrC", "HBGrC")
    for data, start in [("two_spirals", "970\t194"), ("ripley", "250\t1000"), ("sensor2", "4487\t569")]:
        metrics = ("boxes", "train", "accuracy", "seconds")
        pairs = [
            " ".join(pop_value(1, "Table 1", data, method, metric) for method in paper_1_methods)
            for metric in metrics
        ]
        yield (
            1,
            "\t".join([start, "NPHBGrC HBGrC", "– " + pop_value(1, "Table 1", data, "HBGrC", "rho"), *pairs])
            + "\n",
        )

    dataset_names = ["iris", "wine", "phoneme", "cancer1", "sensor4", "car", "cancer2", "semeion"]
    for data in dataset_names:
        metrics = ("max", "accuracy", "min", "std", "seconds")
        rows = [
            "\t".join(["", method, *(pop_value(1, "Table 3", data, method, m) for m in metrics)])
            for method in paper_1_methods
        ]
        yield 1, data.capitalize() + "\n".join(rows) + "\n"
    for half in (dataset_names[:4], dataset_names[4:]):
        values = [pop_value(1, "Table 4", data, "HBGrC", metric) for data in half for metric in "hp"]
        heading = "\t\t".join(map(str.capitalize, half)) + "\n" + "\th-value\tp-value" * 4
        yield 1, heading + "\n" + "\t".join(["NPHBGrC-HBGrC", *values]) + "\n"

    for fold in ("1", "2", "3", "4", "5", ""):
        metrics = ("accuracy", "recall of positive", "recall of negative", "gmean")
        values = [
            pop_value(1, "Table 5", "yeast1", method, m, fold) for m in metrics for method in paper_1_methods
        ]
        yield 1, "\t".join([f"Test {fold}" if fold else "mean", *values]) + "\n"
    for method, author in [("Fuzzy rules", "Fernández"), ("Weighted ELM", "Akbulut")]:
        yield 1, f"({pop_value(1, 'text', 'yeast1', f'{method} ({author})', 'gmean')}) by {author}"

    for data in ("banknote", "wilt", "iris", "sensor4", "shuttle"):
        metrics = ("seconds min", "seconds max", "seconds", "min", "max", "accuracy")
        methods = ["IHBGrC", "HBGrC"] + ["SVM"] * (data != "shuttle")
        rows = ["\t".join(["", s, *(pop_value(2, "Table 2", data, s, m) for m in metrics)]) for s in methods]
        yield 2, data + "\n".join(rows).replace("SVM", "SVMs") + "\n"
    for data, method, metric, sentence in TEXT_RESULTS:
        yield 2, sentence.format(pop_value(2, "text", data, method, metric))


TEXT_RESULTS = [
    ("ripley", "IHBGrC", "boxes of class 1", "including {} hyperbox granules with class label 1"),
    ("ripley", "IHBGrC", "boxes of class 2", "and {} hyperbox granules with class label 2"),
    ("ripley", "IHBGrC", "train", "training accuracy by IHBGrC is {}%"),
    ("ripley", "IHBGrC", "accuracy", "testing accuracy by IHBGrC is {}%"),
    ("ripley", "SLMP-R", "accuracy", "by SLMP-R is {}%"),
    ("ripley", "SLMP-P", "accuracy", "by SLMP-P is {}%"),
    ("ripley", "SVM", "accuracy", "best testing accuracy is {}% when C = 5000"),
    ("ripley", "SVM", "train", "corresponding training accuracy is {}%"),
    ("spiral3", "IHBGrC", "boxes", "set includes {} hyperbox granules"),
    ("spiral3", "IHBGrC", "boxes of class 1", " {} hyperbox granules have the class labels 1"),
    ("spiral3", "IHBGrC", "boxes of class 2", " {} hyperbox granules have the class labels 2"),
    ("spiral3", "IHBGrC", "boxes of class 3", " {} hyperbox granules have the class labels 3"),
    ("spiral3", "SVM", "train", "training accuracy is {}% when the radial basis"),
]


def test_every_stored_result_occurs_in_its_paper(paper_texts):
    with (
        resources.files("boxlattice.experiments.papers")
        .joinpath("published.csv")
        .open(encoding="utf-8") as file
    ):
        stored = pd.read_csv(file, dtype=str, keep_default_na=False)
    unchecked = stored.set_index(["paper", "where", "data", "system", "measure", "fold"])["value"].to_dict()
    assert len(unchecked) == len(stored)

    def pop_value(paper, where, data, method, metric, fold=""):
        return unchecked.pop((str(paper), where, data, method, metric, fold))

    for paper, line in iter_expected_lines(pop_value):
        assert line in paper_texts[paper]
    assert not unchecked


def test_titles_match_papers(paper_texts):
    assert {paper: text.splitlines()[0] for paper, text in paper_texts.items()} == PAPERS


def test_every_stored_result_belongs_to_an_experiment():
    for result in published().itertuples():
        experiment = EXPERIMENTS[result.experiment]
        (comparison,) = (
            comparison for comparison in experiment.comparisons if comparison.data == result.data
        )
        assert result.measure in experiment.metrics
        assert result.system in {method.published_as for method in comparison.methods}


def test_paper_1_p_values_match_unpaired_t_test():
    results = (
        published()
        .query("experiment == 'nphbgrc'")
        .pivot(index=["data", "system"], columns="measure", values="value")
    )
    for _, rows in results.groupby("data"):
        hbgrc, nphbgrc = rows.to_dict("records")
        test = stats.ttest_ind_from_stats(
            hbgrc["accuracy"], hbgrc["std"], 10, nphbgrc["accuracy"], nphbgrc["std"], 10
        )
        assert test.pvalue == pytest.approx(hbgrc["p"], abs=1e-4)
