"""`OrientationModel`, its default, and the explanation of its predictions."""
