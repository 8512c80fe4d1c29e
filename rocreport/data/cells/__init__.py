"""What a column's cells mean: labels, numbers, dates and identifiers."""
