"""Some participants had no reference standard."""
