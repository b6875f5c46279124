"""Spatial indexes over boxes and samples."""
