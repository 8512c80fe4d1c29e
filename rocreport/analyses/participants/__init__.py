"""Who took part, and who had a result."""
