"""Numerical routines, from arrays to arrays. They know no estimators, files or configs."""
