"""User-defined measures: a per-axis function is traced to a `Program`, which is evaluated, compiled and bounded."""
