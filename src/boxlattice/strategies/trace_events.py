"""The trace events that `Strategy.steps` and `Strategy.trace` yield."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

import attrs

from boxlattice.algebra import Hyperbox, Indices
from boxlattice.granules import Granule, Label
from boxlattice.strategies.offer import Offer


@attrs.frozen
class Verdict:
    """Trace event of `Join` and `Online`: the criterion admitted or rejected an offer.

    Parameters
    ----------
    offer : Offer
        The proposed join.
    admitted : bool
        The result of the criterion.
    witness : Granule or None
        If the offer was rejected and the criterion includes `Pure`, a sample of another class that meets the
        joined box, if there is one.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Join
    >>> verdict = next(Join().steps(Granules.atoms([[0], [2], [1]], ["a", "a", "b"])))
    >>> verdict.admitted, verdict.witness.box
    (False, Hyperbox([1.0], [1.0]))
    """

    offer: Offer
    admitted: bool
    witness: Granule | None


@attrs.frozen
class Meet:
    """Trace event of `Isolate`: in one cell, the hull of a class was intersected with that of the other classes.

    Parameters
    ----------
    label : object
        The class.
    own : Hyperbox
        The hull of its granules in the cell.
    others : Hyperbox
        The hull of the other classes in the cell.
    meet : Hyperbox
        ``own & others``; if it is empty, the class is isolated.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Isolate
    >>> steps = Isolate().steps(Granules.atoms([[0], [2], [1]], ["a", "a", "b"]))
    >>> next(step.meet for step in steps if isinstance(step, Meet))
    Hyperbox([1.0], [1.0])
    """

    label: Label
    own: Hyperbox
    others: Hyperbox
    meet: Hyperbox


@attrs.frozen
class Split:
    """Trace event of `Isolate`: a cell was split.

    Parameters
    ----------
    label : object
        The class that is being isolated.
    hull : Hyperbox
        The hull of the contents of the cell.
    pivot : tuple of float
        The split point. An axis with an infinite coordinate is not split.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Isolate
    >>> steps = Isolate().steps(Granules.atoms([[0], [2], [1]], ["a", "a", "b"]))
    >>> next(step.pivot for step in steps if isinstance(step, Split))
    (1.0,)
    """

    label: Label
    hull: Hyperbox
    pivot: tuple[float, ...]


@attrs.frozen
class Emit:
    """Trace event of every strategy: an output granule is complete.

    Parameters
    ----------
    label : object
        Its class.
    box : Hyperbox
        Its box.
    support : float
        The weight of its samples.
    members : ndarray of shape (n_members,) or None, default=None
        The indices of the input granules that it joins, if the strategy reports them.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Join
    >>> list(Join().steps(Granules.atoms([[0], [2]], ["a", "a"])))[-1]
    Emit(label='a', box=Hyperbox([0.0], [2.0]), support=2.0)
    """

    label: Label
    box: Hyperbox
    support: float
    members: Indices | None = attrs.field(default=None, eq=False, repr=False)


@attrs.frozen
class BoxUpdate:
    """Trace event of `Online`: a box was created, joined with a granule, or changed by the repair.

    Parameters
    ----------
    index : int
        The index of the box, in order of creation.
    label : object
        Its class.
    box : Hyperbox
        Its new bounds.
    cause : {"created", "joined", "repaired"}
        The kind of change.

    Examples
    --------
    >>> from boxlattice.strategies import Granules, Reason
    >>> next(Reason(0.5).steps(Granules.atoms([[0], [2]], ["a", "a"])))
    BoxUpdate(index=0, label='a', box=Hyperbox([0.0], [0.0]), cause='created')
    """

    index: int
    label: Label
    box: Hyperbox
    cause: Literal["created", "joined", "repaired"]


Step: TypeAlias = BoxUpdate | Verdict | Meet | Split | Emit


def record_groups(steps: Iterable[Step], group_ids: Indices) -> Iterator[int]:
    """Set the `group_ids` of each emitted group to the index of its first member, and yield the group's size."""
    for step in steps:
        if isinstance(step, Emit) and step.members is not None:
            group_ids[step.members] = step.members[0]
            yield len(step.members)
