import numpy as np
import pytest

from boxlattice.experiments import two_spirals
from boxlattice.experiments.papers import splits


def get_split_sizes(dataset):
    return [(len(train), len(test)) for train, test in dataset.splits]


def test_spiral_split_tests_on_benchmark_and_trains_on_other_points():
    dataset = splits.generate_spiral_split("two_spirals")
    ((train, test),) = dataset.splits
    assert get_split_sizes(dataset) == [(970, 194)]
    np.testing.assert_array_equal(dataset.X[test], two_spirals().X)
    assert not set(map(tuple, dataset.X[train])) & set(map(tuple, dataset.X[test]))


def test_split_sizes_match_papers(data_dir):
    assert get_split_sizes(splits.load_ripley_split("ripley")) == [(250, 1000)]
    assert get_split_sizes(splits.load_chronological_split("sensor2")) == [(4887, 569)]
    assert get_split_sizes(splits.load_keel_folds("yeast1")) == [(1187, 297)] * 4 + [(1188, 296)]


@pytest.mark.parametrize(
    ("name", "test_size"), [("wine", 16), ("cancer1", 67), ("semeion", 154), ("car", 171)]
)
def test_consecutive_fold_sizes_match_paper_1(data_dir, name, test_size):
    assert {test for _, test in get_split_sizes(splits.load_consecutive_folds(name))} == {test_size}


def test_keel_folds_fall_back_to_shuffled_folds_and_validate_file(offline):
    (offline / "yeast1.csv").write_text("x,class\n" + "1,positive\n2,negative\n" * 5)
    assert splits.load_keel_folds("yeast1").protocol.startswith("ours: 5")
    (offline / "yeast1_folds.csv").write_text("row,fold\n0,1\n")
    with pytest.raises(ValueError, match="list each row of yeast1 once"):
        splits.load_keel_folds("yeast1")
