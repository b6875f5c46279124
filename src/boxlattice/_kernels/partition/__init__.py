"""The top-down partition algorithms and their data structures."""
