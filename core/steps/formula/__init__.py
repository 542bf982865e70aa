"""Spreadsheet-like formulas. They are read by a parser of our own, and can only call the listed functions."""
