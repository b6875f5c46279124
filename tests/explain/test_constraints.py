from itertools import product

import numpy as np
import pandas as pd
import pytest

from boxlattice import HyperboxArray, HyperboxClassifier
from boxlattice.decisions import AdditiveVote, FirstMatch, KernelVote, NearestBox, NearestBoxVote
from boxlattice.strategies import Granules


def make_table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"age": rng.integers(20, 70, 90), "debt": rng.random(90), "area": rng.choice(list("xyz"), 90)}
    )
    return X, np.where(X.age > 55, "old", np.where(X.debt > 0.5, "high", "low"))


@pytest.mark.parametrize(
    "decision", [KernelVote(), NearestBox(), NearestBoxVote(3), FirstMatch(), AdditiveVote()]
)
def test_counterfactual_keeps_fixed_columns_and_reaches_target(decision):
    X, y = make_table()
    model = HyperboxClassifier(decision=decision).fit(X, y)
    row = pd.DataFrame({"age": [54], "debt": [0.05], "area": ["x"]})
    for constraints, label in (
        ({"fixed": ["age", 2], "target": "high"}, "high"),
        ({"fixed": "debt", "target": "old"}, "old"),
    ):
        explanation = model.explain(row, **constraints)
        assert model.predict(explanation.counterfactual).tolist() == [label]
        assert set(explanation.changes) == {"debt" if label == "high" else "age"}


def test_inconclusive_search_differs_from_proof():
    X, y = make_table()
    model, row = HyperboxClassifier().fit(X, y), {"age": 21, "debt": 0.1, "area": "x"}
    inconclusive = model.explain(row, fixed="age", target="old")
    assert (inconclusive.counterfactual, inconclusive.counterfactual_exists) == (None, None)
    assert "No counterfactual was found with age fixed" in repr(inconclusive)
    proven = model.explain(row, fixed=X.columns)
    assert proven.counterfactual_exists is False
    assert "No counterfactual exists" in repr(proven)
    unchanged = model.explain(row, target="low")
    assert (unchanged.counterfactual, unchanged.changes, unchanged.counterfactual_distance) == (row, {}, 0)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"fixed": ["size"]}, "fixed contains 'size'"),
        ({"fixed": [3]}, "index from 0 to 2"),
        ({"fixed": [True, False, True]}, "fixed contains True"),
        ({"target": "young"}, "target must be one of the classes .* got 'young'"),
    ],
)
def test_unknown_column_or_label_is_rejected(constraints, message):
    X, y = make_table()
    with pytest.raises(ValueError, match=message):
        HyperboxClassifier().fit(X, y).explain(X.iloc[0], **constraints)


@pytest.mark.parametrize("seed", range(8))
def test_rule_list_search_equals_enumeration(seed):
    rng, grid = np.random.default_rng(seed), np.array(list(product(range(5), repeat=3)), float)
    bounds = np.sort(rng.integers(0, 9, (2, 9, 3)) / 2, 0)
    bounds = np.where(rng.random(bounds.shape) < 0.5, [[[-np.inf]], [[np.inf]]], bounds)
    bounds[0, -1], bounds[1, -1] = -np.inf, np.inf
    rules = Granules(HyperboxArray(*bounds), rng.integers(0, 3, 9))
    model = HyperboxClassifier(lambda *_: rules, decision=FirstMatch()).fit(grid, np.arange(len(grid)) % 3)
    labels = model.predict(grid)
    for row in grid[rng.integers(len(grid), size=8)]:
        fixed, target = np.flatnonzero(rng.random(3) < 0.4), rng.integers(3)
        feasible = grid[(labels == target) & (grid[:, fixed] == row[fixed]).all(1)]
        explanation = model.explain(row, fixed=fixed, target=target)
        assert explanation.counterfactual_exists is bool(len(feasible))
        expected = (np.abs(feasible - row).sum(1) / 4).min(initial=np.inf)
        assert explanation.counterfactual_distance == pytest.approx(expected)
