"""From a question in plain words, and the columns picked, to the analysis that answers it."""
