"""All that is generated: prints with exact labels, and the scenes that the finder learns from."""
