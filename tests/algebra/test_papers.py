"""The papers' worked examples."""

import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxArray

TWELVE_BOXES = np.array(
    [
        [-0.5901, -1.1801, 0.9801, 0.9801, 0],
        [-0.3401, 1.2399, -0.3399, 1.2401, 3.3596],
        [1.2899, -0.6001, 1.7101, 0.9501, 1.5798],
        [2.2499, 1.2299, 2.2501, 1.2301, 5.1596],
        [1.6899, 1.3899, 2.2901, 2.7001, 4.3596],
        [2.6199, 2.4299, 2.6201, 2.4301, 8.2996],
        [1.1299, 0.9899, 1.1301, 0.9901, 2.4396],
        [1.5199, 2.4299, 1.5201, 2.4301, 6.0996],
        [2.7699, 0.9999, 4.4401, 1.1901, 5.7396],
        [2.6199, 1.3599, 2.6201, 1.3601, 6.1596],
        [2.6199, 1.2599, 3.9001, 2.4001, 5.9596],
        [2.6799, 2.5699, 4.1001, 3.0801, 8.6996],
    ]
)


def test_paper_1_join():
    joined = Hyperbox([0.05, 0.15], [0.48, 0.68]) | Hyperbox([0.1, 0.2], [0.5, 0.7])
    assert joined == Hyperbox([0.05, 0.15], [0.5, 0.7])


def test_paper_1_distance():
    assert (0.3, 0.4) >> Hyperbox([0.1, 0.2], [0.4, 0.3]) == pytest.approx(0.2)


def test_paper_2_granularity():
    assert Hyperbox([0.1, 0.2], [0.4, 0.6]).granularity == pytest.approx(0.5)


def test_paper_2_distances_with_its_swapped_terms_corrected():
    a, b = Hyperbox([0.2, 0.1], [0.3, 0.4]), Hyperbox([0.25, 0.15], [0.4, 0.5])
    assert (a @ b, b @ a, a >> b, b >> a) == pytest.approx((0.1, 0.2, 0.2, 0.4))


def test_paper_2_meet_and_split():
    own = Hyperbox([0.1, 0.2, 0.3], [0.2, 0.4, 0.7])
    meet = own & Hyperbox([0.15, 0.35, 0.55], [0.3, 0.5, 0.9])
    assert meet == Hyperbox([0.15, 0.35, 0.55], [0.2, 0.4, 0.7])
    assert [[*box.lower, *box.upper] for box in own.split(meet.lower)] == [
        [0.1, 0.2, 0.3, 0.15, 0.35, 0.55],
        [0.1, 0.2, 0.55, 0.15, 0.35, 0.7],
        [0.1, 0.35, 0.3, 0.15, 0.4, 0.55],
        [0.1, 0.35, 0.55, 0.15, 0.4, 0.7],
        [0.15, 0.2, 0.3, 0.2, 0.35, 0.55],
        [0.15, 0.2, 0.55, 0.2, 0.35, 0.7],
        [0.15, 0.35, 0.3, 0.2, 0.4, 0.55],
        [0.15, 0.35, 0.55, 0.2, 0.4, 0.7],
    ]


def test_paper_2_twelve_distances():
    boxes = HyperboxArray(TWELVE_BOXES[:, :2], TWELVE_BOXES[:, 2:4])
    assert (0.5, 0.4) @ boxes == pytest.approx(TWELVE_BOXES[:, 4])
    assert boxes[9] < boxes[10], "the paper says that no two of its granules intersect"
