"""Reproduction of the two papers' experiments, with published and measured results side by side."""

from boxlattice.experiments.papers.definitions import EXPERIMENTS
from boxlattice.experiments.papers.published_results import PAPERS, published
from boxlattice.experiments.papers.reproduction import reproduce

__all__ = ["EXPERIMENTS", "PAPERS", "published", "reproduce"]
