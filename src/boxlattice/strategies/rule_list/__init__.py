"""Learning an ordered rule list that ends in ``else``."""
