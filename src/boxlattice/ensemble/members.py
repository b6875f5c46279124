"""Forest members of `BoostedBoxes`, `PrototypeLearner` and `HyperboxClassifier`: validation, seeding and fitting."""

import dataclasses
import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias, cast

import attrs
import numpy as np

from boxlattice._nested_parameters import SEQUENCE
from boxlattice.algebra import Floats
from boxlattice.ensemble.boosting import BoostedBoxes, BoostedMember
from boxlattice.ensemble.member_types import DEFAULT_MEMBERS
from boxlattice.ensemble.prototype_learner import Points, PrototypeLearner, PrototypeMember, Rows
from boxlattice.estimators import HyperboxClassifier
from boxlattice.granules import compute_group_means

#: Replaces an infinite bound: the scaled columns have a variance of about 1.
_MAX_CENTER = 3.0

MemberType: TypeAlias = BoostedBoxes | PrototypeLearner | HyperboxClassifier


@attrs.frozen(eq=False)
class ClassifierMember:
    """A `HyperboxClassifier` fitted on class indices, of which it may have seen only some."""

    classifier: HyperboxClassifier
    class_count: int

    @property
    def box_count(self) -> int:
        """The number of boxes."""
        return len(self.classifier.granules_)

    def compute_importances(self, column_count: int) -> Floats:
        """Compute the variance, by support, of the boxes' class means on each of the `column_count` columns."""
        granules = self.classifier.granules_
        centers = (
            granules.boxes.lower.clip(-_MAX_CENTER, _MAX_CENTER)
            + granules.boxes.upper.clip(-_MAX_CENTER, _MAX_CENTER)
        ) / 2
        means = compute_group_means(centers, granules.support, granules.codes, len(granules.classes))[0][
            granules.codes
        ]
        fractions = granules.support / (granules.support.sum() or 1)
        return np.asarray(fractions @ np.square(means - fractions @ means))

    def predict_proba(self, points: Points) -> Floats:
        """Compute the `(row, class)` probabilities."""
        probabilities = np.zeros((len(points), self.class_count))
        if len(points):
            probabilities[:, self.classifier.classes_] = self.classifier.predict_proba(points.astype(float))
        return probabilities


Member: TypeAlias = BoostedMember | PrototypeMember | ClassifierMember


def resolve_member_types(estimator: MemberType | Sequence[MemberType] | None) -> tuple[MemberType, ...]:
    """Validate the forest's `estimator` parameter."""
    if estimator is None:
        return DEFAULT_MEMBERS
    member_types = tuple(estimator) if isinstance(estimator, Sequence) else (estimator,)
    if not member_types or not all(isinstance(member_type, MemberType) for member_type in member_types):
        raise ValueError(
            "estimator must be a HyperboxClassifier, a PrototypeLearner, BoostedBoxes or a non-empty sequence "
            f"of them, got {estimator!r}; wrap a strategy as HyperboxClassifier(strategy)"
        )
    if any(isinstance(getattr(member_type, "class_weight", None), dict) for member_type in member_types):
        raise ValueError(
            "a member is fitted on class indices, so pass a class_weight dict to the forest instead"
        )
    return member_types


def get_member_parameters(n_estimators: int | None, member_types: Sequence[MemberType]) -> list[object]:
    """Return a value that is equal for equal arguments, and that later `set_params` calls do not change."""
    return [n_estimators] + [
        member_type.get_params(deep=False) if isinstance(member_type, HyperboxClassifier) else member_type
        for member_type in member_types
    ]


def fit_member(member_type: MemberType, rows: Rows, class_count: int, seed: int) -> Member:
    """Fit a copy of `member_type` whose seeds are derived from `seed`."""
    generator = np.random.default_rng(seed)
    if not isinstance(member_type, HyperboxClassifier):
        return cast(BoostedBoxes | PrototypeLearner, replace_seeds(member_type, generator))(rows, class_count)
    parameters = member_type.get_params(deep=False)
    classifier = type(member_type)(
        **{name: replace_seeds(value, generator) for name, value in parameters.items()}
    )
    return ClassifierMember(classifier.fit(rows.points.astype(float), rows.codes, rows.weights), class_count)


def replace_seeds(value: Any, generator: np.random.Generator) -> Any:
    """Redraw each integer field `seed` or `random_state` in nested attrs classes, dataclasses and tuples."""
    if type(value) is tuple:
        items = tuple([replace_seeds(item, generator) for item in value])
        return value if all(map(operator.is_, items, value)) else items
    arguments, is_changed = {}, False
    for name, keyword in _get_init_fields(value.__class__):
        old = new = getattr(value, name)
        if keyword is None:
            return type(value)(*replace_seeds(old, generator))
        if name in ("seed", "random_state") and isinstance(old, int | np.integer):
            new = int(generator.integers(2**31))
        elif old is not None and not isinstance(old, (int, float)):
            new = replace_seeds(old, generator)
        arguments[keyword], is_changed = new, is_changed or new is not old
    return type(value)(**arguments) if is_changed else value


@lru_cache(maxsize=64)
def _get_init_fields(role_type: type) -> list[tuple[str, str | None]]:
    """List the name and constructor keyword of each field; the variadic steps of a chain have no keyword."""
    if attrs.has(role_type):
        fields = [field for field in attrs.fields(role_type) if field.init]
        return [(field.name, None if field.metadata.get(SEQUENCE) else field.alias) for field in fields]
    if dataclasses.is_dataclass(role_type):
        return [(field.name, field.name) for field in dataclasses.fields(role_type) if field.init]
    return []
