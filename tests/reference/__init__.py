"""Slow twins of the fast routines, written straight from the equations."""
