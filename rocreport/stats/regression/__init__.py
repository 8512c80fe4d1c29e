"""Logistic models: their fit, their internal validation and their calibration."""
