"""One scikit-learn estimator per module. ``base`` states the contract that they share."""
