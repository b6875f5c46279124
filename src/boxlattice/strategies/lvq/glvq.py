"""`GLVQ`: train boxes as prototypes, in robustly scaled coordinates. The update is in `_kernels.glvq`."""

import attrs
import numpy as np

from boxlattice._kernels.glvq import Float32Array
from boxlattice._validation import validate_callable, validate_count, validate_nonnegative, validate_seed
from boxlattice.algebra import Indices, wrap_box_array
from boxlattice.granules import Granules, replace_fields, resample_systematically, wrap_granules
from boxlattice.scaling import RobustScaler
from boxlattice.strategies.base import Strategy, StrategyLike, apply_strategy
from boxlattice.strategies.lvq.prototypes import LearningRates, Prototypes
from boxlattice.strategies.lvq.shrink import Shrink
from boxlattice.strategies.selection import select_represented

#: A pass over a smaller table still has this many steps, unless they would read more coordinates than this.
_MIN_STEPS_PER_PASS, _MAX_PADDED_PASS_SIZE = 400, 200_000
#: Training is reverted if the accuracy on `_PROBE_COUNT` training samples falls by more than this.
_MAX_ACCURACY_LOSS = 0.05
_PROBE_COUNT = 256


@attrs.frozen
class GLVQ(Strategy):
    """Train the bounds of the boxes and the axis weights by generalized learning vector quantization.

    With `d+` and `d-` the Manhattan distances from a sample to the nearest box of its class and of another
    class, stochastic gradient descent minimizes a sigmoid of `(d+ - d-) / (d+ + d-)`. The results are
    prototypes with `axis_weights`: they no longer cover their samples. They depend on the row order.

    Parameters
    ----------
    init : strategy, default=Shrink(0.2)
        Applied first, in the scaled coordinates. Only samples outside a box have a gradient, so boxes that
        cover their samples must be shrunk.
    passes : float, default=20
        Number of passes over the samples. A pass has at least 400 steps, or `200000 / ndim` if that is fewer.
    max_steps : int, default=400000
        Upper limit on the number of steps.
    bound_rate : float, default=0.15
        Initial learning rate of the bounds. Both rates decay linearly to 0.
    weight_rate : float, default=0.1
        Initial learning rate of the axis weights.
    seed : int, default=0
        Seed of the order in which samples are visited.

    References
    ----------
    Sato and Yamada, "Generalized learning vector quantization", NIPS 8, 1996.

    Hammer and Villmann, "Generalized relevance learning vector quantization", Neural Networks 15, 2002.

    Examples
    --------
    >>> from boxlattice.strategies import Join
    >>> samples = Granules.atoms([[0], [1], [2], [6], [7], [8]], list("aaabbb"))
    >>> Join().then(GLVQ(Shrink(0.5))).run(samples).boxes.widths.round(1).tolist()
    [[1.0], [1.0]]
    """

    init: StrategyLike = attrs.field(default=Shrink(0.2), validator=validate_callable)
    passes: float = attrs.field(default=20, validator=validate_nonnegative)
    max_steps: int = attrs.field(default=400_000, validator=validate_count)
    bound_rate: float = attrs.field(default=0.15, validator=validate_nonnegative)
    weight_rate: float = attrs.field(default=0.1, validator=validate_nonnegative)
    seed: int = attrs.field(default=0, validator=validate_seed)

    def __call__(self, granules: Granules, samples: Granules) -> Granules:
        if not is_trainable(samples := select_represented(samples, granules)):
            return granules
        scaler = RobustScaler.fit(samples)
        points = scaler.transform(samples.boxes).center
        samples = samples.with_boxes(wrap_box_array(points, points))
        scaled = replace_fields(
            granules, boxes=scaler.transform(granules.boxes), axis_weights=np.ones(points.shape[1])
        )
        initial = apply_strategy(self.init, scaled, samples)
        trained = self._train(initial, select_represented(samples, initial))
        weights = scaler.inverse_transform_weights(trained.weights.astype(float))
        boxes = scaler.inverse_transform(trained.boxes)
        result = wrap_granules(boxes, trained.support, initial.classes, trained.codes, weights)
        return result[result.ranking()].mark_as_prototypes()

    def _train(self, granules: Granules, samples: Granules) -> Prototypes:
        initial = Prototypes.from_granules(granules, np.arange(granules.boxes.ndim), is_euclidean=False)
        min_pass_steps = min(_MIN_STEPS_PER_PASS, _MAX_PADDED_PASS_SIZE // granules.boxes.ndim)
        step_count = int(min(self.passes * max(len(samples), min_pass_steps), self.max_steps))
        order = resample_systematically(samples.support, step_count, np.random.default_rng(self.seed))
        rows = samples.boxes.lower.astype(np.float32)
        codes = np.searchsorted(granules.classes, samples.classes)[samples.codes]
        trained = initial.train(rows, codes, order, LearningRates(self.bound_rate, self.weight_rate))
        probes = order[:_PROBE_COUNT]
        return initial if _has_collapsed(initial, trained, rows[probes], codes[probes]) else trained


def is_trainable(samples: Granules) -> bool:
    """Return whether the samples have at least two classes and a non-constant axis."""
    return len(np.unique(samples.codes)) > 1 and bool(samples.unit_weights.any())


def _has_collapsed(initial: Prototypes, trained: Prototypes, rows: Float32Array, codes: Indices) -> bool:
    """Detect a loss of accuracy: among many rare categories, one box can grow to contain all the others."""
    before, after = (np.sum(model.predict_proba(rows).argmax(1) == codes) for model in (initial, trained))
    return bool(before - after > _MAX_ACCURACY_LOSS * len(rows))
