"""The start page's tour: its small experiments, and its steps."""
