"""Learning vector quantization on boxes."""
