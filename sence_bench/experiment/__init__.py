"""From a plan to folds.csv: splits, one fold's work, tuning and the store."""
