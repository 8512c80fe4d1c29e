"""A logistic model of several markers, as a scorer."""
