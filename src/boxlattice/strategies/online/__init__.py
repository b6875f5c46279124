"""Strategies that visit each sample once."""
