"""Picks the methods for the design, runs them on the cohort and raises caveats."""
