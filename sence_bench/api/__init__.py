"""What Python users call. The command line is a thin shell over it."""
