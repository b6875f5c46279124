"""Laws as Python predicates: property-based testing with `check`, and SMT proofs with `prove`.

>>> @law
... def triangle(a, b, c):
...     "A detour is never shorter."
...     return a >> c <= (a >> b) + (b >> c)
>>> check(triangle, ndim=1).ok, check(triangle).ok
(True, False)
"""

from hypothesis import assume

from boxlattice.laws.axioms import (
    BOOLEAN_ALGEBRA,
    DISTRIBUTIVE,
    JOIN_SEMILATTICE,
    LATTICE,
    MODULAR,
    PARTIAL_ORDER,
)
from boxlattice.laws.checking.checker import check
from boxlattice.laws.checking.example_search import find_example
from boxlattice.laws.checking.hypothesis_strategies import hyperboxes
from boxlattice.laws.checking.lattice_strategies import intervals_numbers, products
from boxlattice.laws.checking.region_strategies import regions
from boxlattice.laws.definition import Domain, Law, law
from boxlattice.laws.measure_laws import make_inclusion_laws, make_quasimetric_laws
from boxlattice.laws.parameters import Increasing, Point, Positive, Weights
from boxlattice.laws.piecewise_linear import PiecewiseLinear
from boxlattice.laws.premises import implies
from boxlattice.laws.prover import prove
from boxlattice.laws.refuted import REFUTED
from boxlattice.laws.report import Report, Result, Verdict
from boxlattice.laws.strategy_laws import (
    COVERAGE,
    IDEMPOTENCE,
    PURITY,
    ROW_ORDER_INVARIANCE,
    SCALE_INVARIANCE,
    SUPPORT_CONSERVATION,
    check_strategy,
)
from boxlattice.laws.theorems import THEOREMS
from boxlattice.laws.verification import verify

__all__ = [
    "BOOLEAN_ALGEBRA",
    "COVERAGE",
    "DISTRIBUTIVE",
    "IDEMPOTENCE",
    "JOIN_SEMILATTICE",
    "LATTICE",
    "MODULAR",
    "PARTIAL_ORDER",
    "PURITY",
    "REFUTED",
    "ROW_ORDER_INVARIANCE",
    "SCALE_INVARIANCE",
    "SUPPORT_CONSERVATION",
    "THEOREMS",
    "Domain",
    "Increasing",
    "Law",
    "PiecewiseLinear",
    "Point",
    "Positive",
    "Report",
    "Result",
    "Verdict",
    "Weights",
    "assume",
    "check",
    "check_strategy",
    "find_example",
    "hyperboxes",
    "implies",
    "intervals_numbers",
    "law",
    "make_inclusion_laws",
    "make_quasimetric_laws",
    "products",
    "prove",
    "regions",
    "verify",
]
