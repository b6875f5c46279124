"""Property-based testing of laws: case generation, execution and counterexample shrinking."""
