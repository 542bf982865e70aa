"""Reports and scripts of a project."""
