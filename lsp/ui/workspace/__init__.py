"""Saving, opening and forgetting all that a tab holds."""
