"""Readers for table files: delimited text (CSV, TSV, UCI), ARFF, KEEL, Excel and Parquet."""

from boxlattice.experiments.readers.queries.read_queries import attach_text_formats, read_queries
from boxlattice.experiments.readers.read_dataset import read

__all__ = ["attach_text_formats", "read", "read_queries"]
