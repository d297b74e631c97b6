"""The pieces of the Orientation page."""
