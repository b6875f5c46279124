"""The results that the two papers report, stored in `published.csv`."""

from importlib import resources

import pandas as pd

PAPERS = {
    1: "Nonparametric Hyperbox Granular Computing Classification Algorithms",
    2: "Isolation-based hyperbox granular classification computing",
}


def published() -> pd.DataFrame:
    """Return every result that the two papers report.

    Returns
    -------
    pandas.DataFrame
        One row per value, with the columns ``experiment``, ``paper`` (a key of `PAPERS`), ``where`` (a
        table of that paper, or its text), ``data``, ``fold``, ``system``, ``measure`` and ``value``.

    Examples
    --------
    >>> results = published().query("data == 'ripley' and measure == 'accuracy'")
    >>> results.set_index("system")["value"].to_dict()
    {'NPHBGrC': 90.2, 'HBGrC': 90.1, 'IHBGrC': 88.6, 'SVM': 90.3, 'SLMP-R': 81.2, 'SLMP-P': 87.8}
    """
    with resources.files(__package__).joinpath("published.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, dtype={"fold": "Int64"})
