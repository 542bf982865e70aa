"""One module for each family of preparation steps."""
