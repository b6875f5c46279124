import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import HyperboxArray
from boxlattice.strategies import Granules, Reason, fuzzy_lattice_reasoning, inclusion_distance
from tests.data_generators import generate_noisy_data


def scale_boxes(boxes, weights):
    return HyperboxArray(boxes.lower * weights, boxes.upper * weights)


def generate_samples(seed, width):
    X, y = generate_noisy_data(40, 3, levels=[None, 5][seed % 2], seed=seed)
    return Granules.atoms(HyperboxArray(X, X + width * (X > 0)), y)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.5, 0.75, 0.9, 1]), st.sampled_from([0, 0.5]))
def test_kernel_matches_the_reference_definition(seed, rho, width):
    samples = generate_samples(seed, width)
    groups = np.empty(len(samples), int)
    for _, rows in samples.by_class():
        box_indices = np.array(
            fuzzy_lattice_reasoning(scale_boxes(samples.boxes[rows], samples.unit_weights), rho)
        )
        groups[rows] = rows[np.unique(box_indices, return_index=True)[1]][box_indices]
    assert Reason(rho).run(samples) == samples.joined(groups)


@pytest.mark.parametrize("width", [0, 0.5])
def test_inclusion_distance_is_one_minus_inclusion(width):
    samples = generate_samples(0, width)
    granules, weights = Reason(0.8).run(samples), samples.unit_weights
    degrees = [
        scale_boxes(samples.boxes, weights).inclusion(box) for box in scale_boxes(granules.boxes, weights)
    ]
    assert inclusion_distance(samples.boxes, granules, weights) == pytest.approx(1 - np.transpose(degrees))
