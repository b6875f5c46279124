"""Lattice types other than the box, and valuations on them."""

from importlib import import_module
from typing import TYPE_CHECKING

from boxlattice.lattices.intervals_number import IntervalsNumber
from boxlattice.lattices.product import Product
from boxlattice.lattices.valuations import (
    LinearValuation,
    SigmoidValuation,
    Valuation,
    compute_inclusion,
    compute_valuation,
)

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.lattices.containment_index import ContainmentIndex as ContainmentIndex

__all__ = [
    "ClassApproximation",
    "IntervalsNumber",
    "LinearValuation",
    "Product",
    "SigmoidValuation",
    "Valuation",
    "approximate_class",
    "compute_inclusion",
    "compute_valuation",
]

if TYPE_CHECKING:
    from boxlattice.lattices.rough_sets import ClassApproximation, approximate_class
else:

    def __getattr__(name: str) -> object:
        # Rough sets import numba and pandas, which the laws must not load.
        if name in ("ClassApproximation", "approximate_class"):
            return getattr(import_module("boxlattice.lattices.rough_sets"), name)
        raise AttributeError(f"module 'boxlattice.lattices' has no attribute {name!r}")
