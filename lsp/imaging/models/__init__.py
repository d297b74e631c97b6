"""`Segmenter` and `ImageRegressor`: the estimator, configured for any image."""
