"""Bottom-up joining, with its criteria and orders."""
