"""The models of the accuracy benchmark, with default parameters, and their rule counts."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from boxlattice import HyperboxClassifier, HyperboxForest, presets
from boxlattice.experiments.scoring import make_stratified_folds
from boxlattice.strategies import Isolate, Join


class PrunedTree(ClassifierMixin, BaseEstimator):
    """A decision tree with `ccp_alpha` selected from up to 12 values of its pruning path by 3-fold CV."""

    def fit(self, X, y):
        tree = DecisionTreeClassifier(random_state=0)
        path = np.unique(tree.cost_complexity_pruning_path(X, y).ccp_alphas.clip(0))
        # As in CART, each subtree is represented by the geometric midpoint of its alpha interval. Most alphas
        # are tiny, so the candidates are log-spaced, and descending so that ties select the smaller tree.
        midpoints = np.sqrt(path[1:-1] * path[2:])
        target_alphas = np.geomspace(midpoints[-1], midpoints[0], 11) if len(midpoints) else []
        alphas = [
            *dict.fromkeys(midpoints[np.abs(np.log(midpoints / alpha)).argmin()] for alpha in target_alphas),
            0.0,
        ]
        best = (
            GridSearchCV(tree, {"ccp_alpha": alphas}, cv=make_stratified_folds(y, 3))
            .fit(X, y)
            .best_estimator_
        )
        self.tree_, self.classes_, self.predict_proba = best.tree_, best.classes_, best.predict_proba
        self.predict = best.predict
        return self


class PriorCorrectedForest(RandomForestClassifier):
    """A random forest whose probabilities are divided by the classes' frequencies."""

    def fit(self, X, y):
        self.counts_ = np.unique(y, return_counts=True)[1]
        return super().fit(X, y)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) / self.counts_).argmax(1)]


MODELS = {
    "tree": DecisionTreeClassifier(random_state=0),
    "isolate, join": HyperboxClassifier(Isolate().then(Join())),
    "default": HyperboxClassifier(),
    "pruned tree": PrunedTree(),
    "compact": presets.compact(),
    "refined": presets.refined(),
    "random forest": RandomForestClassifier(random_state=0),
    "extra trees": ExtraTreesClassifier(random_state=0),
    "LightGBM": LGBMClassifier(n_jobs=1, random_state=0, verbose=-1),
    "forest": HyperboxForest(random_state=0),
}
#: Their scores do not depend on boxlattice's models, so they can be cached.
PEERS = {"tree", "pruned tree", "random forest", "extra trees", "LightGBM"}
IMBALANCED_MODELS = {
    "default": HyperboxClassifier(),
    "default, balanced": HyperboxClassifier(class_weight="balanced"),
    "forest": HyperboxForest(random_state=0),
    "forest, balanced": HyperboxForest(class_weight="balanced", random_state=0),
    "random forest, at the prior": PriorCorrectedForest(random_state=0),
}


def encode_for_model(name, X):
    """Give a table's categories to LightGBM as such, and to scikit-learn's models as one-hot columns."""
    if not isinstance(X, pd.DataFrame) or name not in PEERS:
        return X
    if name != "LightGBM":
        return pd.get_dummies(X).to_numpy(float)
    categorical = {column: "category" for column in X if not pd.api.types.is_numeric_dtype(X[column])}
    # LightGBM rejects some characters in column names.
    return X.astype(categorical).set_axis([f"x{index}" for index in range(X.shape[1])], axis=1)


def measure_model_size(model):
    """Return the number of rules (boxes or leaves) and of finite bounds, or {} for an ensemble."""
    if hasattr(model, "tree_"):
        return {"rules": model.tree_.n_leaves, "conditions": _count_tree_conditions(model.tree_)}
    if hasattr(model, "granules_"):
        boxes = model.granules_.boxes
        return {"rules": len(boxes), "conditions": np.isfinite([boxes.lower, boxes.upper]).sum()}
    return {}


def _count_tree_conditions(tree):
    """Count the bounds of all leaves; splits on the same side of the same feature count once per leaf."""
    total, paths = 0, [(0, frozenset())]
    children, features = (tree.children_left, tree.children_right), tree.feature
    while paths:
        node, bounds = paths.pop()
        if children[0][node] < 0:
            total += len(bounds)
        else:
            paths += [(children[side][node], bounds | {(features[node], side)}) for side in (0, 1)]
    return total
