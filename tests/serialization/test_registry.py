import inspect
import json

import pytest

from boxlattice import HyperboxClassifier, decisions, strategies
from boxlattice.serialization.json_reader import JsonNode
from boxlattice.serialization.registry import ROLES, get_saved_fields, read_role, write_role

#: Model files contain these names. Renaming a class or a field needs a migration.
RELEASED_ROLES = {
    "join": {"order", "admit"},
    "isolate": {"margin", "pivot", "disjoint"},
    "reason": {"rho"},
    "prune": {"min_support", "max_granules"},
    "shorten": {"price"},
    "refine": {"size", "passes", "trial"},
    "agglomerate": {"admit", "granule_count"},
    "pure": {"tolerance"},
    "shuffled": {"seed"},
    "max_granularity": {"rho"},
    "chain": {"of"},
    "all_of": {"of"},
    "bisect": {"leaf_size", "leaf_count"},
    "cluster_by_density": {"strategy", "min_prominence", "max_samples"},
    "unsaved": {"name"},
    "additive_vote": set(),
    "boost": {"max_rounds", "max_conditions", "learning_rate", "sample_unit", "seed"},
    "rule_list": {"max_condition_count", "condition_cost", "max_iterations", "seed"},
    "online": {"choice", "admit", "repair", "match_tracking", "unlabeled_value"},
    "fuzzy_min_max": {"theta", "gamma", "unlabeled_value"},
    "fuzzy_artmap": {"rho", "alpha"},
    "max_membership": {"gamma"},
    "max_choice": {"alpha"},
    "membership_choice": {"gamma"},
    "weber_choice": {"alpha"},
    "min_inclusion": {"rho"},
    "min_match": {"rho"},
    "max_width": {"theta"},
    "contract": set(),
    "inclusion_choice": set(),
    "kernel_vote": {"centroid_weight", "bandwidth"},
    "centroid_penalized": {"centroid_weight", "support_penalty"},
    "nearest_box_vote": {"neighbor_count"},
    **{name: set() for name in ("generalize", "as_given", "largest_first", "central_first")},
    **{name: set() for name in ("meet_corner", "centre", "gini", "nearest_box", "first_match")},
}


@pytest.mark.parametrize("name", RELEASED_ROLES)
def test_released_names_and_fields_remain(name):
    assert RELEASED_ROLES[name] <= set(get_saved_fields(ROLES[name]))


def test_every_exported_callable_class_is_a_role():
    exports = (getattr(package, name) for package in (strategies, decisions) for name in package.__all__)
    classes = {cls for cls in exports if inspect.isclass(cls) and not inspect.isabstract(cls)}
    assert {cls for cls in classes if "__call__" in dir(cls)} <= set(ROLES.values())


def test_absent_field_takes_its_default_unless_it_is_required():
    assert read_role(JsonNode({"role": "isolate", "margin": 0.5})) == strategies.Isolate(0.5)
    with pytest.raises(ValueError, match="rho is missing"):
        read_role(JsonNode({"role": "reason"}))


def test_nested_classifier_round_trips():
    strategy = strategies.Join(admit=strategies.Pure() & strategies.MaxGranularity(1)).then(
        strategies.Prune()
    )
    model = HyperboxClassifier(strategy, decision=decisions.NearestBoxVote(2), class_weight={"a": 2})
    assert read_role(JsonNode(json.loads(json.dumps(write_role(model))))).get_params() == model.get_params()
