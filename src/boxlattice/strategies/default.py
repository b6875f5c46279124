"""The strategy of `HyperboxClassifier()`.

`DEFAULT_STRATEGY` is a chain of two algorithms:

1. `Isolate(pivot=Gini(), disjoint=True)` grows an unpruned decision tree (CART with the Gini impurity), and
   replaces each leaf by the hull of its samples. It splits only the axes that separate the classes.
2. `Join(LargestFirst())` merges hulls of one class bottom-up, in order of descending support, whenever their
   join contains no sample of another class. It undoes the splits that were not needed.
"""

from boxlattice.strategies.isolation.isolate import Isolate
from boxlattice.strategies.isolation.pivots import Gini
from boxlattice.strategies.joining.join import Join
from boxlattice.strategies.joining.orders import LargestFirst

DEFAULT_STRATEGY = Isolate(pivot=Gini(), disjoint=True).then(Join(LargestFirst()))
