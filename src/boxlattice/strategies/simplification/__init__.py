"""Strategies that simplify a rule set: they drop boxes, remove bounds and merge boxes."""
