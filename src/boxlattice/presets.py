"""Well-known systems, each a `HyperboxClassifier` with a given strategy and decision rule."""

from typing import Any

import numpy as np

from boxlattice.decisions import (
    AdditiveVote,
    FirstMatch,
    MaxChoice,
    MaxMembership,
    NearestBox,
    inclusion_distance,
)
from boxlattice.estimators import HyperboxClassifier, RandomStateLike, draw_seed
from boxlattice.strategies import (
    DEFAULT_STRATEGY,
    Centre,
    FuzzyARTMAP,
    FuzzyMinMax,
    Isolate,
    Join,
    MaxGranularity,
    Prune,
    Reason,
    Refine,
    RuleList,
    Shorten,
    Shuffled,
)

__all__ = [
    "compact",
    "dmnn",
    "flr",
    "hbgrc",
    "ihbgrc",
    "make_fuzzy_artmap",
    "make_gfmm",
    "make_rule_list",
    "nphbgrc",
    "refined",
]


def compact() -> HyperboxClassifier:
    """Create a classifier with few rules and few conditions.

    It is::

        HyperboxClassifier(
            DEFAULT_STRATEGY.then(Prune(min_support=2, max_granules=200)).then(Shorten(underfit_factor=0.1)),
            decision=NearestBox(),
        )

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    Examples
    --------
    >>> X = [[x, x % 3] for x in range(12)]
    >>> compact().fit(X, ["low"] * 6 + ["high"] * 6).granules_.boxes.upper.tolist()
    [[5.0, inf], [inf, inf]]
    """
    strategy = DEFAULT_STRATEGY.then(Prune(min_support=2, max_granules=200)).then(
        Shorten(underfit_factor=0.1)
    )
    return HyperboxClassifier(strategy, decision=NearestBox())


def make_rule_list(max_condition_count: int | None = None) -> HyperboxClassifier:
    """Create an ordered list of rules that ends in ``else``, whose printed text is the whole model.

    It is ``HyperboxClassifier(RuleList(max_condition_count), decision=FirstMatch())``.

    Parameters
    ----------
    max_condition_count : int or None, default=None
        Upper limit on the total number of conditions. None leaves the length to the search.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    Examples
    --------
    >>> model = make_rule_list().fit([[0.13], [0.27], [0.61], [0.94]], ["low", "low", "high", "high"])
    >>> len(model.rules()), model.predict([[0.3], [0.5]]).tolist()
    (2, ['low', 'high'])
    """
    return HyperboxClassifier(RuleList(max_condition_count), decision=FirstMatch())


def refined() -> HyperboxClassifier:
    """Create the most accurate single model: GLVQ prototypes or boosted boxes, whichever validates better.

    It is ``HyperboxClassifier(DEFAULT_STRATEGY.then(Refine(boost_rounds=800)), decision=AdditiveVote())``.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    Examples
    --------
    >>> refined().fit([[0], [1], [2], [6], [7], [8]], list("aaabbb")).predict([[3]]).tolist()
    ['a']
    """
    return HyperboxClassifier(DEFAULT_STRATEGY.then(Refine(boost_rounds=800)), decision=AdditiveVote())


def nphbgrc(random_state: RandomStateLike = None) -> HyperboxClassifier:
    """Create NPHBGrC, the nonparametric bottom-up classifier.

    It is ``HyperboxClassifier(Join(), decision=NearestBox(), distance="max")``, with
    ``Join(Shuffled(random_state))`` if `random_state` is given.

    Parameters
    ----------
    random_state : int, RandomState or Generator, default=None
        Joins the samples in a random order, as the paper does. None keeps the given order.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    References
    ----------
    "Nonparametric Hyperbox Granular Computing Classification Algorithms".

    Examples
    --------
    >>> len(nphbgrc().fit([[0], [1], [2], [3]], [0, 0, 1, 0]).granules_)
    3
    """
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        random_state = draw_seed(random_state)
    strategy = Join() if random_state is None else Join(Shuffled(random_state))
    return HyperboxClassifier(strategy, decision=NearestBox(), distance="max")


def ihbgrc(margin: float = 0.0) -> HyperboxClassifier:
    """Create IHBGrC, the isolation-based top-down classifier.

    It is ``HyperboxClassifier(Isolate(margin), decision=NearestBox())``.

    Parameters
    ----------
    margin : float, default=0.0
        The paper's xi; see `Isolate`.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    References
    ----------
    "Isolation-based hyperbox granular classification computing".

    Examples
    --------
    >>> len(ihbgrc().fit([[0], [1], [2], [3]], [0, 0, 1, 0]).granules_)
    3
    """
    return HyperboxClassifier(Isolate(margin), decision=NearestBox())


def hbgrc(rho: float) -> HyperboxClassifier:
    """Create HBGrC, the papers' baseline, which joins boxes up to a maximum granularity.

    It is ``HyperboxClassifier(Join(admit=MaxGranularity(rho)), decision=NearestBox(), distance="max")``.
    This is a reconstruction: the papers cite the algorithm and do not define it.

    Parameters
    ----------
    rho : float
        The maximum granularity of a box, with the samples scaled to the unit cube.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    Examples
    --------
    >>> len(hbgrc(0.2).fit([[0], [1], [9], [10]], [0, 0, 1, 1]).granules_)
    2
    """
    return HyperboxClassifier(Join(admit=MaxGranularity(rho)), decision=NearestBox(), distance="max")


def flr(rho: float) -> HyperboxClassifier:
    """Create a fuzzy lattice reasoning classifier, which predicts by the degree of inclusion.

    It is ``HyperboxClassifier(Reason(rho), decision=NearestBox(), distance=inclusion_distance)``. The valuation,
    `ndim` plus the widths in training ranges, is a reconstruction: the method does not fix one.

    Parameters
    ----------
    rho : float
        The vigilance, between 0 and 1. A higher value gives smaller boxes.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    References
    ----------
    V. G. Kaburlasos, I. N. Athanasiadis and P. A. Mitkas, "Fuzzy lattice reasoning (FLR) classifier and its
    application for ambient ozone estimation", International Journal of Approximate Reasoning 45(1), 2007.

    Examples
    --------
    >>> len(flr(0.8).fit([[0], [1], [9], [10]], [0, 0, 1, 1]).granules_)
    2
    """
    return HyperboxClassifier(Reason(rho), decision=NearestBox(), distance=inclusion_distance)


def dmnn() -> HyperboxClassifier:
    """Create a dendrite morphological neural network, which halves every axis until the classes are separated.

    It is ``HyperboxClassifier(Isolate(pivot=Centre(), disjoint=True), decision=NearestBox())``. This is a
    reconstruction: each cell keeps the hulls of its samples, and cells are not merged afterwards.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    Examples
    --------
    >>> len(dmnn().fit([[0], [1], [9], [10]], [0, 0, 1, 1]).granules_)
    2
    """
    return HyperboxClassifier(Isolate(pivot=Centre(), disjoint=True), decision=NearestBox())


def make_gfmm(theta: float = 0.1, gamma: float = 1, unlabeled_value: Any = None) -> HyperboxClassifier:
    """Create a general fuzzy min-max network (GFMM), which learns online and predicts by membership.

    It is ``HyperboxClassifier(FuzzyMinMax(theta, gamma, unlabeled_value), decision=MaxMembership(gamma))``.

    Parameters
    ----------
    theta : float, default=0.1
        The maximum width of a box on any axis, in training ranges, between 0 and 1.
    gamma : float, default=1
        The slope of the membership function, > 0.
    unlabeled_value : object, default=None
        The label that marks a sample as unlabelled. Such samples shape the boxes, and are not a class.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    References
    ----------
    B. Gabrys and A. Bargiela, "General fuzzy min-max neural network for clustering and classification", IEEE
    Transactions on Neural Networks 11(3), 2000.

    Examples
    --------
    >>> len(make_gfmm(theta=0.2).fit([[0], [1], [9], [10]], [0, 0, 1, 1]).granules_)
    2
    """
    return HyperboxClassifier(FuzzyMinMax(theta, gamma, unlabeled_value), decision=MaxMembership(gamma))


def make_fuzzy_artmap(rho: float = 0.75, alpha: float = 0.001) -> HyperboxClassifier:
    """Create a Fuzzy ARTMAP classifier with fast learning, which predicts by the choice function.

    It is ``HyperboxClassifier(FuzzyARTMAP(rho, alpha), decision=MaxChoice(alpha))``.

    Parameters
    ----------
    rho : float, default=0.75
        The baseline vigilance, between 0 and 1. A higher value gives smaller boxes.
    alpha : float, default=0.001
        The choice parameter, > 0.

    Returns
    -------
    HyperboxClassifier
        An unfitted classifier.

    References
    ----------
    G. A. Carpenter, S. Grossberg, N. Markuzon, J. H. Reynolds and D. B. Rosen, "Fuzzy ARTMAP: a neural network
    architecture for incremental supervised learning of analog multidimensional maps", IEEE Transactions on Neural
    Networks 3(5), 1992.

    Examples
    --------
    >>> len(make_fuzzy_artmap().fit([[0], [1], [9], [10]], [0, 0, 1, 1]).granules_)
    2
    """
    return HyperboxClassifier(FuzzyARTMAP(rho, alpha), decision=MaxChoice(alpha))
