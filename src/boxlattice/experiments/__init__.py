"""Data sets, file readers, cross-validation, model comparisons, and the two papers' experiments."""

from boxlattice.experiments.comparison import ModelComparison, compare_models
from boxlattice.experiments.dataset import Dataset
from boxlattice.experiments.datasets.loading import MissingDataError, load, names
from boxlattice.experiments.datasets.synthetic import ripley_mixture, two_spirals
from boxlattice.experiments.evaluation import evaluate
from boxlattice.experiments.papers import EXPERIMENTS, PAPERS, published, reproduce
from boxlattice.experiments.readers import read

# isort: split
# Shared with the other packages, but not part of the public API.
from boxlattice.experiments.datasets.catalog import BUNDLED_DATASETS as BUNDLED_DATASETS
from boxlattice.experiments.datasets.loading import find_local_file as find_local_file
from boxlattice.experiments.models import DEFAULT_MODEL_NAMES as DEFAULT_MODEL_NAMES
from boxlattice.experiments.models import check_model_name as check_model_name
from boxlattice.experiments.models import create_model as create_model
from boxlattice.experiments.papers.definitions import ROW_ORDER_METRICS as ROW_ORDER_METRICS
from boxlattice.experiments.papers.reproduction import MissingDataWarning as MissingDataWarning
from boxlattice.experiments.papers.reproduction import find_experiment as find_experiment
from boxlattice.experiments.readers import attach_text_formats as attach_text_formats
from boxlattice.experiments.readers import read_queries as read_queries
from boxlattice.experiments.threshold_search import ThresholdSearch as ThresholdSearch

__all__ = [
    "EXPERIMENTS",
    "PAPERS",
    "Dataset",
    "MissingDataError",
    "ModelComparison",
    "compare_models",
    "evaluate",
    "load",
    "names",
    "published",
    "read",
    "reproduce",
    "ripley_mixture",
    "two_spirals",
]
