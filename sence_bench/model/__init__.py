"""One fit: split, encode, scale, tune, calibrate, threshold. A fold and ``train`` both call it."""
