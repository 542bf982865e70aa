"""What each column does to the outcome: contrasts, sentences and plots."""
