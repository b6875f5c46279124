"""`HyperboxForest(estimator=...)`."""

import dataclasses
import inspect
import textwrap
from functools import partial

import numpy as np
import pytest
from sklearn.base import clone

from boxlattice import HyperboxClassifier, HyperboxForest, ensemble, load, save, strategies
from boxlattice.ensemble import (
    DEFAULT_MEMBERS,
    OBLIQUE_MEMBER,
    ROTATED_MEMBER,
    SHALLOW_MEMBER,
    PrototypeLearner,
)
from boxlattice.ensemble.members import replace_seeds
from boxlattice.strategies import Isolate, Join, RandomSplit, SelectBest, Shuffled
from tests.data_generators import generate_noisy_data

X, Y = generate_noisy_data(150, 3, classes=3)
RANDOM_TREE = HyperboxClassifier(Isolate(pivot=RandomSplit(), disjoint=True))


def make_forest(estimator, **parameters):
    return HyperboxForest(7, estimator=estimator, random_state=0, **parameters)


def test_expressions_in_the_docstring_are_the_default_forest():
    code = textwrap.dedent(inspect.getdoc(HyperboxForest).split("::\n")[1].split("\nParameters")[0])
    names = {}
    exec(code, vars(strategies) | vars(ensemble) | {"partial": partial}, names)
    member_types = tuple(value for name, value in names.items() if name.endswith("_MEMBER"))
    assert member_types == DEFAULT_MEMBERS
    explicit, default = (make_forest(estimator).fit(X, Y) for estimator in (member_types, None))
    assert np.array_equal(explicit.predict_proba(X + 0.1), default.predict_proba(X + 0.1))


def test_members_use_the_given_strategy_distance_and_decision_rule():
    def predict_last_class(distances, granules):
        assert (distances == 7).all()
        return np.tile([0.0, 0, 1], (len(distances), 1))

    def measure_constant(queries, granules, weights):
        return np.full((len(queries), len(granules)), 7.0)

    member = HyperboxClassifier(
        lambda granules, _: granules[:4], distance=measure_constant, decision=predict_last_class
    )
    forest = make_forest(member).fit(X, Y)
    assert forest.box_count_ == 28 and set(forest.predict(X)) == {2}
    assert not hasattr(member, "classes_")


def test_each_member_gets_its_own_seed_whatever_n_jobs():
    serial, parallel = (make_forest(RANDOM_TREE, n_jobs=n_jobs).fit(X, Y) for n_jobs in (1, 2))
    assert len({member.classifier.strategy.pivot.seed for member in serial.ensemble_.members}) == 7
    assert np.array_equal(serial.predict_proba(X + 0.1), parallel.predict_proba(X + 0.1))


def test_seeds_are_replaced_in_dataclasses_and_candidates():
    @dataclasses.dataclass(frozen=True)
    class CustomStrategy:
        random_state: int = 0

        def __call__(self, granules, samples):
            return granules

    strategy = replace_seeds(SelectBest([CustomStrategy(), Join(Shuffled(0))]), np.random.default_rng(0))
    assert len({0, strategy.candidates[0].random_state, strategy.candidates[1].order.seed}) == 3


@pytest.mark.parametrize(
    "estimator", [RANDOM_TREE, SHALLOW_MEMBER, [OBLIQUE_MEMBER, HyperboxClassifier(), ROTATED_MEMBER]]
)
def test_loaded_forest_predicts_and_continues_identically(estimator, tmp_path):
    forest = make_forest(estimator).partial_fit(X[:130], Y[:130], classes=[-1, 0, 1, 2])
    save(forest, tmp_path / "model.json", samples=True)
    loaded, old_members = load(tmp_path / "model.json"), set(forest.ensemble_.members)
    assert np.array_equal(loaded.predict_proba(X), forest.predict_proba(X))
    for model in forest, loaded:
        model.partial_fit(X[130:], Y[130:])
    assert len(old_members - set(forest.ensemble_.members)) == 1
    assert np.array_equal(loaded.predict_proba(X), forest.predict_proba(X))


def test_partial_fit_refits_all_members_after_a_nested_parameter_changes():
    forest = make_forest(clone(RANDOM_TREE)).fit(X[:140], Y[:140])
    forest.set_params(estimator__strategy__margin=0.5).partial_fit(X[140:], Y[140:])
    assert {member.classifier.strategy.margin for member in forest.ensemble_.members} == {0.5}


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Join(), "wrap a strategy"),
        ([], "non-empty"),
        (HyperboxClassifier(class_weight={0: 2}), "class indices"),
        (PrototypeLearner(lambda granules, _: granules[:0]), "at least one granule"),
        (PrototypeLearner(Join(), projection=lambda points, codes: np.eye(2)), r"shape \(3, n_components\)"),
    ],
)
def test_invalid_estimator_raises(estimator, message):
    with pytest.raises(ValueError, match=message):
        make_forest(estimator).fit(X, Y)
