"""The search for a nearby row of another predicted class."""
