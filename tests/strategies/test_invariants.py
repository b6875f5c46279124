"""Invariants of `Join` and `Isolate`, on data with ties and duplicate rows."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws
from boxlattice.strategies import (
    CentralFirst,
    Centre,
    Chain,
    Emit,
    Granules,
    Isolate,
    Join,
    LargestFirst,
    MaxGranularity,
    Meet,
    Pure,
    Shuffled,
    Split,
    Verdict,
    bottom_up,
)
from tests.data_generators import any_samples, generate_noisy_data

ISOLATES = [
    Isolate(disjoint=disjoint, **pivot) for disjoint in (False, True) for pivot in ({}, {"pivot": Centre()})
]
STEPS = [Join(), Join(Shuffled(3)), Join(LargestFirst(), Pure() & MaxGranularity(0.5)), *ISOLATES]
TEN_POINTS = Granules.atoms(
    [(4, 7), (7, 6), (8, 2), (2, 4), (5, 5), (5, 9), (6, 4), (5, 7), (7, 3), (3, 7)],
    [1, 1, 2, 2, 2, 1, 2, 1, 2, 2],
)


def has_other_class_overlap(granule, others):
    return not (others.boxes[others.labels != granule.label] & granule.box).is_empty.all()


def is_sample(granule, samples):
    return granule.box in samples.boxes[samples.labels == granule.label]


def test_paper_1_ten_points():
    assert list(Join().run(TEN_POINTS)) == [
        (Hyperbox([4, 6], [7, 9]), 1, 4),
        (Hyperbox([2, 2], [8, 5]), 2, 5),
        (Hyperbox.point([3, 7]), 2, 1),
    ]


def keeps_each_impure_sample_once(strategy, samples):
    impure = [granule for granule in strategy.run(samples) if has_other_class_overlap(granule, samples)]
    return len({(granule.box, granule.label) for granule in impure}) == len(impure)


def has_fixed_output_order(strategy, samples):
    return strategy.run(samples[::-1]) == strategy.run(samples)


@pytest.mark.parametrize("seed", range(len(STEPS) + 8))
def test_chains_cover_the_samples_with_pure_granules(seed):
    chain = STEPS[seed] if seed < len(STEPS) else Chain(*Random(seed).choices(STEPS, k=2 + seed % 2))
    invariants = laws.COVERAGE, laws.SUPPORT_CONSERVATION, laws.PURITY, keeps_each_impure_sample_once
    assert laws.check_strategy(chain, invariants, unbounded=True, seed=seed, cases=25)


@pytest.mark.parametrize("isolate", ISOLATES)
def test_isolate_ignores_row_order(isolate):
    invariants = laws.ROW_ORDER_INVARIANCE, has_fixed_output_order
    assert laws.check_strategy(isolate, invariants, unbounded=True, cases=50)


@pytest.mark.parametrize("order", [LargestFirst(), CentralFirst()])
def test_geometric_orders_ignore_row_order(order):
    assert laws.check_strategy(Join(order), [laws.ROW_ORDER_INVARIANCE, has_fixed_output_order], cases=50)


@given(any_samples, st.sampled_from([Isolate(disjoint=True), Isolate(pivot=Centre(), disjoint=True)]))
def test_disjoint_boxes_meet_only_where_samples_do(samples, isolate):
    granules = isolate.run(samples)
    overlapping = [granule for granule in granules if has_other_class_overlap(granule, granules)]
    assert all(
        is_sample(granule, samples) and has_other_class_overlap(granule, samples) for granule in overlapping
    )


@given(any_samples, st.sampled_from([*STEPS, Isolate(0.5)]))
def test_steps_emit_the_boxes_of_run(samples, strategy):
    emitted = [
        (step.box, step.label, step.support) for step in strategy.steps(samples) if isinstance(step, Emit)
    ]
    assert len(emitted) == len(granules := strategy.run(samples)) and set(emitted) == set(granules)


def test_rejected_verdict_has_a_witness():
    (rejection,) = [
        step for step in Join().steps(TEN_POINTS) if isinstance(step, Verdict) and not step.admitted
    ]
    assert rejection.offer.candidate == Hyperbox.point([3, 7])
    assert rejection.witness.label == 1 and rejection.witness.box <= rejection.offer.joined


def test_steps_of_a_chain_show_both_strategies():
    assert {type(step) for step in Isolate().then(Join()).steps(TEN_POINTS)} == {Meet, Split, Emit, Verdict}


def test_bottom_up_works_on_any_type_with_a_join():
    flags = bottom_up([0b001, 0b110, 0b100], lambda box, candidate, joined: joined.bit_count() <= 2)
    assert list(flags) == [(0b101, [0, 2]), (0b110, [1])]


def test_a_criterion_replaces_purity():
    assert len(Join(admit=lambda offer: True).run(TEN_POINTS)) == 2
    assert Join(admit=(lambda offer: offer.support <= 2) & Pure()).run(TEN_POINTS).support.max() == 2


def test_zero_weight_rows_are_ignored():
    assert len(Join().run(Granules.atoms([[0], [1], [2]], list("aba"), [1, 0, 1]))) == 1


def test_max_granularity_measures_in_the_unit_cube():
    X, y = generate_noisy_data(200, 2)
    join = Join(admit=MaxGranularity(0.2))
    small, large = join.run(Granules.atoms(X, y)), join.run(Granules.atoms(X * [1024, 1], y))
    assert np.array_equal(small.boxes.lower * [1024, 1], large.boxes.lower)
    assert 0.19 < np.linalg.norm(small.boxes.widths / np.ptp(X, axis=0), axis=1).max() <= 0.2


@pytest.mark.parametrize(
    ("invalid_call", "error", "message"),
    [
        (lambda: Isolate(margin=-1), ValueError, "margin must be .* not negative"),
        (lambda: MaxGranularity(float("nan")), ValueError, "rho"),
        (lambda: Join(Pure()), TypeError, r"order is called with \(granules, samples\).*admit="),
        (lambda: Join(admit=Pure() and MaxGranularity(1)), TypeError, "combine criteria with `&`"),
        (
            lambda: Join(admit=lambda offer: offer.joined.widths < 1).run(TEN_POINTS),
            TypeError,
            "True or False",
        ),
        (lambda: Join(admit=Pure), TypeError, r"write Pure\(\)"),
        (lambda: Join(lambda granules, samples: [0, 0]).run(TEN_POINTS), ValueError, "each of 0 to 3 once"),
        (lambda: Join(admit=lambda offer: None).run(TEN_POINTS), TypeError, "True or False"),
        (lambda: Isolate(pivot=lambda own, others: [0]).run(TEN_POINTS), ValueError, "2 numbers"),
        (
            lambda: Join().then(lambda granules, samples: None).run(TEN_POINTS),
            TypeError,
            "must return Granules",
        ),
        (lambda: Join().run([[0]]), TypeError, "Granules.atoms"),
        (lambda: TEN_POINTS.joined([0] * 10), ValueError, "mixes classes"),
    ],
)
def test_invalid_use_raises_a_specific_error(invalid_call, error, message):
    with pytest.raises(error, match=message):
        invalid_call()
