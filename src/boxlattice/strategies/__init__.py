"""Granules, and the strategies that turn granules into granules.

A strategy is any callable `(granules, samples) -> granules`. The built-in ones are frozen values,
composed of small roles: an order, a criterion, a pivot.
"""

from boxlattice.decisions import inclusion_distance
from boxlattice.granules import Granule, Granules
from boxlattice.strategies.base import Chain, Strategy
from boxlattice.strategies.boosting import Boost
from boxlattice.strategies.default import DEFAULT_STRATEGY
from boxlattice.strategies.isolation.isolate import Isolate
from boxlattice.strategies.isolation.pivots import Centre, Gini, MeetCorner
from boxlattice.strategies.isolation.random_split import RandomSplit
from boxlattice.strategies.isolation.reference import shared_top_down, top_down
from boxlattice.strategies.isolation.tree import GrowTree
from boxlattice.strategies.joining.agglomeration import Agglomerate, agglomerate
from boxlattice.strategies.joining.criteria import AllOf, Criterion, MaxGranularity, Pure
from boxlattice.strategies.joining.hierarchy import Hierarchy
from boxlattice.strategies.joining.join import Join, bottom_up
from boxlattice.strategies.joining.orders import AsGiven, CentralFirst, LargestFirst, Shuffled
from boxlattice.strategies.lvq.glvq import GLVQ
from boxlattice.strategies.lvq.keep_largest import KeepLargest
from boxlattice.strategies.lvq.refine import Refine
from boxlattice.strategies.lvq.shrink import Shrink
from boxlattice.strategies.offer import Offer
from boxlattice.strategies.online.fuzzy_lattice_reasoning import Reason, fuzzy_lattice_reasoning
from boxlattice.strategies.online.fuzzy_networks import FuzzyARTMAP, FuzzyMinMax
from boxlattice.strategies.online.online import Online
from boxlattice.strategies.online.reference import learn_online
from boxlattice.strategies.online.roles import (
    Contract,
    InclusionChoice,
    MaxWidth,
    MembershipChoice,
    MinInclusion,
    MinMatch,
    WeberChoice,
)
from boxlattice.strategies.rule_list.rule_list import RuleList
from boxlattice.strategies.selection import SelectBest
from boxlattice.strategies.simplification.generalize import Generalize
from boxlattice.strategies.simplification.prune import Prune
from boxlattice.strategies.simplification.shorten import Shorten
from boxlattice.strategies.trace_events import BoxUpdate, Emit, Meet, Split, Step, Verdict
from boxlattice.strategies.unsupervised.bisect import Bisect
from boxlattice.strategies.unsupervised.density import ClusterByDensity

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.strategies.base import StrategyLike as StrategyLike
from boxlattice.strategies.base import apply_strategy as apply_strategy
from boxlattice.strategies.base import apply_update as apply_update
from boxlattice.strategies.grid import Grid as Grid
from boxlattice.strategies.lvq.prototypes import LearningRates as LearningRates
from boxlattice.strategies.lvq.prototypes import Prototypes as Prototypes
from boxlattice.strategies.online.unlabeled import drop_unlabeled as drop_unlabeled
from boxlattice.strategies.unsupervised.scaled_centers import compute_scaled_centers as compute_scaled_centers

__all__ = [
    "DEFAULT_STRATEGY",
    "GLVQ",
    "Agglomerate",
    "AllOf",
    "AsGiven",
    "Bisect",
    "Boost",
    "BoxUpdate",
    "CentralFirst",
    "Centre",
    "Chain",
    "ClusterByDensity",
    "Contract",
    "Criterion",
    "Emit",
    "FuzzyARTMAP",
    "FuzzyMinMax",
    "Generalize",
    "Gini",
    "Granule",
    "Granules",
    "GrowTree",
    "Hierarchy",
    "InclusionChoice",
    "Isolate",
    "Join",
    "KeepLargest",
    "LargestFirst",
    "MaxGranularity",
    "MaxWidth",
    "Meet",
    "MeetCorner",
    "MembershipChoice",
    "MinInclusion",
    "MinMatch",
    "Offer",
    "Online",
    "Prune",
    "Pure",
    "RandomSplit",
    "Reason",
    "Refine",
    "RuleList",
    "SelectBest",
    "Shorten",
    "Shrink",
    "Shuffled",
    "Split",
    "Step",
    "Strategy",
    "Verdict",
    "WeberChoice",
    "agglomerate",
    "bottom_up",
    "fuzzy_lattice_reasoning",
    "inclusion_distance",
    "learn_online",
    "shared_top_down",
    "top_down",
]
