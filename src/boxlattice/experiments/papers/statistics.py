"""Summary statistics of per-fold scores, and the t-test, as the papers report them."""

import math

import pandas as pd
from scipy import stats

_FRACTION_METRICS = ("accuracy", "train", "gmean", "recall of")


def convert_to_percent(scores: pd.DataFrame, classes: tuple[str, ...]) -> pd.DataFrame:
    """Convert accuracies and recalls to percent, and name each recall by its label in `classes`."""
    percentages = {name: 100 * scores[name] for name in scores.columns if name.startswith(_FRACTION_METRICS)}
    recall_names = {f"recall of {code}": f"recall of {label}" for code, label in enumerate(classes)}
    return scores.assign(**percentages).rename(columns=recall_names)


def summarize_folds(scores: pd.DataFrame) -> dict[str, float]:
    """Return the mean of each score and, for several folds, the spread of accuracy and time."""
    summary = {name: float(scores[name].mean()) for name in scores.columns}
    if len(scores) > 1:
        accuracy = scores["accuracy"]
        summary |= {"min": accuracy.min(), "max": accuracy.max(), "std": accuracy.std()}
    if len(scores) > 1 and "seconds" in scores:
        summary |= {"seconds min": scores["seconds"].min(), "seconds max": scores["seconds"].max()}
    return summary


def run_t_test(first: pd.Series, second: pd.Series) -> dict[str, float]:
    """Run the unpaired t-test of paper 1's Table 4; `h` is 1 if `p` < 0.05, and otherwise 0.

    >>> run_t_test(pd.Series([100.0] * 3), pd.Series([100.0] * 3))
    {'h': 0.0, 'p': 1.0}
    """
    if first.nunique() == second.nunique() == 1:  # t is undefined at zero variance
        p_value = float(math.isclose(first.mean(), second.mean()))
    else:
        moments = [moment for run in (first, second) for moment in (run.mean(), run.std(), len(run))]
        p_value = float(stats.ttest_ind_from_stats(*moments).pvalue)
    return {"h": float(p_value < 0.05), "p": p_value}


def summarize_orders(scores: pd.DataFrame, published_accuracy: float) -> dict[str, float]:
    """Summarize `scores`, which has one row per random sample order.

    "orders reaching" is the percentage of orders with at least `published_accuracy`, up to its rounding.

    >>> summarize_orders(pd.DataFrame({"accuracy": [100 * 566 / 569, 98.0]}), 99.47)["orders reaching"]
    50.0
    """
    summary = summarize_folds(scores)
    spread = {f"orders {name}": summary.pop(name) for name in ("min", "max", "std")}
    return (
        summary
        | spread
        | {"orders reaching": float(100 * (scores["accuracy"] >= published_accuracy - 0.005).mean())}
    )
