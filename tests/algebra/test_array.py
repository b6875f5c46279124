import copy
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import Hyperbox, HyperboxArray

OPERATIONS = [
    *(getattr(operator, name) for name in "or_ and_ rshift matmul le lt ge gt eq ne".split()),  # noqa: SIM905
]
METHODS = {"max": "max_corner_distance", "mean": "mean_corner_distance", "sup": "sup_distance"}
SQUARES = HyperboxArray([[0, 0], [1, 1], [4, 4]], [[1, 1], [2, 2], [5, 5]])


def generate_edge_case_boxes(seed, size, ndim):
    """Generate boxes on a coarse grid, including degenerate, unbounded and empty ones."""
    rng = np.random.default_rng(seed)
    lower = rng.integers(-9, 9, (size, ndim)) / 4
    upper = np.where(rng.random(lower.shape) < 0.05, np.inf, lower + rng.integers(0, 4, lower.shape))
    boxes = HyperboxArray(np.where(rng.random(lower.shape) < 0.05, -np.inf, lower), upper)
    return HyperboxArray.of(box if rng.random() < 0.9 else Hyperbox.empty(ndim) for box in boxes)


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_array_operations_equal_scalar_operations(seed, ndim):
    a, b = generate_edge_case_boxes(seed, 6, ndim), generate_edge_case_boxes(seed + 1, 6, ndim)
    for apply in OPERATIONS:
        assert list(apply(a, b)) == list(map(apply, a, b))
        assert list(apply(a, b[0])) == [apply(box, b[0]) for box in a]
        assert list(apply(b[0], a)) == [apply(b[0], box) for box in a]
    for name in ("sup_distance", "gap", "inclusion"):
        assert list(getattr(a, name)(b)) == list(map(getattr(Hyperbox, name), a, b))
    for name in ("volume", "diagonal", "granularity"):
        assert list(getattr(a, name)) == [getattr(box, name) for box in a]
    assert list(a.expand(0.5)) == [box.expand(0.5) for box in a]


@pytest.mark.parametrize("distance", METHODS)
@pytest.mark.parametrize(("n", "m", "ndim"), [(3, 4, 2), (40, 70, 3), (20, 300, 1), (8, 4500, 2)])
def test_pairwise_and_nearest_equal_the_single_distance(distance, n, m, ndim):
    a, b = generate_edge_case_boxes(0, n, ndim), generate_edge_case_boxes(1, m, ndim)
    expected = np.array([getattr(a, METHODS[distance])(box) for box in b]).T
    assert np.array_equal(a.pairwise(b, distance), expected)
    indices, distances = a.nearest(b, distance)
    assert np.array_equal(indices, expected.argmin(1))
    assert np.array_equal(distances, expected.min(1))


@pytest.mark.parametrize("size", [3, 90])
def test_weights_scale_the_axes(size):
    a, b = generate_edge_case_boxes(2, size, 3), generate_edge_case_boxes(3, size, 3)
    a, b = a[~a.is_empty], b[~b.is_empty]
    scaled = [HyperboxArray(one.lower[:, :2] * [2, 0.5], one.upper[:, :2] * [2, 0.5]) for one in (a, b)]
    assert np.array_equal(a.pairwise(b, weights=[2, 0.5, 0]), scaled[0].pairwise(scaled[1]))
    assert np.array_equal(a.nearest(b, weights=[2, 0.5, 0]), scaled[0].nearest(scaled[1]))


@pytest.mark.parametrize("size", [0, 1, 200])
def test_hull(size):
    boxes, hull = generate_edge_case_boxes(0, 200, 3)[:size], Hyperbox.empty(3)
    for box in boxes:
        hull |= box
    assert boxes.hull() == hull


def test_sequence_protocol():
    assert SQUARES[-1] == Hyperbox([4, 4], [5, 5]) and SQUARES[1] in SQUARES
    for index in (slice(0, 3, 2), [0, 2], np.array([True, False, True])):
        assert list(SQUARES[index]) == [SQUARES[0], SQUARES[2]]
    assert SQUARES.equals(SQUARES[:]) and not SQUARES.equals(SQUARES[:2])
    assert list((9, 9) | SQUARES) == [box | (9, 9) for box in SQUARES]


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a)), lambda a: eval(repr(a))]
)
def test_arrays_and_their_copies_are_immutable(duplicate):
    assert duplicate(SQUARES).equals(SQUARES)
    assert not duplicate(SQUARES).lower.flags.writeable and not SQUARES[[0]].upper.flags.writeable


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HyperboxArray([[0], [2]], [[1], [1]]), "axis 0 of box 1"),
        (lambda: HyperboxArray.points([1, 2]), "one row per box"),
        (lambda: SQUARES | SQUARES[:1], "lengths differ"),
        (lambda: SQUARES | Hyperbox([0], [1]), "dimensions differ"),
        (lambda: SQUARES.pairwise(SQUARES, "euclid"), "distance must be one of"),
        (lambda: SQUARES.nearest(SQUARES, weights=[1, -1]), "non-negative"),
        (lambda: SQUARES.nearest(SQUARES[:0]), "no boxes"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
