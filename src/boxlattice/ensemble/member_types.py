"""The built-in member types of `HyperboxForest`. None suits every table, so stacking weights them."""

from boxlattice.ensemble.boosting import BoostedBoxes
from boxlattice.ensemble.gmlvq import GMLVQ
from boxlattice.ensemble.lda_projection import LDAProjection
from boxlattice.ensemble.prototype_learner import PrototypeLearner
from boxlattice.strategies import Chain, GrowTree, Prune, RandomSplit, Shrink

_GREEDY_SPLIT = RandomSplit(max_features=64, threshold_count=8)
_LIMIT_SIZE = Prune(0, 4096, seed=0, sample_unit=1)

#: Prototypes in a learned linear projection, for correlated features.
OBLIQUE_MEMBER = PrototypeLearner(
    Chain(GrowTree(relevance_power=0.5), Shrink(0.3), Prune(1.5, 2048, seed=0, sample_unit=1)),
    optimizer=GMLVQ(weight_rate=0.05),
)
#: Close to a decision tree, for class boundaries that are parallel to the axes.
OPEN_MEMBER = PrototypeLearner(Chain(GrowTree(_GREEDY_SPLIT, 0.25, open_bounds=True), _LIMIT_SIZE))
#: Close to a nearest-neighbor classifier.
LOCAL_MEMBER = PrototypeLearner(Chain(GrowTree(relevance_power=0.25), Shrink(0.5), _LIMIT_SIZE))
#: Few prototypes with large supports, for overlapping classes.
COARSE_MEMBER = PrototypeLearner(
    Chain(GrowTree(_GREEDY_SPLIT, 0.5), Shrink(0.2), Prune(3.5, 384, seed=0, sample_unit=1)),
    optimizer=GMLVQ(weight_rate=0.1),
)
#: Prototypes on discriminant axes.
ROTATED_MEMBER = PrototypeLearner(Chain(GrowTree(), Shrink(0.1), _LIMIT_SIZE), projection=LDAProjection())

#: Boosted boxes of at most three bounds, also on discriminant axes, for noisy labels and additive effects.
SHALLOW_MEMBER = BoostedBoxes(3, projection=LDAProjection(8, max_subclasses=1, shrinkage=0.1))
#: Boosted boxes of up to six bounds, for interactions and irrelevant features.
DEEP_MEMBER = BoostedBoxes(6)

DEFAULT_MEMBERS = (
    OBLIQUE_MEMBER,
    SHALLOW_MEMBER,
    DEEP_MEMBER,
    OPEN_MEMBER,
    LOCAL_MEMBER,
    COARSE_MEMBER,
    ROTATED_MEMBER,
)
