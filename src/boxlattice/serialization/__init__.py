"""Fitted models as versioned JSON, with no code in it. `docs/saving.md` defines the format."""

from boxlattice.serialization.model_file import load, save

__all__ = ["load", "save"]
