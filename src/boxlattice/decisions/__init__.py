"""Decision rules: from the distances between a query and the boxes to class scores.

A built-in rule is a frozen value, in a module of its own with the `Decision` that its `fit` returns. A user's
rule is any callable `(distances, granules) -> class_scores`. Pass either as `HyperboxClassifier(decision=...)`.
"""

from boxlattice.decisions.additive_vote import AdditiveVote
from boxlattice.decisions.base import DecisionRule
from boxlattice.decisions.centroid_penalized import CentroidPenalized
from boxlattice.decisions.first_match import FirstMatch
from boxlattice.decisions.fuzzy_activation import MaxChoice, MaxMembership
from boxlattice.decisions.inverse_distance import InverseDistanceVote
from boxlattice.decisions.kernel_vote import DEFAULT_DECISION, KernelVote
from boxlattice.decisions.nearest_box import NearestBox
from boxlattice.decisions.nearest_box_vote import NearestBoxVote

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.decisions.additive_vote import sum_containing_support as sum_containing_support
from boxlattice.decisions.base import Decision as Decision
from boxlattice.decisions.base import Perturbation as Perturbation
from boxlattice.decisions.base import StateField as StateField
from boxlattice.decisions.first_match import FirstMatchDecision as FirstMatchDecision
from boxlattice.decisions.inverse_distance import compute_support_offsets as compute_support_offsets
from boxlattice.decisions.inverse_distance import score_class_distances as score_class_distances
from boxlattice.decisions.margin_bounds import TOLERANCE as TOLERANCE
from boxlattice.decisions.metrics import BuiltinMetric as BuiltinMetric
from boxlattice.decisions.metrics import DistanceLike as DistanceLike
from boxlattice.decisions.metrics import Metric as Metric
from boxlattice.decisions.metrics import create_metric as create_metric
from boxlattice.decisions.metrics import inclusion_distance as inclusion_distance
from boxlattice.decisions.metrics import validate_metric_parameters as validate_metric_parameters
from boxlattice.decisions.nearest_search import IndexedSearch as IndexedSearch
from boxlattice.decisions.nearest_search import compute_block_size as compute_block_size
from boxlattice.decisions.nearest_search import select_queries as select_queries
from boxlattice.decisions.precedence import drop_outweighed_granules as drop_outweighed_granules
from boxlattice.decisions.rule_matching import ColumnTest as ColumnTest
from boxlattice.decisions.rule_matching import find_contained_categories as find_contained_categories
from boxlattice.decisions.scoring import DecisionLike as DecisionLike
from boxlattice.decisions.scoring import to_decision_rule as to_decision_rule
from boxlattice.decisions.sql_plans import SqlPlan as SqlPlan

__all__ = [
    "DEFAULT_DECISION",
    "AdditiveVote",
    "CentroidPenalized",
    "DecisionRule",
    "FirstMatch",
    "InverseDistanceVote",
    "KernelVote",
    "MaxChoice",
    "MaxMembership",
    "NearestBox",
    "NearestBoxVote",
]
