"""The accuracy benchmark: `uv run python -m tests.benchmarks.accuracy [--section NAME]... [--cache FILE] [--jobs N]`.

It reads the data sets from `$BOXLATTICE_DATA`, its `mixed` directory and the `formats` directory beside it, and prints
Markdown.
"""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from boxlattice.experiments.scoring import make_stratified_folds
from boxlattice.experiments.tasks import run_tasks
from tests.benchmarks.accuracy_datasets import (
    DEVELOPMENT,
    HELD_OUT,
    IMBALANCED,
    MIXED_DEVELOPMENT,
    MIXED_HELD_OUT,
    WIDE,
    load_yeast_folds,
)
from tests.benchmarks.accuracy_models import IMBALANCED_MODELS, MODELS, PEERS
from tests.benchmarks.accuracy_scoring import LABEL_NOISE_MODELS, compute_geometric_mean_recall, score_model
from tests.benchmarks.timing import MarkdownTable

_MAIN_MODELS = ["default", "pruned tree", "compact", "refined", "random forest", "LightGBM", "forest"]
#: Each section's data sets and models.
SECTIONS = {
    "numeric": (DEVELOPMENT | HELD_OUT, [*MODELS, *LABEL_NOISE_MODELS]),
    "mixed": (MIXED_DEVELOPMENT | MIXED_HELD_OUT, _MAIN_MODELS),
    "wide": (WIDE, ["tree", "default", "refined", "LightGBM", "forest"]),
}
DATASETS = {name: loaders for datasets, _ in SECTIONS.values() for name, loaders in datasets.items()}
GROUPS = {
    "development": DEVELOPMENT | MIXED_DEVELOPMENT,
    "held aside": HELD_OUT | MIXED_HELD_OUT,
    "all": DATASETS,
}
#: (metric, model, baseline). Accuracies are compared by difference, and other metrics by ratio.
COMPARISONS = [
    ("accuracy", "default", "isolate, join"),
    ("accuracy", "default", "tree"),
    ("accuracy", "default", "pruned tree"),
    ("rules", "default", "tree"),
    ("seconds", "default", "tree"),
    ("brier", "default", "tree"),
    ("accuracy", "compact", "pruned tree"),
    ("conditions", "compact", "pruned tree"),
    ("accuracy", "compact, flipped", "compact"),
    ("accuracy", "pruned tree, flipped", "pruned tree"),
    ("rules", "compact, flipped", "compact"),
    ("accuracy", "refined", "random forest"),
    ("accuracy", "refined", "LightGBM"),
    ("accuracy", "refined", "tree"),
    ("accuracy", "refined", "default"),
    ("rules", "refined", "default"),
    ("seconds", "refined", "random forest"),
    ("accuracy", "forest", "random forest"),
    ("accuracy", "forest", "extra trees"),
    ("seconds", "forest", "random forest"),
    ("brier", "forest", "random forest"),
    ("accuracy", "forest", "LightGBM"),
    ("log loss", "forest", "LightGBM"),
]
METRIC_LABELS = {"seconds": "fit time", "brier": "Brier score"}


def make_folds(dataset_name, y):
    """Return three folds; for a numeric set five, repeated three times below 500 rows to reduce the variance."""
    if dataset_name not in SECTIONS["numeric"][0]:
        return make_stratified_folds(y, 3)
    return [split for seed in range(3 if len(y) < 500 else 1) for split in make_stratified_folds(y, 5, seed)]


def print_progress(description, done_count, total_count):
    print(f"{done_count + 1}/{total_count} {description}", file=sys.stderr, flush=True)


def score_models(dataset_names, models, cache_path, job_count):
    """Return mean scores, with one row per data set and one column per (metric, model)."""
    cache = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
    keys = {f"{name} / {model}": (name, model) for name in dataset_names for model in models}
    tables = {
        name: [(X, y, make_folds(name, y)) for X, y in (load() for load in DATASETS[name])]
        for name in dataset_names
    }
    tasks = {
        key: partial(score_model, model, tables[name])
        for key, (name, model) in keys.items()
        if key not in cache
    }
    scores = cache | dict(zip(tasks, run_tasks(list(tasks.items()), job_count, print_progress), strict=True))
    if cache_path:
        peer_keys = [key for key, (_, model) in keys.items() if LABEL_NOISE_MODELS.get(model, model) in PEERS]
        cache_path.write_text(json.dumps(cache | {key: scores[key] for key in peer_keys}))
    records = [{"set": name, "model": model, **scores[key]} for key, (name, model) in keys.items()]
    return pd.DataFrame(records).groupby(["set", "model"], sort=False).mean().unstack().loc[dataset_names]


def group_by_dataset_role(results):
    subsets = {group: results[results.index.isin(names)] for group, names in GROUPS.items()}
    return {group: subset for group, subset in subsets.items() if len(subset)}


def print_dataset_table(title, results, models, number_format, aggregate):
    models = [model for model in models if model in results and results[model].notna().all()]
    table = MarkdownTable(title, "set", *models)
    for name, row in results[models].iterrows():
        table.add(
            name + " †" * (name in GROUPS["held aside"]), *(format(value, number_format) for value in row)
        )
    for group, subset in group_by_dataset_role(results[models]).items():
        table.add(f"**{group}**", *(f"**{aggregate(subset[model]):{number_format}}**" for model in models))


def format_comparison(metric, model_values, baseline_values):
    if metric == "accuracy":
        return f"{(model_values - baseline_values).mean():+.2f}"
    if metric in ("brier", "log loss"):  # It can be 0, which rules out the geometric mean.
        return f"{model_values.mean() / baseline_values.mean():.2f}×"
    return f"{gmean(model_values / baseline_values):.2f}×"


def print_comparisons(results):
    groups = group_by_dataset_role(results)
    table = MarkdownTable("Comparisons", "measure", "model", "against", *groups, "worst set")
    for metric, model, baseline in COMPARISONS:
        if {model, baseline} <= set(results["accuracy"]):
            model_values, baseline_values = results[metric, model], results[metric, baseline]
            values = [
                format_comparison(metric, model_values[subset.index], baseline_values[subset.index])
                for subset in groups.values()
            ]
            name = (
                baseline_values - model_values if metric == "accuracy" else model_values / baseline_values
            ).idxmax()
            worst_value = format_comparison(metric, model_values[[name]], baseline_values[[name]])
            worst = "" if metric in ("brier", "log loss") else f"{worst_value} ({name})"
            table.add(METRIC_LABELS.get(metric, metric), model, baseline, *values, worst)


def print_imbalanced_results(job_count):
    tasks = []
    for name, load in IMBALANCED.items():
        X, y = load()
        folds = load_yeast_folds() if name == "yeast1" else make_stratified_folds(y, 5)
        tasks += [
            (f"{name} / {label}", partial(compute_geometric_mean_recall, model, X, y, folds))
            for label, model in IMBALANCED_MODELS.items()
        ]
    recalls = np.reshape(run_tasks(tasks, job_count, print_progress), (len(IMBALANCED), -1))
    table = MarkdownTable("Geometric mean of recalls", "set", *IMBALANCED_MODELS)
    for name, row in zip(IMBALANCED, recalls, strict=True):
        table.add(name, *(f"{value:.1f}" for value in row))


def print_report(results):
    print_comparisons(results)
    print_dataset_table("Accuracy", results["accuracy"], MODELS, ".1f", np.mean)
    print_dataset_table("Log loss", results["log loss"], MODELS, ".3f", np.mean)
    if "rules" in results:
        sizes = pd.concat([results["rules"], results["conditions"].add_suffix(": conditions")], axis=1)
        shown = ["tree", "default", "refined", "pruned tree", "compact"]
        print_dataset_table(
            "Rules", sizes, shown + [f"{name}: conditions" for name in shown[-2:]], ".0f", gmean
        )
    print_dataset_table("Fit time in milliseconds", results["seconds"] * 1000, MODELS, ".1f", gmean)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=[*SECTIONS, "imbalanced"], help="default: all")
    parser.add_argument("--set", action="append", choices=[*DATASETS, *GROUPS], help="default: all")
    parser.add_argument(
        "--model", action="append", choices=[*MODELS, *LABEL_NOISE_MODELS], help="default: all"
    )
    parser.add_argument(
        "--cache", type=Path, help="a JSON file that keeps the peers' scores and fit times between runs"
    )
    parser.add_argument("--jobs", type=int, default=1, help="worker processes; fit times are CPU times")
    options = parser.parse_args()
    if not os.environ.get("BOXLATTICE_DATA"):
        parser.error("set BOXLATTICE_DATA to the directory of benchmark data sets")
    sections = options.section or [*SECTIONS, *([] if options.set else ["imbalanced"])]
    requested = {name for choice in options.set or ["all"] for name in GROUPS.get(choice, [choice])}
    for section, (datasets, models) in SECTIONS.items():
        if section in sections and (names := [name for name in datasets if name in requested]):
            print(f"\n## {section.capitalize()} tables")
            print_report(score_models(names, options.model or models, options.cache, options.jobs))
    if "imbalanced" in sections:
        print_imbalanced_results(options.jobs)


if __name__ == "__main__":
    main()
