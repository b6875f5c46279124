"""Train/test splits of each data set. Where a paper publishes none, ours was fixed before any run."""

from typing import Self

import attrs
import numpy as np
import pandas as pd

from boxlattice.algebra import Bools, Floats
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.datasets.loading import find_local_file, load
from boxlattice.experiments.datasets.synthetic import two_spirals
from boxlattice.experiments.encoding import encode_ordered_columns
from boxlattice.experiments.scoring import Labels, Split, make_stratified_folds


@attrs.frozen(eq=False)
class SplitDataset:
    """A numerically encoded data set and its splits. `protocol` describes the splits and their origin."""

    X: Floats
    y: Labels
    classes: tuple[str, ...]
    splits: list[Split]
    protocol: str
    credit: str

    @classmethod
    def from_test_masks(cls, data: Dataset, test_masks: list[Bools], protocol: str) -> Self:
        """Make one split per Boolean mask of test rows; the other rows are its training set, in order."""
        classes, y = np.unique(data.y, return_inverse=True)
        splits = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in test_masks]
        X = np.ascontiguousarray(encode_ordered_columns(data.X), dtype=float)
        return cls(X, y, tuple(map(str, classes)), splits, protocol, data.credit)


def load_shuffled_folds(name: str, fold_count: int = 10) -> SplitDataset:
    data = load(name)
    indices = np.arange(len(data.y))
    test_masks = [np.isin(indices, test) for _, test in make_stratified_folds(data.y, fold_count)]
    return SplitDataset.from_test_masks(
        data, test_masks, f"ours: {fold_count} stratified folds, shuffled with seed 0"
    )


def load_consecutive_folds(name: str) -> SplitDataset:
    """Use unshuffled folds of the sizes that paper 1 implies: 16 for wine, 67 for cancer1, 154 for semeion."""
    data = load(name)
    by_class = data.y.groupby(data.y)
    fold = (by_class.cumcount() // (by_class.transform("size") // 10)).to_numpy()
    protocol = "ours: 10 folds, each the next tenth of every class in file order, rounded down"
    return SplitDataset.from_test_masks(data, [fold == k for k in range(10)], protocol)


def load_keel_folds(name: str) -> SplitDataset:
    """Use KEEL's five folds if `$BOXLATTICE_DATA/{name}_folds.csv` exists, and otherwise shuffled folds."""
    path = find_local_file(f"{name}_folds")
    if path is None:
        return load_shuffled_folds(name, fold_count=5)
    data, assignments = load(name), pd.read_csv(path)
    if not {"row", "fold"} <= set(assignments) or sorted(assignments["row"]) != list(range(len(data.y))):
        raise ValueError(
            f"{path} must have the columns row and fold, and list each row of {name} once, from 0"
        )
    fold = assignments.sort_values("row")["fold"].to_numpy()
    return SplitDataset.from_test_masks(data, [fold == k for k in np.unique(fold)], "KEEL's 5 folds")


def load_ripley_split(name: str) -> SplitDataset:
    data = load(name)
    return SplitDataset.from_test_masks(
        data, [np.arange(len(data.y)) >= 250], "Ripley's own 250 training and 1,000 test rows"
    )


def generate_spiral_split(name: str) -> SplitDataset:
    """Test on the benchmark's 194 points. Paper 1 does not describe its 970 training points."""
    data = two_spirals(density=6)
    protocol = "ours: tested on the benchmark's 194 points, trained on 970 others along the same curves"
    return SplitDataset.from_test_masks(data, [np.arange(len(data.y)) // 2 % 6 == 0], protocol)


def load_chronological_split(name: str) -> SplitDataset:
    """Test on the last 569 rows. Paper 1 gives only that count for sensor2, which is a time series."""
    data = load(name)
    test = np.arange(len(data.y)) >= len(data.y) - 569
    return SplitDataset.from_test_masks(
        data, [test], "ours: tested on the last 569 rows, trained on the rest"
    )


def load_training_only(name: str) -> SplitDataset:
    """Train on every row and test on none, as paper 2 does on the three spirals."""
    data = load(name)
    dataset = SplitDataset.from_test_masks(data, [], "as in paper 2: trained on every row, with no test set")
    return attrs.evolve(dataset, splits=[(np.arange(len(data.y)), np.arange(0))])
