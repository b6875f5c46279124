"""`Region` against its laws, portion, shapely and a brute-force grid."""

import itertools
import math
import operator
import pickle
from functools import reduce

import numpy as np
import pytest

from boxlattice import Hyperbox, laws
from boxlattice.algebra import Region, compute_region_outline

RING = Region([Hyperbox([0, 0], [3, 3])]) - Hyperbox([1, 1], [2, 2])


def iter_random_expressions(ndim, make_reference, count=15):
    """Yield the value of each subexpression as a region and in a reference algebra."""
    generator = np.random.default_rng(ndim)
    for _ in range(count):
        values = []
        for _ in range(3):
            bounds = (
                *np.sort(generator.integers(0, 6, (2, 4, ndim)), 0),
                *(generator.random((2, 4, ndim)) < 0.5),
            )
            values.append((Region.from_bounds(*bounds), reduce(operator.or_, map(make_reference, *bounds))))
        for function in generator.choice([operator.or_, operator.and_, operator.sub, operator.xor], 4):
            (a, x), (b, y) = (values[index] for index in generator.choice(len(values), 2, replace=False))
            values.append((function(a, b), (x | y) - (x & y) if function is operator.xor else function(x, y)))
        yield from values


def test_regions_satisfy_the_lattice_and_boolean_laws():
    assert laws.check(dict.fromkeys(laws.LATTICE + laws.BOOLEAN_ALGEBRA), laws.regions(), cases=15).ok


def test_intervals_match_portion():
    portion = pytest.importorskip("portion")

    def make_interval(lower, upper, lower_open, upper_open):
        left, right = (portion.OPEN if flags[0] else portion.CLOSED for flags in (lower_open, upper_open))
        return portion.Interval.from_atomic(left, int(lower[0]), int(upper[0]), right)

    for region, interval in iter_random_expressions(1, make_interval):
        for actual, expected in ((region, interval), (~region, ~interval)):
            lower, upper, lower_open, upper_open = (array[:, 0] for array in actual.to_bounds())
            assert list(zip(~lower_open, lower, upper, ~upper_open, strict=True)) == portion.to_data(expected)


def test_areas_match_shapely():
    shapely = pytest.importorskip("shapely")

    def make_polygon(lower, upper, *_):
        return shapely.box(*lower, *upper) if (lower < upper).all() else shapely.Polygon()

    for region, polygon in iter_random_expressions(2, make_polygon):
        assert region.volume == polygon.area


@pytest.mark.parametrize("ndim", [3, 4])
def test_membership_and_canonical_form_match_a_grid(ndim):
    grid = np.array(list(itertools.product(np.arange(0, 5.5, 0.5), repeat=ndim)))

    def list_members(lower, upper, lower_open, upper_open):
        is_above = np.where(lower_open, grid > lower, grid >= lower)
        return set(np.flatnonzero((is_above & np.where(upper_open, grid < upper, grid <= upper)).all(1)))

    for region, expected in iter_random_expressions(ndim, list_members, 6):
        assert set(np.flatnonzero(region.contains_points(grid))) == expected
        assert len({region, ~~region, eval(repr(region)), pickle.loads(pickle.dumps(region))}) == 1


def test_equality_is_that_of_sets_of_real_numbers():
    assert Region.from_bounds([1], [math.nextafter(1, 2)], True, True)
    assert not Region.from_bounds([1], [1], True)
    assert Region.from_bounds([-0.0], [1]) == Region([Hyperbox([0], [0.5]), Hyperbox([0.5], [1])])
    assert ~Region([], 2) == Region([Hyperbox.universe(2)])
    assert eval(repr(~RING)) == ~RING


def test_boxes_are_operands_on_either_side():
    hole, square = Hyperbox([1, 1], [2, 2]), Hyperbox([0, 0], [3, 3])
    assert hole | RING == Region([square])
    assert square - RING == square ^ RING == Region([hole])
    assert square > RING
    assert hole not in RING


def test_samples_are_uniform():
    points = RING.sample_points(4000, 0)
    assert RING.contains_points(points).all()
    assert (points[:, 0] < 1).mean() == pytest.approx(3 / 8, abs=0.03)
    with pytest.raises(ValueError, match="volume is inf"):
        (~RING).sample_points(1)


def test_errors_name_the_dimensions_and_the_box_count():
    with pytest.raises(ValueError, match=r"2.*3"):
        RING | Hyperbox.universe(3)
    starts = np.arange(3000.0)
    squares = Region.from_bounds(np.c_[starts, -starts], np.c_[starts + 0.5, starts + 1e4])
    stripes = Region.from_bounds(np.c_[0 * starts, starts], np.c_[0 * starts + 1e4, starts + 0.5])
    with pytest.raises(ValueError, match=r"needs [\d,]+ boxes, but the limit is 5,000,000"):
        squares & stripes


def test_outline_separates_open_faces_from_closed_faces():
    outline = compute_region_outline(RING)
    assert len(outline.closed_segments) == len(outline.open_segments) == 4
    assert set(outline.open_segments.ravel()) == {1, 2}
    assert "stroke-dasharray" in RING._repr_svg_()
