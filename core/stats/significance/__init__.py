"""Tests between groups and counts, their effect sizes and their power."""
