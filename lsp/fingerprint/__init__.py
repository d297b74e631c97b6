"""Ridge orientation: features, labels, foreground, generated prints and the model."""
