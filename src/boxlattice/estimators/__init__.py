"""scikit-learn estimators that combine a strategy with a decision rule."""

# Shared with the other packages, but not part of the public API.
from boxlattice.estimators.base import TableClassifier as TableClassifier
from boxlattice.estimators.class_weights import check_class_weight_labels as check_class_weight_labels
from boxlattice.estimators.classifier import HyperboxClassifier as HyperboxClassifier
from boxlattice.estimators.clusterer import HyperboxClusterer as HyperboxClusterer
from boxlattice.estimators.lattice_classifier import LatticeClassifier as LatticeClassifier
from boxlattice.estimators.outlier_detector import HyperboxOutlierDetector as HyperboxOutlierDetector
from boxlattice.estimators.seeding import RandomStateLike as RandomStateLike
from boxlattice.estimators.seeding import draw_seed as draw_seed
from boxlattice.estimators.unsupervised import UnsupervisedEstimator as UnsupervisedEstimator
