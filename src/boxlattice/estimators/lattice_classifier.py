"""Bottom-up granular classification on any lattice with a valuation."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from boxlattice.lattices import ContainmentIndex, Valuation, compute_valuation
from boxlattice.strategies import bottom_up


class LatticeGranule(NamedTuple):
    """The join of the training elements at the indices `members`, and their label."""

    element: Any
    label: Any
    members: tuple[int, ...]


class LatticeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify elements of any type with `|`, `<=` and a valuation.

    `bottom_up` joins the elements of each class while no element of another class lies below the join. An
    element `x` gets the label of the granule `g` with the least ``v(g | x) - v(g)``. Ties go to the least
    ``v(g)``, then to the most members, then to the earliest training element.

    Parameters
    ----------
    admit : callable, default=None
        ``admit(granule, candidate, joined) -> bool``, a condition on each join in addition to purity.
    valuation : callable, default=None
        The valuation `v`. If None, `compute_valuation`.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    granules_ : list of LatticeGranule
        Named tuples ``(element, label, members)``, in tie-breaking order.

    Examples
    --------
    >>> model = LatticeClassifier().fit([{1}, {2}, {3}], ["a", "a", "b"])
    >>> model.predict([{1, 2}, {3, 4}]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, admit: Callable[[Any, Any, Any], bool] | None = None, valuation: Valuation | None = None
    ) -> None:
        self.admit = admit
        self.valuation = valuation

    def fit(self, X: Iterable[Any], y: ArrayLike) -> Self:
        """Learn the granules.

        Parameters
        ----------
        X : list, 1-D array or Series
            The elements.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        LatticeClassifier
            This classifier.
        """
        for name, function in (("admit", self.admit), ("valuation", self.valuation)):
            if function is not None and not callable(function):
                raise TypeError(f"{name} must be callable or None, got {function!r}")
        elements, labels = _to_elements(X), column_or_1d(y, warn=True)
        if not elements or len(elements) != len(labels):
            raise ValueError(f"X and y must have one nonzero length, got {len(elements)} and {len(labels)}")
        check_classification_targets(labels)
        for element in elements:
            # The join rejects operands of different shapes, even if their classes differ.
            self._evaluate(elements[0] | element)
        classes, codes = np.unique(labels, return_inverse=True)
        granules = [
            granule
            for code, label in enumerate(classes.tolist())
            for granule in self._join_class(elements, codes == code, label)
        ]
        granules.sort(key=lambda g: (self._evaluate(g.element), -len(g.members), g.members[0]))
        self.classes_, self.granules_ = classes, granules
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Predict the label of the granule whose valuation each element increases least.

        Parameters
        ----------
        X : list, 1-D array or Series
            The elements.

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        check_is_fitted(self)
        valuations = np.array([self._evaluate(granule.element) for granule in self.granules_])
        labels = []
        for element in _to_elements(X):
            joined = np.array([self._evaluate(granule.element | element) for granule in self.granules_])
            labels.append(self.granules_[int(np.argmin(joined - valuations))].label)
        return np.array(labels, self.classes_.dtype)

    def _evaluate(self, element: Any) -> float:
        value = float((compute_valuation if self.valuation is None else self.valuation)(element))
        if not math.isfinite(value):
            raise ValueError(f"the valuation must be finite, got {value} for {element!r}")
        return value

    def _join_class(
        self, elements: list[Any], is_member: NDArray[np.bool_], label: Any
    ) -> Iterator[LatticeGranule]:
        rows = np.flatnonzero(is_member).tolist()
        obstacles = ContainmentIndex([elements[row] for row in np.flatnonzero(~is_member)])

        def is_admitted(granule: Any, candidate: Any, joined: Any) -> bool:
            if self.admit is not None and not self.admit(granule, candidate, joined):
                return False
            return not obstacles.has_element_below(joined)

        for element, members in bottom_up([elements[row] for row in rows], is_admitted):
            yield LatticeGranule(element, label, tuple(rows[member] for member in members))


def _to_elements(X: Any) -> list[Any]:
    """Convert `X` to a list without `np.asarray`, which would unpack or coerce the elements."""
    shape = getattr(X, "shape", (0,))
    if len(shape) != 1 or isinstance(X, str | Set | Mapping) or not isinstance(X, Iterable):
        raise TypeError(f"X must be a 1-D sequence of lattice elements, got a {type(X).__name__}")
    elements = list(X.tolist() if hasattr(X, "tolist") else X)
    for index, element in enumerate(elements):
        if not hasattr(element, "__or__") or element is None:
            raise TypeError(f"X[{index}] must be a lattice element that supports `|`, got {element!r}")
    return elements
