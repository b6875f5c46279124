import numpy as np
import pytest

from boxlattice.strategies import Chain, Granules, Join, KeepLargest, SelectBest

SAMPLES = Granules.atoms(np.arange(120.0)[:, None], np.arange(120) // 40 % 2)
ACCURATE, INACCURATE = Join(), Join().then(KeepLargest(0))


def record_sample_counts(counts):
    def record(granules, samples):
        counts.append(len(samples))
        return granules

    return record


@pytest.mark.parametrize("candidates", [[ACCURATE, INACCURATE], [INACCURATE, ACCURATE]])
def test_most_accurate_candidate_is_refitted_on_all_samples(candidates):
    assert SelectBest(candidates).run(SAMPLES) == ACCURATE.run(SAMPLES)


def test_baseline_wins_a_tie():
    counts = []
    SelectBest([Join(), Join().then(record_sample_counts(counts))]).run(SAMPLES)
    assert counts == [90] * 4


@pytest.mark.parametrize(("z_score", "box_count"), [(3, 3), (10, 2)])
def test_candidate_must_lead_by_its_z_score(z_score, box_count):
    assert len(SelectBest([INACCURATE, ACCURATE], z_scores=[0, z_score]).run(SAMPLES)) == box_count


def test_clearly_worse_candidate_is_eliminated_after_one_fold():
    counts = []
    SelectBest([ACCURATE, INACCURATE.then(record_sample_counts(counts))]).run(SAMPLES)
    assert counts == [90]


def test_common_prefix_runs_once_per_fold_and_trial_only_on_folds():
    prefix_counts, trial_counts = [], []
    prefix = record_sample_counts(prefix_counts)
    candidates = [Chain(prefix, INACCURATE), Chain(prefix, ACCURATE)]
    SelectBest(candidates, trial=record_sample_counts(trial_counts)).run(SAMPLES)
    assert prefix_counts == [90] * 4 + [120] and trial_counts == [90] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "at least one"),
        ((Join(),), "sequence"),
        (([3],), "callable"),
        (([Join()], None, [0, 1]), "z_scores"),
    ],
)
def test_invalid_parameters_raise(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SelectBest(*arguments)
