"""Comparison of several classifiers on several data sets, with ranks and significance tests."""

from boxlattice.experiments.comparison.result import ModelComparison
from boxlattice.experiments.comparison.runner import compare_models

__all__ = ["ModelComparison", "compare_models"]
