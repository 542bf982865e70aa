"""Correlations of many columns at once."""
