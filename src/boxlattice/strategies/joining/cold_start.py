"""The first small joins of a process run `bottom_up` in Python, since compiling the kernel takes seconds."""

from boxlattice._kernels.join.bottom_up import is_join_compiled
from boxlattice.algebra import Hyperbox, HyperboxArray
from boxlattice.granules import Granules

#: A purity test costs about as much overhead as comparing this many coordinates.
_COORDINATES_PER_TEST = 2000
#: The purity tests that this process may still run in Python. They take about as long as loading the kernel from
#: the cache, so a process that fits many small models loses little before it switches to the kernel.
_remaining_test_count = 2000.0


def reserve_interpreted_join(granules: Granules, samples: Granules) -> bool:
    """Return whether to join `granules` without the kernel, and if so, charge the worst case to the budget."""
    global _remaining_test_count
    if is_join_compiled():
        return False
    test_count = len(granules) ** 2 / 2 * (1 + samples.boxes.lower.size / _COORDINATES_PER_TEST)
    if test_count > _remaining_test_count:
        return False
    _remaining_test_count -= test_count
    return True


def is_join_pure(obstacles: HyperboxArray, box: Hyperbox, candidate: Hyperbox, joined: Hyperbox) -> bool:
    """Return whether `joined` intersects none of `obstacles`; the other arguments are those of `admit`."""
    return not ((obstacles.lower <= joined.upper) & (joined.lower <= obstacles.upper)).all(1).any()
