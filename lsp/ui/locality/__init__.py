"""The pieces of the Locality page."""
