"""The result of `compare_models`: scores per fold, and the statistics that are computed from them."""

import html
from typing import TYPE_CHECKING

import attrs
import pandas as pd

from boxlattice.experiments.comparison import formatting, statistics

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCORE_COLUMNS = ["dataset", "model", "repeat", "fold", "metric", "value"]
FAILURE_COLUMNS = ["dataset", "model", "metric", "error"]
COST_METRICS = ("fit_time", "rule_count")
"""The metrics for which lower is better. Scikit-learn's scorers negate their losses."""


@attrs.frozen(eq=False, repr=False)
class ModelComparison:
    """Scores of several models on several data sets, with ranks and significance tests.

    The statistics have one observation per data set: the mean over its folds. They omit the models that have
    no score on any data set, and then the data sets on which a remaining model has none.

    Parameters
    ----------
    scores : pandas.DataFrame
        The columns are ``dataset``, ``model``, ``repeat``, ``fold``, ``metric`` and ``value``, which is NaN
        where the model failed or the metric does not apply.
    failures : pandas.DataFrame, optional
        The columns are ``dataset``, ``model``, ``metric`` and ``error``. The default is empty.

    Attributes
    ----------
    metrics : list of str
        The metrics in `scores`.
    ranks : pandas.DataFrame of shape (n_models, n_metrics)
        Mean ranks over the data sets, where 1 is best.

    References
    ----------
    J. Demšar, "Statistical comparisons of classifiers over multiple data sets", JMLR 7, 2006.

    A. Benavoli, G. Corani and F. Mangili, "Should we really use post-hoc tests based on mean-ranks?",
    JMLR 17, 2016.

    Examples
    --------
    >>> from boxlattice.experiments import compare_models
    >>> result = compare_models(["iris", "wine"], ["tree", "svm"], folds=3)
    >>> result.run_wilcoxon_tests()[["model", "other", "wins", "losses", "holm_pvalue"]]
      model other  wins  losses  holm_pvalue
    0  tree   svm     0       2          0.5
    """

    scores: pd.DataFrame
    failures: pd.DataFrame = attrs.field(factory=lambda: pd.DataFrame(columns=FAILURE_COLUMNS))

    @property
    def metrics(self) -> list[str]:
        """The metrics in `scores`."""
        return list(self.scores["metric"].unique())

    @property
    def ranks(self) -> pd.DataFrame:
        """Mean ranks over the data sets, with one row per model and one column per metric; 1 is best."""
        ranks = {metric: self.compute_ranks(metric).mean() for metric in self.metrics}
        return pd.DataFrame(ranks, index=pd.Index(self.scores["model"].unique(), name="model"))

    def compute_means(self, metric: str | None = None) -> pd.DataFrame:
        """Average the scores over the folds and repeats.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.

        Returns
        -------
        pandas.DataFrame of shape (n_datasets, n_models)
            The means; NaN if any fold has no score.
        """
        rows = self.scores[self.scores["metric"] == self._resolve_metric(metric)]
        groups = rows.groupby(["dataset", "model"])["value"]
        means = groups.mean().where(groups.count() == groups.size()).unstack()
        return means.reindex(index=rows["dataset"].unique(), columns=rows["model"].unique())

    def compute_ranks(self, metric: str | None = None) -> pd.DataFrame:
        """Rank the models on each data set. The best has rank 1, and tied models share their mean rank.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.

        Returns
        -------
        pandas.DataFrame
            One row per data set and one column per model, except those of `list_omissions`.
        """
        return self._select_complete_scores(metric).rank(axis="columns", ascending=False)

    def list_omissions(self, metric: str | None = None) -> list[str]:
        """Describe the models and data sets that the ranks and tests omit for lack of scores.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.

        Returns
        -------
        list of str
            One sentence per omitted model or data set.
        """
        is_missing = self.compute_means(metric).isna()
        is_omitted = is_missing.all()
        notes = [f"The statistics omit model {name}: no scores." for name in is_missing.columns[is_omitted]]
        for name, row in is_missing.loc[:, ~is_omitted].iterrows():
            if models := ", ".join(map(str, row.index[row.astype(bool)])):
                notes.append(f"The statistics omit data set {name}: no score for {models}.")
        return notes

    def run_friedman_test(self, metric: str | None = None) -> statistics.FriedmanResult:
        """Test the null hypothesis that all models have the same expected rank.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.

        Returns
        -------
        namedtuple
            The chi-squared ``statistic``, corrected for ties, and its ``pvalue``.
        """
        self._check_testable(metric)
        return statistics.run_friedman_test(self.compute_ranks(metric))

    def run_wilcoxon_tests(self, metric: str | None = None, *, zero_method: str = "wilcox") -> pd.DataFrame:
        """Run a two-sided Wilcoxon signed-rank test on each pair of models, with Holm's correction.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.
        zero_method : {"wilcox", "pratt", "zsplit"}, default="wilcox"
            The treatment of tied data sets in `scipy.stats.wilcoxon`. The default discards them.

        Returns
        -------
        pandas.DataFrame
            One row per pair: ``model``, ``other``, the ``wins``, ``ties`` and ``losses`` of ``model``,
            ``statistic``, ``pvalue`` and ``holm_pvalue``.
        """
        self._check_testable(metric)
        return statistics.run_wilcoxon_tests(self._select_complete_scores(metric), zero_method)

    def to_latex(self, metric: str | None = None, *, decimals: int | None = None) -> str:
        """Format the mean scores and mean ranks as a LaTeX table, with each row's best score in bold.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.
        decimals : int, default=None
            Number of decimals. None means 1 for ``rule_count``, and otherwise 4.

        Returns
        -------
        str
            A ``table`` environment, which needs the booktabs package. All names are escaped.
        """
        is_best = self._orient_means(metric).rank(axis="columns", ascending=False, method="min") == 1
        caption = " ".join([f"{self._format_title(metric)}.", *self._list_notes(metric)])
        return formatting.format_latex(self._format_scores(metric, decimals), is_best, caption)

    def plot_critical_difference(
        self, metric: str | None = None, *, alpha: float = 0.05, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the mean ranks, with a bar across each run of models that do not differ significantly.

        Two models differ if the Friedman test and their Holm-corrected Wilcoxon test both reject at `alpha`.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.
        alpha : float, default=0.05
            Significance level, between 0 and 1.
        ax : matplotlib.axes.Axes, default=None
            The axes to draw on. None creates a figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        from boxlattice.experiments.comparison.diagram import draw_critical_difference

        if not 0 < alpha < 1:
            raise ValueError(f"alpha must be between 0 and 1, got {alpha!r}")
        tests, ranks = self.run_wilcoxon_tests(metric), self.compute_ranks(metric)
        is_significant = (tests["holm_pvalue"] < alpha) & (self.run_friedman_test(metric).pvalue < alpha)
        pairs = {frozenset(pair) for pair in tests.loc[is_significant, ["model", "other"]].to_numpy()}
        mean_ranks, total_count = ranks.mean().sort_values(kind="stable"), len(self.compute_means(metric))
        count = f"{len(ranks)} of {total_count}" if len(ranks) < total_count else total_count
        title = f"Mean rank by {self._resolve_metric(metric)} on {count} data sets"
        cliques = statistics.find_cliques(list(mean_ranks.index), pairs)
        return draw_critical_difference(mean_ranks, cliques, title, ax)

    def format_report(self, metric: str | None = None) -> str:
        """Format the mean scores, mean ranks, Friedman test, omissions and failures as text.

        Parameters
        ----------
        metric : str, default=None
            A metric of `scores`. None means the first.

        Returns
        -------
        str
            The report. That of the first metric is the object's `repr`.
        """
        table = self._format_scores(metric).to_string()
        return "\n".join(
            [self._format_title(metric), table, *self._list_notes(metric), *self._list_errors(metric)]
        )

    def __repr__(self) -> str:
        return self.format_report()

    def _repr_html_(self) -> str:
        lines = [self._format_title(None), *self._list_notes(None), *self._list_errors(None)]
        title, *notes = (f"<p>{html.escape(line)}</p>" for line in lines)
        return "".join([title, self._format_scores(None).to_html(), *notes])

    def _resolve_metric(self, metric: str | None) -> str:
        if metric is not None and metric not in self.metrics:
            raise ValueError(f"metric must be one of {', '.join(self.metrics)}, got {metric!r}")
        return metric or self.metrics[0]

    def _orient_means(self, metric: str | None) -> pd.DataFrame:
        """Return the rounded means, negated if necessary so that higher is better."""
        sign = -1 if self._resolve_metric(metric) in COST_METRICS else 1
        return sign * self.compute_means(metric).round(statistics.TIE_DECIMALS)

    def _select_complete_scores(self, metric: str | None) -> pd.DataFrame:
        return self._orient_means(metric).dropna(axis="columns", how="all").dropna()

    def _check_testable(self, metric: str | None) -> None:
        dataset_count, model_count = self._select_complete_scores(metric).shape
        if min(dataset_count, model_count) < 2:
            message = (
                "The tests need scores of at least 2 models on at least 2 data sets, "
                f"got {model_count} on {dataset_count}."
            )
            raise ValueError(" ".join([message, *self.list_omissions(metric)]))

    def _format_title(self, metric: str | None) -> str:
        metric = self._resolve_metric(metric)
        return f"Mean {metric} over the folds ({'lower' if metric in COST_METRICS else 'higher'} is better)"

    def _format_scores(self, metric: str | None, decimals: int | None = None) -> pd.DataFrame:
        if decimals is None:
            decimals = 1 if self._resolve_metric(metric) == "rule_count" else 4
        return formatting.format_scores(
            self.compute_means(metric), self.compute_ranks(metric).mean(), decimals
        )

    def _list_notes(self, metric: str | None) -> list[str]:
        try:
            statistic, p_value = self.run_friedman_test(metric)
        except ValueError as error:
            return [str(error)]
        return [
            f"Friedman test: chi-squared = {statistic:.2f}, p = {p_value:.3g}.",
            *self.list_omissions(metric),
        ]

    def _list_errors(self, metric: str | None) -> list[str]:
        failures = self.failures[self.failures["metric"] == self._resolve_metric(metric)]
        return [f"{row.model} failed on {row.dataset}: {row.error}" for row in failures.itertuples()]
