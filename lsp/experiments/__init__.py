"""Splits, cross-validation, the four-method comparison, and running jobs on an executor."""
