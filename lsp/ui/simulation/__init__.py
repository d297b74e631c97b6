"""The pieces of the Simulation page."""
