"""Any model: splits into training and test, and cross-validation."""
