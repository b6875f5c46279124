"""The Gini score of a binary split."""

from boxlattice._kernels.jit import jit_inline


@jit_inline
def compute_gini_score(
    left_squares: float, left_weight: float, right_squares: float, right_weight: float, min_weight: float
) -> float:
    """The node's weight minus the weighted Gini impurity of its two children; higher is better.

    `*_squares` is the sum of a child's squared class weights, and `*_weight` the sum of its class weights.
    `min_weight` bounds the divisors from below, for callers whose running sums have rounding errors.
    """
    return left_squares / max(left_weight, min_weight) + max(right_squares, 0.0) / max(
        right_weight, min_weight
    )
