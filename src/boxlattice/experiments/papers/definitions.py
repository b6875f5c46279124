"""The definition of each experiment: its data sets, splits, methods and metrics."""

from collections.abc import Callable
from typing import Self

import attrs

from boxlattice.experiments.papers import algorithm_variants, methods, splits
from boxlattice.experiments.papers.methods import BOXLATTICE_METHODS, IHBGRC, NPHBGRC, Method
from boxlattice.experiments.papers.splits import SplitDataset


@attrs.frozen
class Comparison:
    """The methods compared on one data set, which `split(data)` loads and splits.

    The first method is the paper's, and the reference of the t-tests. `published_in` names the experiment
    that has the published results, if it is another one.
    """

    data: str
    split: Callable[[str], SplitDataset]
    methods: tuple[Method, ...]
    published_in: str | None = None

    def select_methods(self, names: set[str]) -> Self:
        """Keep the reference method and those in `names`."""
        reference, *others = self.methods
        return attrs.evolve(self, methods=(reference, *(method for method in others if method.name in names)))


@attrs.frozen
class Experiment:
    """One table of a paper. `metrics` are in the order of its columns; `fold_metrics` are given per fold."""

    title: str
    metrics: tuple[str, ...]
    comparisons: tuple[Comparison, ...]
    fold_metrics: tuple[str, ...] = ()


_TUNED_HBGRC = (methods.HBGRC_TUNED_ON_TEST, methods.HBGRC_TUNED_PER_SPLIT)
_TABLE_1_METRICS = ("rho", "boxes", "train", "accuracy", "seconds")
ROW_ORDER_METRICS = ("orders min", "orders max", "orders std", "orders reaching")
"""The spread of accuracy over random orders, and the percentage that reach the published accuracy."""

_TABLE_5_METRICS = ("accuracy", "recall of positive", "recall of negative", "gmean")
_TABLE_2_DATA = ("banknote", "wilt", "iris", "sensor4", "shuttle")
_TABLE_3_DATA = ("iris", "wine", "phoneme", "cancer1", "sensor4", "car", "cancer2", "semeion")


def _list_table_1_methods(rho: float, order_count: int) -> tuple[Method, ...]:
    return NPHBGRC, methods.make_shuffled_nphbgrc(order_count), methods.make_fixed_hbgrc(rho), *_TUNED_HBGRC


def _make_table_2_comparison(data: str, *baselines: Method) -> Comparison:
    compared = (IHBGRC, methods.NPHBGRC_AS_BASELINE, *baselines)
    return Comparison(data, splits.load_shuffled_folds, (*compared, *BOXLATTICE_METHODS))


def _list_box_count_metrics(class_count: int) -> tuple[str, ...]:
    return tuple(f"boxes of class {number + 1}" for number in range(class_count))


_RIPLEY = Experiment(
    "Ripley's data: paper 1, Table 1, and paper 2's text",
    (*_TABLE_1_METRICS, *_list_box_count_metrics(2), *ROW_ORDER_METRICS),
    (
        Comparison(
            "ripley",
            splits.load_ripley_split,
            (
                *_list_table_1_methods(rho=0.27, order_count=500),
                IHBGRC,
                methods.SVM_POLYNOMIAL,
                methods.make_quoted_method("SLMP-R"),
                methods.make_quoted_method("SLMP-P"),
                *methods.RELATED_METHODS,
                *BOXLATTICE_METHODS,
            ),
        ),
    ),
)
_SPIRALS = Experiment(
    "Spirals: two in paper 1, Table 1, and three in paper 2's text",
    (*_TABLE_1_METRICS, *_list_box_count_metrics(3), *ROW_ORDER_METRICS),
    (
        Comparison(
            "two_spirals",
            splits.generate_spiral_split,
            (*_list_table_1_methods(rho=0.08, order_count=100), *BOXLATTICE_METHODS),
        ),
        Comparison(
            "spiral3", splits.load_training_only, (IHBGRC, methods.SVM_ONE_VS_REST, *BOXLATTICE_METHODS)
        ),
    ),
)
_SENSOR2 = Experiment(
    "The wall-following robot's two sensors: paper 1, Table 1",
    (*_TABLE_1_METRICS, *ROW_ORDER_METRICS),
    (
        Comparison(
            "sensor2",
            splits.load_chronological_split,
            (*_list_table_1_methods(rho=4, order_count=100), *BOXLATTICE_METHODS),
        ),
    ),
)
_NPHBGRC = Experiment(
    "NPHBGrC against HBGrC: paper 1, Tables 3 and 4",
    ("rho", "boxes", "accuracy", "min", "max", "std", "h", "p", "seconds", *ROW_ORDER_METRICS),
    tuple(
        Comparison(
            data,
            splits.load_shuffled_folds,
            (NPHBGRC, methods.make_shuffled_nphbgrc(50), *_TUNED_HBGRC, *BOXLATTICE_METHODS),
        )
        for data in _TABLE_3_DATA
    ),
)
_YEAST = Experiment(
    "Imbalanced classes: paper 1, Table 5",
    ("rho", "boxes", *_TABLE_5_METRICS, "p", *ROW_ORDER_METRICS),
    (
        Comparison(
            "yeast1",
            splits.load_keel_folds,
            (
                NPHBGRC,
                methods.make_shuffled_nphbgrc(50),
                *_TUNED_HBGRC,
                methods.make_quoted_method("Fuzzy rules (Fernández)"),
                methods.make_quoted_method("Weighted ELM (Akbulut)"),
                *BOXLATTICE_METHODS,
            ),
        ),
    ),
    fold_metrics=_TABLE_5_METRICS,
)
_IHBGRC = Experiment(
    "IHBGrC against HBGrC and SVMs: paper 2, Table 2",
    ("rho", "boxes", "accuracy", "min", "max", "std", "p", "seconds", "seconds min", "seconds max"),
    (
        _make_table_2_comparison("banknote", *_TUNED_HBGRC, methods.SVM),
        _make_table_2_comparison("wilt", methods.HBGRC_TUNED_ONCE, methods.SVM),
        _make_table_2_comparison("iris", *_TUNED_HBGRC, methods.SVM),
        _make_table_2_comparison("sensor4", methods.HBGRC_TUNED_ONCE, methods.SVM),
        _make_table_2_comparison("shuttle", methods.HBGRC_TUNED_ONCE),  # the paper has no SVM here either
    ),
)

_PAPER_1_VARIANTS = (NPHBGRC, *algorithm_variants.NPHBGRC_VARIANTS)
_PAPER_2_VARIANTS = (IHBGRC, *algorithm_variants.IHBGRC_VARIANTS)
_VARIANTS = Experiment(
    "Alternative interpretations of the papers' ambiguous steps",
    ("boxes", "train", "accuracy", "min", "max", "std", "gmean"),
    (
        Comparison(
            "ripley",
            splits.load_ripley_split,
            (*_PAPER_1_VARIANTS, algorithm_variants.make_unscaled_hbgrc(0.27)),
            "ripley",
        ),
        Comparison(
            "two_spirals",
            splits.generate_spiral_split,
            (*_PAPER_1_VARIANTS, algorithm_variants.make_unscaled_hbgrc(0.08)),
            "spirals",
        ),
        Comparison(
            "sensor2",
            splits.load_chronological_split,
            (*_PAPER_1_VARIANTS, algorithm_variants.make_unscaled_hbgrc(4)),
            "sensor2",
        ),
        *(
            Comparison(data, split, (*_PAPER_1_VARIANTS, algorithm_variants.HBGRC_BEST_PER_FOLD), "nphbgrc")
            for data in _TABLE_3_DATA
            for split in (splits.load_shuffled_folds, splits.load_consecutive_folds)
        ),
        Comparison("yeast1", splits.load_keel_folds, _PAPER_1_VARIANTS, "yeast"),
        Comparison("ripley", splits.load_ripley_split, _PAPER_2_VARIANTS, "ripley"),
        Comparison("spiral3", splits.load_training_only, _PAPER_2_VARIANTS, "spirals"),
        Comparison("iris", splits.load_shuffled_folds, _PAPER_2_VARIANTS, "ihbgrc"),
        *(Comparison(data, splits.load_consecutive_folds, (IHBGRC,), "ihbgrc") for data in _TABLE_2_DATA),
    ),
)

EXPERIMENTS = {
    "ripley": _RIPLEY,
    "spirals": _SPIRALS,
    "sensor2": _SENSOR2,
    "nphbgrc": _NPHBGRC,
    "yeast": _YEAST,
    "ihbgrc": _IHBGRC,
    "readings": _VARIANTS,
}
"""The papers' six tables, and `readings`, which compares variants of their algorithms."""
