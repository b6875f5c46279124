"""Translation of a fitted classifier to one SQL query."""
