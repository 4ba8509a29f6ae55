"""Small helpers that know nothing of multi-label learning."""
