"""Diagnosis of counterexamples that float64 rounding causes, by a replay in exact arithmetic."""
