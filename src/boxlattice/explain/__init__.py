"""Rules and explanations, computed from granules, a decision rule and the table schema."""

from boxlattice.explain.conditions import Condition
from boxlattice.explain.explanation import Explanation
from boxlattice.explain.outlier_explanation import OutlierExplanation
from boxlattice.explain.rules import Rule, Rules

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.explain.categories import find_nearest_categories as find_nearest_categories
from boxlattice.explain.coverage import Coverage as Coverage
from boxlattice.explain.explainer import Explainer as Explainer
from boxlattice.explain.feature_space import FeatureSpace as FeatureSpace
from boxlattice.explain.importances import compute_axis_importances as compute_axis_importances
from boxlattice.explain.importances import sum_importances_by_column as sum_importances_by_column
from boxlattice.explain.rule_frames.reader import read_rule_frame as read_rule_frame
from boxlattice.explain.rule_scores import score_rules as score_rules
from boxlattice.explain.sql.query import build_query as build_query

__all__ = ["Condition", "Explanation", "OutlierExplanation", "Rule", "Rules"]
