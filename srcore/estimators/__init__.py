"""The search as scikit-learn estimators."""
