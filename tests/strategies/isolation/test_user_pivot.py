"""A pivot without a kernel receives the cells of the reference generators, and gives their boxes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice.strategies import Centre, Gini, Granules, Isolate, MeetCorner
from tests.data_generators import any_samples, generate_noisy_data
from tests.reference_strategies import ReferenceIsolate


def split_nothing(own, others):
    return np.full(own.boxes.ndim, np.inf)


def run_and_record(strategy_type, pivot, samples, disjoint, attributes):
    cells = []

    def record_cell(own, others):
        cells.append((own, others))
        return pivot(own, others)

    vars(record_cell).update(attributes)
    return strategy_type(pivot=record_cell, disjoint=disjoint).run(samples), cells


@settings(max_examples=100)
@given(
    any_samples,
    st.sampled_from([MeetCorner(), Centre(), Gini(), split_nothing]),
    st.booleans(),
    st.sampled_from([{}, {"splits_until_pure": True}, {"max_greedy_depth": 1}]),
)
def test_pivot_receives_the_cells_of_the_reference(samples, pivot, disjoint, attributes):
    arguments = pivot, samples, disjoint, attributes
    assert run_and_record(Isolate, *arguments) == run_and_record(ReferenceIsolate, *arguments)


@pytest.mark.parametrize("disjoint", [False, True])
def test_exception_of_a_pivot_propagates(disjoint):
    with pytest.raises(ZeroDivisionError):
        Isolate(pivot=lambda own, others: 1 / 0, disjoint=disjoint).run(
            Granules.atoms(*generate_noisy_data(50, 2))
        )
