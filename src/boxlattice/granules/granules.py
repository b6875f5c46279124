"""Labelled boxes with their supports: the input and the output of every strategy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, overload

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from boxlattice._kernels.index.range_query import build_sample_index
from boxlattice._kernels.signed_bounds import join_groups
from boxlattice.algebra import (
    Bools,
    Floats,
    Hyperbox,
    HyperboxArray,
    Indices,
    Selection,
    compute_finite_range,
    ignore_overflow,
    read_weights,
    wrap_box_array,
)
from boxlattice.granules.html import render_granules_html
from boxlattice.granules.ordering import rank_by_support
from boxlattice.granules.purity_index import PurityIndex
from boxlattice.granules.range_transform import compute_unit_weights
from boxlattice.granules.validation import (
    Labels,
    encode_groups,
    encode_labels,
    merge_classes,
    read_sample_weight,
)

Label: TypeAlias = Any


class Granule(NamedTuple):
    """One labelled box and its support.

    Parameters
    ----------
    box : Hyperbox
        The box.
    label : object
        The class label.
    support : float
        The total weight of the samples that the box represents.

    Examples
    --------
    >>> box, label, support = Granules.atoms([[1, 2]], ["a"])[0]
    >>> label, support
    ('a', 1.0)
    """

    box: Hyperbox
    label: Label
    support: float


@attrs.frozen(init=False, eq=False, repr=False, slots=False)
class Granules:
    """An immutable sequence of labelled boxes with their supports.

    An integer index selects one `Granule`; a slice, mask or index array selects `Granules`. `+` concatenates.
    `==` compares the boxes, labels, supports, `axis_weights` and `are_prototypes`.

    Parameters
    ----------
    boxes : HyperboxArray of shape (n_granules, n_axes)
        The boxes, none of which may be empty.
    labels : array-like of shape (n_granules,)
        The class label of each box.
    support : float or array-like of shape (n_granules,), default=None
        The total weight of the samples that each box represents. If None, 1 for each box.

    Attributes
    ----------
    boxes : HyperboxArray of shape (n_granules, n_axes)
        The boxes.
    support : ndarray of shape (n_granules,)
        The total weight of the samples that each box represents.
    classes : ndarray of shape (n_classes,)
        The sorted distinct labels. A selection keeps those of its source, so some may have no granule.
    codes : ndarray of shape (n_granules,)
        The index in `classes` of each granule's label.
    axis_weights : ndarray of shape (n_axes,) or None
        The distance weights that a strategy has fitted, if any. See `with_axis_weights`.
    class_weights : ndarray of shape (n_classes,) or None
        The classifier's `class_weight`, on the samples that it passes to its strategy.
    assignments : ndarray of shape (n_samples,) or None
        After an incremental update, the index of the granule whose support includes each sample seen.
    are_prototypes : bool
        Whether the boxes are prototypes, which need not contain their samples. See `mark_as_prototypes`.

    Examples
    --------
    >>> samples = Granules.atoms([[0], [1], [5]], ["a", "a", "b"])
    >>> samples.joined([0, 0, 1])[0]
    Granule(box=Hyperbox([0.0], [1.0]), label='a', support=2.0)
    """

    boxes: HyperboxArray
    support: Floats
    classes: Labels
    codes: Indices
    axis_weights: Floats | None
    class_weights: Floats | None
    assignments: Indices | None
    are_prototypes: bool

    def __init__(self, boxes: HyperboxArray, labels: ArrayLike, support: ArrayLike | None = None) -> None:
        if not isinstance(boxes, HyperboxArray):
            raise TypeError(f"boxes must be a HyperboxArray, not {type(boxes).__name__}; see Granules.atoms")
        if boxes.is_empty.any():
            raise ValueError(
                f"box {boxes.is_empty.argmax()} is empty; a granule must contain at least one point"
            )
        classes, codes = encode_labels(labels, len(boxes))
        _set_fields(
            self, boxes, read_sample_weight(support, len(boxes)), classes, codes, None, None, None, False
        )

    @staticmethod
    def atoms(X: ArrayLike | HyperboxArray, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Granules:
        """Create one granule per sample, omitting the samples of weight 0.

        Parameters
        ----------
        X : array-like or HyperboxArray of shape (n_samples, n_axes)
            The samples, as points or as boxes.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : float or array-like of shape (n_samples,), default=None
            Finite, non-negative weights, which become the supports. If None, 1 for each sample.

        Returns
        -------
        Granules
            The samples of positive weight, in their original order.
        """
        samples = Granules(X if isinstance(X, HyperboxArray) else HyperboxArray.points(X), y, sample_weight)
        return samples if samples.support.all() else samples[samples.support > 0]

    @cached_property
    def labels(self) -> Labels:
        """The class label of each granule, of shape (n_granules,)."""
        labels: Labels = self.classes[self.codes]
        labels.setflags(write=False)
        return labels

    @cached_property
    @ignore_overflow
    def unit_weights(self) -> Floats:
        """The reciprocal of the range of the finite bounds on each axis, or 0 where that range is 0."""
        hull = self.boxes.hull()
        low, high = (
            (hull.lower, hull.upper)
            if np.isfinite(hull.lower + hull.upper).all()
            else compute_finite_range(self.boxes.lower, self.boxes.upper)
        )
        weights = compute_unit_weights(low, high)
        weights.setflags(write=False)
        return weights

    @cached_property
    def _purity_index(self) -> PurityIndex:
        """The index behind `granules.purity`. Copies, selections and pickles do not share it."""
        return PurityIndex(build_sample_index(self.boxes.lower, self.boxes.upper))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Granule]:
        return map(Granule, self.boxes, self.labels.tolist(), self.support.tolist())

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Granule: ...
    @overload
    def __getitem__(self, index: Selection) -> Granules: ...
    def __getitem__(self, index: Any) -> Granule | Granules:
        if isinstance(index, int | np.integer):
            return next(iter(self[[int(index)]]))
        return self._replace_rows(self.boxes[index], self.support[index], self.codes[index])

    def _replace_rows(self, boxes: HyperboxArray, support: Floats, codes: Indices) -> Granules:
        return wrap_granules(
            boxes,
            support,
            self.classes,
            codes,
            self.axis_weights,
            self.class_weights,
            None,
            self.are_prototypes,
        )

    def is_of(self, label: Label) -> Bools:
        """Test which granules have a given label.

        Parameters
        ----------
        label : object
            The class label, which need not be in `classes`.

        Returns
        -------
        ndarray of bool of shape (n_granules,)
            True for each granule of that class.
        """
        classes, label = self.classes.tolist(), label.item() if isinstance(label, np.generic) else label
        return np.equal(self.codes, classes.index(label) if label in classes else -1)

    def by_class(self) -> Iterator[tuple[Label, Indices]]:
        """Iterate over the classes that have a granule, in sorted order.

        Yields
        ------
        label : object
            The class label.
        indices : ndarray of int
            The indices of the granules of that class.
        """
        for code, label in enumerate(self.classes.tolist()):
            if len(rows := np.flatnonzero(self.codes == code)):
                yield label, rows

    def with_boxes(self, boxes: HyperboxArray) -> Granules:
        """Return a copy with other boxes.

        Parameters
        ----------
        boxes : HyperboxArray of shape (n_granules, n_axes)
            One non-empty box for each granule.

        Returns
        -------
        Granules
            The new boxes with the same labels and supports.
        """
        if len(boxes) != len(self) or boxes.is_empty.any():
            raise ValueError(f"{len(self)} granules need as many non-empty boxes, but got {boxes}")
        return self._replace_rows(boxes, self.support, self.codes)

    def with_axis_weights(self, weights: ArrayLike) -> Granules:
        """Return a copy with distance weights, which a classifier uses instead of the training ranges.

        Parameters
        ----------
        weights : float or array-like of shape (n_axes,)
            The non-negative weight of each axis.

        Returns
        -------
        Granules
            The same granules with `axis_weights` set.
        """
        return replace_fields(self, axis_weights=read_weights(weights, self.boxes.ndim))

    def mark_as_prototypes(self, are_prototypes: bool = True) -> Granules:
        """Return a copy that is marked as prototypes: boxes that need not contain their samples.

        Parameters
        ----------
        are_prototypes : bool, default=True
            The new value of the attribute `are_prototypes`.

        Returns
        -------
        Granules
            The same granules with `are_prototypes` set.
        """
        return replace_fields(self, are_prototypes=bool(are_prototypes))

    def __add__(self, other: Granules) -> Granules:
        """Concatenate. The result has `self.axis_weights`, and is prototypes if either operand is."""
        if not isinstance(other, Granules):
            return NotImplemented
        classes = merge_classes(self.classes, other.classes)
        codes = np.concatenate((self._convert_codes(classes), other._convert_codes(classes)))
        support = np.concatenate((self.support, other.support))
        boxes, are_prototypes = (
            self.boxes.concatenated(other.boxes),
            self.are_prototypes or other.are_prototypes,
        )
        return wrap_granules(boxes, support, classes, codes, self.axis_weights, are_prototypes=are_prototypes)

    def _convert_codes(self, classes: Labels) -> Indices:
        return self.codes if classes is self.classes else np.searchsorted(classes, self.classes)[self.codes]

    def joined(self, groups: ArrayLike) -> Granules:
        """Join the granules of each group, and sum their supports.

        Parameters
        ----------
        groups : array-like of int of shape (n_granules,)
            The non-negative group number of each granule. The members of a group must have the same label.

        Returns
        -------
        Granules
            One granule per distinct group number, in ascending order of that number.
        """
        group_indices, group_count = encode_groups(groups, len(self))
        codes = np.empty(group_count, np.intp)
        codes[group_indices] = self.codes
        if (codes[group_indices] != self.codes).any():
            raise ValueError("a group mixes classes; only granules of one class can be joined")
        boxes = wrap_box_array(*join_groups(self.boxes.lower, self.boxes.upper, group_indices, group_count))
        return self._replace_rows(
            boxes, np.bincount(group_indices, self.support, group_count).astype(float), codes
        )

    def ranking(self) -> Indices:
        """Compute the order by descending support, then by coordinates, then by label.

        Returns
        -------
        ndarray of int of shape (n_granules,)
            The indices that sort the granules, whatever their present order.
        """
        return rank_by_support(self.boxes, self.support, self.codes)

    def to_frame(self) -> pd.DataFrame:
        """Convert to a data frame with one row per granule.

        Returns
        -------
        pandas.DataFrame
            The columns `label` and `support`, then `lower_i` and `upper_i` for each axis `i`.
        """
        sides = {"lower": self.boxes.lower, "upper": self.boxes.upper}
        bounds = {f"{side}_{axis}": sides[side][:, axis] for axis in range(self.boxes.ndim) for side in sides}
        return pd.DataFrame({"label": self.labels, "support": self.support, **bounds})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Granules):
            return NotImplemented
        return (
            self.are_prototypes == other.are_prototypes
            and np.array_equal(np.asarray(self.axis_weights), np.asarray(other.axis_weights))
            and np.array_equal(self.labels, other.labels)
            and np.array_equal(self.support, other.support)
            and self.boxes.equals(other.boxes)
        )

    def __hash__(self) -> int:
        return hash((self.boxes.lower.tobytes(), self.boxes.upper.tobytes(), self.are_prototypes))

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap_granules, attrs.astuple(self, recurse=False)

    def _repr_html_(self) -> str:
        return render_granules_html(self.boxes, self.support, self.classes, self.codes)

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(rows)} of class {label!r}" for label, rows in self.by_class()) or "none"
        return f"<Granules in {self.boxes.ndim} dimensions: {counts}>"


_FIELD_NAMES = tuple(attrs.fields_dict(Granules))


def _set_fields(granules: Granules, *values: object) -> Granules:
    for value in values:
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    vars(granules).update(zip(_FIELD_NAMES, values, strict=True))
    return granules


def wrap_granules(
    boxes: HyperboxArray,
    support: Floats,
    classes: Labels,
    codes: Indices,
    axis_weights: Floats | None = None,
    class_weights: Floats | None = None,
    assignments: Indices | None = None,
    are_prototypes: bool = False,
) -> Granules:
    """Create `Granules` from arrays that the library computed, without copying or validating them."""
    return _set_fields(
        object.__new__(Granules),
        boxes,
        support,
        classes,
        codes,
        axis_weights,
        class_weights,
        assignments,
        are_prototypes,
    )


def replace_fields(granules: Granules, **fields: Any) -> Granules:
    """Return a copy of `granules` with `fields` replaced, without validation or cached values."""
    return wrap_granules(**attrs.asdict(granules, recurse=False) | fields)
