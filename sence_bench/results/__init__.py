"""folds.csv and the records behind it: one reader and one writer for each."""
