"""Samplers for the coordinates of one case: multiples of one power of two, so that sums are exact."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

#: Returns an index in `range(n)`, where 0 is the simplest. Backed by `Random.randrange` or by Hypothesis.
IndexChooser: TypeAlias = Callable[[int], int]
Sampler: TypeAlias = Callable[[], float]
_T = TypeVar("_T")

# The step, the number of negative values and the number of values. Coarse grids produce the ties on which
# most false claims fail.
_COARSE_GRIDS = [(1.0, 0, 2), (1.0, 0, 3), (1.0, 2, 5), (1 / 8, 16, 33), (1 / 8, 128, 257)]
# Within 2**-24 to 2**24, `1 + x * x` still differs from both of its terms.
_MAX_EXPONENT, _MAX_CONSTANT_EXPONENT = 24, 100
# Bounds exponent * ndim, so that a volume neither overflows nor underflows.
_MAX_VOLUME_EXPONENT = 900
_MIXED_BITS, _MAX_CONSTANT_BITS, _MAX_CONSTANT_COUNT = 24, 40, 4


def choose_option(choose_index: IndexChooser, options: Sequence[_T]) -> _T:
    return options[choose_index(len(options))]


def make_sampler(choose_index: IndexChooser, ndim: int, constants: Sequence[float] = ()) -> Sampler:
    """Return a sampler at a random scale: unit, a power of two, mixed, or near the law's `constants`."""
    limit = max(_MAX_VOLUME_EXPONENT // ndim, 5)
    constants = [x for x in constants if abs(math.log2(x)) <= min(limit, _MAX_CONSTANT_EXPONENT)]
    limit = min(limit, _MAX_EXPONENT)
    mode = choose_index(10 if constants else 6)
    if mode < 3:
        return _make_grid_sampler(choose_index, 0)
    if mode < 5:
        return _make_grid_sampler(choose_index, choose_index(2 * limit - 6) - limit + 3)
    if mode == 5:
        return _make_mixed_sampler(choose_index, limit)
    start = choose_index(max(len(constants) - _MAX_CONSTANT_COUNT, 0) + 1)
    return _make_boundary_sampler(choose_index, constants[start : start + _MAX_CONSTANT_COUNT])


def make_bounded_sampler(choose_index: IndexChooser, sample: Sampler, low: float, high: float) -> Sampler:
    """Return a sampler within [low, high]: uniform on a grid, or `sample` where its values are inside."""
    exponent = math.floor(math.log2(high - low)) - choose_option(choose_index, (1, 1, 2, 3, 6, _MIXED_BITS))
    step = max(math.ldexp(1, exponent), math.ulp(low), math.ulp(high))
    first, last = math.ceil(low / step), math.floor(high / step)
    prefers_sample = choose_index(3) == 2

    def sample_bounded() -> float:
        if prefers_sample and low <= (x := sample()) <= high:
            return x
        index = first + choose_index(last - first + 1)
        return step * choose_option(choose_index, (index, index, index, index, first, last))

    return sample_bounded


def _make_grid_sampler(choose_index: IndexChooser, exponent: int) -> Sampler:
    step, negative_count, count = choose_option(choose_index, _COARSE_GRIDS)

    def sample() -> float:
        index = choose_index(count)
        return math.ldexp(step, exponent) * (index if index < count - negative_count else index - count)

    return sample


def _make_mixed_sampler(choose_index: IndexChooser, limit: int) -> Sampler:
    """Sample log-uniform magnitudes, so that one case has both large and small values."""
    bits = min(_MIXED_BITS, 2 * limit)
    exponent = choose_index(2 * limit - bits + 1) - limit
    return lambda: math.ldexp(
        choose_index(2 ** (1 + choose_index(bits))) * choose_option(choose_index, (1, -1)), exponent
    )


def _make_boundary_sampler(choose_index: IndexChooser, constants: Sequence[float]) -> Sampler:
    """Sample at, next to and between ascending positive `constants`, where comparisons change result."""
    intervals = list(itertools.pairwise([0.0, *constants, 2 * constants[-1]]))
    resolution = max(min(high - low for low, high in intervals) / 256, constants[-1] / 2**_MAX_CONSTANT_BITS)
    step = 2.0 ** math.floor(math.log2(resolution))
    boundaries = [x // step + offset for x in constants for offset in (0, 0, -1, 1)]
    midpoints = [(low + high) / 2 // step for low, high in intervals]
    # Using few distinct values per case makes ties between coordinates likely.
    values = [
        step * choose_option(choose_index, boundaries + midpoints * 4) for _ in range(1 + choose_index(5))
    ]
    options = [0.0, *values, *[-x for x in values] * (choose_index(3) == 2)]
    return lambda: choose_option(choose_index, options)
