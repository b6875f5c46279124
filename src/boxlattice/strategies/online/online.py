"""`Online`, which runs `learn_online` or its kernel, and the base class of the published systems made from it."""

from __future__ import annotations

import inspect
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from boxlattice._kernels import online_learning as kernel
from boxlattice._kernels.signed_bounds import to_signed_bounds
from boxlattice._parallel import run_jobs
from boxlattice._validation import validate_callable
from boxlattice.algebra import HyperboxArray, wrap_box_array
from boxlattice.granules import Granules, wrap_granules
from boxlattice.strategies.base import Strategy
from boxlattice.strategies.incremental import concatenate_samples
from boxlattice.strategies.online import roles
from boxlattice.strategies.online.reference import AdmitLike, ChoiceLike, RepairLike, learn_online
from boxlattice.strategies.trace_events import Emit, Step

_CHOICE_CODES: dict[type, int] = {
    roles.InclusionChoice: kernel.INCLUSION_CHOICE,
    roles.MembershipChoice: kernel.MEMBERSHIP_CHOICE,
    roles.WeberChoice: kernel.WEBER_CHOICE,
}
_CRITERION_CODES: dict[type, int] = {
    roles.MinInclusion: kernel.MIN_INCLUSION,
    roles.MaxWidth: kernel.MAX_WIDTH,
    roles.MinMatch: kernel.MIN_MATCH,
}


@attrs.frozen
class OnlineStrategy(Strategy):
    """A strategy that is defined by an `Online`."""

    @abstractmethod
    def _to_online(self) -> Online: ...

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        return self._to_online()._learn(granules, samples)

    def trace(self, granules: Granules, samples: Granules) -> Iterator[Step]:
        """Trace ``self(granules, samples)`` with `learn_online`.

        Parameters
        ----------
        granules : Granules
            The input granules.
        samples : Granules
            The training samples.

        Yields
        ------
        Step
            The trace events.
        """
        _check_bounded(granules)
        yield from learn_online(granules, samples, **attrs.asdict(self._to_online(), recurse=False))

    def update(self, granules: Granules, seen_samples: Granules, batch: Granules) -> Granules:
        """Continue learning with a batch. The result is that of one run on all the samples.

        The samples are replayed if the batch widens a range, which changes the unit of every size, if a box
        was left unlabelled, or if a role is a user's, which may read all the samples.

        Parameters
        ----------
        granules : Granules
            The result of this strategy, or of `update`, on `seen_samples`.
        seen_samples : Granules
            All previous samples, in their original order.
        batch : Granules
            The new samples.

        Returns
        -------
        Granules
            The granules of all samples.
        """
        online, samples = self._to_online(), concatenate_samples(seen_samples, batch)
        if (
            online._is_compiled()
            and np.array_equal(samples.unit_weights, seen_samples.unit_weights)
            and math.isclose(granules.support.sum(), seen_samples.support.sum(), rel_tol=1e-12)
        ):
            # The empty prefix gives the granules the class codes of `samples`.
            return online._learn(samples[:0] + granules + batch, samples, len(granules))
        return online._learn(samples, samples)


def _validate_role(_: object, field: attrs.Attribute[Any], role: Any) -> None:
    arguments = ("offer",) if field.name == "choice" else ("box", "other", "samples")
    if isinstance(role, type):
        raise TypeError(f"{field.name} must be an instance, not a class: write {role.__name__}()")
    if type(role) in _CHOICE_CODES and field.name == "choice":
        return
    try:
        inspect.signature(role).bind(*arguments)
    except TypeError:
        raise TypeError(f"{field.name} must be a callable ({', '.join(arguments)}), got {role!r}") from None


@attrs.frozen
class Online(OnlineStrategy):
    """Visit each granule once: it joins the admitted box of highest `choice`, or starts a new box.

    Any combination of built-in roles runs in a compiled kernel; with a user's role, `learn_online` runs.

    Parameters
    ----------
    choice : callable
        ``(offer) -> float``. Boxes are tried by descending value, and equal values in order of creation.
    admit : callable
        A criterion ``(offer) -> bool``, as in `Join`.
    repair : callable, default=None
        ``(box, other, samples) -> (box, other)``. After a box has grown, it is called with each box of another
        label; after an unlabelled box has grown, with every other box.
    match_tracking : bool, default=False
        Whether boxes of other classes compete too. If one is admitted, it is not joined, and the granule can
        then join only a box whose joined size is smaller, by ``1e-10 * ndim`` training ranges (MT+).
    unlabeled_value : object, default=None
        The label of unlabelled granules. They can join a box of any class. A box of only such granules takes the
        label of the first labelled granule that joins it, and is omitted from the result if there is none.

    Examples
    --------
    >>> from boxlattice.strategies import Pure
    >>> strategy = Online(choice=lambda offer: -offer.joined.diagonal, admit=Pure())
    >>> strategy.run(Granules.atoms([[0], [5], [9], [1]], list("abaa"))).support.tolist()
    [2.0, 1.0, 1.0]
    """

    choice: ChoiceLike = attrs.field(validator=_validate_role)
    admit: AdmitLike = attrs.field(validator=validate_callable)
    repair: RepairLike | None = attrs.field(default=None, validator=attrs.validators.optional(_validate_role))
    match_tracking: bool = attrs.field(default=False, validator=attrs.validators.in_((False, True)))
    unlabeled_value: Any = None

    def _to_online(self) -> Online:
        return self

    def _is_compiled(self) -> bool:
        has_builtin_repair = self.repair is None or type(self.repair) is roles.Contract
        return (
            type(self.choice) in _CHOICE_CODES and type(self.admit) in _CRITERION_CODES and has_builtin_repair
        )

    def _learn(self, granules: Granules, samples: Granules, initial_count: int = 0) -> Granules:
        """Learn from `granules`. Only the kernel takes the first `initial_count` as existing boxes."""
        _check_bounded(granules)
        if not len(granules):
            return granules
        classes = granules.classes.tolist()
        unlabeled_code = classes.index(self.unlabeled_value) if self.unlabeled_value in classes else -1
        if unlabeled_code >= 0 and (granules.codes == unlabeled_code).all():
            raise ValueError(
                f"every label is unlabeled_value={self.unlabeled_value!r}; label at least one sample"
            )
        if self._is_compiled():
            return _run_kernel(self._create_settings(unlabeled_code), granules, samples, initial_count)
        emits = [step for step in self.trace(granules, samples) if isinstance(step, Emit)]
        return wrap_granules(
            HyperboxArray.of([emit.box for emit in emits]),
            np.array([emit.support for emit in emits]),
            granules.classes,
            np.array([classes.index(emit.label) for emit in emits], np.intp),
            granules.axis_weights,
            granules.class_weights,
        )

    def _create_settings(self, unlabeled_code: int) -> kernel.OnlineSettings:
        choice: Any = self.choice
        admit: Any = self.admit
        # Each built-in role has at most one parameter.
        return kernel.OnlineSettings(
            choice=_CHOICE_CODES[type(choice)],
            choice_parameter=float(sum(attrs.astuple(choice))),
            criterion=_CRITERION_CODES[type(admit)],
            threshold=float(sum(attrs.astuple(admit))),
            contracts=self.repair is not None,
            tracks_matches=bool(self.match_tracking),
            unlabeled_code=unlabeled_code,
        )


def _check_bounded(granules: Granules) -> None:
    if len(granules) and not np.isfinite(((hull := granules.boxes.hull()).lower, hull.upper)).all():
        raise ValueError("online learning needs bounded boxes, got an infinite bound")


def _run_kernel(
    settings: kernel.OnlineSettings, granules: Granules, samples: Granules, initial_count: int
) -> Granules:
    # Classes that do not interact are separate jobs, each of which scans only its own boxes.
    is_coupled = settings.contracts or settings.tracks_matches or settings.unlabeled_code >= 0
    groups = [np.arange(len(granules))] if is_coupled else [rows for _, rows in granules.by_class()]
    lower, upper, ndim = granules.boxes.lower, granules.boxes.upper, granules.boxes.ndim
    states = [
        kernel.create_state(
            to_signed_bounds(lower, upper, rows),
            granules.codes[rows],
            granules.support[rows],
            lower[rows[0]],
            samples.unit_weights,
        )
        for rows in groups
    ]
    jobs = [
        kernel.learn_boxes(state, settings, int(np.searchsorted(rows, initial_count)))
        for state, rows in zip(states, groups, strict=True)
    ]
    run_jobs("online learning", jobs, len(granules))
    parts = []
    for state, rows in zip(states, groups, strict=True):
        box_count = np.count_nonzero(state.first_rows >= 0)
        kept = np.flatnonzero(state.codes[:box_count] != settings.unlabeled_code)
        parts.append(
            (rows[state.first_rows[kept]], state.bounds[kept], state.support[kept], state.codes[kept])
        )
    first_rows, bounds, support, codes = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(first_rows)
    return wrap_granules(
        wrap_box_array(0.0 - bounds[order, ndim:], bounds[order, :ndim] + 0.0),
        support[order],
        granules.classes,
        codes[order].astype(np.intp),
        granules.axis_weights,
        granules.class_weights,
        are_prototypes=granules.are_prototypes,
    )
