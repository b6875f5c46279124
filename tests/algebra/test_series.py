"""Series, data frames and masked arrays as points and corners."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from boxlattice import Hyperbox, HyperboxArray

BOX = Hyperbox([0, 0], [2, 2])
LOWER, UPPER = pd.Series({"a": 0, "b": 1}), pd.Series({"b": 5, "a": 3})


@pytest.mark.parametrize("make_series", [pd.Series, pl.Series])
def test_a_series_is_a_point(make_series):
    outside = make_series([1, 3])
    assert make_series([1, 2]) in BOX and outside not in BOX
    assert BOX | outside == BOX | (1, 3)
    assert (HyperboxArray.of([BOX]) >> outside).tolist() == [BOX >> (1, 3)]


def test_a_pandas_series_is_a_point_on_the_left():
    point = pd.Series([1, 3])
    assert (point | BOX, point & BOX) == ((1, 3) | BOX, (1, 3) & BOX)
    assert point >> BOX == 2


@pytest.mark.parametrize(
    "build",
    [
        Hyperbox,
        Hyperbox.around,
        lambda lower, upper: HyperboxArray.of([lower, upper]),
        lambda lower, upper: HyperboxArray.points([lower, upper]),
        lambda lower, upper: HyperboxArray([lower], [upper]),
        lambda lower, upper: HyperboxArray(lower.to_frame(), upper.to_frame()),
        lambda lower, upper: HyperboxArray(lower.to_frame().T, upper.to_frame().T),
        lambda lower, upper: HyperboxArray(pl.DataFrame([dict(lower)]), pl.DataFrame([dict(upper)])),
    ],
)
def test_labels_in_different_orders_raise(build):
    build(LOWER, UPPER[["a", "b"]])
    with pytest.raises(ValueError, match="labels are in different orders"):
        build(LOWER, UPPER)


def test_corners_with_unrelated_labels_are_paired_by_position():
    assert Hyperbox(LOWER.add_suffix("_min"), UPPER.add_suffix("_max")) == Hyperbox([0, 1], [5, 3])


def test_a_masked_coordinate_raises():
    with pytest.raises(ValueError, match="NaN"):
        Hyperbox.point(np.ma.masked_equal([1, -99], -99))
