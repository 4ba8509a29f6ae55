"""Files to data sets: one reader per format, the catalogue, and preparation."""
