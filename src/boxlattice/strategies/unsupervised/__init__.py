"""Strategies that need no class labels."""
