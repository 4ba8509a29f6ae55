"""Processes, memory and launchers. None of this package is in the key of a record."""
