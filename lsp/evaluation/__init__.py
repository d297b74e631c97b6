"""Experiments on any model: cross-validation, local against global, and between-locality."""
