import copy
import operator
import pickle
from math import inf, nan

import numpy as np
import pytest

from boxlattice import Hyperbox

EMPTY, UNIVERSE, SQUARE = Hyperbox.empty(2), Hyperbox.universe(2), Hyperbox([0, 0], [1, 1])
ODD_BOXES = [
    EMPTY,
    UNIVERSE,
    SQUARE,
    Hyperbox([-inf, 0], [inf, 0]),
    Hyperbox([2, -inf], [inf, 0.1]),
    Hyperbox([-1.7e308, -1.7e308], [1.7e308, 1.7e308]),
    Hyperbox.point([5e-324, 1e-308]),
]
MEASURES = ["max_corner_distance", "mean_corner_distance", "sup_distance", "gap", "inclusion"]


def make_interval(low, high):
    return Hyperbox([low], [high])


def test_disjoint_boxes_meet_in_the_empty_box():
    assert make_interval(0, 1) & make_interval(2, 3) == Hyperbox.empty(1)
    assert not Hyperbox.empty(1)


def test_the_empty_box_is_canonical():
    empty, far = SQUARE & Hyperbox([2, 0], [3, 1]), Hyperbox.point([9, 9])
    assert empty | far == far
    assert len({empty, EMPTY, SQUARE & far}) == 1


@pytest.mark.parametrize("box", ODD_BOXES)
def test_the_empty_box_is_below_every_box(box):
    assert EMPTY <= box <= UNIVERSE
    assert (box <= EMPTY) == (box is EMPTY)


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
def test_incomparable_boxes(compare):
    assert compare(make_interval(0, 2), make_interval(1, 3)) is False


def test_touching_boxes_meet_in_a_point():
    meet = make_interval(0, 1) & make_interval(1, 2)
    assert meet and meet == Hyperbox.point([1])


def test_signed_zero():
    assert len({Hyperbox.point([0.0]), Hyperbox.point([-0.0]), make_interval(-0.0, 0.0)}) == 1


def test_no_cancellation():
    assert (1e8 + 0.5,) >> make_interval(1e8, 1e8 + 1) == 0
    assert (1e-9,) >> make_interval(-1e9, 0) == 2e-9


def test_inclusion_measure():
    point = Hyperbox.point([0.8])
    assert (point.inclusion(make_interval(0, 0.5)), point.inclusion([0.9])) == pytest.approx((5 / 6, 10 / 11))
    assert (SQUARE.inclusion(UNIVERSE), UNIVERSE.inclusion(SQUARE), SQUARE.inclusion(EMPTY)) == (1, 0, 0)
    assert make_interval(-1.7e308, 1.7e308).inclusion(make_interval(0, 1.7e308)) == pytest.approx(0.5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("a", ODD_BOXES)
def test_no_operation_gives_nan(a):
    values = [getattr(a, name)(b) for name in MEASURES for b in ODD_BOXES]
    assert not np.isnan([*values, a.volume, a.diagonal, a.granularity, *a.widths, *a.expand(inf).lower]).any()


def test_measures_of_empty_and_unbounded_boxes():
    assert [getattr(EMPTY, name)(SQUARE) for name in MEASURES] == [0, 0, 0, inf, 1]
    assert [getattr(UNIVERSE, name)(EMPTY) for name in MEASURES] == [inf, inf, inf, inf, 0]
    assert (EMPTY.volume, EMPTY.diagonal, EMPTY.granularity, ODD_BOXES[3].volume) == (0, 0, 0, 0)
    assert EMPTY.expand(1) == EMPTY and not list(EMPTY.vertices())
    for box in (EMPTY, UNIVERSE):
        with pytest.raises(ValueError, match="no center"):
            _ = box.center


def test_extreme_coordinates():
    assert ODD_BOXES[5].center.tolist() == [0, 0]
    assert ODD_BOXES[6].center.tolist() == [5e-324, 1e-308]
    assert Hyperbox.point([0, 0]).gap([3e-200, 4e-200]) == pytest.approx(5e-200, abs=0)


@pytest.mark.parametrize("point", [(2, 0.5), [2, 0.5], np.array([2, 0.5])])
@pytest.mark.parametrize("apply", [operator.or_, operator.and_, operator.rshift, operator.matmul])
def test_a_point_operand_is_converted_on_either_side(point, apply):
    assert apply(point, SQUARE) == apply(Hyperbox.point(point), SQUARE)
    assert apply(SQUARE, point) == apply(SQUARE, Hyperbox.point(point))


@pytest.mark.parametrize(
    "call",
    [lambda a: a | a >> a, lambda a: a | "x", lambda a: a <= (0.5,), lambda a: 0.5 in a, lambda a: a.join(1)],
)
def test_unsupported_operand_types(call):
    with pytest.raises(TypeError):
        call(make_interval(0, 1))


@pytest.mark.parametrize(
    "apply", [operator.or_, operator.and_, operator.rshift, operator.le, operator.contains]
)
def test_dimensions_must_agree(apply):
    assert make_interval(0, 1) != SQUARE
    with pytest.raises(ValueError, match="dimensions differ"):
        apply(SQUARE, make_interval(0, 1))


@pytest.mark.parametrize(
    ("lower", "upper", "message"),
    [
        ([0, nan], [1, 1], "NaN on axis 1"),
        ([2], [1], r"lower exceeds upper on axis 0 \(2.0 > 1.0\)"),
        ([0, 0], [1], "lengths must be equal"),
        ([], [], "no axes"),
        ([inf], [inf], "only lower may be -inf"),
        (0, 1, "flat sequence"),
        (["0"], ["1"], "real numbers"),
    ],
)
def test_bad_corners(lower, upper, message):
    with pytest.raises(ValueError, match=message):
        Hyperbox(lower, upper)


@pytest.mark.parametrize("box", [*ODD_BOXES, SQUARE | (2, 2)])
@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a)), lambda a: eval(repr(a))]
)
def test_boxes_and_their_copies_are_immutable(box, duplicate):
    assert duplicate(box) == box
    for one in (box, duplicate(box)):
        assert not one.lower.flags.writeable and not one.upper.flags.writeable
        with pytest.raises(AttributeError):
            one.lower = np.zeros(2)


def test_corners_are_copied():
    corner = np.zeros(1)
    box = Hyperbox(corner, corner)
    corner[0] = 5
    assert box == Hyperbox.point([0])


def test_vertices_and_splits_are_lazy():
    cube = Hyperbox(np.zeros(256), np.ones(256))
    assert next(cube.vertices()) in cube
    assert next(cube.split(cube.center)).diagonal == 128
    with pytest.raises(ValueError, match="outside"):
        SQUARE.split((2, 2))
