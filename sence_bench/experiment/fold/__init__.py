"""One fold's work. All of this package is in the key of a record."""
