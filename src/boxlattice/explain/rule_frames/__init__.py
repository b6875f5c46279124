"""The DataFrame of a rule list, which people edit and which survives a round trip through CSV."""
