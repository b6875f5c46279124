"""Top-down isolation and its pivots."""
