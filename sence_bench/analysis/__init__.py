"""From folds.csv to numbers: ranks, tests, and distances from the published values."""
