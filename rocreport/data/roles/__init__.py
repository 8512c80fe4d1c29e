"""Reads a column for the part that the study gives it."""
