"""The front door: the questions, the search box and the tour."""
