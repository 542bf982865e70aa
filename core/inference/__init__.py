"""What is asked of any model or sample, whichever analysis asks it."""
