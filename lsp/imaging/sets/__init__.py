"""Sets of images with their classes or targets: files and strokes in, results out."""
