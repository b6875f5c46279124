"""HTML helpers for notebook displays, in which users' text stays text."""
