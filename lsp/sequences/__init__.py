"""Sequence-to-sequence prediction by windows, and small demonstrations."""
