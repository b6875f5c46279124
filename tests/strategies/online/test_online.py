import numpy as np
import pytest

from boxlattice import Hyperbox, HyperboxArray
from boxlattice.strategies import Emit, Granules, Pure, Reason
from boxlattice.strategies.online.fuzzy_networks import FuzzyARTMAP, FuzzyMinMax
from boxlattice.strategies.online.online import Online
from boxlattice.strategies.online.roles import Contract, MaxWidth, MembershipChoice, MinMatch, WeberChoice

STRATEGIES = [
    Reason(0.8),
    FuzzyMinMax(0.5),
    FuzzyMinMax(0.6, gamma=8, unlabeled_value=0),
    FuzzyARTMAP(0.0),
    FuzzyARTMAP(0.7, alpha=1),
    Online(WeberChoice(), MaxWidth(0.6), Contract(), match_tracking=True, unlabeled_value=1),
    Online(MembershipChoice(), MinMatch(0.6), Contract()),
]


def generate_samples(kind, row_count=30, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 8, (row_count, 2)) if kind == "grid" else rng.normal(size=(row_count, 2))
    X = np.column_stack((X * [1, 300] + 7, np.ones(row_count)))
    boxes = HyperboxArray(X, X + (kind == "intervals") * rng.random(X.shape) * [1, 100, 0])
    return Granules.atoms(boxes, rng.integers(0, 3, row_count), rng.integers(1, 4, row_count))


def assert_kernel_matches_reference(strategy, samples):
    emits = [(step.box, step.label, step.support) for step in strategy.steps(samples) if type(step) is Emit]
    assert list(strategy.run(samples)) == emits


@pytest.mark.parametrize("kind", ["points", "grid", "intervals"])
@pytest.mark.parametrize("strategy", STRATEGIES, ids=repr)
def test_kernel_matches_learn_online(strategy, kind):
    assert_kernel_matches_reference(strategy, generate_samples(kind))


@pytest.mark.parametrize("strategy", [FuzzyMinMax(0.08), FuzzyARTMAP(0.97)], ids=repr)
def test_kernel_matches_learn_online_with_several_blocks(strategy):
    samples = generate_samples("points", 150)
    assert len(strategy.run(samples)) > 64
    assert_kernel_matches_reference(strategy, samples)


@pytest.mark.parametrize("strategy", STRATEGIES, ids=repr)
def test_updates_equal_one_run(strategy):
    samples = generate_samples("points", 400)
    granules = strategy.run(samples[:20])
    for start in range(20, 400, 20):
        granules = strategy.update(granules, samples[:start], samples[start : start + 20])
    assert granules == strategy.run(samples)


@pytest.mark.parametrize(
    ("intervals", "expected"),
    [
        ([(0, 6), (4, 9)], [(0, 5), (5, 9)]),
        ([(0, 9), (1, 3)], [(3, 9), (1, 3)]),
        ([(0, 9), (6, 8)], [(0, 6), (6, 8)]),
        ([(0, 9), (2, 2)], [(2, 9), (2, 2)]),
        ([(0, 4), (4, 9)], [(0, 4), (4, 9)]),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_contraction_cases(intervals, expected, step):
    boxes, expected = ([Hyperbox([a], [b]) for a, b in pairs][::step] for pairs in (intervals, expected))
    assert list(Contract()(*boxes, Granules.atoms([[0], [9]], [0, 1]))) == expected


def test_unlabeled_samples_extend_boxes_and_give_no_box_of_their_own():
    samples = Granules.atoms([[0], [1], [2], [10], [20]], ["?", "a", "?", "?", "b"])
    granules = FuzzyMinMax(0.1, unlabeled_value="?").run(samples)
    assert list(granules) == [(Hyperbox([0], [2]), "a", 3), (Hyperbox([20], [20]), "b", 1)]
    with pytest.raises(ValueError, match="every label is unlabeled_value"):
        FuzzyMinMax(unlabeled_value="?").run(samples[:1])


@pytest.mark.parametrize("index", range(3))
def test_user_role_gives_the_boxes_of_the_builtin_role(index):
    roles, samples = [MembershipChoice(), MaxWidth(0.5), Contract()], generate_samples("points")
    role = roles[index]
    roles[index] = lambda *arguments: role(*arguments)
    assert Online(*roles).run(samples) == FuzzyMinMax(0.5).run(samples)


@pytest.mark.parametrize(
    ("create", "message"),
    [
        (lambda: FuzzyMinMax(theta=2), "theta must be between 0 and 1, got 2"),
        (lambda: FuzzyMinMax(gamma=0), "gamma must be a finite number > 0"),
        (lambda: FuzzyARTMAP(rho=np.nan), "rho must be between 0 and 1"),
        (lambda: FuzzyARTMAP(alpha="1"), "alpha must be a finite number > 0"),
        (lambda: Online(WeberChoice, Pure()), "choice must be an instance"),
        (lambda: Online(WeberChoice(), Pure(), lambda box: box), r"repair must be a callable \(box, other"),
        (lambda: Online(lambda offer: np.nan, Pure()), "returned NaN"),
        (lambda: Online(WeberChoice(), MinMatch(0), lambda *_: None), "must return two non-empty"),
    ],
)
def test_invalid_parameter_is_named(create, message):
    with pytest.raises((TypeError, ValueError), match=message):
        create().run(generate_samples("points"))
