import numpy as np

from boxlattice import Hyperbox
from boxlattice.explain.feature_space import FeatureSpace
from boxlattice.tabular.schema import Column


def test_change_is_detected_when_its_size_underflows():
    space = FeatureSpace((Column("x"),), Hyperbox([0], [1e300]), np.array([1e-300]))
    row, others = np.array([0.0]), np.array([[1e-300], [0.0]])
    assert not space.compute_change_sizes(row, others).any()
    assert space.find_changed_values(row, others).tolist() == [[True], [False]]


def test_filling_a_value_changes_only_its_indicator():
    columns = Column("x", has_missing_axis=True, fill_value=2.0), Column("y")
    space = FeatureSpace(columns, Hyperbox([0, 0, 0], [4, 4, 1]), np.array([0.25, 0.25, 1]))
    row, others = np.array([2, np.nan, 1]), np.array([[3, np.nan, 0], [3, 1, 1]])
    assert space.find_changed_values(row, others).tolist() == [[False, False, True], [False, True, False]]
    assert space.compute_change_sizes(row, others).tolist() == [[0, 0, 1], [0, 1, 0]]
