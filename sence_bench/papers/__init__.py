"""All that is particular to one paper: its numbers, tables, claims and conventions."""
