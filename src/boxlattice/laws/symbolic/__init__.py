"""Symbolic execution of laws (King, "Symbolic Execution and Program Testing", 1976), with Z3.

Coordinates are Z3 variables. Each comparison asks Z3 which outcomes are feasible, returns one as a plain
`bool`, and queues the other for a later run. So `and`, `or` and `if` keep their Python semantics,
and a law is proved if every path returns True. For every dimension at once, `abstraction` replaces the
reductions over the axes, and `refinement` excludes the failing paths. Only this package imports Z3.
"""

# Registers the numpy implementations before any symbolic value is created.
from boxlattice.laws.symbolic import numpy_functions as numpy_functions
