"""Intervals and tests for the counts of a table."""
