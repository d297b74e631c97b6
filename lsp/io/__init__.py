"""Files: images, labels, models and exports."""
