"""`HyperboxForest`, its built-in member types, and the parts from which they are composed."""

from boxlattice.ensemble.boosting import BoostedBoxes
from boxlattice.ensemble.forest import HyperboxForest
from boxlattice.ensemble.gmlvq import GMLVQ
from boxlattice.ensemble.lda_projection import LDAProjection
from boxlattice.ensemble.member_types import (
    COARSE_MEMBER,
    DEEP_MEMBER,
    DEFAULT_MEMBERS,
    LOCAL_MEMBER,
    OBLIQUE_MEMBER,
    OPEN_MEMBER,
    ROTATED_MEMBER,
    SHALLOW_MEMBER,
)
from boxlattice.ensemble.prototype_learner import PrototypeLearner

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.ensemble.bagging import WeightedEnsemble as WeightedEnsemble
from boxlattice.ensemble.boosting import BoostedMember as BoostedMember
from boxlattice.ensemble.log_loss import count_outputs as count_outputs
from boxlattice.ensemble.members import ClassifierMember as ClassifierMember
from boxlattice.ensemble.members import Member as Member
from boxlattice.ensemble.members import get_member_parameters as get_member_parameters
from boxlattice.ensemble.members import resolve_member_types as resolve_member_types
from boxlattice.ensemble.prototype_learner import PrototypeMember as PrototypeMember
from boxlattice.ensemble.stacking import INVERSE_TEMPERATURE_BOUNDS as INVERSE_TEMPERATURE_BOUNDS

__all__ = [
    "COARSE_MEMBER",
    "DEEP_MEMBER",
    "DEFAULT_MEMBERS",
    "GMLVQ",
    "LOCAL_MEMBER",
    "OBLIQUE_MEMBER",
    "OPEN_MEMBER",
    "ROTATED_MEMBER",
    "SHALLOW_MEMBER",
    "BoostedBoxes",
    "HyperboxForest",
    "LDAProjection",
    "PrototypeLearner",
]
