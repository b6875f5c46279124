"""Rewrite the measured tables of docs/reproduction.md, each between its two `<!-- table -->` markers.

boxlattice reproduce ripley spirals sensor2 nphbgrc yeast ihbgrc readings --json > results.json
python tests/benchmarks/reproduction_page.py results.json
"""

import re
import sys
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[2] / "docs" / "reproduction.md"
TUNED_HBGRC = ["HBGrC, optimistic", "HBGrC, ρ in training"]
BOXLATTICE_METHODS = ["boxlattice default", "boxlattice refined", "boxlattice forest"]


def format_result(rows, method, metric="accuracy", digits=2, column="measured"):
    values = rows[(rows["system"] == method) & (rows["measure"] == metric)][column].dropna()
    return f"{values.iloc[0]:,.{digits}f}" if len(values) else ""


def format_published(rows, method, metric="accuracy", digits=2):
    return format_result(rows, method, metric, digits, "published")


def format_with_published(rows, method, metric, digits=2):
    measured, published = (
        format_result(rows, method, metric, digits),
        format_published(rows, method, metric, digits),
    )
    return f"{measured} ({published})".strip() if published else measured


def group_by_dataset(results, *experiments):
    return results[results["experiment"].isin(experiments)].groupby("data", sort=False)


def list_published_methods(rows):
    """Return the methods that a paper reports, except the runs over random orders."""
    return [name for name in rows[rows["published_as"] != ""]["system"].unique() if "orders" not in name]


def iter_2d_rows(results):
    yield "data", "system", "ρ", "boxes", "training", "test"
    for data, rows in group_by_dataset(results, "ripley", "spirals", "sensor2"):
        for method in list_published_methods(rows):
            scores = (format_with_published(rows, method, metric) for metric in ("train", "accuracy"))
            yield (
                data,
                method,
                format_result(rows, method, "rho"),
                format_with_published(rows, method, "boxes", 0),
                *scores,
            )


def iter_table_3_rows(results):
    yield "data", "NPHBGrC", "its std", "HBGrC, optimistic", "its std", "p", "HBGrC, ρ in training", "p"
    columns = [
        ("NPHBGrC", "accuracy"),
        ("NPHBGrC", "std"),
        (TUNED_HBGRC[0], "accuracy"),
        (TUNED_HBGRC[0], "std"),
    ]
    for data, rows in group_by_dataset(results, "nphbgrc"):
        tuned_in_training = format_result(rows, TUNED_HBGRC[1]), format_result(rows, TUNED_HBGRC[1], "p", 3)
        yield (
            data,
            *(format_with_published(rows, *column) for column in columns),
            format_with_published(rows, TUNED_HBGRC[0], "p", 3),
            *tuned_in_training,
        )


def iter_random_order_rows(results):
    yield "data", "orders", "min", "mean", "max", "published", "% of orders that reach it"
    for data, rows in group_by_dataset(results, "ripley", "spirals", "sensor2", "nphbgrc", "yeast"):
        for method in rows[rows["system"].str.endswith("orders")]["system"].unique():
            spread = (
                format_result(rows, method, metric) for metric in ("orders min", "accuracy", "orders max")
            )
            yield (
                data,
                method.split()[1],
                *spread,
                format_published(rows, method),
                format_result(rows, method, "orders reaching", 1),
            )


def iter_table_5_rows(results):
    yield "system", "accuracy", "recall of NUC", "recall of the rest", "geometric mean"
    rows = results[results["experiment"] == "yeast"]
    for method in list_published_methods(rows):
        metrics = ("accuracy", "recall of positive", "recall of negative", "gmean")
        yield method, *(format_with_published(rows, method, metric) for metric in metrics)


def iter_table_2_rows(results):
    yield "data", "IHBGrC", "HBGrC, ρ in training", "NPHBGrC", "SVM", "IHBGrC, ms", "SVM, ms"
    for data, rows in group_by_dataset(results, "ihbgrc"):
        hbgrc = TUNED_HBGRC[1] if format_result(rows, TUNED_HBGRC[1]) else "HBGrC, ρ chosen once"
        scores = (
            format_with_published(rows, method, "accuracy") for method in ("IHBGrC", hbgrc, "NPHBGrC", "SVM")
        )
        in_milliseconds = rows.assign(measured=1000 * rows["measured"])
        yield (
            data,
            *scores,
            *(format_result(in_milliseconds, method, "seconds", 1) for method in ("IHBGrC", "SVM")),
        )


def iter_variant_rows(results, published_name):
    rows = results[(results["experiment"] == "readings") & (results["published_as"] == published_name)]
    methods = list(rows["system"].unique())
    yield "data", "published", "as built", *methods[1:], "unshuffled folds"
    for data, dataset_rows in rows.groupby("data", sort=False):
        unshuffled = dataset_rows["protocol"].str.contains("file order")
        metric, digits, suffix = ("boxes", 0, " (boxes)") if data == "spiral3" else ("accuracy", 2, "")
        values = (format_result(dataset_rows[~unshuffled], method, metric, digits) for method in methods)
        yield (
            data + suffix,
            format_published(dataset_rows, published_name, metric, digits),
            *values,
            format_result(dataset_rows[unshuffled], published_name),
        )


def iter_boxlattice_rows(results):
    yield "data", "NPHBGrC", "IHBGrC", "default", "`refined()`", "forest"
    for data, rows in group_by_dataset(results, "ripley", "spirals", "sensor2", "nphbgrc", "yeast", "ihbgrc"):
        if format_result(rows, "NPHBGrC"):
            yield (
                data,
                *(format_result(rows, method) for method in ("NPHBGrC", "IHBGrC", *BOXLATTICE_METHODS)),
            )


def format_markdown(lines):
    header, *body = lines
    return "".join(f"| {' | '.join(line)} |\n" for line in [header, ["---"] * len(header), *body])


def main(path):
    results = pd.read_json(path).query("fold.isna()")
    tables = {
        "plane": iter_2d_rows(results),
        "table_3": iter_table_3_rows(results),
        "orders": iter_random_order_rows(results),
        "table_5": iter_table_5_rows(results),
        "table_2": iter_table_2_rows(results),
        "ours": iter_boxlattice_rows(results),
        "readings_1": iter_variant_rows(results, "NPHBGrC"),
        "readings_2": iter_variant_rows(results, "IHBGrC"),
    }
    table_pattern = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- table -->)", re.DOTALL)
    text = table_pattern.sub(
        lambda match: f"{match[1]}\n{format_markdown(tables[match[2]])}\n{match[3]}", PAGE.read_text("utf-8")
    )
    PAGE.write_text(text, "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
