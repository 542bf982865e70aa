"""A project, or one of its analyses, as a script in R and in Python with the data beside it."""
