"""The columns that a study makes from those of the data."""
