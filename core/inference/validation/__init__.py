"""Cross-validation, and scoring new rows."""
