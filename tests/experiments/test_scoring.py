import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeClassifier

from boxlattice.experiments.scoring import make_stratified_folds, score_folds


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("sizes", "folds"), [([40, 25, 2, 1], 10), ([3, 4], 4)])
def test_each_row_is_tested_once_even_in_small_classes(sizes, folds):
    y = np.repeat(np.arange(len(sizes)), sizes)
    splits = make_stratified_folds(y, 10)
    assert len(splits) == folds
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    counts = np.array([np.bincount(y[test], minlength=len(sizes)) for _, test in splits])
    assert np.ptp(counts, axis=0).max() == 1


@pytest.mark.parametrize(
    ("y", "folds", "message"), [("aabb", 1, "at least 2"), ("abc", 2, "no class has two")]
)
def test_impossible_folds_raise(y, folds, message):
    with pytest.raises(ValueError, match=message):
        make_stratified_folds(list(y), folds)


def test_scores_match_cross_validate():
    X, y = load_wine(return_X_y=True)
    tree, splits = DecisionTreeClassifier(max_depth=2, random_state=0), make_stratified_folds(y, 5)
    scores = score_folds(tree, X, y, splits, include_train_score=True)
    expected = cross_validate(
        tree,
        X,
        y,
        cv=splits,
        scoring=["accuracy", "recall_macro"],
        return_train_score=True,
        return_estimator=True,
    )
    recalls = scores.filter(like="recall of")
    np.testing.assert_allclose(scores["accuracy"], expected["test_accuracy"])
    np.testing.assert_allclose(scores["train"], expected["train_accuracy"])
    np.testing.assert_allclose(recalls.mean(axis=1), expected["test_recall_macro"])
    np.testing.assert_allclose(scores["gmean"] ** 3, recalls.prod(axis=1))
    assert scores["boxes"].tolist() == [tree.get_n_leaves() for tree in expected["estimator"]]


def test_fit_time_excludes_compilation():
    fit_durations = []

    class SlowFirstFitClassifier(BaseEstimator):
        def fit(self, X, y):
            fit_durations.append(1 if fit_durations else 100)
            return self

        def predict(self, X):
            return np.zeros(len(X))

    y = np.array([0, 0, 1, 1])
    splits = make_stratified_folds(y)
    scores = score_folds(SlowFirstFitClassifier(), np.eye(4), y, splits, timer=lambda: sum(fit_durations))
    assert scores["fit seconds"].tolist() == [1, 1]
