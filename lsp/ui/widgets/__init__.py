"""The controls, charts and frame that all pages use."""
