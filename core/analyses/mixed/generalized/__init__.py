"""Mixed models of a yes or no, of successes out of trials, and of counts."""
