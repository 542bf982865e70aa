"""Writing R and Python in which users' text stays text."""
