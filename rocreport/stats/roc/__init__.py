"""The ROC curve, and what is read from it: areas, criteria and cut-offs."""
