"""A table of mean scores as text and as LaTeX."""

import pandas as pd

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # Unbraced at the start of a row, these would be arguments of the preceding line break.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def escape_latex(text: object) -> str:
    return " ".join(str(text).split()).translate(_LATEX_ESCAPES)


def format_scores(means: pd.DataFrame, ranks: "pd.Series[float]", decimals: int) -> pd.DataFrame:
    """Return `means` as strings, with a last row of mean `ranks`. A missing value is ``--``."""
    rank_row = ranks.reindex(means.columns).to_frame("mean rank").T
    parts = [
        part.map(lambda value, digits=digits: "--" if pd.isna(value) else f"{value:.{digits}f}")
        for part, digits in ((means, decimals), (rank_row, 2))
    ]
    return pd.concat(parts).rename_axis(index=None, columns=None)


def format_latex(cells: pd.DataFrame, is_best: pd.DataFrame, caption: str) -> str:
    """Return a booktabs table of `cells` from `format_scores`, in bold where `is_best`."""
    bold_rows = [*is_best.to_numpy().tolist(), [False] * cells.shape[1]]
    rows = [["data set", *map(escape_latex, cells.columns)]]
    for (name, values), bold_row in zip(cells.iterrows(), bold_rows, strict=True):
        numbers = [value if value == "--" else value.replace("-", "$-$") for value in values]
        marked = [
            rf"\textbf{{{text}}}" if bold else text for text, bold in zip(numbers, bold_row, strict=True)
        ]
        rows.append([escape_latex(name), *marked])
    header, *body, footer = (" & ".join(row) + r" \\" for row in rows)
    lines = [
        *(r"\begin{table}", r"\centering", rf"\caption{{{escape_latex(caption)}}}"),
        rf"\begin{{tabular}}{{l{'r' * cells.shape[1]}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\midrule", footer, r"\bottomrule"),
        *(r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"
