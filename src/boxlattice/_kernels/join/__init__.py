"""The bottom-up join algorithm and its data structures."""
