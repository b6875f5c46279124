"""Which decision rule a classifier uses, and how it is tuned."""

import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from boxlattice import HyperboxClassifier, decisions, presets, strategies
from boxlattice.decisions import DEFAULT_DECISION, KernelVote, NearestBox, NearestBoxVote
from boxlattice.strategies import DEFAULT_STRATEGY, Isolate, Join, inclusion_distance
from tests.data_generators import generate_noisy_data

X, y = generate_noisy_data(120, 3, classes=3)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, DEFAULT_DECISION),
        ({"distance": "max", "scale": None}, DEFAULT_DECISION),
        ({"strategy": DEFAULT_STRATEGY}, NearestBox()),
        ({"distance": inclusion_distance}, NearestBox()),
        ({"strategy": Join(), "decision": DEFAULT_DECISION}, DEFAULT_DECISION),
    ],
)
def test_rule_depends_only_on_the_parameters(parameters, expected):
    assert HyperboxClassifier(**parameters).fit(X, y).decision_.rule == expected


def test_identity_step_does_not_change_the_default():
    model = HyperboxClassifier(
        DEFAULT_STRATEGY.then(lambda granules, samples: granules), decision=DEFAULT_DECISION
    )
    expected = HyperboxClassifier().fit(X[:60], y[:60]).predict_proba(X)
    assert np.array_equal(model.fit(X[:60], y[:60]).predict_proba(X), expected)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (HyperboxClassifier(), DEFAULT_DECISION),
        (HyperboxClassifier(Isolate()), NearestBox()),
        (HyperboxClassifier(distance=inclusion_distance), NearestBox()),
        (HyperboxClassifier(decision=NearestBoxVote()), NearestBoxVote()),
    ],
)
def test_setting_a_strategy_parameter_keeps_the_rule(model, expected):
    assert clone(model.set_params(strategy__margin=1e-12)).fit(X, y).decision_.rule == expected


def test_search_tunes_the_rule_that_none_stands_for():
    grid = {"decision__centroid_weight": [0.1, 0.4], "strategy__margin": [0.0]}
    search = GridSearchCV(HyperboxClassifier(), grid, cv=2).fit(X, y)
    weight = search.best_params_["decision__centroid_weight"]
    assert search.best_estimator_.decision_.rule == KernelVote(weight)
    assert search.best_estimator_.get_params()["decision__centroid_weight"] == weight
    with pytest.raises(ValueError, match="no single parameter 'centroid_weight'"):
        presets.nphbgrc().set_params(decision__centroid_weight=1)


def test_partial_fit_calls_update_if_the_strategy_has_one():
    class KeepSamples:
        def __call__(self, granules, samples):
            return granules

        def update(self, granules, seen_samples, batch):
            return granules + batch[:1]

    model = HyperboxClassifier(KeepSamples()).fit(X[:50], y[:50]).partial_fit(X[50:], y[50:])
    assert len(model.granules_) == 51 and len(model.samples_) == len(X)


@pytest.mark.parametrize("name", [*presets.__all__, "default"])
def test_docstring_expression_equals_the_model(name):
    create_model = getattr(presets, name, HyperboxClassifier)
    arguments = {"rho": 0.5} if name in ("flr", "hbgrc") else {}
    text = inspect.getdoc(create_model).partition("is exactly::" if name == "default" else "It is")[2]
    text = text[text.index("HyperboxClassifier(") :]
    expression = text.partition("\n\n")[0].partition("``")[0]
    defaults = {key: value.default for key, value in inspect.signature(create_model).parameters.items()}
    documented = eval(expression, vars(strategies) | vars(decisions) | vars(presets) | defaults | arguments)
    expected = HyperboxClassifier(DEFAULT_STRATEGY, decision=DEFAULT_DECISION)
    assert (
        documented.get_params() == (expected if name == "default" else create_model(**arguments)).get_params()
    )
