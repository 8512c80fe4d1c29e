"""Each row counts as it is, and tells nothing of any other."""
