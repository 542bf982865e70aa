"""The options, tables and saved columns that regressions share."""
