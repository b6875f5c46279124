import numpy as np
import pandas as pd
import pytest

from boxlattice._kernels.rule_annealing import PRIOR_COUNT
from boxlattice.presets import make_rule_list
from boxlattice.strategies.rule_list import search
from boxlattice.strategies.rule_list.thresholds import find_shortest_threshold

X = np.random.default_rng(0).random((300, 4))
y = ((X[:, 0] > 0.5) & (X[:, 1] > 0.3)) + 2 * (X[:, 2] > 0.8)


def test_kernel_loss_equals_its_definition(monkeypatch):
    calls, anneal_rules = [], search.anneal_rules

    def record_call(problem, *arguments):
        calls.append((problem, anneal_rules(problem, *arguments)))
        return calls[-1][1]

    monkeypatch.setattr(search, "anneal_rules", record_call)
    make_rule_list().fit(X, y, sample_weight=np.arange(300) % 3 + 1)
    problem, state = calls[0]
    sizes = 64 * np.diff(problem.stratum_stops, prepend=0)
    codes, weights = np.repeat(problem.stratum_codes, sizes), np.repeat(problem.stratum_weights, sizes)
    masks = np.unpackbits(problem.bitmaps.view(np.uint8), 1).astype(bool)
    remaining, expected = np.unpackbits(problem.all_rows.view(np.uint8)).astype(bool), 0.0
    assert weights[remaining].sum() == 600
    for size, *literals in state.best[: state.best[:, 0].argmin() + 1]:
        covered = remaining & masks[literals[:size]].all(0)
        counts = np.bincount(codes[covered], weights[covered], 4)
        expected -= counts @ np.log((counts + PRIOR_COUNT / 4) / (counts.sum() + PRIOR_COUNT))
        expected += (
            problem.error_cost * (counts.sum() - counts.max()) + problem.literal_costs[literals[:size]].sum()
        )
        remaining &= ~covered
    assert state.losses[1] == pytest.approx(expected)


@pytest.mark.parametrize("limit", [1, 2, 4])
def test_max_condition_count_caps_the_total(limit):
    rules = make_rule_list(limit).fit(X, y).rules()
    assert 0 < sum(len(rule.conditions) for rule in rules) <= limit
    assert not rules[-1].conditions


@pytest.mark.parametrize(
    ("inside", "outside", "expected"),
    [
        (0.27, 0.61, 0.4),
        (2.0, 3.0, 2.0),
        (3.0, 2.0, 3.0),
        (-0.3, 0.02, 0.0),
        (1234.5, 1388.0, 1300.0),
        (0.1, 0.1 + 2e-17, 0.1),
    ],
)
def test_threshold_is_the_shortest_decimal(inside, outside, expected):
    assert find_shortest_threshold(inside, outside) == expected


def test_date_threshold_is_a_whole_day():
    table = pd.DataFrame({"day": pd.Timestamp("2021-03-01 07:13") + pd.to_timedelta(np.arange(20) * 2, "D")})
    condition = make_rule_list().fit(table, np.arange(20) < 10).rules()[0].conditions[0]
    assert (condition.lower or condition.upper) == pd.Timestamp("2021-03-20")


def test_integer_weights_equal_copies():
    weights = np.arange(300) % 3 + 1
    copied = make_rule_list().fit(X.repeat(weights, 0), y.repeat(weights))
    assert str(make_rule_list().fit(X, y, weights).rules()) == str(copied.rules())


def test_class_weights_change_labels_and_frequencies():
    model = make_rule_list().set_params(class_weight={0: 1, 1: 9}).fit(np.zeros((4, 1)), [0, 0, 0, 1])
    assert model.predict([[0]]).tolist() == [1]
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.25, 0.75]])


def test_extreme_class_weights_keep_every_rule():
    model = make_rule_list().set_params(class_weight={0: 1, 1: 1e4}).fit(X, X[:, 0] > 0.2)
    assert not model.rules()[-1].conditions


def test_partial_fit_refits_on_all_rows():
    model = make_rule_list().partial_fit(X[:100], y[:100]).partial_fit(X[100:], y[100:])
    assert model.rules() == make_rule_list().fit(X, y).rules()


@pytest.mark.parametrize("threshold", [0.123, 0.5, 0.777])
def test_separable_classes_are_separated_between_quantiles(threshold):
    labels = X[:, 0] > threshold
    assert make_rule_list(1).fit(X, labels).score(X, labels) == 1
