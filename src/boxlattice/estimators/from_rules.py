"""Assemble a fitted classifier from a frame of rules."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd

from boxlattice.decisions import FirstMatch, FirstMatchDecision
from boxlattice.explain import FeatureSpace, read_rule_frame
from boxlattice.granules import compute_unit_weights
from boxlattice.strategies import RuleList
from boxlattice.tabular import Encoding

_Classifier = TypeVar("_Classifier", bound=Any)


def load_rule_frame(classifier_type: type[_Classifier], frame: pd.DataFrame) -> _Classifier:
    """Return a fitted `classifier_type`, which has no training rows; its `fit` learns a new rule list."""
    rules, rule = read_rule_frame(frame), FirstMatch()
    unit_weights = compute_unit_weights(rules.hull.lower, rules.hull.upper)
    decision = FirstMatchDecision(
        rule=rule,
        granules=rules.granules,
        distance="mean",
        weights=unit_weights,
        class_weights=np.ones(len(rules.granules.classes)),
        class_count_source=rules.frequencies,
        temperature=1.0,
        stored_allows_missing=rules.allows_missing,
    )
    # The columns of an array are called x0, x1, ..., and are matched by position.
    is_named = any(column.name != f"x{index}" for index, column in enumerate(rules.columns))
    model: _Classifier = classifier_type(RuleList(), decision=rule)
    model._set_training_state(Encoding(rules.columns, is_named), rules.granules.classes, None)
    model._set_decision(
        decision, FeatureSpace(rules.columns, rules.hull, unit_weights), None, rules.row_counts
    )
    return model
