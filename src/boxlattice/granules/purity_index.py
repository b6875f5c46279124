"""The state that repeated purity queries on the same samples share."""

from collections.abc import Callable, Hashable
from threading import get_ident
from typing import Any

from boxlattice._kernels.index.range_query import SampleIndex, WitnessSearch, create_search
from boxlattice.algebra import Bools


class PurityIndex:
    """A range query index of the samples' boxes, and one search for each class and thread."""

    def __init__(self, sample_index: SampleIndex) -> None:
        self.sample_index = sample_index
        self._searches: dict[tuple[Hashable, int], WitnessSearch] = {}

    def get_search(self, label: Hashable, compute_class_mask: Callable[[Any], Bools]) -> WitnessSearch:
        """Return this thread's search among the samples outside `compute_class_mask(label)`."""
        key = label, get_ident()  # A search writes to its own scratch buffers.
        if key not in self._searches:
            self._searches[key] = create_search(self.sample_index, ~compute_class_mask(label))
        return self._searches[key]
