"""Weighted least squares, a block of rows at a time."""
