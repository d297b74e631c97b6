"""The pieces of the Sequences page."""
