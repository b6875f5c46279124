"""Named benchmark data sets: their catalog, downloads, generators and loading."""
