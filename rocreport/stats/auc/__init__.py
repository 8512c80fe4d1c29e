"""The variance of an AUC, its limits, and the tests that compare AUCs."""
