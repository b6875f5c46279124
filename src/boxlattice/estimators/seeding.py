"""The `random_state` parameter as an integer seed."""

from typing import TypeAlias

import numpy as np
from sklearn.utils import check_random_state

RandomStateLike: TypeAlias = int | np.random.RandomState | np.random.Generator | None
_SEED_LIMIT = 2**31 - 1


def draw_seed(random_state: RandomStateLike) -> int:
    """One draw from `random_state`, which advances it if it is a `RandomState` or a `Generator`."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(_SEED_LIMIT))
    return int(check_random_state(random_state).randint(_SEED_LIMIT))
