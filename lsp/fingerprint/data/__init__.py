"""Named prints with their labels: the samples, and what users bring."""
