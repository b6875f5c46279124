"""Granular computing on hyperboxes: a lattice algebra, its laws, and classifiers built from it.

Only the algebra loads with the package. The rest needs numba, scikit-learn or Hypothesis, and loads on
first use.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from boxlattice.algebra import Hyperbox, HyperboxArray, Measure, Region

__all__ = [
    "Hyperbox",
    "HyperboxArray",
    "HyperboxClassifier",
    "HyperboxClusterer",
    "HyperboxForest",
    "HyperboxOutlierDetector",
    "LatticeClassifier",
    "Measure",
    "Region",
    "load",
    "presets",
    "progress",
    "save",
]

if TYPE_CHECKING:
    from boxlattice import decisions as decisions
    from boxlattice import ensemble as ensemble
    from boxlattice import experiments as experiments
    from boxlattice import explain as explain
    from boxlattice import lattices as lattices
    from boxlattice import laws as laws
    from boxlattice import plot as plot
    from boxlattice import presets
    from boxlattice import scaling as scaling
    from boxlattice import strategies as strategies
    from boxlattice._progress import progress
    from boxlattice.ensemble import HyperboxForest
    from boxlattice.estimators import (
        HyperboxClassifier,
        HyperboxClusterer,
        HyperboxOutlierDetector,
        LatticeClassifier,
    )
    from boxlattice.serialization import load, save
else:
    _MODULES = {
        "decisions",
        "ensemble",
        "experiments",
        "explain",
        "lattices",
        "laws",
        "plot",
        "presets",
        "scaling",
        "strategies",
    }
    _MEMBERS = {
        "HyperboxClassifier": "estimators.classifier",
        "HyperboxClusterer": "estimators.clusterer",
        "HyperboxForest": "ensemble.forest",
        "HyperboxOutlierDetector": "estimators.outlier_detector",
        "LatticeClassifier": "estimators.lattice_classifier",
        "load": "serialization",
        "progress": "_progress",
        "save": "serialization",
    }

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"boxlattice.{name}")
        if name in _MEMBERS:
            return getattr(import_module(f"boxlattice.{_MEMBERS[name]}"), name)
        raise AttributeError(f"module 'boxlattice' has no attribute {name!r}")

    def __dir__() -> list[str]:
        # `help` loads every name listed here, and `plot` needs an extra.
        return sorted({*__all__, *_MODULES} - (set() if find_spec("matplotlib") else {"plot"}))
