"""Averages of groups and the comparisons between them, shared by every analysis that has them."""
